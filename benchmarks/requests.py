"""How many requests an edit costs, and how much of a rate limit a long run uses."""

import json
from collections.abc import Iterator, Sequence

from benchmarks import answers, corpus
from benchmarks.bench import AGENT, LATENCY, Bench, configure, write_viewpoints
from benchmarks.measure import print_table, require
from benchmarks.provider import Provider

_EDITED_AMONG = 1000
_RATES = (10, 40)  # requests a second
_SECONDS_AT_THE_LIMIT = 60


def _edits(bench: Bench) -> Iterator[Sequence[object]]:
    folder = bench.generated(_EDITED_AMONG)
    write_viewpoints(folder, {"house-style": "Each section opens with what it is for."})
    planned, _ = bench.plan_and_apply(folder)
    viewpoints = {task["viewpoint"] for task in json.loads(planned.output)["tasks"]}

    def regrade(edit: str, stale: int) -> Sequence[object]:
        with Provider(answers.to_grade, seconds=LATENCY) as provider:
            configure(folder, provider)
            timing = bench.programs.grade(folder, "run", *AGENT)
        bench.require_current(folder)
        return edit, stale, provider.ledger.answered, *timing.cells

    yield regrade("Nothing", 0)
    edited = corpus.path_of(_EDITED_AMONG // 2)
    with (folder / edited).open("a", encoding="utf-8") as file:
        file.write("\nOne more sentence.\n")
    others = (file for file in folder.glob("docs/*/*.md") if file != folder / edited)
    linking = sum(edited in file.read_text(encoding="utf-8") for file in others)
    yield regrade(f"One document, which {linking} others link to", len(viewpoints) + linking)
    write_viewpoints(folder, {"house-style": "Each section ends with what comes next."})
    yield regrade("One viewpoint", _EDITED_AMONG)


def edits(bench: Bench) -> None:
    header = ("Edited", "Tasks made stale", "Requests", "Time", "Memory")
    print_table(f"An edit among {_EDITED_AMONG:,} documents of eight viewpoints", header, _edits(bench))


def _limited(bench: Bench, rate: int) -> Sequence[object]:
    folder = bench.generated(rate * _SECONDS_AT_THE_LIMIT // 7)
    tasks = len(json.loads(bench.programs.grade(folder, "plan", "--format", "json").output)["tasks"])
    with Provider(answers.to_grade, seconds=LATENCY, rate=rate) as provider:
        configure(folder, provider)
        timing = bench.uncached(folder, "run", *AGENT)
    bench.require_current(folder)
    ledger = provider.ledger
    require(ledger.answered == tasks, f"{tasks} tasks took {ledger.answered} answers")
    allowed = rate * (1 + ledger.last_answer - LATENCY - ledger.first_request)  # the bucket starts full
    return f"{rate} a second", tasks, ledger.answered, ledger.refused, timing.cells[0], f"{tasks / allowed:.0%}"


def rate_limit(bench: Bench) -> None:
    header = ("Limit", "Tasks", "Answered", "Refusals (429)", "Time", "Share of the allowance used")
    print_table("Against a rate limit", header, (_limited(bench, rate) for rate in _RATES))
