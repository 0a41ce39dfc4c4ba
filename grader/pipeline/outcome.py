"""Storing a review in its document, and telling what that changed."""

from collections.abc import Collection
from dataclasses import replace

from grader.grading.carry import Turn, numbered
from grader.grading.findings import Finding, counted
from grader.pipeline.results import GradedDocument, shown
from grader.pipeline.selection import as_argument
from grader.pipeline.standing import Review, Standing
from grader.project.project import Project
from grader.storage.store import Stored
from grader.tracing.spans import Span, span


def advanced(standing: Standing, review: Review, turn: Turn, rules: Collection[str]) -> Review:
    """The review after valid answers for `rules`: the only way in which a basis is ever renewed."""
    return Review(tuple(turn.findings), {**review.bases, **{rule: standing.due[rule] for rule in rules}})


def trace_findings(current: Span, before: Collection[Finding], after: Collection[Finding]) -> None:
    """For the audit, which holds each difference against the recorded answers."""
    if current.recorded:
        for name, findings in (("grade.findings.before", before), ("grade.findings.after", after)):
            current.set({name: [" ".join(finding.carried) for finding in counted(findings)]})


def as_it_stands(standing: Standing) -> GradedDocument:
    findings = shown(counted(standing.review.findings), standing.summary.disk_lines.__getitem__)
    return GradedDocument(standing.path, standing.grade(standing.review), findings=findings)


def refresh(project: Project, standing: Standing, *, dry_run: bool = False) -> GradedDocument:
    """Brings the built-in checks' findings and the grade up to date, without any agent."""
    standing.require_intact()
    if standing.record(standing.review) is standing.summary.record and not standing.summary.misplaced:
        return as_it_stands(standing)
    stored, summary = project.load(standing.path)
    if summary != standing.summary:
        standing = Standing(project, summary)
    return commit(project, stored, standing, standing.review, dry_run=dry_run)


def commit(
    project: Project,
    stored: Stored,
    standing: Standing,
    review: Review,
    *,
    graded_by: str | None = None,
    turns: Collection[Turn] = (),
    dry_run: bool = False,
) -> GradedDocument:
    standing.require_intact()
    before = stored.record.findings
    review = review._replace(findings=tuple(numbered(review.findings, taken=(*before, *standing.review.findings))))
    record = standing.record(review, graded_by)
    with span("apply", {"grade.document": standing.path}) as current:
        trace_findings(current, standing.review.findings, record.findings)
        written = (record is not standing.summary.record or stored.misplaced) and project.store.save(
            stored, record, dry_run=dry_run
        )
        current.set({"grade.written": written and not dry_run})

    findings = shown(counted(review.findings), stored.document.disk_line)
    if written and not dry_run:
        now = project.load(standing.path, (stored, standing.summary))[1]  # our comments have moved the lines
        findings = shown(counted(now.record.findings), now.disk_lines.__getitem__)

    old_keys, keys = {finding.key for finding in before}, {finding.key for finding in review.findings}
    mistaken = {finding.key for turn in turns for finding, fate in turn.dropped if fate == "mistaken"}
    disputed = {finding.key for turn in turns for finding in turn.disputed}
    in_use = standing.viewpoints.keys() | standing.unknown_rules
    gone = [finding for finding in counted(before) if finding.key not in keys]
    withdrawn = [each for each in gone if each.key in mistaken | disputed or each.rule not in in_use]
    hints = [
        f"{each.id} was called mistaken, but one agent's word can't remove a {each.severity}. "
        f"If you agree: grade dismiss {as_argument(project, standing.path)} {each.id} --reason TEXT"
        for each in counted(review.findings)
        if each.key in disputed
    ]
    return GradedDocument(
        standing.path,
        standing.grade(review),
        written,
        findings,
        new=frozenset(finding.id for finding in counted(review.findings) if finding.key not in old_keys),
        resolved=tuple(finding.carried for finding in gone if finding not in withdrawn),
        withdrawn=tuple(finding.carried for finding in withdrawn),
        notices=(*standing.notices, *hints),
    )


def with_notices(document: GradedDocument, notices: Collection[str]) -> GradedDocument:
    return replace(document, notices=tuple(dict.fromkeys((*document.notices, *notices))))
