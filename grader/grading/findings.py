"""What a review finds, and what is stored of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

Severity = Literal["blocker", "major", "minor", "note"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)  # worst first


def rank(severity: Severity) -> int:
    """Sorts the worst first."""
    return SEVERITIES.index(severity)


def is_serious(severity: Severity) -> bool:
    """Whether one such finding closes the gate."""
    return severity in ("blocker", "major")


def one_line(message: str) -> str:
    """The form in which messages and reasons are stored and compared."""
    return " ".join(message.split())


class Carried(NamedTuple):
    """All that an agent ever learns of an earlier finding."""

    rule: str
    severity: Severity
    message: str


class Finding(NamedTuple):
    id: str  # F001; empty until the finding is first stored
    rule: str
    severity: Severity
    line: int  # from 1, in `Document.lines`
    message: str
    dismissed: str = ""  # why a person accepted it; such a finding is not counted

    @property
    def key(self) -> tuple[str, str]:
        """What makes it the same finding from one grading to the next."""
        return self.rule, self.message

    @property
    def carried(self) -> Carried:
        return Carried(self.rule, self.severity, self.message)


@dataclass(frozen=True)
class Record:
    """All that `grade` keeps about one document, whichever store holds it."""

    grade: Mapping[str, Any] | None = None  # the grade block as JSON-like data, with keys that aren't ours
    findings: tuple[Finding, ...] = ()  # dismissed ones too


def counted(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if not finding.dismissed]


def tally(findings: Iterable[Finding]) -> dict[Severity, int]:
    counts = dict.fromkeys(SEVERITIES, 0)
    for finding in counted(findings):
        counts[finding.severity] += 1
    return counts
