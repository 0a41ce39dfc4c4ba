"""The second look: whatever would flip the gate is put to a referee, who isn't told which way."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from grader.agents.base import Request
from grader.grading.carry import Ruling, near
from grader.grading.findings import Finding, counted, is_serious, rank
from grader.grading.tokens import estimate_tokens
from grader.markdown.document import Document
from grader.pipeline.excerpts import Excerpt, around
from grader.pipeline.replies import schema_of
from grader.pipeline.results import RefereeRuling
from grader.pipeline.standing import Standing
from grader.pipeline.tasks import ShownReferences, references_of
from grader.pipeline.validate import RefereeAnswer
from grader.project.project import Project
from grader.prompts import render

_HEADROOM = 300


class Case(NamedTuple):
    """A finding before and after a round. Where the referee disagrees with the agents, `before` stands."""

    before: Finding | None
    after: Finding | None
    disputed: bool = False  # still there, but an agent called it mistaken

    @property
    def finding(self) -> Finding:
        finding = self.after or self.before
        assert finding
        return finding


def cases_of(
    before: Sequence[Finding], after: Sequence[Finding], disputed: Collection[tuple[str, str]], *, confirm_new: bool
) -> list[Case]:
    earlier: dict[tuple[str, str], list[Finding]] = {}
    for finding in counted(before):
        earlier.setdefault(finding.key, []).append(finding)
    accepted = [finding for finding in after if finding.dismissed]
    cases = []
    for finding in counted(after):
        old = earlier[finding.key].pop(0) if earlier.get(finding.key) else None
        if confirm_new and is_serious(finding.severity) and not (old and old.severity == finding.severity):
            cases.append(Case(old, finding))
        elif old is None and any(near(each, finding) for each in accepted):
            cases.append(Case(None, finding))  # it may be an accepted finding in other words
        elif old and finding.key in disputed:
            cases.append(Case(old, finding, disputed=True))
    cases += [Case(old, None) for left in earlier.values() for old in left if is_serious(old.severity)]
    return sorted(cases, key=lambda case: (case.finding.line, case.finding.key))


def referee_request(
    project: Project, standing: Standing, document: Document, cases: Sequence[Case], limit: int, priority: int
) -> Request:
    rules = sorted({case.finding.rule for case in cases})
    accepted = [each.carried for each in standing.review.findings if each.dismissed and each.rule in rules]

    def text(excerpt: Excerpt, references: ShownReferences) -> str:
        return render(
            "referee",
            excerpt=excerpt,
            references=references,
            viewpoints=[standing.viewpoints[rule] for rule in rules if rule in standing.viewpoints],
            accepted=accepted,
            findings=[case.finding.carried for case in cases],
            language=project.settings.language,
        )

    room = limit - estimate_tokens(text(Excerpt(document.path, ""), ShownReferences())) - _HEADROOM
    excerpt = around(document, {case.finding.line for case in cases}, room)
    references = references_of(project, standing, rules).within(room - estimate_tokens(excerpt.text + excerpt.outline))
    # Nothing else begins with this text, so none of it is marked for a cache.
    return Request("", text(excerpt, references), schema_of(RefereeAnswer), priority)


def settle(
    findings: Sequence[Finding], cases: Sequence[Case], rulings: Sequence[Ruling]
) -> tuple[list[Finding], list[RefereeRuling]]:
    """The findings once each case is decided, each by its own ruling alone."""
    settled, report = list(findings), []
    for case, ruling in zip(cases, rulings, strict=True):
        final, ruled = _decide(case, ruling)
        if case.after:
            settled.remove(case.after)
        if final:
            settled.append(final)
        report.append(ruled)
    return settled, report


def _decide(case: Case, ruling: Ruling) -> tuple[Finding | None, RefereeRuling]:
    finding = case.finding
    # A ruling without a severity is a task's answer, not a referee's. It can second a mend, but overrule nothing.
    holds = ruling.status == "unresolved" or (ruling.severity is None and case.after is not None)
    report = RefereeRuling(finding.carried, "confirmed", ruling.reason)
    if case.after is None or case.disputed:
        if not holds:
            return None, report._replace(outcome="removed")
        moved = finding if case.disputed else finding._replace(line=ruling.line or finding.line)
        return moved, report._replace(outcome="restored")
    if not holds:
        return case.before, report._replace(outcome="rejected")
    severity = max(finding.severity, ruling.severity or finding.severity, key=rank)
    if case.before:
        severity = min(severity, case.before.severity, key=rank)
    outcome = report if severity == finding.severity else report._replace(outcome="lowered")
    return finding._replace(severity=severity), outcome
