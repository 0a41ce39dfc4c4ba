"""Applies replacements in the text that an agent was shown to the file that it came from."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from grader.errors import FileError
from grader.grading.findings import Finding
from grader.markdown.document import Document, parse
from grader.markdown.source import LINE_END

Replacement = tuple[int, int, str]  # start and end in `Document.text`, and the new text


class _Change(NamedTuple):
    start: int  # in the file's text without our output
    end: int
    new: str


def edit(
    document: Document, replacements: Iterable[Replacement], findings: Iterable[Finding]
) -> tuple[Document, tuple[Finding, ...]]:
    """The edited document, holding no record, and the findings on the lines to which their text has moved."""
    rows = document.head + document.body.rows
    old = document.form.join(rows)
    row_starts = [0, *accumulate(len(row.text) + len(row.end) for row in rows)]
    line_starts = [0, *accumulate(len(line) + 1 for line in document.text.split("\n")[:-1])]

    def row_of(line: int) -> int:
        return line if line < len(document.head) else line + document.body.start

    def in_file(offset: int) -> int:
        line = bisect_right(line_starts, offset) - 1
        return min(row_starts[row_of(line)] + offset - line_starts[line], len(old))

    changes: list[_Change] = []
    done = 0
    for start, end, new in sorted(replacements, key=lambda replacement: replacement[:2]):
        if not done <= start <= end <= len(document.text):
            raise FileError(document.path, "the edits overlap or lie outside the text")
        done = end
        if end == len(document.text) and in_file(end) == len(old) and not document.form.final_newline:
            new = ("\n" if start == end and new else "") + new.removesuffix("\n")
        ending = rows[min(bisect_right(row_starts, in_file(start)), len(rows)) - 1].end if rows else "\n"
        changes.append(_Change(in_file(start), in_file(end), LINE_END.sub(ending, new)))

    ends = [0, *(change.end for change in changes)]
    text = "".join(old[done : change.start] + change.new for done, change in zip(ends, changes, strict=False))
    text += old[ends[-1] :]
    try:
        data = document.form.encode(text)
    except UnicodeEncodeError:
        raise FileError(document.path, "an edit holds a character that is not valid Unicode") from None
    edited = parse(data, document.path, namespace=document.namespace, mdx=document.mdx)
    if edited.record.findings or edited.record.grade is not None:
        raise FileError(document.path, "an edit may not write a finding or a grade")

    breaks = [match.end() for match in LINE_END.finditer(text)]
    skipped = len(edited.head) + edited.body.start

    def moved(finding: Finding) -> Finding:
        offset = row_starts[row_of(len(document.head) + document.body.clamp(finding.line) - 1)]
        return finding._replace(line=edited.body.clamp(bisect_right(breaks, _shifted(offset, changes)) - skipped + 1))

    return edited, tuple(map(moved, findings))


def _shifted(offset: int, changes: list[_Change]) -> int:
    shift = 0
    for change in changes:
        if change.end > offset:
            return min(offset, change.start) + shift
        shift += len(change.new) - (change.end - change.start)
    return offset + shift
