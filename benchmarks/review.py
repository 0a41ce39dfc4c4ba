"""Twenty documents through a model: `grade run` against promptfoo, in time and in input billed."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import yaml

from benchmarks import answers
from benchmarks.bench import AGENT, LATENCY, Bench, configure, write_viewpoints
from benchmarks.corpus import markdown_files
from benchmarks.measure import Timing, print_table, require, typical
from benchmarks.provider import Ledger, Provider
from grader.project.viewpoint_files import default_viewpoints

SHORT_RULES: dict[str, str] = yaml.safe_load(Path(__file__).with_name("rules.yaml").read_text(encoding="utf-8"))
DEFAULT_RULES = {each.id: each.text for each in default_viewpoints() if not each.needs_template}
_MOST_RUNS = 3  # of commands that take seconds, and mostly wait


class Trial(NamedTuple):
    first: Timing
    again: Timing
    ledger: Ledger
    at_once: int
    requests_again: int


def _trial(provider: Provider, command: Callable[[], Timing], reruns: int) -> Trial:
    first, ledger = command(), replace(provider.ledger)
    again = typical(command() for _ in range(reruns))
    return Trial(first, again, ledger, provider.most_in_flight, provider.ledger.answered - ledger.answered)


def _grade(bench: Bench, rules: Mapping[str, str] | None, *options: str, in_tree: bool = False) -> Trial:
    """Without `rules`, by the default viewpoints. In their tree, the documents have references to send."""
    folder = bench.project(bench.real) if in_tree else bench.twenty_alone()
    with Provider(answers.to_grade, seconds=LATENCY) as provider:
        if rules:
            write_viewpoints(folder, rules)
        configure(folder, provider, **({"viewpoints": {"only": [*rules, "checks"]}} if rules else {}))
        trial = _trial(provider, lambda: bench.programs.grade(folder, "run", *AGENT, *options, *bench.twenty), 3)
    bench.require_current(folder, *bench.twenty)
    return trial


def _promptfoo(bench: Bench, rules: Mapping[str, str], *options: str, by_document: bool = False) -> Trial:
    """Each rule is an `llm-rubric` assertion: in a test of its own, or all in one test for each document."""
    folder = bench.twenty_alone()
    assertions = [{"type": "llm-rubric", "value": rule} for rule in rules.values()]
    groups = [assertions] if by_document else [[assertion] for assertion in assertions]
    with Provider(answers.to_promptfoo, seconds=LATENCY) as provider:
        judge = {"id": "openai:chat:scripted", "config": {"apiBaseUrl": provider.api_base}}
        settings = {
            "prompts": ["{{document}}"],
            "providers": ["echo"],
            "defaultTest": {"options": {"provider": judge}},
            "tests": [
                {"vars": {"document": f"file://{name}"}, "assert": group} for name in bench.twenty for group in groups
            ],
        }
        (folder / "promptfooconfig.json").write_text(json.dumps(settings), encoding="utf-8")
        trial = _trial(provider, lambda: bench.programs.promptfoo(folder, "eval", "--no-table", *options), 1)
    require(trial.ledger.answered == len(bench.twenty) * len(rules), "promptfoo left out some of its requests")
    return trial


def _rows(trials: Mapping[str, Callable[[], Trial]], runs: int) -> Iterator[Sequence[object]]:
    """Ratios are to the first row."""
    base = None
    for name, trial in trials.items():
        made = [trial() for _ in range(runs)]
        first, again = typical(each.first for each in made), typical(each.again for each in made)
        figures = first.seconds, median(each.ledger.billed for each in made), again.seconds
        base = base or figures
        time, bill, time_again = (f"({figure / ours:.1f}×)" for figure, ours in zip(figures, base, strict=True))
        yield (
            name,
            made[0].at_once,
            made[0].ledger.answered,
            f"{first.cells[0]} {time}",
            first.cells[1],
            f"{made[0].ledger.sent / 1000:,.0f} k",
            f"{figures[1] / 1000:,.0f} k {bill}",
            f"{again.cells[0]} {time_again}",
            again.cells[1],
            max(each.requests_again for each in made),
        )


def measure(bench: Bench) -> None:
    header = ("", "At once", "Requests", "Time", "Memory", "Sent", "Billed", "Unchanged", "Memory", "Requests")
    grade, promptfoo, runs = partial(_grade, bench), partial(_promptfoo, bench), min(bench.runs, _MOST_RUNS)
    short = {
        "grade, defaults": partial(grade, SHORT_RULES),
        "promptfoo, defaults": partial(promptfoo, SHORT_RULES),
        "promptfoo `-j 32`": partial(promptfoo, SHORT_RULES, "-j", "32"),
        "promptfoo, a test a document": partial(promptfoo, SHORT_RULES, by_document=True),
        "promptfoo, a test a document, `-j 32`": partial(promptfoo, SHORT_RULES, "-j", "32", by_document=True),
    }
    print_table("Eight one-sentence rules", header, _rows(short, runs))
    narrow = {
        "grade `--concurrency 16`": partial(grade, SHORT_RULES, "--concurrency", "16"),
        "promptfoo `-j 16`": partial(promptfoo, SHORT_RULES, "-j", "16"),
    }
    print_table("The same, 16 at once", header, _rows(narrow, runs))
    for source in (bench.real, *bench.documents):
        other = replace(bench, real=source)
        default = {
            "grade, defaults": partial(_grade, other, None),
            "grade, no references": partial(_grade, other, DEFAULT_RULES),
            "promptfoo `-j 32`": partial(_promptfoo, other, DEFAULT_RULES, "-j", "32"),
        }
        if len(markdown_files(source)) > len(other.twenty):
            default["grade, in the whole tree"] = partial(_grade, other, None, in_tree=True)
        size = sum(len((source / name).read_text(encoding="utf-8")) for name in other.twenty)
        title = f"The default viewpoints, on {len(other.twenty)} documents of {size:,} characters"
        print_table(title, header, _rows(default, runs))
