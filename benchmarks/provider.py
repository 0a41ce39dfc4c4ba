"""A model server on loopback with a set latency, a rate limit and a prefix cache."""

import threading
from bisect import bisect, insort
from collections.abc import Callable
from dataclasses import dataclass
from os.path import commonprefix
from time import monotonic

from tests.support.server import Received, Response, ScriptedServer, completion, error

CACHED_PRICE = 0.1


@dataclass
class Ledger:
    """Sizes are in characters, so that no tokenizer favours either side."""

    answered: int = 0
    refused: int = 0
    sent: int = 0
    cached: int = 0
    first_request: float = 0
    last_answer: float = 0

    @property
    def billed(self) -> float:
        return self.sent - self.cached * (1 - CACHED_PRICE)


class Provider(ScriptedServer):
    """A prefix costs a tenth once a request that began with it has been answered.

    `rate` is in requests a second, from a bucket that holds one second's worth.
    """

    def __init__(self, reply_to: Callable[[str], str], *, seconds: float = 0, rate: float | None = None) -> None:
        super().__init__(self._respond)
        self.ledger = Ledger()
        self._reply_to = reply_to
        self._seconds = seconds
        self._rate = rate
        self._allowance = rate or 0
        self._refilled = monotonic()
        self._answered: list[str] = []  # sorted, so that the longest shared prefix is a neighbour's
        self._books = threading.Lock()

    def _respond(self, request: Received) -> Response:
        prompt, ledger = request.prompt, self.ledger
        with self._books:
            ledger.first_request = ledger.first_request or request.at
            if not self._admits():
                ledger.refused += 1
                return error(429, "Rate limit reached for requests", code="rate_limit_exceeded", retry_after=1)
            place = bisect(self._answered, prompt)
            neighbours = self._answered[max(place - 1, 0) : place + 1]
            cached = max((len(commonprefix([prompt, each])) for each in neighbours), default=0)  # noqa: RUF071
        reply = self._reply_to(prompt)
        self.stopping.wait(request.at + self._seconds - monotonic())
        with self._books:
            insort(self._answered, prompt)
            ledger.answered += 1
            ledger.sent += len(prompt)
            ledger.cached += cached
            ledger.last_answer = monotonic()
        return completion(reply, tokens=(len(prompt) // 3, len(reply) // 3), cached=cached // 3)

    def _admits(self) -> bool:
        if self._rate is None:
            return True
        now = monotonic()
        self._allowance = min(self._rate, self._allowance + (now - self._refilled) * self._rate)
        self._refilled = now
        if self._allowance < 1:
            return False
        self._allowance -= 1
        return True
