"""Every command, on projects from twenty documents to ten thousand."""

import json
import shutil
from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

import click

from benchmarks import answers, corpus
from benchmarks.bench import AGENT, Bench, configure
from benchmarks.measure import Timing, print_table
from benchmarks.provider import Provider

_FORMATS = ("json", "sarif", "github", "rdjson", "junit", "markdown")


def _timings(bench: Bench, folder: Path) -> Iterator[tuple[str, Timing]]:
    grade = partial(bench.programs.grade, folder)

    def repeated(*arguments: str) -> Timing:
        return bench.repeated(partial(grade, *arguments))

    yield "`--help`", repeated("--help")
    yield "`init`", grade("init")
    with Provider(answers.to_grade) as provider:
        configure(folder, provider)
        yield "`run --dry-run`", grade("run", *AGENT, "--dry-run")
        yield from zip(("`plan`", "`apply`"), bench.plan_and_apply(folder), strict=True)
        yield "`check`, no cache", bench.repeated(partial(bench.uncached, folder, "check"))
        yield "`check`", repeated("check")
        formats = {name: repeated("check", "--format", name) for name in _FORMATS}
        yield from ((f"`check --format {name}`", timing) for name, timing in formats.items())
        yield "`run`, unchanged", repeated("run", *AGENT)
        yield "`report`", repeated("report")

        documents = json.loads(formats["json"].output)["documents"]
        path, finding = next((each["path"], each["findings"][0]["id"]) for each in documents if each["findings"])
        yield "`check`, one document", repeated("check", path)
        yield "`run --again`, one document", grade("run", *AGENT, "--again", path)
        yield "`fix`, one document", grade("fix", *AGENT, "--severity", "minor", path)
        to_and_fro = cycle([("--reason", "Meant."), ("--undo",)])
        yield "`dismiss`", bench.repeated(lambda: grade("dismiss", path, finding, *next(to_and_fro)))
    yield "`strip`", grade("strip")


def _compare(title: str, bench: Bench, folders: dict[str, Path]) -> None:
    rows: dict[str, list[str]] = {}
    for name, folder in folders.items():
        for command, timing in _timings(bench, folder):
            rows.setdefault(command, []).append(", ".join(timing.cells))
            click.echo(f"{name}: {command}: {rows[command][-1]}", err=True)
        shutil.rmtree(folder)
    print_table(title, ("", *folders), ((command, *cells) for command, cells in rows.items()))


def by_size(bench: Bench) -> None:
    folders = {"20 real": bench.twenty_alone()}
    folders |= {f"{count:,} generated": bench.generated(count) for count in (bench.size // 10, bench.size)}
    folders["One of 1 MB"] = bench.project()
    corpus.generate_long(folders["One of 1 MB"], pages=250)
    _compare("Every command, by size", bench, folders)


def _readable_copy(bench: Bench, tree: Path) -> tuple[str, Path]:
    """Without the documents that `grade` refuses, so that any failure later is one of ours."""
    folder = bench.project(tree)
    (folder / "grade.yaml").unlink(missing_ok=True)
    documents = json.loads(bench.programs.grade(folder, "check", "--format", "json", exits=range(3)).output)[
        "documents"
    ]
    kept = [each["path"] for each in documents if each["status"] != "error"]
    for path in {each["path"] for each in documents}.difference(kept):
        (folder / path).unlink()
    shutil.rmtree(folder / ".grade")
    return f"{tree.name} ({len(kept):,}, {sum((folder / path).stat().st_size for path in kept) / 1e6:.1f} MB)", folder


def on_trees(bench: Bench) -> None:
    if bench.trees:
        _compare("Every command, on real trees", bench, dict(_readable_copy(bench, tree) for tree in bench.trees))
