"""`eval audit`: how the recorded runs behaved, whatever they concluded."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from grader.agents.base import AgentError
from grader.errors import GradeError
from grader.evaluation.configurations import Choice, name_of, open_seats
from grader.evaluation.metrics import Data
from grader.evaluation.policies import judge_review
from grader.evaluation.recorded import Review, reviews_of
from grader.evaluation.results import result
from grader.evaluation.rules import RULES
from grader.evaluation.trials import Bench, gather_handled
from grader.grading.basis import digest
from grader.pipeline.loop import run_to_end
from grader.pipeline.run import RunOptions
from grader.project.project import Project
from grader.tracing.folder import FOLDER, PRUNED, trace_files
from grader.tracing.reader import Trace, read_trace
from grader.tracing.spans import recording, span

DEFAULT_RATE = 0.95
DEFAULT_SAMPLE = 50
_COMMAND = "eval audit"


@dataclass(frozen=True)
class AuditOptions:
    policies: Sequence[str] = ()
    judge: Choice | None = None
    min_rate: float = DEFAULT_RATE
    last: int | None = None  # runs; by default all that are kept
    sample: int = DEFAULT_SAMPLE  # the most reviews that are put to the judge


@dataclass
class _Tally:
    name: str
    text: str
    checked: int = 0
    violations: list[Data] = field(default_factory=list)

    def add(self, review: Review, task: str, faults: Sequence[str]) -> None:
        self.checked += 1
        if faults:
            place = {"trace": review.trace, "document": review.document, "task": task}
            self.violations.append(place | {"reason": "; ".join(faults)})

    def data(self, min_rate: float) -> Data:
        kept = self.checked - len(self.violations)
        rate = kept / self.checked if self.checked else None
        return {**vars(self), "kept": kept, "rate": rate, "passed": rate is None or rate >= min_rate}


def _traces(root: Path, last: int | None) -> Iterator[Trace]:
    """Newest first, one in memory at a time. An audit's own requests are not audited."""
    count = 0
    for file in reversed(trace_files(root)):
        if count != last and (trace := read_trace(file)).command != _COMMAND:
            count += 1
            yield trace


def _gaps(trace: Trace) -> Iterator[str]:
    if trace.full:
        many = f"{trace.dropped:,} later" if trace.dropped else "its later"
        yield f"{trace.name} reached the size bound, so {many} spans were never recorded and are not audited"
    elif not trace.ended:
        yield f"{trace.name} has no end: the run is under way or was killed, and only its recorded part is audited"
    if trace.damaged:
        yield f"{trace.name} has {trace.damaged} line(s) that can't be read, and are not audited"


def audit(project: Project, wanted: AuditOptions, options: RunOptions = RunOptions()) -> Data:  # noqa: B008 (frozen)
    if bool(wanted.policies) != (wanted.judge is not None):
        raise GradeError("a policy needs a --judge, and a judge needs a --policy")
    rules = {name: _Tally(name, text) for name, (text, _) in RULES.items()}
    policies = [_Tally(f"policy {number}", text) for number, text in enumerate(wanted.policies, 1)]
    names, gaps, errors, notices = list[str](), list[str](), list[str](), list[str]()
    sample: list[tuple[str, Review]] = []
    graded = 0
    for trace in _traces(project.root, wanted.last):
        names.append(trace.name)
        gaps += _gaps(trace)
        for position, review in enumerate(reviews_of(trace)):
            for name, (_, rule) in RULES.items():
                for task, faults in rule(review):
                    rules[name].add(review, task, faults)
            if any(attempt.answer is not None for task in review.grading for attempt in task.attempts):
                graded += 1
                if policies:  # drawn by a hash, so that the same traces give the same sample
                    drawn = digest(trace.name, str(position)), review
                    (heapq.heappush if len(sample) < wanted.sample else heapq.heappushpop)(sample, drawn)
    if (project.root / FOLDER / PRUNED).exists() and len(names) != wanted.last:
        gaps.append("the size bound has removed older runs, which are not audited")
    if policies and graded > len(sample):
        notices.append(f"the judge saw {len(sample)} of {graded} reviews, drawn at random; --sample raises that")

    async def judge_all(judge: Choice) -> Bench:
        async def one(review: Review) -> None:
            try:
                rulings = await judge_review(bench, seats[judge], review, wanted.policies)
            except AgentError as error:
                errors.append(f"{review.document} in {review.trace}: the judge failed: {error}")
                return
            for policy, ruling in zip(policies, rulings, strict=True):
                if ruling.status != "not-applicable":
                    policy.add(review, "", [ruling.reason or "broken"] if ruling.status == "broken" else [])

        async with open_seats(project, options, [], judge) as seats:
            bench = Bench(project, project, seats)
            await gather_handled(one(review) for _, review in sample)
            return bench

    usage = {}
    if wanted.judge is not None and sample:
        with recording(project.root, project.settings), span("run", {"grade.command": _COMMAND}):
            usage = dict(run_to_end(judge_all(wanted.judge)).meter.usage)

    tallies = [each.data(wanted.min_rate) for each in (*rules.values(), *policies)]
    if not graded:
        notices.append(f"no review by an agent is recorded in {FOLDER}, and that is no pass")
    else:
        notices += [f"{each['name']} applied to nothing, so it is untested" for each in tallies if not each["checked"]]
    passed = bool(graded) and not errors and all(each["passed"] for each in tallies)
    return result("audit", usage, [*gaps, *notices], errors, passed) | {
        "passed": passed,
        "complete": not gaps,
        "min_rate": wanted.min_rate,
        "judge": wanted.judge and name_of(wanted.judge),
        "traces": names,
        "reviews": graded,
        "rules": tallies,
    }


def assert_audit(
    cwd: str | PathLike[str] = ".",
    *,
    policies: Sequence[str] = (),
    judge: Choice | None = None,
    min_rate: float = DEFAULT_RATE,
    last: int | None = None,
    sample: int = DEFAULT_SAMPLE,
) -> Data:
    """For a test: raises AssertionError, with the report, unless the audit passes. Warns of what it could not see."""
    __tracebackhide__ = True
    import warnings

    from click import unstyle

    from grader.evaluation.text import lines

    with Project.open(Path(cwd)) as project:
        report = audit(
            project, AuditOptions([policies] if isinstance(policies, str) else policies, judge, min_rate, last, sample)
        )
    if not report["passed"]:
        raise AssertionError(unstyle("\n".join([*lines(report), *report["notices"], *report["errors"]])))
    if not report["complete"]:
        warnings.warn("; ".join(report["notices"]), stacklevel=2)
    return report
