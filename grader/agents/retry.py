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
_PATIENCE = 120  # seconds in which a rate limit lets nothing through; never reached while others are answered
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
            sent_at = now()
            outcome = await call()
            if not isinstance(outcome, Fault):
                gate.answered()
                return outcome
            if (outcome.retry_after or 0) > _LONGEST_RETRY_AFTER:
                raise explain(outcome)
            if outcome.kind is Kind.RATE_LIMIT:
                gate.rate_limited(sent_at)
                patience = _PATIENCE if gate.replies else _PATIENCE / 4
                if gate.seconds_refused > patience + 2 * (outcome.retry_after or 0):
                    raise explain(outcome)
                pause = _pause(outcome, _FIRST_PAUSE + min(gate.seconds_refused / 10, 2))
                if not gate.can_pass_on_slot(pause):
                    await asyncio.sleep(pause)  # in its slot, so that no other request takes its place
                    continue
            else:
                failures += 1
                missed_deadlines += outcome.kind is Kind.DEADLINE
                if outcome.kind in (Kind.DEADLINE, Kind.FULL) and gate.is_crowded:
                    gate.overrun(sent_at)
                never_reached = outcome.kind is Kind.UNREACHABLE and not gate.replies
                out_of_tries = failures > retries or missed_deadlines == _MISSED_DEADLINES
                if outcome.kind not in _PASSING or never_reached or out_of_tries:
                    error = explain(outcome)
                    raise gate.failed(error) if type(error) is AgentError else error
                pause = _pause(outcome, min(_FIRST_PAUSE * 2 ** (failures - 1), _LONGEST_PAUSE))
        if outcome.kind in MAY_BE_BILLED and request.before_resend:
            await request.before_resend()
        await asyncio.sleep(pause)


def _pause(fault: Fault, back_off: float) -> float:
    seconds = fault.retry_after or back_off
    return seconds + random.uniform(0, min(seconds / 10, 1))  # so that calls don't come back together
