"""How many calls run at once, and for how long."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from statistics import fmean

from grader.agents.base import AgentError, AgentUnusableError
from grader.agents.line import Line

# Tuned against token buckets, fixed and sliding windows and caps on connections (tests/agents/test_rate_limits.py).
_AFTER_RATE_LIMIT = 0.95
_GROWTH_A_REPLY = 0.07
_PACE = 1.1
_SECONDS_BEFORE_SCOUTING = 3
_SHORT_PAUSE = 1.5  # covers a Retry-After that was rounded up to a second
_LONGEST_STAGGER = 0.015  # a little over the processor time that one call takes

_FAILURES_IN_A_ROW = 24  # three documents' worth, so that one bad document stops no other


@dataclass
class _Call:
    clock: asyncio.Timeout
    started: float
    restarts: int


class Gate:
    """Starts fully open, narrows when the other side is overrun, and widens again with each reply."""

    def __init__(self, agent_name: str, cap: int) -> None:
        self._agent_name = agent_name
        self.cap = cap
        self.replies = 0
        self._width = float(cap)
        self._inside: set[object] = set()
        self._line = Line()
        self._narrowed_at = float("-inf")
        self._calls: list[_Call] = []
        self._latencies: deque[float] = deque(maxlen=32)
        self._is_limited = False
        self._next_start = float("-inf")
        self._failures = 0
        self._closed_by: str | None = None
        self._refused_since: float | None = None

    @property
    def is_crowded(self) -> bool:
        return len(self._inside) > 1

    @property
    def _is_paced(self) -> bool:
        """Under a rate limit, calls start evenly: in bunches they are refused, and then leave the allowance unused."""
        return self._is_limited and bool(self._latencies) and self._width < self.cap

    @property
    def seconds_refused(self) -> float:
        """For how long a rate limit has let nothing through."""
        return 0 if self._refused_since is None else now() - self._refused_since

    def can_pass_on_slot(self, pause: float) -> bool:
        """Whether a refused call may make room while it waits. Only where the pace alone holds the others back."""
        return self._is_paced and pause < min(_SHORT_PAUSE, 3 * fmean(self._latencies))

    @asynccontextmanager
    async def slot(self, priority: int) -> AsyncIterator[None]:
        ticket = object()

        def take() -> bool:
            # While nothing gets through, one call at a time is enough to learn when the limit lifts.
            width = 1 if self.seconds_refused > _SECONDS_BEFORE_SCOUTING else min(self._width, self.cap)
            if len(self._inside) + 1 <= width:
                self._inside.add(ticket)
            return ticket in self._inside

        try:
            await self._line.wait(priority, take)
            await self._keep_pace()
            if self._closed_by:
                raise AgentUnusableError(self._closed_by)
            yield
        except AgentUnusableError as error:
            self._closed_by = str(error)
            raise
        finally:
            self._inside.discard(ticket)
            # One at a time, the server remembers one prefix: leave a moment for that document's other tasks to line up.
            asyncio.get_running_loop().call_later(0.02 if self.cap == 1 else 0, self._line.advance)

    @asynccontextmanager
    async def deadline(self, seconds: float, *, server_queues: bool) -> AsyncIterator[None]:
        """Raises TimeoutError. Where the server queues, each reply to a call that may be ahead restarts the clock."""
        async with asyncio.timeout(seconds) as clock:
            call = _Call(clock, now(), max(int(self._width), len(self._inside)) - 1 if server_queues else 0)
            self._calls.append(call)
            try:
                yield
            finally:
                self._calls.remove(call)
        for other in self._calls:
            if other.restarts and not other.clock.expired():
                other.restarts -= 1
                other.clock.reschedule(now() + seconds)
        took = now() - call.started
        self._latencies.append(took)
        if took > seconds:  # only the restarts saved it, so the queue is too long
            self._width = max(1, self._width - 1)

    def answered(self) -> None:
        self.replies += 1
        self._failures = 0
        self._refused_since = None
        self._width = min(self.cap, self._width + _GROWTH_A_REPLY)

    def rate_limited(self, sent_at: float) -> None:
        self._is_limited = True
        if self._refused_since is None:  # else it is a window that must pass, whatever the width
            self._narrow(_AFTER_RATE_LIMIT, sent_at)
        # A call that has been running for a while got through.
        if self._refused_since is None or any(now() - call.started > 1 for call in self._calls):
            self._refused_since = now()

    def overrun(self, sent_at: float) -> None:
        self._narrow(0.25, sent_at)

    def failed(self, error: AgentError) -> AgentError | AgentUnusableError:
        """What to raise for a request that failed for good: when they all do, the run should stop."""
        self._failures += 1
        if self._failures < _FAILURES_IN_A_ROW:
            return error
        self._closed_by = f"{self._agent_name}: {self._failures} requests in a row failed; the last: {error}"
        return AgentUnusableError(self._closed_by)

    async def _keep_pace(self) -> None:
        if not self._latencies:
            return
        if self._is_paced:
            gap = _PACE * fmean(self._latencies) / self._width
        else:
            # Calls that start together end together, and then all wait for the processor. Never so far apart that a
            # slot stays empty.
            gap = min(_LONGEST_STAGGER, 0.8 * min(self._latencies) / self._width)
        start = max(now(), self._next_start)
        self._next_start = start + gap
        await asyncio.sleep(start - now())

    def _narrow(self, factor: float, sent_at: float) -> None:
        if sent_at > self._narrowed_at:  # calls sent before the last change say nothing of its effect
            self._width = max(1, min(self._width, self.cap) * factor)
            self._narrowed_at = now()


def now() -> float:
    return asyncio.get_running_loop().time()
