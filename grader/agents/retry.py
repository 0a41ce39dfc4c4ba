"""The one retry loop: which faults are waited out, for how long, and which end the request or the run."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from typing import TypeVar

from grader.agents.base import AgentError, AgentUnusableError, Request
from grader.agents.faults import Fault, Kind
from grader.agents.gate import Gate, now

T = TypeVar("T")

RETRIES = 4
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30
_LONGEST_RETRY_AFTER = 300  # more means a daily limit; the run can be resumed then
_FRUITLESS_RATE_LIMITS = 8  # with no Retry-After, these outlast a limit by the minute
_MISSED_DEADLINES = 3
_PASSING = {Kind.SERVER, Kind.FULL, Kind.DROPPED, Kind.DEADLINE, Kind.UNREACHABLE}
MAY_BE_BILLED = {Kind.DROPPED, Kind.DEADLINE}


async def persist(
    call: Callable[[], Awaitable[T | Fault]],
    request: Request,
    gate: Gate,
    retries: int,
    explain: Callable[[Fault], AgentError | AgentUnusableError],
) -> T:
    """Calls until there is a result, or raises what `explain` makes of the last fault."""
    failures = missed_deadlines = 0
    while True:
        async with gate.slot(request.priority):
            outcome, sent_at = await _past_rate_limits(call, gate)
            if not isinstance(outcome, Fault):
                gate.answered()
                return outcome
            failures += 1
            missed_deadlines += outcome.kind is Kind.DEADLINE
            if outcome.kind in (Kind.DEADLINE, Kind.FULL) and gate.is_crowded:
                gate.overrun(sent_at)
            never_reached = outcome.kind is Kind.UNREACHABLE and not gate.replies
            out_of_patience = failures > retries or missed_deadlines == _MISSED_DEADLINES or _is_long_wait(outcome)
            if outcome.kind not in _PASSING or never_reached or out_of_patience:
                error = explain(outcome)
                raise gate.failed(error) if type(error) is AgentError else error
        if outcome.kind in MAY_BE_BILLED and request.before_resend:
            await request.before_resend()
        await asyncio.sleep(_pause(outcome, failures))


async def _past_rate_limits(call: Callable[[], Awaitable[T | Fault]], gate: Gate) -> tuple[T | Fault, float]:
    """Waits in its slot, so that no other request takes its place. Never gives up while others get through."""
    fruitless, replies = 0, gate.replies
    while True:
        sent_at = now()
        outcome = await call()
        if not isinstance(outcome, Fault) or outcome.kind is not Kind.RATE_LIMIT:
            return outcome, sent_at
        fruitless = fruitless + 1 if gate.replies == replies else 1
        replies = gate.replies
        if _is_long_wait(outcome) or (fruitless > _FRUITLESS_RATE_LIMITS and not gate.calls_in_flight):
            return outcome, sent_at
        gate.rate_limited(sent_at)
        await asyncio.sleep(_pause(outcome, fruitless))
        gate.raise_if_closed()


def _is_long_wait(fault: Fault) -> bool:
    return (fault.retry_after or 0) > _LONGEST_RETRY_AFTER


def _pause(fault: Fault, failures: int) -> float:
    back_off = _FIRST_PAUSE * 2.0 ** min(failures - 1, 10)
    if fault.retry_after is not None:
        back_off /= 5  # the server knows best, unless it keeps being wrong
    seconds = max(fault.retry_after or 0, min(back_off, _LONGEST_PAUSE))
    return seconds + random.uniform(0, min(seconds / 4, 1))  # so that refused calls don't come back together
