"""From findings to levels, score and verdict. No agent ever gives a number."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from grader.grading.findings import Finding, counted, tally

Verdict = Literal["pass", "incomplete", "needs-work", "fail"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
POINTS_PER_LEVEL = 25
DEFAULT_WEIGHTS = {"quality": 35, "usability": 25, "architecture": 20, "consistency": 20}


@dataclass(frozen=True)
class Rubric:
    id: str = "grade-rubric-v1"
    pass_score: int = 70
    weights: Mapping[str, int] = field(default_factory=lambda: DEFAULT_WEIGHTS)


@dataclass(frozen=True)
class Grade:
    verdict: Verdict
    score: int | None  # None while a viewpoint that applies is ungraded
    categories: dict[str, int]
    levels: dict[str, int]  # of the graded viewpoints, 0 to 4


def level(findings: Iterable[Finding]) -> int:
    counts = tally(findings)
    if counts["blocker"]:
        return 0
    if counts["major"]:
        return 1 if counts["major"] > 1 else 2
    return 3 if counts["minor"] else 4


def _half_up(total: int, count: int) -> int:
    return (2 * total + count) // (2 * count)


def score(
    findings: Iterable[Finding], categories: Mapping[str, str], ungraded: Collection[str], rubric: Rubric
) -> Grade:
    """`categories` maps each viewpoint that applies to its category. Other rules count toward the verdict alone."""
    active = counted(findings)
    by_rule: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in active:
        by_rule[finding.rule].append(finding)
    levels = {rule: level(by_rule[rule]) if rule in by_rule else 4 for rule in categories if rule not in ungraded}

    points: defaultdict[str, list[int]] = defaultdict(list)
    for rule, reached in levels.items():
        points[categories[rule]].append(reached * POINTS_PER_LEVEL)
    # Half a category has no score either: unfinished work must not look graded.
    finished = points.keys() - {categories.get(rule) for rule in ungraded}
    means = {name: _half_up(sum(points[name]), len(points[name])) for name in rubric.weights if name in finished}

    total = None
    weight = sum(rubric.weights[name] for name in means)
    if weight and not ungraded:
        total = _half_up(sum(rubric.weights[name] * mean for name, mean in means.items()), weight)

    verdict: Verdict
    counts = tally(active)
    if counts["blocker"]:
        verdict = "fail"
    elif counts["major"] or (total is not None and total < rubric.pass_score):
        verdict = "needs-work"
    else:
        verdict = "incomplete" if total is None else "pass"
    return Grade(verdict, total, means, levels)
