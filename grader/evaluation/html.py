"""A result as one page, on which findings can be marked right or wrong and exported as suite cases."""

from collections.abc import Iterator
from pathlib import Path

from grader.evaluation import text
from grader.evaluation.metrics import TITLES, UNITS, Data
from grader.reports.page import render_page

_FOLDER = Path(__file__).with_name("page")


def _series(result: Data) -> list[Data]:
    """What is plotted side by side, each with a `name`, `metrics` and `cases`."""
    if result["command"] == "tune":
        return [
            {"name": f"{each['name']}, {part.replace('_', ' ')}", "tone": tone, **each[part]}
            for each in result["candidates"]
            for part, tone in (("training", "neutral"), ("held_out", "note"))
        ]
    return [{"tone": "note", **each} for each in result.get("configurations", ())]


def _sightings(result: Data) -> Iterator[tuple[str, str, Data]]:
    for series in _series(result):
        for case in series["cases"]:
            for run in case["runs"]:
                yield from ((case["name"], f"{series['name']}, run {run['run']}", each) for each in run["findings"])
    for pair in result.get("pairs", ()):
        for side in "ab":
            yield from ((pair["document"], f"{result[side]['name']}, run {pair['run']}", each) for each in pair[side])


def render(result: Data) -> str:
    sources = {each["name"]: {**each, "findings": {}, "results": []} for each in result.get("sources", ())}
    for name, who, finding in _sightings(result):
        key = finding["line"], finding["rule"], finding["message"], finding.get("outcome")
        sources[name]["findings"].setdefault(key, {**finding, "by": []})["by"].append(who)
    for series in _series(result):
        for case in series["cases"]:
            sources[case["name"]]["results"].append((series["name"], case))
    cases = [
        {**each, "findings": sorted(each["findings"].values(), key=lambda f: f["line"])} for each in sources.values()
    ]
    marking = [{key: case[key] for key in ("name", "spec", "findings")} for case in cases]
    return render_page(
        _FOLDER / "evaluation.html",
        title=f"eval {result['command']}",
        data={"id": f"{result['command']}-{result['created']}", "cases": marking},
        styles=[_FOLDER / "evaluation.css"],
        scripts=[_FOLDER / "marks.js"],
        result=result,
        series=_series(result),
        cases=cases,
        titles=TITLES,
        units=UNITS,
        text=text,
    )
