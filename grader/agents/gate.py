"""How many calls run at once, and for how long."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from grader.agents.base import AgentError, AgentUnusableError
from grader.agents.line import Line

# Tuned against token buckets, fixed and sliding windows and caps on connections (tests/agents/test_rate_limits.py).
_AFTER_RATE_LIMIT = 0.9
_GROWTH_A_REPLY = 0.1
_FAILURES_IN_A_ROW = 24  # three documents' worth, so that one bad document stops no other


class Gate:
    """Starts fully open, narrows when the other side is overrun, and widens again with each reply."""

    def __init__(self, cap: int) -> None:
        self.cap = cap
        self.replies = 0
        self._width = float(cap)
        self._inside: set[object] = set()
        self._line = Line()
        self._narrowed_at = float("-inf")
        self._clocks: dict[asyncio.Timeout, int] = {}
        self._failures = 0
        self._closed_by: str | None = None

    @property
    def is_crowded(self) -> bool:
        return len(self._inside) > 1

    @property
    def calls_in_flight(self) -> int:
        return len(self._clocks)

    @asynccontextmanager
    async def slot(self, priority: int) -> AsyncIterator[None]:
        ticket = object()

        def take() -> bool:
            if len(self._inside) + 1 <= min(self._width, self.cap):
                self._inside.add(ticket)
            return ticket in self._inside

        try:
            await self._line.wait(priority, take)
            self.raise_if_closed()
            yield
        except AgentUnusableError as error:
            self._closed_by = str(error)
            raise
        finally:
            self._inside.discard(ticket)
            # One at a time, the server remembers one prefix: leave a moment for that document's other tasks to line up.
            asyncio.get_running_loop().call_later(0.02 if self.cap == 1 else 0, self._line.advance)

    def raise_if_closed(self) -> None:
        if self._closed_by:
            raise AgentUnusableError(self._closed_by)

    @asynccontextmanager
    async def deadline(self, seconds: float, *, server_queues: bool) -> AsyncIterator[None]:
        """Raises TimeoutError. Where the server queues, each reply to a call that may be ahead restarts the clock."""
        async with asyncio.timeout(seconds) as clock:
            self._clocks[clock] = max(int(self._width), len(self._inside)) - 1 if server_queues else 0
            started = now()
            try:
                yield
            finally:
                del self._clocks[clock]
        for other, restarts in self._clocks.items():
            if restarts and not other.expired():
                self._clocks[other] -= 1
                other.reschedule(now() + seconds)
        if server_queues and now() - started > seconds / 2:
            self._width = max(1, self._width - 1)

    def answered(self) -> None:
        self.replies += 1
        self._failures = 0
        self._width = min(self.cap, self._width + _GROWTH_A_REPLY)

    def rate_limited(self, sent_at: float) -> None:
        self._narrow(_AFTER_RATE_LIMIT, sent_at)

    def overrun(self, sent_at: float) -> None:
        self._narrow(0.25, sent_at)

    def failed(self, error: AgentError) -> AgentError | AgentUnusableError:
        """What to raise for a request that failed for good: when they all do, the run should stop."""
        self._failures += 1
        if self._failures < _FAILURES_IN_A_ROW:
            return error
        self._closed_by = f"{error} ({self._failures} requests in a row failed)"
        return AgentUnusableError(self._closed_by)

    def _narrow(self, factor: float, sent_at: float) -> None:
        if sent_at > self._narrowed_at:  # calls sent before the last change say nothing of its effect
            self._width = max(1, min(self._width, self.cap) * factor)
            self._narrowed_at = now()


def now() -> float:
    return asyncio.get_running_loop().time()
