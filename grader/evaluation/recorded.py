"""Recorded runs as the audit reads them: from the prompts and answers, not from what the pipeline said of itself."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, cast

from grader.grading.findings import SEVERITIES, Carried, Severity
from grader.pipeline.replies import RejectedError, parse_reply
from grader.pipeline.validate import Answer, RefereeAnswer
from grader.tracing.reader import RecordedSpan, Trace

REFEREE = "referee"
_FENCE = re.compile(r"^(`{5,})(markdown|text)\n(.*?)\n\1$", re.MULTILINE | re.DOTALL)
_LISTED = re.compile(rf"\d+\. \[({'|'.join(SEVERITIES)})\] (\S+): (.*)")


class Fenced(NamedTuple):
    heading: str  # the last before it
    is_markdown: bool
    text: str


class Prompt:
    def __init__(self, text: str) -> None:
        self.blocks: list[Fenced] = []
        self.prose = ""  # all that is outside the fences
        heading, position = "", 0
        for fence in _FENCE.finditer(text):
            between = text[position : fence.start()]
            heading = next(reversed(re.findall(r"^## (.*)", between, re.MULTILINE)), heading)
            self.prose += between
            self.blocks.append(Fenced(heading, fence[2] == "markdown", fence[3]))
            position = fence.end()
        self.prose += text[position:]

    def under(self, heading: str, markdown: bool = False) -> list[str]:
        return [each.text for each in self.blocks if (each.heading, each.is_markdown) == (heading, markdown)]

    @property
    def document(self) -> list[str]:
        return self.under("Document", markdown=True)

    @property
    def references(self) -> list[str]:
        return self.under("References", markdown=True)

    @property
    def is_excerpt(self) -> bool:
        return bool(self.under("Document"))  # an outline comes only with a part

    @property
    def viewpoint(self) -> str:
        return next(iter(re.findall(r"^## Your viewpoint: (\S+)", self.prose, re.MULTILINE)), "")

    @property
    def viewpoint_text(self) -> str:
        found = re.search(r"^## Your viewpoint: \S+\n(.*?)^## (Accepted|Previous) findings$", self.prose, re.M | re.S)
        return found[1].strip() if found else ""

    @property
    def own_words(self) -> str:
        """The prose, without the viewpoints and file names, which are the user's and may speak of anything."""
        users = r"^## (Your viewpoint: \S+|What the reviewers were asked)\n.*?(?=^## (Accepted|Previous) findings$)"
        return re.sub(r"File: .*", "", re.sub(users, "", self.prose, flags=re.MULTILINE | re.DOTALL))

    @property
    def listed(self) -> list[str]:
        return [line for block in self.under("Previous findings") for line in block.split("\n")]

    @property
    def previous(self) -> list[Carried | None]:
        """None for a line that is not just a severity, a rule and a message."""
        matches = map(_LISTED.fullmatch, self.listed)
        return [Carried(each[2], cast(Severity, each[1]), each[3]) if each else None for each in matches]

    @property
    def accepted_rules(self) -> list[str]:
        return [rule for block in self.under("Accepted findings") for rule in re.findall(r"^- (\S+):", block, re.M)]


@dataclass
class Task:
    attempts: list[RecordedSpan]  # for a saved answer that was reused, the task's own span
    used: bool  # whether its last answer went on into the review
    span: RecordedSpan

    @property
    def name(self) -> str:
        return str(self.span.attributes.get("grade.task", ""))

    @property
    def grades(self) -> bool:
        """False for a fix's and a judge's."""
        return "grade.viewpoint" in self.span.attributes or self.name == REFEREE

    @cached_property
    def prompts(self) -> list[Prompt]:
        return [Prompt(attempt.prompt) for attempt in self.attempts]

    @cached_property
    def answer(self) -> Answer | RefereeAnswer | None:
        """The last one, if it was used and has the shape of an answer."""
        if self.used and self.attempts:
            with suppress(RejectedError):
                text = self.attempts[-1].answer or ""
                return (
                    parse_reply(text, RefereeAnswer)
                    if "grade.viewpoint" not in self.span.attributes
                    else parse_reply(text, Answer)
                )
        return None


@dataclass
class Review:
    """One document, once through the agents."""

    trace: str
    namespace: str
    document: str = ""
    tasks: list[Task] = field(default_factory=list)  # in the order in which they began
    applied: RecordedSpan | None = None

    @property
    def grading(self) -> list[Task]:
        return [task for task in self.tasks if task.grades and task.attempts]

    def findings(self, moment: str) -> list[Carried]:
        """Those `before` or `after` the review, if it got as far as being applied."""
        lines = self.applied.attributes.get(f"grade.findings.{moment}", ()) if self.applied else ()
        return [Carried(*line.split(" ", 2)) for line in lines]


def reviews_of(trace: Trace) -> list[Review]:
    attempts: defaultdict[str | None, list[RecordedSpan]] = defaultdict(list)
    for span in trace.spans:
        if span.kind == "attempt":
            attempts[span.parent].append(span)
    reviews: defaultdict[str | None, Review] = defaultdict(lambda: Review(trace.name, trace.namespace))

    def review_of(span: RecordedSpan) -> Review:
        review = reviews[span.review]
        review.document = str(span.attributes.get("grade.document", ""))
        return review

    for span in trace.spans:
        if span.kind == "task":
            made = attempts.pop(span.id, []) or ([span] if span.pieces else [])
            review_of(span).tasks.append(Task(made, not span.failed, span))
        elif span.kind == "apply":
            review_of(span).applied = span
    for made in attempts.values():  # of tasks that a kill or the bound cut short
        review_of(made[0]).tasks.append(Task(made, False, made[0]))
    for review in reviews.values():
        review.tasks.sort(key=lambda task: task.span.start)
    return list(reviews.values())
