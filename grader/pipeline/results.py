"""What the commands return: plain data for reports and for the Python API."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from grader.grading.findings import Severity
from grader.grading.score import Grade

Status = Literal["current", "stale", "ungraded", "inconsistent", "error"]


class ShownFinding(NamedTuple):
    """A finding as people see it."""

    id: str  # for a built-in check's finding that isn't stored yet, the id that it will get
    rule: str
    severity: Severity
    line: int  # in the file as it is on disk
    message: str
    dismissed: str = ""


class Failure(NamedTuple):
    """One reason why a document doesn't meet the gate."""

    reason: str
    remedy: str  # a command, or what to do


@dataclass(frozen=True)
class CheckedDocument:
    path: str  # from the project root, with forward slashes
    status: Status
    grade: Grade | None  # None on `error`
    findings: tuple[ShownFinding, ...] = ()  # the counted ones, by line
    dismissed: tuple[ShownFinding, ...] = ()
    outdated: dict[str, str] = field(default_factory=dict)  # viewpoint: why it needs grading
    failures: tuple[Failure, ...] = ()  # empty when the gate is met


@dataclass(frozen=True)
class CheckResult:
    documents: tuple[CheckedDocument, ...]
    rules: dict[str, str]  # viewpoint: what it looks for, in one line

    @property
    def exit_code(self) -> int:
        if any(document.status == "error" for document in self.documents):
            return 2
        return 1 if any(document.failures for document in self.documents) else 0
