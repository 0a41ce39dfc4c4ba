"""python -m benchmarks CORPUS"""

import os
import platform
import shutil
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import commands, gate, requests, review
from benchmarks.bench import Bench
from benchmarks.measure import require
from benchmarks.programs import Programs, has_only_loopback, isolated

SCENARIOS = {
    "review": review.measure,
    "gate": gate.measure,
    "edits": requests.edits,
    "rate-limit": requests.rate_limit,
    "sizes": commands.by_size,
    "trees": commands.on_trees,
}
_WITH_PEERS = {"review", "gate"}
_Folder = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command(context_settings={"show_default": True})
@click.argument("corpus", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--documents", multiple=True, type=_Folder, help="Also compare reviews of these. Repeatable.")
@click.option("--tree", "trees", multiple=True, type=_Folder, help="Time every command on a copy of it. Repeatable.")
@click.option("--only", multiple=True, type=click.Choice(list(SCENARIOS)), help="Only this scenario. Repeatable.")
@click.option("--runs", type=click.IntRange(1, 50), default=5, help="The most runs behind a median.")
@click.option("--size", type=click.IntRange(100, 100_000), default=10_000, help="Documents in the largest project.")
@click.option(
    "--programs",
    "folder",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=Path.home() / ".cache/grade-benchmarks",
    help="Where grade and its peers are installed.",
)
@click.option("--installed", is_flag=True, help="Install nothing; measure what is there.")
def main(
    corpus: Path,
    documents: tuple[Path, ...],
    trees: tuple[Path, ...],
    only: tuple[str, ...],
    runs: int,
    size: int,
    folder: Path,
    installed: bool,
) -> None:
    """Measure grade and its peers on CORPUS, a folder or tar file of real Markdown, and print the tables."""
    chosen, programs = only or tuple(SCENARIOS), Programs(folder)
    with_peers = bool(_WITH_PEERS.intersection(chosen))
    for tool in ("uv", "unshare", "ip", *(["micromamba"] if with_peers and not installed else [])):
        require(bool(shutil.which(tool)), f"the benchmarks need `{tool}`, and Linux")
    if not installed:
        programs.install_grade()
        if with_peers:
            programs.install_peers()
        os.execvp("unshare", isolated([sys.executable, "-m", "benchmarks", *sys.argv[1:], "--installed"]))
    require(has_only_loopback() or "review" not in chosen, "with --installed, start it in a network namespace")

    cores, load = len(os.sched_getaffinity(0)), os.getloadavg()[0]
    click.echo(f"{cores} cores, {platform.machine()}, Python {platform.python_version()}, load {load:.1f} at the start")
    with TemporaryDirectory(prefix="grade-benchmarks-") as scratch:
        if corpus.is_file():
            with tarfile.open(corpus) as archive:
                archive.extractall(corpus := Path(scratch, "corpus"), filter="data")
        bench = Bench(programs, Path(scratch), corpus, documents, trees, runs, size)
        require(bool(bench.twenty), "the corpus holds no Markdown")
        for name in chosen:
            SCENARIOS[name](bench)


main()
