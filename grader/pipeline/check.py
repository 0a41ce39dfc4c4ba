"""The gate. It calls no model, runs no configured command and changes no document."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from grader.errors import FileError, about
from grader.grading.findings import SEVERITIES, Severity, rank, tally
from grader.grading.score import Grade
from grader.pipeline.results import CheckedDocument, CheckResult, Failure, Status, shown
from grader.pipeline.selection import Selection, as_argument, select
from grader.pipeline.standing import NEVER_GRADED, Standing
from grader.project.project import Project


@dataclass(frozen=True)
class Gate:
    fail_on: Severity = "major"  # this severity and worse
    min_score: int | None = None  # in place of the rubric's pass_score


def check(project: Project, selection: Selection, gate: Gate) -> CheckResult:
    only = project.lineup.choose(selection.viewpoints)
    documents = tuple(_check_document(project, path, only, gate) for path in select(project, selection))
    rules = {name: viewpoint.summary for name, viewpoint in project.lineup.active.items() if not only or name in only}
    return CheckResult(documents, rules)


def _check_document(project: Project, path: str, only: Collection[str], gate: Gate) -> CheckedDocument:
    try:
        standing = Standing(project, project.summary(path))
    except FileError as error:
        failure = Failure(str(error).removeprefix(f"{path}: "), "mend the file, or add it to `exclude` in grade.yaml")
        return CheckedDocument(path, "error", None, failures=(failure,), error=about(path, error))
    status, grade = standing.status(only), standing.grade(standing.review, only)
    outdated = {rule: why for rule, why in standing.outdated(standing.review).items() if not only or rule in only}
    findings = [finding for finding in standing.review.findings if not only or finding.rule in only]
    argument = as_argument(project, path)
    # The built-in checks have just run, so a gate on them alone doesn't rest on anything stored.
    needs_grade = not only or any(project.lineup.active[name].by_agent for name in only)
    failures = (
        *(_status_failures(project, standing, status, outdated, argument) if needs_grade else ()),
        *_grade_failures(project, standing, grade, tally(findings), gate, argument),
    )
    disk_lines = standing.summary.disk_lines
    active = shown((finding for finding in findings if not finding.dismissed), disk_lines.__getitem__)
    dismissed = shown((finding for finding in findings if finding.dismissed), disk_lines.__getitem__)
    return CheckedDocument(path, status, grade, active, dismissed, outdated, failures)


def _agent_option(project: Project) -> str:
    settings = project.settings
    return "" if settings.default_agents else f" --agent {next(iter(settings.agents), 'MODEL')}"


def _status_failures(
    project: Project, standing: Standing, status: Status, outdated: dict[str, str], argument: str
) -> Iterator[Failure]:
    regrade = f"grade run {argument}{_agent_option(project) if outdated else ''}"
    if status == "inconsistent":
        restore = f"restore the comment, or start afresh: grade strip {argument}"
        yield Failure(f"inconsistent: {standing.mismatch}", restore if standing.lost_serious else regrade)
    elif status == "ungraded":
        never = standing.summary.record.grade is None
        yield Failure(NEVER_GRADED if never else "no agent has graded it yet", regrade)
    elif status == "stale" and standing.text_changed:
        yield Failure("stale: the text changed since it was graded", regrade)
    elif status == "stale":
        rules_by_reason: dict[str, list[str]] = {}
        for rule, why in outdated.items():
            rules_by_reason.setdefault(why, []).append(rule)
        reasons = "; ".join(f"{why} ({', '.join(rules)})" for why, rules in rules_by_reason.items())
        yield Failure(f"stale: {reasons}", regrade)


def _grade_failures(
    project: Project, standing: Standing, grade: Grade, counts: dict[Severity, int], gate: Gate, argument: str
) -> Iterator[Failure]:
    fix = f"grade fix {argument}{_agent_option(project)}"
    barred = {severity: counts[severity] for severity in SEVERITIES[: rank(gate.fail_on) + 1] if counts[severity]}
    if barred:
        listed = " and ".join(f"{count} {severity}" for severity, count in barred.items())
        mend = fix if standing.due else f"edit the text, then: grade run {argument}"
        yield Failure(
            f"{listed} finding{'s' * (sum(barred.values()) > 1)}",
            f"{mend} (or accept one: grade dismiss {argument} ID --reason TEXT)",
            "findings",
        )
    # Tolerating majors would be pointless if the points that they cost still closed the gate.
    usual = 0 if gate.fail_on == "blocker" else standing.rubric.pass_score
    least = usual if gate.min_score is None else gate.min_score
    if grade.score is not None and grade.score < least:
        yield Failure(f"the score is {grade.score}, under {least}", f"{fix} --severity minor", "score")
