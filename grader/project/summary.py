"""All that `check` needs to know of a document, small enough to cache and to hold by the ten thousand."""

import string
import unicodedata
from typing import TYPE_CHECKING, Any, NamedTuple

from grader.checks.problem import Inspection
from grader.grading.findings import Finding, Record
from grader.grading.tokens import estimate_tokens

if TYPE_CHECKING:
    from grader.storage.store import Stored

_LAYOUT = (string.punctuation + string.whitespace + string.digits).encode()
_LAYOUT_SHARE = 1.25


def _size(text: str) -> int:
    """Tokens, estimated from letters alone, so that a formatter can't change which references fit the budget."""
    letters = unicodedata.normalize("NFC", text).encode(errors="replace").translate(None, _LAYOUT).decode()
    return int(estimate_tokens(letters) * _LAYOUT_SHARE)


class Summary(NamedTuple):
    path: str
    content_hash: str
    size: int
    record: Record
    misplaced: bool
    metadata: dict[str, Any]
    inspection: Inspection
    disk_lines: dict[int, int]  # for each line that a finding may be on

    @classmethod
    def of(cls, stored: "Stored", language: str | None, of_same_text: "Summary | None" = None) -> "Summary":
        from grader.checks.inspection import inspect

        document = stored.document
        inspection = of_same_text.inspection if of_same_text else inspect(document, language)
        lines = {
            each.line for group in (stored.record.findings, inspection.problems, inspection.links) for each in group
        }
        return cls(
            document.path,
            of_same_text.content_hash if of_same_text else document.content_hash,
            _size(document.text),
            stored.record,
            stored.misplaced,
            document.metadata,
            inspection,
            {line: document.disk_line(line) for line in lines},
        )

    def to_data(self) -> list[Any]:
        record, disk_lines = [self.record.grade, self.record.findings], list(self.disk_lines.items())
        return [
            self.content_hash,
            self.size,
            record,
            self.misplaced,
            self.metadata,
            self.inspection.to_data(),
            disk_lines,
        ]

    @classmethod
    def from_data(cls, path: str, data: list[Any]) -> "Summary":
        content_hash, size, (grade, findings), misplaced, metadata, inspection, disk_lines = data
        record = Record(grade, tuple(map(Finding._make, findings)))
        inspection = Inspection.from_data(inspection)
        return cls(path, content_hash, size, record, misplaced, metadata, inspection, dict(disk_lines))
