"""What the commands return: plain data for reports and for the Python API."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from grader.agents.base import Usage
from grader.grading.findings import Carried, Finding, Severity, rank
from grader.grading.score import Grade

Status = Literal["current", "stale", "ungraded", "inconsistent", "error"]
UNREAD = "does not read"  # the words of a notice that references were left out


class ShownFinding(NamedTuple):
    """A finding as people see it."""

    id: str  # for a built-in check's finding that isn't stored yet, the id that it will get
    rule: str
    severity: Severity
    line: int  # in the file as it is on disk
    message: str
    dismissed: str = ""


def shown(findings: Iterable[Finding], disk_line: Callable[[int], int]) -> tuple[ShownFinding, ...]:
    placed = (ShownFinding(*finding._replace(line=disk_line(finding.line))) for finding in findings)
    return tuple(sorted(placed, key=lambda finding: (finding.line, rank(finding.severity), finding.id)))


class Failure(NamedTuple):
    """One reason why a document doesn't meet the gate."""

    reason: str
    remedy: str  # a command, or what to do
    kind: Literal["status", "findings", "score"] = "status"


@dataclass(frozen=True)
class CheckedDocument:
    path: str  # from the project root, with forward slashes
    status: Status
    grade: Grade | None  # None on `error`
    findings: tuple[ShownFinding, ...] = ()  # the counted ones, by line
    dismissed: tuple[ShownFinding, ...] = ()
    outdated: dict[str, str] = field(default_factory=dict)  # viewpoint: why it needs grading
    failures: tuple[Failure, ...] = ()  # empty when the gate is met
    error: str = ""


@dataclass(frozen=True)
class CheckResult:
    documents: tuple[CheckedDocument, ...]
    rules: dict[str, str]  # viewpoint: what it looks for, in one line

    @property
    def exit_code(self) -> int:
        if any(document.status == "error" for document in self.documents):
            return 2
        return 1 if any(document.failures for document in self.documents) else 0


class PlannedTask(NamedTuple):
    document: str
    viewpoint: str
    folder: Path  # one for all of a document's tasks: two paths for each would be half of a large plan's memory
    task_name: str
    answer_name: str
    previous: tuple[Carried, ...]

    @property
    def task(self) -> Path:
        return self.folder / self.task_name

    @property
    def answer(self) -> Path:
        return self.folder / self.answer_name


@dataclass
class PlanResult:
    tasks: list[PlannedTask] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        return 2 if self.errors else 0


class Contribution(NamedTuple):
    """What one agent did to a document's findings in one round."""

    agent: str
    round: int
    added: int
    kept: int
    dropped: int


class RefereeRuling(NamedTuple):
    """What the second look made of a finding."""

    finding: Carried  # as it was put to the referee
    outcome: Literal["confirmed", "lowered", "rejected", "removed", "restored"]
    reason: str


@dataclass(frozen=True)
class GradedDocument:
    path: str
    grade: Grade | None = None  # None if the document was left as it was because of `error`
    written: bool = False  # or would be, in a dry run
    findings: tuple[ShownFinding, ...] = ()  # the counted ones, by line
    new: frozenset[str] = frozenset()  # ids
    resolved: tuple[Carried, ...] = ()
    withdrawn: tuple[Carried, ...] = ()  # mistaken, or of a rule that no longer applies
    contributions: tuple[Contribution, ...] = ()
    second_look: tuple[RefereeRuling, ...] = ()
    notices: tuple[str, ...] = ()
    error: str = ""


@dataclass
class GradeResult:
    """Of `apply`, `run` and `dismiss`."""

    documents: list[GradedDocument] = field(default_factory=list)
    usage: dict[str, Usage] = field(default_factory=dict)  # by agent
    notices: list[str] = field(default_factory=list)
    stopped: str = ""  # why the run ended early
    dry_run: bool = False

    @property
    def exit_code(self) -> int:
        return 2 if self.stopped or any(document.error for document in self.documents) else 0


@dataclass
class StripResult:
    stripped: list[str] = field(default_factory=list)
    untouched: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        return 2 if self.errors else 0
