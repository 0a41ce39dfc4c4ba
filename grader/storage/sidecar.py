"""A record as a YAML file of its own."""

import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict

from grader.errors import FileError
from grader.grading.findings import Finding, Record, one_line
from grader.markdown.comments import checked_finding
from grader.markdown.document import Document
from grader.markdown.limits import MAX_BYTES, TOO_LARGE, Unreadable
from grader.markdown.source import decode
from grader.markdown.yaml_text import DEFAULT_STYLE, Style
from grader.markdown.yaml_tree import Node, read_yaml

_ANCHOR_LENGTH = 48


def _anchor(line: str) -> str:
    return one_line(unicodedata.normalize("NFC", line))[:_ANCHOR_LENGTH].rstrip()


def read_sidecar(data: bytes, path: str, document: Document) -> Record:
    _, rows = decode(data, path)
    try:
        root = read_yaml([row.text for row in rows]).root
        if root is None:
            return Record()
        parts = {key.text: value for key, value in root.pairs() if not value.empty}
        kinds = {"grade": "mapping", "findings": "list"}
        repeated = len({key.text for key, _ in root.pairs()}) < len(root.pairs())
        if root.kind != "mapping" or repeated or any(kinds.get(name) != part.kind for name, part in parts.items()):
            raise Unreadable("expected only one `grade`, a mapping, and one `findings`, a list", root.first)
        anchored = [_read_finding(item) for item in parts["findings"].children] if "findings" in parts else []
    except Unreadable as fault:
        raise FileError(path, fault.cause, fault.index + 1) from None
    return Record(parts["grade"].data(typed=True) if "grade" in parts else None, _follow(anchored, document))


def _read_finding(item: Node) -> tuple[Finding, str]:
    fields = {key.text: one_line(value.text) for key, value in item.pairs()}
    fields["reason"] = fields.get("dismissed", "")
    return checked_finding(fields, dismissed="dismissed" in fields, index=item.first), fields.get("anchor", "")


def _follow(anchored: list[tuple[Finding, str]], document: Document) -> tuple[Finding, ...]:
    """Moves each finding to the nearest line that still begins as its own did."""
    lines: dict[str, list[int]] = defaultdict(list)
    findings = []
    for finding, anchor in anchored:
        line = document.body.clamp(finding.line)
        if anchor and document.lines and _anchor(document.lines[line - 1]) != anchor:
            if not lines:
                for number, text in enumerate(document.lines, 1):
                    lines[_anchor(text)].append(number)
            after = bisect_left(lines[anchor], line)
            nearby = lines[anchor][max(after - 1, 0) : after + 1]
            line = min(reversed(nearby), key=lambda number: abs(number - finding.line), default=line)
        findings.append(finding._replace(line=line))
    return tuple(findings)


def write_sidecar(
    record: Record, path: str, document: Document, old: bytes | None, style: Style = DEFAULT_STYLE
) -> bytes:
    """The file for this record: `old` itself if that already reads as the record."""
    findings = document.in_order(record.findings)

    def holds_record(data: bytes) -> bool:
        found = read_sidecar(data, path, document)
        return found.grade == record.grade and Counter(found.findings) == Counter(findings)

    if old is not None and holds_record(old):
        return old
    style = style.like((old or b"").decode(errors="replace"))
    lines = [] if record.grade is None else style.entry("grade", record.grade, 0, flow=False)
    lines += style.entry("findings", [_fields(finding, document) for finding in findings], 0)
    ending = "\r\n" if old and b"\r\n" in old else "\n"
    data = "".join(line + ending for line in lines).encode()
    if len(data) > MAX_BYTES:
        raise FileError(path, TOO_LARGE)
    if not holds_record(data):
        raise FileError(path, "left alone, since the grade would not read back the same")
    return data


def _fields(finding: Finding, document: Document) -> dict[str, str | int]:
    fields: dict[str, str | int] = {
        "id": finding.id,
        "severity": finding.severity,
        "rule": finding.rule,
        "line": finding.line,
        "anchor": _anchor(document.lines[finding.line - 1]) if document.lines else "",
        "message": finding.message,
        "dismissed": finding.dismissed,
    }
    return {name: value for name, value in fields.items() if value}
