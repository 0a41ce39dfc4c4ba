"""The audit's rules that a judge decides: policies in plain language, held against one review at a time."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from grader.agents.base import Agent
from grader.evaluation.judging import question
from grader.evaluation.recorded import Review
from grader.evaluation.trials import Bench
from grader.pipeline.replies import Shape
from grader.pipeline.validate import numbering_faults
from grader.tracing.spans import span


class Ruling(Shape):
    number: int = Field(strict=True)
    reason: str
    status: Literal["kept", "broken", "not-applicable"]


class _Rulings(Shape):
    policies: list[Ruling]


async def judge_review(bench: Bench, judge: Agent, review: Review, policies: Sequence[str]) -> list[Ruling]:
    """One request covers every policy and all of a review's tasks, with each file shown once."""

    def faults(answer: _Rulings) -> list[str]:
        return numbering_faults((each.number for each in answer.policies), len(policies), "policy")

    prompts = [task.prompts[0] for task in review.grading]
    values = {
        "policies": policies,
        "review": review,
        "texts": dict.fromkeys(text for prompt in prompts for text in prompt.document),
        "references": dict.fromkeys(text for prompt in prompts for text in prompt.references),
    }
    with span("document", {"grade.document": review.document}):
        answer = await bench.ask(judge, await question(judge, "policy", _Rulings, faults, **values))
    return sorted(answer.policies, key=lambda ruling: ruling.number)
