"""`grade check` on real graded documents, against the linters that teams already wait for."""

from benchmarks import corpus
from benchmarks.bench import Bench
from benchmarks.measure import print_table, require, typical

_VALE_SETTINGS = "[*.md]\nBasedOnStyles = Vale\n"


def measure(bench: Bench) -> None:
    folder, programs = bench.project(bench.real), bench.programs
    programs.grade(folder, "init")
    bench.plan_and_apply(folder)
    bench.require_current(folder)
    (folder / ".vale.ini").write_text(_VALE_SETTINGS, encoding="utf-8")
    commands = {
        "`grade check`, no cache": lambda: bench.uncached(folder, "check"),
        "`grade check`, with cache": lambda: programs.grade(folder, "check"),
        "markdownlint-cli2": lambda: programs.linter(folder, "markdownlint-cli2", "**/*.md"),
        "Vale": lambda: programs.linter(folder, "vale", "--no-global", "--glob=*.md", "."),
        "rumdl": lambda: programs.linter(folder, "rumdl", "check", "--no-cache", "."),
    }
    # In turns, so that a busy moment slows them all alike.
    rounds = [[command() for command in commands.values()] for _ in range(bench.runs)]
    timings = cold, warm, markdownlint, vale, _ = [typical(each) for each in zip(*rounds, strict=True)]
    require(cold.output == warm.output, "the cache changed what `grade check` says")
    print_table(
        f"The gate, on {len(corpus.markdown_files(bench.real))} real graded documents",
        ("", "Time", "Memory", "CPU", "Speed against markdownlint-cli2", "Against Vale"),
        (
            (
                name,
                *timing.cells,
                f"{timing.cpu_seconds:.2f} s",
                *(f"{peer.seconds / timing.seconds:.1f}×" for peer in (markdownlint, vale)),
            )
            for name, timing in zip(commands, timings, strict=True)
        ),
    )
