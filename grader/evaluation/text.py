"""Results for the terminal, and the wording of figures that the page shares."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click

from grader.agents.base import Usage
from grader.evaluation.metrics import TITLES, UNITS, Data
from grader.reports import terminal
from grader.reports.terminal_text import bold, dim, plural, safe, table, word

_MOST_LISTED = 10
_BY_VIEWPOINT = ("score", "recall", "false_alarm_rate", "verdict_stability")


def number(value: float | None, unit: str = "share") -> str:
    if value is None:
        return "-"
    if unit == "share":
        return f"{value:.0%}" if value <= 0.995 or value > 1 - 1e-9 else ">99%"
    return {"dollars": f"${value:.4f}", "seconds": f"{value:.1f} s"}.get(unit, f"{value:,.{0 if value >= 100 else 2}f}")


def interval(figure: Mapping[str, Any], unit: str = "share") -> str:
    return " to ".join(number(end, unit) for end in figure["interval"] or ())


def headline(result: Data) -> str:
    command = result["command"]
    if command == "run":
        size = f"{plural(len(result['sources']), 'case')}, {plural(result['runs'], 'run')} each"
        if result["configurations"][0]["baseline"] is None:
            return size
        return f"{size}: {'worse than the baseline' if result['regressed'] else 'no regression beyond the noise'}"
    if command == "compare":
        if not result["winner"]:
            return "Neither is ahead"
        sure = "" if result["significant"] else ", which may be chance"
        return f"{result[result['winner']]['name']} is ahead{sure} (p = {result['p']:.2g})"
    if command == "tune":
        if not result["winner"]:
            return f"The original {result['viewpoint']} stays: no rewrite did better on the held-out part"
        return f"Round {result['winner']} did best on the held-out part (p = {result['p']:.2g})"
    scope = f"{plural(result['reviews'], 'review')} in {plural(len(result['traces']), 'run')}"
    verdict = "Not passed" if not result["passed"] else "Passed" if result["complete"] else "Passed on what is recorded"
    return f"{verdict}: {scope}, at a rate of {result['min_rate'] * 100:g}% for each rule"


def lines(result: Data) -> Iterator[str]:
    yield from {"run": _run, "compare": _compare, "tune": _tune, "audit": _audit}[result["command"]](result)
    yield bold(safe(headline(result)) + ".")
    yield from terminal.usage({name: Usage(**used) for name, used in result["usage"].items()})


def _first(items: Sequence[str]) -> Iterator[str]:
    yield from (f"  {safe(item)}" for item in items[:_MOST_LISTED])
    if len(items) > _MOST_LISTED:
        yield dim(f"  and {len(items) - _MOST_LISTED} more, on the page")
    if items:
        yield ""


def mistakes(case: Mapping[str, Any]) -> str:
    names = ("missed", "false_alarms", "wrongly_dropped", "wrongly_kept", "failed", "unscored")
    totals = {name.replace("_", " "): sum(run[name] for run in case["runs"]) for name in names}
    return ", ".join(f"{name} {total}" for name, total in totals.items() if total)


def _run(result: Data) -> Iterator[str]:
    for each in result["configurations"]:
        yield bold(safe(each["name"]))
        rows = []
        for name, figure in each["metrics"].items():
            if figure["value"] is not None:
                unit = UNITS[name]
                cells = number(figure["value"], unit), interval(figure, unit), number(figure["sd"], unit)
                rows.append([TITLES[name], *cells, "" if name == "score" else f"{figure['of']:,.0f}"])
        yield from table(["", "value", "95% interval", "SD of runs", "out of"], rows, 1)
        rows = [
            [name, *(number(figures[key]["value"]) for key in _BY_VIEWPOINT)]
            for name, figures in each["by_viewpoint"].items()
        ]
        yield from table(["viewpoint", "score", "recall", "false alarm", "stability"], rows, 1)
        yield from _first([f"{case['name']}: {mistakes(case)}" for case in each["cases"] if mistakes(case)])
        if baseline := each["baseline"]:
            rows = [
                [
                    name.replace("_", " "),
                    *(f"{fault[key]:.2f}" for key in ("before", "after")),
                    f"{fault['p']:.2g}",
                    click.style("regressed", fg="red") if fault["regressed"] else "",
                ]
                for name, fault in baseline["faults"].items()
            ]
            yield from table([f"a run of {plural(baseline['cases'], 'case')}", "baseline", "now", "p", ""], rows, 1)


def _compare(result: Data) -> Iterator[str]:
    wins, ties, losses, failed = (str(result[key]) for key in ("wins", "ties", "losses", "failed"))
    a, b = (safe(result[side]["name"]) for side in "ab")
    rows = [["A", a, wins, ties, losses, failed], ["B", b, losses, ties, wins, failed]]
    yield from table(["", "", "wins", "ties", "losses", "failed"], rows, 2)
    if analysis := result["analysis"]:
        yield from (safe(" ".join(analysis["why"].split())), "")
        yield from (f"  - {safe(' '.join(change.split()))}" for change in analysis["changes"])
        yield ""


def _tune(result: Data) -> Iterator[str]:
    rows = []
    for position, each in enumerate(result["candidates"]):
        training, held_out = (each[part]["metrics"] for part in ("training", "held_out"))
        scores = number(training["score"]["value"]), number(held_out["score"]["value"]), interval(held_out["score"])
        more = (number(held_out[key]["value"]) for key in ("recall", "false_alarm_rate"))
        rows.append([each["name"], *scores, *more, "best" if position == result["winner"] else ""])
    parts = f"training ({len(result['training'])})", f"held out ({len(result['held_out'])})"
    yield from table(["score", *parts, "95% interval", "its recall", "its false alarms", ""], rows, 1)
    if result["file"]:
        colours = {"+": "green", "-": "red"}
        yield from (click.style(safe(line), fg=colours.get(line[:1])) for line in result["diff"].split("\n"))
        yield f"\nWrote {safe(result['file'])}. To use it, copy it to viewpoints/{result['viewpoint']}.md."


def _audit(result: Data) -> Iterator[str]:
    rows = [
        [
            word("pass" if rule["passed"] else "fail") if rule["checked"] else "-",
            safe(rule["text"]),
            f"{rule['kept']}/{rule['checked']}",
            number(rule["rate"]),
        ]
        for rule in result["rules"]
    ]
    yield from table(["", "rule", "kept", "rate"], rows, 2)
    for rule in result["rules"]:
        places = ((" ".join(filter(None, (each["document"], each["task"]))), each) for each in rule["violations"])
        yield from _first([f"{rule['name']}: {place}: {each['reason']} ({each['trace']})" for place, each in places])
