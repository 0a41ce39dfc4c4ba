"""`eval run`: configurations against a suite."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from grader.errors import GradeError
from grader.evaluation.baseline import Baseline
from grader.evaluation.configurations import (
    CURRENT,
    Choice,
    Configuration,
    configuration,
    name_of,
    open_seats,
    require_viewpoints,
)
from grader.evaluation.metrics import Data
from grader.evaluation.results import case_source, failures, measurement, result
from grader.evaluation.scoring import Scored, score_cases
from grader.evaluation.suite import Suite, read_suite
from grader.evaluation.trials import Bench
from grader.pipeline.loop import run_to_end
from grader.pipeline.run import Progress, RunOptions
from grader.project.project import Project
from grader.tracing.spans import recording, span

DEFAULT_RUNS = 3


def measure(
    project: Project,
    suite_path: Path,
    options: RunOptions,
    configurations: Sequence[str] = (),
    *,
    viewpoints: Sequence[str] = (),
    runs: int = DEFAULT_RUNS,
    judge: Choice | None = None,
    baseline: str | None = None,
    progress: Progress | None = None,
) -> Data:
    chosen = [configuration(project, word, options) for word in configurations or [CURRENT]]
    names = [each.name for each in chosen]
    if twice := [name for name in names if names.count(name) > 1]:
        raise GradeError(f"two configurations are named `{twice[0]}`; give one a `name` in its file")
    suite, notices = _gradable(project, read_suite(project, suite_path), chosen, viewpoints)
    keys = {(case.name, case.fingerprint) for case in suite.cases}
    saved = Baseline(project.start, baseline, names, keys, judge is not None) if baseline else None

    async def work() -> tuple[Bench, list[Scored]]:
        async with open_seats(project, options, chosen, judge) as seats:
            bench = Bench(project, suite.project, seats, progress)
            return bench, await score_cases(bench, suite.cases, chosen, runs, judge)

    with recording(project.root, project.settings), span("run", {"grade.command": "eval run"}):
        bench, scored = run_to_end(work())

    measured: list[Data] = [
        each.describe() | measurement([one for one in scored if one.trial.configuration is each]) for each in chosen
    ]
    for each in measured:
        each["baseline"] = saved.compare(each) if saved else None
        if saved and (left_out := each["baseline"]["not_compared"]):
            notices.append(f"{len(left_out)} case(s), such as {left_out[0]}, differ from the baseline's: not compared")
    if judge is None:
        notices.append("no --judge was named, so a finding counts if it is at the right place, whatever it says")
    regressed = any(each["baseline"] and each["baseline"]["regressed"] for each in measured)
    return result("run", bench.meter.usage, [*notices, *bench.notices], failures(scored), not regressed) | {
        "suite": suite.file,
        "labels": suite.labels,
        "runs": runs,
        "judge": judge and name_of(judge),
        "regressed": regressed,
        "configurations": measured,
        "sources": list(map(case_source, suite.cases)),
    }


def _gradable(
    project: Project, suite: Suite, configurations: Sequence[Configuration], only: Sequence[str]
) -> tuple[Suite, list[str]]:
    """The suite without what concerns viewpoints that are switched off, or that `only` leaves out."""
    active = {name for name, each in project.lineup.active.items() if each.by_agent}
    active |= {name for each in configurations for name in each.viewpoints}
    switched_off = project.lineup.known - project.lineup.active.keys() - active
    require_viewpoints(only, sorted(active), "--viewpoint")
    cases, left_out = [], set[str]()
    for case in suite.cases:
        named = {*case.viewpoints, *(each.spec.viewpoint for each in case.labels)} - {""}
        named |= {each.finding.rule for each in case.previous}
        require_viewpoints(sorted(named - switched_off), sorted(active), f"{suite.file}: case `{case.name}`")
        left_out |= named & switched_off
        cases.append(case.narrowed(active) if named & switched_off else case)
    suite = replace(suite, cases=tuple(filter(None, cases)))
    if only or not suite.cases:
        suite = suite.narrowed(only or active)
    return suite, [f"{', '.join(sorted(left_out))}: switched off in this project, so not measured"] if left_out else []
