"""`--max-cost`: each request's worst case is set aside before it is sent, so the spend can't pass the limit."""

import json
from dataclasses import replace

from grader.agents.base import Agent, AgentError, AgentUnusableError, BudgetSpentError, Price, Reply, Request
from grader.agents.line import Line
from grader.grading.tokens import estimate_tokens

_LONGEST_REPLY = 16_384
_SHORTEST_REPLY = 1_024  # with less room, the money would buy a reply that is cut off
_FRAMING_TOKENS = 500  # what a provider adds around a prompt and its schema
_CACHE_WRITE = 1.25  # Anthropic's surcharge
_LONG_PROMPT = 128_000  # past this, some providers charge up to double


class Budget:
    """One limit in US dollars, shared by every agent that it guards."""

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.spent = 0.0  # a call whose reply was lost counts at its worst case
        self._reserved: dict[object, float] = {}
        self._line = Line()

    def guard(self, agent: Agent) -> Agent:
        price = agent.price()
        if price is None:
            raise AgentUnusableError(
                f"{agent.name}: its price is unknown, so --max-cost can't be kept; "
                "give a model's price in grade.yaml, or leave out --max-cost"
            )
        return _Guarded(agent, price, self)

    async def reserve(self, ticket: object, least: float, most: float, priority: int) -> float:
        """Sets aside `most`, or what is left once no other reservation can give anything back."""

        def take() -> bool:
            left = self.limit - self.spent - sum(self._reserved.values())
            if left < most and self._reserved:
                return False
            if left >= least:
                self._reserved[ticket] = min(most, left)
            return True

        await self._line.wait(priority, take)
        if ticket not in self._reserved:
            raise BudgetSpentError(
                f"--max-cost ${self.limit:g} is reached: ${self.spent:.4f} is spent, "
                f"and the next request may cost ${least:.4f}"
            )
        return self._reserved[ticket]

    def settle(self, ticket: object, cost: float | None) -> None:
        """A cost of None is the whole reservation."""
        reserved = self._reserved.pop(ticket, 0.0)
        self.spent += reserved if cost is None else cost
        self._line.advance()


class _Guarded:
    def __init__(self, agent: Agent, price: Price, budget: Budget) -> None:
        self._agent, self._price, self._budget = agent, price, budget
        self.name, self.identity, self.caches_prefix = agent.name, agent.identity, agent.caches_prefix

    async def prompt_limit(self) -> int:
        return await self._agent.prompt_limit()

    def price(self) -> Price:
        return self._price

    async def close(self) -> None:
        await self._agent.close()

    async def ask(self, request: Request) -> Reply:
        budget, ticket = self._budget, object()
        # No tokenizer makes more tokens than there are bytes.
        size = len(request.text.encode()) + len(json.dumps(dict(request.schema))) + _FRAMING_TOKENS
        surcharge = 2 if size > _LONG_PROMPT else 1
        prompt_cost = size * self._price.input * _CACHE_WRITE * surcharge
        token_cost = self._price.output * surcharge
        longest: int = getattr(self._agent, "max_output_tokens", None) or _LONGEST_REPLY
        least, most = (prompt_cost + tokens * token_cost for tokens in (min(_SHORTEST_REPLY, longest), longest))

        async def pay_again() -> None:
            budget.settle(ticket, None)
            await budget.reserve(ticket, reserved, reserved, request.priority)

        cost: float | None = 0.0
        try:
            reserved = await budget.reserve(ticket, least, most, request.priority)
            if reserved < most:
                longest = int((reserved - prompt_cost) / token_cost)
            cost = None
            reply = await self._agent.ask(replace(request, max_output_tokens=longest, before_resend=pay_again))
            cost = reply.usage.cost
            if not cost:
                cost = self._price.of(estimate_tokens(request.text), 0, estimate_tokens(reply.text))
            return replace(reply, usage=replace(reply.usage, cost=cost))
        except (AgentError, AgentUnusableError) as error:
            if not (isinstance(error, AgentError) and error.may_be_billed):
                cost = 0.0
            raise
        finally:
            budget.settle(ticket, cost)
