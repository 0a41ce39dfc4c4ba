"""What every CI format reports: the findings, and each other reason why a document doesn't meet the gate."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Literal, NamedTuple

from grader.grading.findings import SEVERITIES, Severity, one_line, rank
from grader.pipeline.results import CheckedDocument, ShownFinding
from grader.reports.terminal_text import plural

Level = Literal["error", "warning", "note"]
LEVELS: dict[Severity, Level] = {"blocker": "error", "major": "error", "minor": "warning", "note": "note"}

# The slash keeps these apart from viewpoints' ids.
GATE_RULES = {
    "gate/stale": "The document, a reference or a viewpoint changed after it was graded.",
    "gate/ungraded": "The document has not been graded.",
    "gate/inconsistent": "The stored counts disagree with the finding comments.",
    "gate/error": "The document could not be checked.",
    "gate/score": "The score is under the gate's minimum.",
}

# Controls move a terminal's cursor, and XML forbids most of them, as it does surrogates and the last two.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_COMMAND = re.compile(r"(\bgrade (?:run|fix|dismiss|strip)\b(?: (?:'[^']*'|[^ ;()])+)*)")


class Problem(NamedTuple):
    path: str  # from the project root
    line: int
    rule: str
    severity: Severity
    title: str
    message: str
    fingerprint: str

    @property
    def level(self) -> Level:
        return LEVELS[self.severity]


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def repository_folder(root: Path) -> str:
    """What turns a path from the project root into one from the root of its git repository: `website/`, or nothing."""
    for folder in (root, *root.parents):
        if (folder / ".git").exists():
            return "".join(f"{name}/" for name in root.relative_to(folder).parts)
    return ""


def worst_documents_first(documents: Iterable[CheckedDocument]) -> list[CheckedDocument]:
    def order(document: CheckedDocument) -> tuple[object, ...]:
        counts = Counter(finding.severity for finding in document.findings)
        most_findings = [-counts[severity] for severity in SEVERITIES]
        return document.status != "error", not document.failures, most_findings, document.path

    return sorted(documents, key=order)


def problems(documents: Iterable[CheckedDocument]) -> list[Problem]:
    """The worst first. What else closes the gate ranks with the majors, after them."""
    found = [
        problem
        for document in worst_documents_first(documents)
        for problem in (*gate_problems(document), *finding_problems(document.path, document.findings))
    ]
    return sorted(found, key=lambda p: (p.rule != "gate/error", rank(p.severity), p.rule in GATE_RULES))


def gate_problems(document: CheckedDocument) -> Iterator[Problem]:
    """The failures that no finding stands for, on the first line."""
    messages: dict[str, list[str]] = {}
    for failure in document.failures:
        if failure.kind != "findings":
            rule = f"gate/{document.status if failure.kind == 'status' else failure.kind}"
            messages.setdefault(rule, []).append(f"{failure.reason.rstrip('.')}. To mend it: {failure.remedy}")
    for rule, parts in messages.items():
        message = printable(one_line(" ".join(parts)))
        yield Problem(document.path, 1, rule, "major", rule, message, _digest(document.path, rule))


def finding_problems(path: str, findings: Iterable[ShownFinding]) -> Iterator[Problem]:
    """A fingerprint leaves out the line, the id and the severity, which can change while the problem stays."""
    seen: Counter[tuple[str, str]] = Counter()
    for finding in findings:
        rule, message = printable(finding.rule), printable(one_line(finding.message))
        seen[rule, message] += 1
        yield Problem(
            path,
            max(finding.line, 1),
            rule,
            finding.severity,
            printable(f"{finding.severity} {rule} {finding.id}"),
            message,
            _digest(path, rule, message, seen[rule, message]),
        )


def remedy_parts(remedy: str) -> list[str]:
    """Words and commands by turns, words first."""
    return _COMMAND.split(printable(remedy))


def headline(documents: tuple[CheckedDocument, ...]) -> str:
    total, failing = len(documents), sum(bool(document.failures) for document in documents)
    if not total:
        return "No documents to check"
    if failing:
        return f"Gate not met by {failing:,} of {plural(total, 'document')}"
    return f"Gate met by {plural(total, 'document')}"


def _digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:32]
