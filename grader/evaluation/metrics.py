"""Rolling runs up into figures, each with its spread between runs and its interval."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import combinations
from statistics import stdev
from typing import Any, Literal, NamedTuple

from grader.evaluation.statistics import Share, mean_interval, proportion_interval, ratio

Data = dict[str, Any]
Run = Mapping[str, Any]  # one run of one case, as it stands in the JSON result


class Metric(NamedTuple):
    title: str
    unit: Literal["share", "count", "dollars", "seconds"]
    of: Callable[[Run], Share]


def _per_review(key: str) -> Callable[[Run], Share]:
    return lambda run: (0, 0) if run[key] is None else (run[key], 1)


METRICS = {
    "score": Metric("Score (F1)", "share", lambda run: (run["hits"], run["hits"] + run["mistakes"] / 2)),
    "recall": Metric("Recall", "share", lambda run: (run["found"], run["expected"])),
    "precision": Metric("Precision", "share", lambda run: (run["found"], run["found"] + run["false_alarms"])),
    "false_alarm_rate": Metric(
        "Reviews with a false alarm", "share", lambda run: (run["false_alarms"] > 0, run["completed"])
    ),
    "serious_false_alarm_rate": Metric(
        "Reviews with a false major", "share", lambda run: (run["serious_false_alarms"] > 0, run["completed"])
    ),
    "wrongly_dropped": Metric(
        "Carried, wrongly dropped", "share", lambda run: (run["wrongly_dropped"], run["to_keep"])
    ),
    "wrongly_kept": Metric("Carried, wrongly kept", "share", lambda run: (run["wrongly_kept"], run["to_drop"])),
    "failed": Metric("Failed runs", "share", lambda run: (run["failed"], 1)),
    "false_alarms": Metric("False alarms a review", "count", lambda run: (run["false_alarms"], run["completed"])),
    "rejections": Metric("Rejections a review", "count", _per_review("rejections")),
    "tokens": Metric("Tokens a review", "count", _per_review("tokens")),
    "cost": Metric("Cost a review", "dollars", _per_review("cost")),
    "seconds": Metric("Time a review, with queueing", "seconds", _per_review("seconds")),
}
STABILITY = "verdict_stability"
TITLES = {name: metric.title for name, metric in METRICS.items()} | {STABILITY: "Verdict stability"}
UNITS = {name: metric.unit for name, metric in METRICS.items()} | {STABILITY: "share"}


def _summed(keys: Sequence[Hashable], shares: Sequence[Share]) -> list[Share]:
    sums: defaultdict[Hashable, Share] = defaultdict(lambda: (0, 0))
    for key, (numerator, denominator) in zip(keys, shares, strict=True):
        sums[key] = sums[key][0] + numerator, sums[key][1] + denominator
    return [share for share in sums.values() if share[1]]


def _figure(by_document: Sequence[Share], by_run: Sequence[Share], repeats: int, is_share: bool) -> Data:
    value, total = ratio(by_document), sum(denominator for _, denominator in by_document)
    interval = None
    if value is not None:
        interval = (
            proportion_interval(by_document, value, total / repeats) if is_share else mean_interval(by_document, value)
        )
    values = [numerator / denominator for numerator, denominator in by_run]
    return {
        "value": value,
        "count": sum(numerator for numerator, _ in by_document),
        "of": total,
        "interval": list(interval) if interval else None,
        "sd": stdev(values) if len(values) > 1 else None,
        "by_run": values,
    }


def _agreement(runs: Sequence[Run]) -> Share:
    """The share of pairs of runs with one verdict. A failed run agrees with none."""
    pairs = [a["verdict"] == b["verdict"] and not a["failed"] for a, b in combinations(runs, 2)]
    return (sum(pairs) / len(pairs), 1) if pairs else (0, 0)


def roll_up(cases: Sequence[Mapping[str, Any]]) -> dict[str, Data]:
    """Each case has a `document` and its `runs`."""
    runs = [run for case in cases for run in case["runs"]]
    documents, numbers = [case["document"] for case in cases for _ in case["runs"]], [run["run"] for run in runs]
    figures = {}
    for name, metric in METRICS.items():
        shares = list(map(metric.of, runs))
        by_document, by_run = _summed(documents, shares), _summed(numbers, shares)
        figures[name] = _figure(by_document, by_run, len(set(numbers)), metric.unit == "share")
        if name == "serious_false_alarm_rate":
            agreements = _summed([case["document"] for case in cases], [_agreement(case["runs"]) for case in cases])
            figures[STABILITY] = _figure(agreements, [], 1, is_share=True)
    return figures
