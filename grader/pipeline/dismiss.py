"""`dismiss`: a person accepts a finding, or takes that back."""

from collections.abc import Sequence
from dataclasses import replace

from grader.errors import FileError, GradeError
from grader.grading.findings import Finding, one_line
from grader.pipeline.outcome import commit
from grader.pipeline.results import GradeResult
from grader.pipeline.selection import Selection, select
from grader.pipeline.standing import Standing
from grader.project.project import Project


def by_ids(standing: Standing, ids: Sequence[str]) -> list[Finding]:
    findings = {finding.id.upper(): finding for finding in standing.review.findings}
    for name in ids:
        if name.upper() not in findings:
            held = f"it has {', '.join(sorted(findings))}" if findings else "it has none"
            raise FileError(standing.path, f"there is no finding {name}; {held}")
    return list(dict.fromkeys(findings[name.upper()] for name in ids))


def dismiss(project: Project, path: str, ids: Sequence[str], reason: str | None) -> GradeResult:
    """A reason of None undoes the dismissal."""
    if reason is not None and not one_line(reason):
        raise GradeError("the reason is empty")
    paths = select(project, Selection([path]))
    if len(paths) > 1:
        raise GradeError(f"{path}: name one document")
    stored, summary = project.load(paths[0])
    standing = Standing(project, summary)
    chosen = by_ids(standing, ids)
    findings = [
        finding._replace(dismissed=one_line(reason or "")) if finding in chosen else finding
        for finding in standing.review.findings
    ]
    if reason is None:
        # A check's finding that only its dismissal kept in the document goes with it.
        chosen_ids = {finding.id for finding in chosen}
        findings = [each for each in findings if each.id not in chosen_ids or standing.still_raised(each)]
    document = commit(project, stored, standing, standing.review._replace(findings=tuple(findings)))
    done = "counts again" if reason is None else "is dismissed"
    return GradeResult([replace(document, resolved=())], notices=[f"{finding.id} {done}." for finding in chosen])
