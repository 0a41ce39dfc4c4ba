"""What the commands do, for Python programs. See docs/python-api.md.

Each function works on the project that holds `cwd`, prints nothing, and returns plain data with an `exit_code`.
Bad usage raises `GradeError`; a problem with one document is reported in the result.
"""

from collections.abc import Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Literal, TypedDict, TypeVar, Unpack, cast

from grader.agents.base import Agent
from grader.errors import GradeError
from grader.grading.findings import Severity
from grader.grading.score import Verdict
from grader.pipeline import apply as _apply
from grader.pipeline import check as _check
from grader.pipeline import dismiss as _dismiss
from grader.pipeline import estimate as _estimate
from grader.pipeline import fix as _fix
from grader.pipeline import plan as _plan
from grader.pipeline import run as _run
from grader.pipeline import strip as _strip
from grader.pipeline.results import CheckResult, GradeResult, PlanResult, StripResult
from grader.pipeline.selection import Selection
from grader.project.project import Project
from grader.project.scaffold import Scaffold, scaffold
from grader.reports.html import write_report

__all__ = ["GradeError", "apply", "check", "dismiss", "estimate", "fix", "init", "plan", "report", "run", "strip"]

AnyPath = str | PathLike[str]
T = TypeVar("T")


class Where(TypedDict, total=False):
    """Which project, and which of its documents."""

    cwd: AnyPath
    viewpoints: Sequence[str]
    verdicts: Sequence[Verdict]
    changed_only: bool
    since: str
    shard: tuple[int, int]


class WhereAndWho(Where, total=False):
    agents: Sequence[str | Agent]
    referee: str | Agent | Literal[False]
    again: bool
    rounds: int
    concurrency: int
    max_cost: float
    plans: AnyPath


def _open(paths: Sequence[AnyPath], options: Where, allowed: type = Where) -> tuple[Project, Selection]:
    if unknown := options.keys() - allowed.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    selection = Selection(
        [fspath(path) for path in paths],
        _listed(options.get("viewpoints", ())),
        _listed(options.get("verdicts", ())),
        options.get("changed_only", False),
        options.get("since"),
        options.get("shard"),
    )
    return Project.open(Path(options.get("cwd", "."))), selection


def _listed(values: Sequence[T]) -> Sequence[T]:
    """One string is one value, not its letters."""
    return [cast(T, values)] if isinstance(values, str) else values


def _path(path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path)


def _run_options(options: WhereAndWho) -> _run.RunOptions:
    if options.get("rounds", 1) < 1:
        raise GradeError("rounds must be at least 1")
    return _run.RunOptions(
        _listed(options.get("agents", ())),
        options.get("referee"),
        options.get("again", False),
        options.get("rounds", 1),
        options.get("concurrency"),
        options.get("max_cost"),
        _path(options.get("plans")),
    )


def run(*paths: AnyPath, **options: Unpack[WhereAndWho]) -> GradeResult:
    """`grade run`. With `rounds` above 1, as `--until-stable` with that cap."""
    project, selection = _open(paths, options, WhereAndWho)
    with project:
        return _run.run(project, selection, _run_options(options))


def estimate(*paths: AnyPath, **options: Unpack[WhereAndWho]) -> _estimate.Estimate:
    """`grade run --dry-run`."""
    project, selection = _open(paths, options, WhereAndWho)
    with project:
        return _estimate.estimate(project, selection, _run_options(options))


def check(
    *paths: AnyPath, fail_on: Severity = "major", min_score: int | None = None, **where: Unpack[Where]
) -> CheckResult:
    """`grade check`."""
    project, selection = _open(paths, where)
    with project:
        return _check.check(project, selection, _check.Gate(fail_on, min_score))


def plan(
    *paths: AnyPath, plans: AnyPath | None = None, context: int = _plan.DEFAULT_CONTEXT, **where: Unpack[Where]
) -> PlanResult:
    """`grade plan`."""
    project, selection = _open(paths, where)
    with project:
        return _plan.plan(project, selection, directory=_path(plans), context=context)


def apply(
    *paths: AnyPath,
    plans: AnyPath | None = None,
    by: str | None = None,
    batch: Sequence[AnyPath] = (),
    dry_run: bool = False,
    **where: Unpack[Where],
) -> GradeResult:
    """`grade apply`."""
    project, selection = _open(paths, where)
    with project:
        files = [project.start / file for file in _listed(batch)]
        return _apply.apply(project, selection, directory=_path(plans), by=by, batch=files, dry_run=dry_run)


def fix(
    *paths: AnyPath,
    findings: Sequence[str] = (),
    severity: Severity = "major",
    facts: Sequence[str] = (),
    write: bool = False,
    **options: Unpack[WhereAndWho],
) -> _fix.FixResult:
    """`grade fix`."""
    project, selection = _open(paths, options, WhereAndWho)
    with project:
        wanted = _fix.FixOptions(_listed(findings), severity, _listed(facts), write)
        return _fix.fix(project, selection, _run_options(options), wanted)


def dismiss(path: AnyPath, *ids: str, reason: str | None, cwd: AnyPath = ".") -> GradeResult:
    """`grade dismiss`. A reason of None is `--undo`."""
    with Project.open(Path(cwd)) as project:
        return _dismiss.dismiss(project, fspath(path), ids, reason)


def strip(*paths: AnyPath, dry_run: bool = False, **where: Unpack[Where]) -> StripResult:
    """`grade strip`."""
    project, selection = _open(paths, where)
    with project:
        return _strip.strip(project, selection, dry_run=dry_run)


def report(*paths: AnyPath, output: AnyPath | None = None, **where: Unpack[Where]) -> Path:
    """`grade report`. Returns where the page was written."""
    project, selection = _open(paths, where)
    with project:
        result = _check.check(project, selection, _check.Gate())
        return write_report(result, project, None if output is None else project.start / output)


def init(cwd: AnyPath = ".") -> Scaffold:
    """`grade init`."""
    return scaffold(Path(cwd))
