from dataclasses import replace

import pytest

from grader.agents.base import AgentError, AgentUnusableError, BudgetSpentError, Reply
from grader.agents.budget import Budget
from grader.agents.spec import PriceSpec
from tests.agents.calling import REQUEST, agent_with, ask, ask_all, model_at
from tests.support.server import completion, error, stall

PRICE = PriceSpec(input=1, output=10, cached_input=0.1)


def cost_of(replies):
    return sum(reply.usage.cost for reply in replies if isinstance(reply, Reply))


def test_an_unknown_price_is_refused(server):
    for agent in (model_at(server), agent_with(command=["cat"])):
        with pytest.raises(AgentUnusableError, match="price is unknown"):
            Budget(1).guard(agent)


@pytest.mark.parametrize("limit", [0.05, 0.4, 1])
def test_the_limit_holds_when_every_reply_is_as_long_as_it_may_be(server, limit):
    server.responder = lambda request: completion("{}", tokens=(len(request.prompt), request.body["max_tokens"]))
    budget = Budget(limit)
    replies = ask_all(budget.guard(model_at(server, price=PRICE)), [REQUEST] * 40)
    assert limit - 0.012 < cost_of(replies) <= limit
    assert budget.spent == pytest.approx(cost_of(replies))
    assert sum(isinstance(reply, BudgetSpentError) for reply in replies) == 40 - len(server.requests) > 0


def test_requests_wait_for_reservations_to_settle(server):
    server.latency = 0.05
    server.responder = lambda _: completion("{}", tokens=(1000, 100), cached=500)
    replies = ask_all(Budget(0.6).guard(model_at(server, price=PRICE)), [REQUEST] * 15)
    assert cost_of(replies) == pytest.approx(15 * (500 + 50 + 1000) / 1e6)
    assert 1 < server.most_in_flight <= 3


def test_the_money_goes_to_the_lowest_priority(server):
    server.responder = lambda _: completion("{}", tokens=(10, 1000 if len(server.requests) > 1 else 0))
    agent = Budget(0.025).guard(model_at(server, price=PRICE, max_output_tokens=1000))
    replies = ask_all(agent, [replace(REQUEST, priority=priority) for priority in (0, 0, 9, 1)])
    assert [type(reply) for reply in replies] == [Reply, Reply, BudgetSpentError, Reply]


def test_missing_usage_is_not_free(server):
    server.responder = lambda _: completion("word " * 700, tokens=None)
    replies = ask_all(Budget(0.05).guard(model_at(server, price=PRICE)), [REQUEST] * 10)
    assert isinstance(replies[-1], BudgetSpentError)
    assert 0.03 < cost_of(replies) <= 0.05


def test_a_lost_reply_counts_at_its_worst_and_a_refused_call_not_at_all(server, short_pauses):
    server.responder = lambda _: stall()
    budget = Budget(0.025)
    with pytest.raises(BudgetSpentError):
        ask(budget.guard(model_at(server, price=PRICE, max_output_tokens=1000, timeout=0.3)))
    assert 0.02 < budget.spent <= 0.025

    server.responder = lambda _: error(500)
    budget = Budget(0.025)
    with pytest.raises(AgentError, match="HTTP 500"):
        ask(budget.guard(model_at(server, price=PRICE)))
    assert budget.spent == 0


def test_a_free_model_needs_no_money(server):
    assert ask(Budget(0).guard(model_at(server, price=PriceSpec(0, 0)))).usage.cost == 0
