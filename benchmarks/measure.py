"""Timing commands, and printing the figures."""

import subprocess
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import median
from tempfile import NamedTemporaryFile
from typing import NamedTuple

import click

_STOPWATCH = Path(__file__).with_name("stopwatch.py")


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float  # of all its processes
    megabytes: float  # the peak of its largest process
    output: bytes = b""

    @property
    def cells(self) -> tuple[str, str]:
        digits = 3 if self.seconds < 1 else 2 if self.seconds < 10 else 1
        return f"{self.seconds:.{digits}f} s", f"{self.megabytes:.0f} MB"


def timed(
    command: Sequence[str | Path], folder: Path, environment: Mapping[str, str], exits: Collection[int] = (0,)
) -> Timing:
    """A command that fails has no time: it may have left out the work."""
    with NamedTemporaryFile("r") as report:
        watched = [sys.executable, "-IS", _STOPWATCH, report.name, *command]
        done = subprocess.run(watched, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
        figures = list(map(float, report.read().split()))
    if not figures or figures[3] not in exits:
        said = (done.stdout[-1000:] + done.stderr[-2000:]).decode(errors="replace")
        raise click.ClickException(f"`{' '.join(map(str, command))}` failed in {folder}:\n{said}")
    return Timing(figures[0], figures[1], figures[2] / 1024, done.stdout)


def typical(timings: Iterable[Timing]) -> Timing:
    seconds, cpu_seconds, megabytes, outputs = zip(*timings, strict=True)
    return Timing(median(seconds), median(cpu_seconds), median(megabytes), outputs[-1])


def require(holds: bool, complaint: str) -> None:
    if not holds:
        raise click.ClickException(complaint)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, each row as soon as it is measured."""
    click.echo(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        click.echo(f"| {' | '.join(f'{cell:,}' if isinstance(cell, int) else str(cell) for cell in row)} |")
