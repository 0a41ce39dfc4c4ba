"""What every judge's request has in common."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

from grader.agents.base import Agent, ContextExceededError, Request
from grader.grading.tokens import estimate_tokens
from grader.markdown.document import Document
from grader.pipeline.asking import Ask
from grader.pipeline.excerpts import Excerpt, around
from grader.pipeline.replies import RejectedError, Shape, parse_reply, schema_of
from grader.prompts import render

_HEADROOM = 300
S = TypeVar("S", bound=Shape)


async def question(agent: Agent, name: str, shape: type[S], faults: Callable[[S], list[str]], **values: Any) -> Ask[S]:
    """The template `eval_NAME` as a request. `faults` gives the reasons to reject an answer of the right shape."""

    def accept(reply: str) -> S:
        answer = parse_reply(reply, shape)
        if reasons := faults(answer):
            raise RejectedError(*reasons)
        return answer

    text = render(f"eval_{name}", **values)
    if estimate_tokens(text) > await agent.prompt_limit():
        raise ContextExceededError(f"{agent.name}: the request is too long for its context")
    return Ask(name, Request("", text, schema_of(shape)), accept)


async def fitted(agent: Agent, name: str, document: Document, lines: Collection[int], **values: Any) -> Excerpt:
    """As much of the document as that request has room for."""
    rest = estimate_tokens(render(f"eval_{name}", excerpt=Excerpt(document.path, ""), **values))
    return around(document, lines or [1], await agent.prompt_limit() - rest - _HEADROOM)
