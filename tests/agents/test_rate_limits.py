"""The gate and the retry loop against limiters of each common kind, on a clock that skips every wait."""

import asyncio
import math
import random
import selectors
from collections import deque
from dataclasses import replace

import pytest

from grader.agents.base import AgentUnusableError
from grader.agents.faults import Fault, Kind
from grader.agents.gate import Gate, now
from grader.agents.retry import persist
from tests.agents.calling import REQUEST


class SkippingSelector(selectors.DefaultSelector):
    clock = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "every task is waiting for another"
        self.clock += timeout
        return []


def simulate(work):
    selector = SkippingSelector()
    loop = asyncio.SelectorEventLoop(selector)
    loop.time = lambda: selector.clock
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        return runner.run(work)


# Each gives 0 to admit a request, or the seconds until it would.
def token_bucket(rate, window):
    size = max(1, rate * window)
    tokens, filled_at = size, 0.0

    def wait():
        nonlocal tokens, filled_at
        tokens, filled_at = min(size, tokens + (now() - filled_at) * rate), now()
        if tokens < 1:
            return (1 - tokens) / rate
        tokens -= 1
        return 0

    return wait


def sliding_window(rate, window, start=lambda moment, window: moment):
    admitted = deque()

    def wait():
        while admitted and admitted[0] + window <= now():
            admitted.popleft()
        if len(admitted) >= rate * window:
            return admitted[0] + window - now()
        admitted.append(start(now(), window))
        return 0

    return wait


def fixed_window(rate, window):
    return sliding_window(rate, window, lambda moment, window: moment // window * window)


async def long_run(limiter, latency, retry_after, tasks):
    gate, refusals = Gate("simulated", 32), 0

    async def call():
        nonlocal refusals
        await asyncio.sleep(0.01)
        if wait := limiter():
            refusals += 1
            return Fault(Kind.RATE_LIMIT, retry_after=math.ceil(wait) if retry_after else None)
        async with gate.deadline(300, server_queues=False):
            await asyncio.sleep(latency * random.uniform(0.8, 1.2))
            return "answer"

    answers = await asyncio.gather(*(persist(call, REQUEST, gate, 0, AgentUnusableError) for _ in range(tasks)))
    return answers, now(), refusals


@pytest.mark.parametrize("retry_after", [True, False])
@pytest.mark.parametrize("limiter", [token_bucket, sliding_window, fixed_window])
@pytest.mark.parametrize(
    ("rate", "window", "latency"),
    [(20, 1, 0.5), (40, 1, 0.5), (5, 1, 0.5), (10, 10, 0.5), (1, 60, 10), (0.1, 60, 5)],
)
def test_a_long_run_uses_the_allowed_rate_and_loses_nothing(limiter, rate, window, latency, retry_after):
    random.seed(0)
    answers, seconds, refusals = simulate(long_run(limiter(rate, window), latency, retry_after, 800))
    assert answers == ["answer"] * 800
    assert 800 / seconds >= 0.9 * rate
    assert refusals / seconds < 2 * rate + 2  # it doesn't get there by hammering


@pytest.mark.parametrize("retry_after", [True, False])
def test_a_server_that_answers_at_once_is_not_hammered(retry_after):
    random.seed(0)
    _, _, refusals = simulate(long_run(sliding_window(10, 1), 0.01, retry_after, 800))
    assert refusals < 3 * 800  # passing on the slot while waiting makes it 30 and more an answer


def test_the_lowest_priority_goes_first_and_a_cancelled_request_frees_its_slot():
    async def scenario():
        gate, order = Gate("simulated", 1), []

        async def call(priority):
            order.append(priority)
            await asyncio.sleep(1)

        def start(priority):
            request = replace(REQUEST, priority=priority)
            return asyncio.create_task(persist(lambda: call(priority), request, gate, 0, AgentUnusableError))

        running, *waiting = map(start, [9, 5, 1, 3, 2])
        await asyncio.sleep(0.5)
        running.cancel()
        waiting[1].cancel()
        await asyncio.wait(waiting)
        return order

    assert simulate(scenario()) == [9, 2, 3, 5]
