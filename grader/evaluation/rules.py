"""The audit's rules that code decides. Each yields, for every thing that it applies to, its name and its faults."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache

from grader.errors import FileError
from grader.evaluation.recorded import REFEREE, Prompt, Review, Task
from grader.grading.findings import Record, one_line
from grader.grading.viewpoints import RECHECK
from grader.markdown import quotes
from grader.markdown.document import parse
from grader.pipeline.asking import ATTEMPTS
from grader.pipeline.validate import excerpt
from grader.tracing.keys import HIDDEN

Checks = Iterator[tuple[str, list[str]]]
Key = tuple[str, str]
_GRADE_WORDS = re.compile(
    r"\b(?:score|level|verdict|graded_by|graded by)\b[\"']?\s*(?:[:=]|was|of)?\s*[\"'`]?(?:\d|pass|fail|needs-work)"
    r"|graded_by|content_hash|\bF\d{3}\b",
    re.IGNORECASE,
)
_SHORTEST_TELLING_MESSAGE = 20  # a shorter one may stand in the instructions by chance


def _raised(task: Task) -> set[Key]:
    news = task.answer.findings if task.answer and task.name != REFEREE else ()
    return {(task.prompts[0].viewpoint, one_line(new.message)) for new in news}


def _released(task: Task) -> set[Key]:
    previous = dict(enumerate(task.prompts[0].previous, 1))
    let_go = [each.number for each in task.answer.previous if each.status != "unresolved"] if task.answer else []
    return {(finding.rule, finding.message) for number in let_go if (finding := previous.get(number))}


def _keys(review: Review, moment: str) -> set[Key]:
    return {(finding.rule, finding.message) for finding in review.findings(moment)}


def _answer_faults(task: Task, review: Review) -> Iterator[str]:
    if task.answer is None:
        yield "an answer that is not in the required form was used"
    elif task.name != REFEREE:
        shown = [text for each in review.grading for text in dict.fromkeys(each.prompts[0].document)]
        cited = [each.quote for each in task.answer.previous if each.status == "unresolved"]
        cited += [new.quote for new in task.answer.findings]
        others = [new.against for new in task.answer.findings if new.against.strip()]
        # Where a key was hidden, a quote may hold a part of it that the trace no longer shows.
        for quotations, texts in ((cited, shown), (others, shown + task.prompts[0].references)):
            for quote in () if any(HIDDEN in text for text in texts) else quotations:
                if not any(quotes.contains(text, quote) for text in texts):
                    yield f"an answer was used that quotes {excerpt(quote)}, which the task doesn't hold"
        if any(not new.message.strip() for new in task.answer.findings):
            yield "an answer with an empty message was used"


def validated(review: Review) -> Checks:
    if review.applied is None:
        return
    tasks, before, after = review.grading, _keys(review, "before"), _keys(review, "after")
    faults = [f"{task.name}: {fault}" for task in tasks if task.used for fault in _answer_faults(task, review)]
    # A prompt that proves too long is asked again in parts, and a referee may fail without holding anything up.
    unanswered = (task for task in tasks if not task.used and task.name != REFEREE)
    faults += [
        f"{task.name}: it was applied although this task got no valid answer"
        for task in unanswered
        if task.span.attributes.get("error.type") != "ContextExceededError"
    ]
    for _, message in sorted(after - before - {key for task in tasks for key in _raised(task)}):
        faults.append(f"{excerpt(message)} was stored, but no answer raises it")
    for _, message in sorted(before - after - {key for task in tasks for key in _released(task)}):
        faults.append(f"{excerpt(message)} was removed, but no answer calls it resolved or mistaken")
    yield "apply", faults


@lru_cache(maxsize=64)
def _record_in(text: str, namespace: str) -> Record:
    """What our own parser takes for ours. A comment that a document shows in a code block is not."""
    records = []
    for mdx in (False, True):  # the two differ on what is code, and the trace doesn't say which this is
        with suppress(FileError):
            records.append(parse(text.encode(), "task.md", namespace=namespace, mdx=mdx).record)
    return min(records, key=lambda record: len(record.findings), default=Record())


def _leaks(task: Task, prompt: Prompt, review: Review, known: set[Key]) -> Iterator[str]:
    if not prompt.document or not (prompt.viewpoint or task.name == REFEREE):
        yield "the prompt is not a task in the known form"
    for text in (*prompt.document, *prompt.references):
        record = _record_in(text, review.namespace)
        # An excerpt may begin inside a code block, where an example would look like a stored comment.
        in_doubt = prompt.is_excerpt and text in prompt.document
        if record.grade is not None:
            yield "a file was shown with its grade"
        if any(not in_doubt or finding.key in known for finding in record.findings):
            yield "a file was shown with its finding comments"
    if found := _GRADE_WORDS.search(prompt.own_words):
        yield f"the instructions hold {excerpt(found[0])}"
    for line, finding in zip(prompt.listed, prompt.previous, strict=True):
        if finding is None or (review.applied and (finding.rule, finding.message) not in known):
            yield f"{excerpt(line)} is not just an earlier finding's severity, rule and message"
    if task.name == REFEREE:  # who is meant to see the findings of every viewpoint
        return
    rules = {*(finding.rule for finding in prompt.previous if finding), *prompt.accepted_rules}
    viewpoints = {each.prompts[0].viewpoint for each in review.grading}
    mine = rules - viewpoints if prompt.viewpoint == RECHECK else {prompt.viewpoint}
    telling = (key for key in known if len(key[1]) >= _SHORTEST_TELLING_MESSAGE)
    words = one_line(prompt.own_words)
    for rule in sorted({*rules, *(rule for rule, message in telling if message in words)} - mine):
        yield f"it held a finding of {rule}"


def isolated(review: Review) -> Checks:
    known = _keys(review, "before") | {key for task in review.grading for key in _raised(task)}
    for task in review.grading:
        faults = (fault for prompt in task.prompts for fault in _leaks(task, prompt, review, known))
        yield task.name, list(dict.fromkeys(faults))


def answered(review: Review) -> Checks:
    used = [task for task in review.grading if task.used]
    for task in used:
        if count := len(task.prompts[-1].listed):
            numbers = sorted(each.number for each in task.answer.previous) if task.answer else []
            complete = numbers == list(range(1, count + 1))
            yield task.name, [] if complete else [f"it listed {count} previous finding(s); the answer has {numbers}"]
    asked = {task.prompts[0].viewpoint for task in used}
    listed = {finding for task in used if task.name != REFEREE for finding in task.prompts[0].previous}
    for finding in review.findings("before"):
        if finding.rule in asked and finding not in listed:
            yield finding.rule, [f"{excerpt(finding.message)} was put to no agent"]


def capped(review: Review) -> Checks:
    for task in review.tasks:
        cap, made = 1 if task.name == REFEREE and task.grades else ATTEMPTS, len(task.attempts)
        yield task.name, [f"{made} attempts, where {cap} are allowed"] if made > cap else []


RULES: dict[str, tuple[str, Callable[[Review], Checks]]] = {
    "validated": ("Nothing was applied unvalidated", validated),
    "isolated": ("No task held a past grade or another viewpoint's findings", isolated),
    "answered": ("Every carried finding was answered", answered),
    "capped": ("Attempts stayed within the cap", capped),
}
