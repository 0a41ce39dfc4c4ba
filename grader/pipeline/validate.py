"""The one validator that stands between every answer and every document. There is no model in it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from pydantic import Field

from grader.grading.carry import Fate, Judgement, Ruling
from grader.grading.findings import Carried, Finding, Severity, one_line
from grader.grading.viewpoints import RECHECK
from grader.markdown import quotes
from grader.markdown.document import Document
from grader.pipeline.replies import RejectedError, Shape, parse_reply

LONGEST_MESSAGE = 2000
MOST_FINDINGS = 200


# Models write fields in this order, so each reason comes before the conclusion that it leads to.
class _Previous(Shape):
    number: int = Field(strict=True)
    reason: str = ""
    status: Fate
    quote: str = ""


class _New(Shape):
    quote: str
    occurrence: int = Field(1, ge=1, strict=True)
    against: str = ""
    message: str = Field(max_length=LONGEST_MESSAGE)
    severity: Severity


class Answer(Shape):
    previous: list[_Previous]
    findings: list[_New] = Field(max_length=MOST_FINDINGS)


class _Refereed(_Previous):
    severity: Severity | None = None


class RefereeAnswer(Shape):
    """An answer with a severity added, so that any agent that can answer a task can also referee."""

    previous: list[_Refereed]
    findings: tuple[_New, ...] = ()


class Question(NamedTuple):
    """What a task asked."""

    viewpoint: str
    previous: tuple[Carried, ...]
    part: range | None = None  # the lines shown, if not all


class Evidence(NamedTuple):
    """What an answer is checked against."""

    document: Document
    reference_texts: Callable[[], Iterable[str]] = tuple  # read only if an answer cites one
    unchanged: Collection[str] = ()  # the rules last graded on this very text and these very references


def excerpt(text: str) -> str:
    text = one_line(text)
    return f'"{text[:77]}..."' if len(text) > 80 else f'"{text}"'


def numbering_faults(numbers: Iterable[int], count: int, noun: str) -> list[str]:
    """Each of `count` items must be answered exactly once."""
    times = Counter(numbers)
    return [
        *(f"{noun} {number} is not answered" for number in range(1, count + 1) if number not in times),
        *(f"{noun} {number} is answered twice" for number, seen in times.items() if seen > 1),
        *(f"there is no {noun} {number}; the task lists {count}" for number in times if not 1 <= number <= count),
    ]


def validate(reply: str, question: Question, evidence: Evidence) -> Judgement:
    answer = parse_reply(reply, Answer)
    checker = _Checker(question, evidence)
    rulings = checker.rulings(answer.previous, quotes_needed=True)
    raised = [checker.finding(position, new) for position, new in enumerate(answer.findings, 1)]
    if raised and question.viewpoint == RECHECK:
        checker.faults.append("this task only rechecks; leave `findings` empty")
    checker.finish()
    return Judgement(rulings, tuple(raised))


def validate_referee(reply: str, question: Question, evidence: Evidence) -> tuple[Ruling, ...]:
    """A referee is asked once and can add nothing, so only its rulings are held to account."""
    checker = _Checker(question, evidence)
    rulings = checker.rulings(parse_reply(reply, RefereeAnswer).previous, quotes_needed=False)
    checker.finish()
    return rulings


class _Checker:
    """Gathers every fault of an answer, so that one more attempt can mend them all."""

    def __init__(self, question: Question, evidence: Evidence) -> None:
        self._question = question
        self._evidence = evidence
        self.faults: list[str] = []

    def finish(self) -> None:
        if self.faults:
            raise RejectedError(*self.faults)

    def rulings(self, entries: Sequence[_Previous], quotes_needed: bool) -> tuple[Ruling, ...]:
        previous = self._question.previous
        self.faults += numbering_faults((entry.number for entry in entries), len(previous), "previous finding")
        rulings = []
        for entry in sorted(entries, key=lambda entry: entry.number):
            if not 1 <= entry.number <= len(previous):
                continue
            finding, name, line = previous[entry.number - 1], f"previous finding {entry.number}", None
            if entry.status == "unresolved":
                line = self._line(name, entry.quote) if quotes_needed else self._locate(entry.quote)
            elif entry.status == "resolved" and finding.rule in self._evidence.unchanged:
                self.faults.append(
                    f"{name} can't be `resolved`: neither the document nor its references have changed since it "
                    "was last checked. If it never was a problem, say `mistaken`"
                )
            severity = entry.severity if isinstance(entry, _Refereed) else None
            rulings.append(Ruling(finding, entry.status, line, one_line(entry.reason), severity))
        return tuple(rulings)

    def finding(self, position: int, new: _New) -> Finding:
        name = f"finding {position}"
        message = one_line(new.message)
        if not message:
            self.faults.append(f"{name}: the message is empty")
        line = self._line(name, new.quote, new.occurrence)
        if new.against.strip() and not (self._locate(new.against) or self._in_reference(new.against)):
            self.faults.append(
                f"{name}: `against` {excerpt(new.against)} is not in the document or its references; "
                'copy it exactly, or leave it ""'
            )
        return Finding("", self._question.viewpoint, new.severity, line or 1, message)

    def _line(self, name: str, quote: str, occurrence: int = 1) -> int | None:
        line = self._locate(quote, occurrence)
        if line:
            return line
        if not quote.strip():
            self.faults.append(f"{name}: a quote is needed, to show where the problem is")
        elif times := quotes.count(self._evidence.document, quote):
            self.faults.append(f"{name}: `occurrence` is {occurrence}, but {excerpt(quote)} stands {times} time(s)")
        elif self._in_reference(quote):
            self.faults.append(f"{name}: the quote {excerpt(quote)} is not in the document but in a reference")
        else:
            self.faults.append(
                f"{name}: the quote {excerpt(quote)} is not in the document; copy a few words exactly, "
                "Markdown marks included"
            )
        return None

    def _locate(self, quote: str, occurrence: int = 1) -> int | None:
        document, part = self._evidence.document, self._question.part
        in_part = quotes.locate(document, quote, occurrence, part) if part else None
        return in_part or quotes.locate(document, quote, occurrence)

    def _in_reference(self, quote: str) -> bool:
        return any(quotes.contains(text, quote) for text in self._evidence.reference_texts())
