"""What the pipeline knows of an agent."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from grader.errors import GradeError


@dataclass(frozen=True)
class Request:
    """One prompt: `shared + own`, exactly."""

    shared: str  # the same for all tasks of a document, so worth caching
    own: str
    schema: Mapping[str, Any]  # JSON Schema of the reply
    priority: int = 0  # among waiting requests, the lowest goes first
    # Set by a budget: a bound on the reply, and what to await before repeating a call that may have been billed.
    max_output_tokens: int | None = None
    before_resend: Callable[[], Awaitable[None]] | None = None

    @property
    def text(self) -> str:
        return self.shared + self.own


@dataclass(frozen=True)
class Usage:
    requests: int = 0
    input_tokens: int = 0  # the cached ones included
    cached_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0  # US dollars; None when unknown

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.requests + other.requests,
            self.input_tokens + other.input_tokens,
            self.cached_tokens + other.cached_tokens,
            self.output_tokens + other.output_tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
        )


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage
    problem: str = ""  # why the text can't be an answer (cut off, refused), in words that the agent can act on


class Price(NamedTuple):
    """US dollars a token."""

    input: float
    cached_input: float
    output: float

    def of(self, input_tokens: int, cached_tokens: int, output_tokens: int) -> float:
        fresh_tokens = input_tokens - cached_tokens
        return fresh_tokens * self.input + cached_tokens * self.cached_input + output_tokens * self.output


class AgentError(GradeError):
    """One request failed for good. Other requests may still succeed."""

    def __init__(self, message: str = "", *, may_be_billed: bool = False) -> None:
        super().__init__(message)
        self.may_be_billed = may_be_billed


class AgentUnusableError(GradeError):
    """No request can succeed (a wrong key, model or command), so the run stops at once."""


class ContextExceededError(AgentError):
    """The prompt didn't fit. Smaller parts may."""


class BudgetSpentError(AgentError):
    """What is left of `--max-cost` can't pay for the request, so it was not sent."""


class Agent(Protocol):
    @property
    def name(self) -> str:
        """What `graded_by` records."""

    @property
    def identity(self) -> str:
        """Everything that can change an answer, and no key, deadline or retry count."""

    @property
    def caches_prefix(self) -> bool:
        """Whether it pays to wait for a document's first reply before sending the rest."""

    async def prompt_limit(self) -> int:
        """How many tokens, by `estimate_tokens`, a prompt may have and leave room for the reply."""

    def price(self) -> Price | None: ...

    async def ask(self, request: Request) -> Reply:
        """Waits for a free slot and retries passing faults. Cancelling it ends the call or process."""

    async def close(self) -> None: ...
