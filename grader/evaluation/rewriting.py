"""Asking for a better viewpoint. Nothing here is ever given a held-out case, or a figure about one."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from grader.agents.base import Agent, ContextExceededError
from grader.evaluation.judging import question
from grader.evaluation.places import quote_at
from grader.evaluation.scoring import Scored
from grader.evaluation.trials import Bench
from grader.grading.viewpoints import Viewpoint
from grader.markdown import quotes
from grader.markdown.document import Document
from grader.pipeline.excerpts import Excerpt, around
from grader.pipeline.replies import Shape

_USUAL_LENGTH = 2400  # characters; a viewpoint is paid for in full on every request
_TOKENS_A_DOCUMENT = 3000
_MOST_DOCUMENTS = 12
_MOST_FAILURES_A_DOCUMENT = 12
_SHORTEST_COPY = 20  # characters of a label's quote that no general rule would hold by chance


class Rewrite(Shape):
    reason: str
    viewpoint: str


class Failure(NamedTuple):
    kind: str
    quote: str
    text: str


class Lesson(NamedTuple):
    excerpt: Excerpt
    failures: list[tuple[Failure, int]]  # each with the number of runs that had it
    not_problems: list[str]


def _failures(scored: Scored) -> list[tuple[int, Failure]]:
    document = scored.trial.case.document
    alarms = [each.finding for each in scored.false_alarms]
    return [
        *((min(each.lines), Failure("missed", each.spec.quote, each.spec.problem)) for each in scored.missed),
        *((each.line, Failure("false alarm", quote_at(document, each.line)[0], each.message)) for each in alarms),
        *(
            (finding.line, Failure(f"previous finding wrongly {'dropped' if keep else 'kept'}", "", finding.message))
            for finding, keep in scored.wrongly_carried
        ),
    ]


def failing(training: Sequence[Scored]) -> list[Scored]:
    """A run that broke down says nothing about the viewpoint's wording."""
    return [each for each in training if not (each.trial.error or each.unscored) and _failures(each)]


def _lessons(training: Sequence[Scored]) -> list[Lesson]:
    by_document: dict[Document, list[Scored]] = {}
    for each in failing(training):
        by_document.setdefault(each.trial.case.document, []).append(each)
    lessons = []
    for document, runs in sorted(by_document.items(), key=lambda item: -len(item[1]))[:_MOST_DOCUMENTS]:
        found = [pair for each in runs for pair in _failures(each)]
        failures = Counter(failure for _, failure in found).most_common(_MOST_FAILURES_A_DOCUMENT)
        lines = [line for line, failure in found if failure in dict(failures)]
        not_problems = [label.spec.problem for label in runs[0].trial.case.labels if label.role == "reject"]
        lessons.append(Lesson(around(document, lines, _TOKENS_A_DOCUMENT), failures, not_problems))
    return lessons


def _faults(answer: Rewrite, tried: Sequence[Viewpoint], training: Sequence[Scored], longest: int) -> list[str]:
    text = answer.viewpoint.strip()
    copied = {
        label.spec.quote
        for each in training
        for label in each.trial.case.labels
        if len(label.spec.quote.encode()) >= _SHORTEST_COPY
        and quotes.contains(text, label.spec.quote)
        and not quotes.contains(tried[0].text, label.spec.quote)
    }
    checks = {
        "`viewpoint` is empty": not text,
        "leave out the frontmatter": text.startswith("---"),
        f"it has {len(text)} characters, and may have {longest}": len(text) > longest,
        "that text has been tried already": any(text.split() == each.text.split() for each in tried),
    }
    faults = [reason for reason, broken in checks.items() if broken]
    return faults + [f'"{quote}" is copied from a document; write a general rule' for quote in sorted(copied)]


async def rewrite(
    bench: Bench, rewriter: Agent, base: Viewpoint, training: Sequence[Scored], tried: Sequence[Viewpoint], runs: int
) -> Rewrite:
    """`training` is how `base` did. `tried` begins with the original."""
    longest = max(_USUAL_LENGTH, len(tried[0].text) * 5 // 4)
    faults = partial(_faults, tried=tried, training=training, longest=longest)
    # A rewrite that did no better is shown, or the same failures would draw the same rewrite again.
    no_better = [each.text for each in tried[tried.index(base) + 1 :]][-2:]
    lessons = _lessons(training)
    while True:
        values = {"viewpoint": base, "lessons": lessons, "no_better": no_better, "runs": runs, "longest": longest}
        try:
            return await bench.ask(rewriter, await question(rewriter, "rewrite", Rewrite, faults, **values))
        except ContextExceededError:
            if len(lessons) == 1:
                raise
            lessons = lessons[: len(lessons) // 2]
