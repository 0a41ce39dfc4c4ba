"""The grade block: the summary that is stored with a document's findings."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from grader.grading.basis import Basis
from grader.grading.findings import SEVERITIES, Finding, Record, counted, tally
from grader.grading.score import POINTS_PER_LEVEL, Grade, level

_OUR_KEYS = (
    "rubric",
    "verdict",
    "score",
    "graded_at",
    "graded_by",
    "content_hash",
    "categories",
    "viewpoints",
    "findings",
)


def _section(record: Record, key: str) -> Mapping[str, Any]:
    section = (record.grade or {}).get(key)
    return section if isinstance(section, Mapping) else {}


def _level_of(rule: str, findings: Sequence[Finding]) -> int:
    return level(finding for finding in findings if finding.rule == rule)


def _unplaced(findings: Sequence[Finding]) -> list[Finding]:
    return sorted(finding._replace(line=0) for finding in findings)


class StoredGrade:
    """A record's grade block, cross-checked against its findings. People and merges edit both."""

    def __init__(self, record: Record) -> None:
        self.content_hash = str((record.grade or {}).get("content_hash", ""))
        self.bases: dict[str, Basis] = {}
        disagreements = []
        self.lost_serious = False

        if record.grade is not None:
            present = tally(record.findings)
            for severity in SEVERITIES:
                said = _section(record, "findings").get(severity, 0)
                if said != present[severity]:
                    disagreements.append(f"the grade counts {said} {severity}, the comments {present[severity]}")
                    lost = not isinstance(said, int) or said > present[severity]
                    self.lost_serious |= lost and severity in ("blocker", "major")

        raising = {finding.rule for finding in record.findings}
        for rule, entry in _section(record, "viewpoints").items():
            if not isinstance(entry, Mapping):
                continue
            said, reached = entry.get("level"), _level_of(rule, record.findings) if rule in raising else 4
            if said == reached:
                if "basis" in entry:
                    self.bases[rule] = Basis.parse(str(entry["basis"]))
                continue
            # Its basis is not believed: undoing an edit must not bring back a grade that has lost a finding.
            self.lost_serious |= isinstance(said, int) and said <= 2 and said < reached
            if not disagreements:
                disagreements.append(f"the grade has {rule} at level {said}, the comments give {reached}")
        self.mismatch = "; ".join(disagreements)


def build_record(
    old: Record,
    findings: Sequence[Finding],
    grade: Grade,
    bases: Mapping[str, Basis],
    *,
    rubric: str,
    content_hash: str,
    graded_by: str,
) -> Record:
    """The record to store; `old` itself if nothing was learned, so that time and name alone never cause a write."""
    viewpoints = {}
    for rule in {**grade.levels, **bases}:
        reached = grade.levels[rule] if rule in grade.levels else _level_of(rule, counted(findings))
        viewpoints[rule] = {"level": reached, "score": reached * POINTS_PER_LEVEL} | (
            {"basis": str(bases[rule])} if rule in bases else {}
        )
    before = old.grade or {}
    block = {
        "rubric": rubric,
        **{key: value for key, value in before.items() if key not in _OUR_KEYS},
        "verdict": grade.verdict,
        **({} if grade.score is None else {"score": grade.score}),
        "graded_at": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "graded_by": graded_by,
        "content_hash": content_hash,
        "categories": {name: {"score": mean} for name, mean in grade.categories.items()},
        "viewpoints": dict(sorted(viewpoints.items())),
        "findings": tally(findings),
    }
    stamp = {"graded_at": None, "graded_by": None}
    if block | stamp == {**before, **stamp}:
        if sorted(findings) == sorted(old.findings):
            return old
        if _unplaced(findings) == _unplaced(old.findings):  # a formatter has moved lines, which is no new grading
            block = dict(before)
    return Record(block, tuple(sorted(findings, key=lambda finding: (finding.line, finding.id))))
