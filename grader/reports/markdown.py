"""A pull-request summary, the worst documents first, that fits in one comment."""

from collections import Counter
from pathlib import Path

from grader.grading.findings import SEVERITIES, Severity, one_line, rank
from grader.pipeline.results import CheckedDocument, CheckResult
from grader.reports.escaping import code, escaped
from grader.reports.problems import (
    headline,
    printable,
    remedy_parts,
    repository_folder,
    worst_documents_first,
)
from grader.reports.terminal_text import plural

# GitHub refuses a comment of more than 65,536 characters. The rest is room for the ending and a bot's own marks.
MOST_BYTES = 60_000
MOST_FINDINGS = 10  # of one document
MOST_CHARACTERS = 600  # of one message

_MARKS: dict[Severity, str] = {"blocker": "🛑", "major": "🟠", "minor": "🟡", "note": "🔵"}


def render(result: CheckResult, root: Path) -> str:
    folder = repository_folder(root)
    parts = [f"## {'❌' if result.exit_code else '✅'} grade: {headline(result.documents)}"]
    if totals := _totals(result):
        parts.append(totals)

    shown = [each for each in worst_documents_first(result.documents) if each.failures or each.findings]
    size = 0
    for position, document in enumerate(shown):
        section = _section(document, folder)
        size += len(section.encode()) + 2
        if size > MOST_BYTES:
            parts.append(f"{plural(len(shown) - position, 'more document')} not shown; `grade check` lists them all.")
            break
        parts.append(section)
    return "\n\n".join(parts)


def _totals(result: CheckResult) -> str:
    findings = Counter(finding.severity for document in result.documents for finding in document.findings)
    statuses = Counter(document.status for document in result.documents if document.status != "current")
    return " · ".join(
        [f"{_MARKS[severity]} {findings[severity]:,} {severity}" for severity in SEVERITIES if findings[severity]]
        + [f"{plural(count, 'document')} {status.replace('error', 'unread')}" for status, count in statuses.items()]
    )


def _section(document: CheckedDocument, folder: str) -> str:
    facts: list[str] = [] if document.status == "current" else [document.status]
    if (grade := document.grade) and grade.verdict != "incomplete":
        facts.append(grade.verdict if grade.score is None else f"{grade.verdict}, score {grade.score}")
    title = " · ".join([code(printable(folder + document.path)), *facts])
    if not document.failures:
        count = plural(len(document.findings), "finding")
        return f"<details><summary>\n\n✅ {title} · {count}\n\n</summary>\n\n{_table(document)}\n\n</details>"
    reasons = "\n".join(
        f"- ❌ {escaped(_short(failure.reason).rstrip('.'))}. To mend it: {_remedy(failure.remedy)}"
        for failure in document.failures
    )
    return "\n\n".join(filter(None, [f"### {title}", reasons, _table(document)]))


def _remedy(remedy: str) -> str:
    return "".join(code(part) if at % 2 else escaped(part) for at, part in enumerate(remedy_parts(remedy)))


def _table(document: CheckedDocument) -> str:
    if not document.findings:
        return ""
    findings = sorted(document.findings, key=lambda finding: rank(finding.severity))
    rows = ["| Line | Severity | Viewpoint | Finding |", "|--:|---|---|---|"]
    for finding in findings[:MOST_FINDINGS]:
        severity = f"{_MARKS[finding.severity]}&nbsp;{finding.severity}"
        rule, text = escaped(_short(finding.rule)), escaped(_short(f"{finding.message} ({finding.id})"))
        rows.append(f"| {finding.line} | {severity} | {rule} | {text} |")
    if len(findings) > MOST_FINDINGS:
        rows.append(f"| | | | {plural(len(findings) - MOST_FINDINGS, 'more finding')} |")
    return "\n".join(rows)


def _short(text: str) -> str:
    text = printable(one_line(text))
    return text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + "…"
