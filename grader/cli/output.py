"""Results go to stdout; progress and messages to stderr."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from grader.pipeline.results import UNREAD, GradeResult
from grader.reports import json_output, terminal
from grader.reports.terminal_text import error_line, notice_line

if TYPE_CHECKING:
    from grader.project.project import Project

_SECONDS_BEFORE_PROGRESS = 0.5
_FEW_NOTICES = 3


def print_lines(lines: Iterable[str]) -> None:
    if text := "\n".join(lines).strip("\n"):
        click.echo(text)


def print_messages(notices: Iterable[str] = (), errors: Iterable[str] = ()) -> None:
    for line in (*map(notice_line, notices), *map(error_line, errors)):
        click.echo(line, err=True)


def print_grade_messages(result: GradeResult, verbose: bool = False) -> None:
    notices = [f"{document.path}: {notice}" for document in result.documents for notice in document.notices]
    if len(notices) > _FEW_NOTICES + 1 and not verbose:
        # Which references went unread is routine in a large tree, and would push the summary off the screen.
        unread = [notice for notice in notices if UNREAD in notice][_FEW_NOTICES:]
        if unread:
            folded = set(unread)
            notices = [notice for notice in notices if notice not in folded]
            notices.append(f"references were left out {len(unread)} more times; `grade plan` lists them all")
    errors = [document.error for document in result.documents]
    print_messages([*notices, *result.notices], filter(None, [*errors, result.stopped]))


def print_grades(project: "Project", result: GradeResult, output_format: str, verbose: bool = False) -> None:
    if output_format == "json":
        click.echo(json_output.dumps(json_output.grades(result)))
    else:
        print_lines([*terminal.grades(project, result, verbose), *terminal.usage(result.usage)])
    print_grade_messages(result, verbose)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, int], None] | None]:
    """Appears on a terminal, once the work has proved not to be instant."""
    if not sys.stderr.isatty():
        yield None
        return
    from threading import Timer

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), label, BarColumn(), MofNCompleteColumn(), "documents", TimeElapsedColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(label, total=None)
    timer = Timer(_SECONDS_BEFORE_PROGRESS, bar.start)
    timer.start()
    try:
        yield lambda done, total: bar.update(task, completed=done, total=total)
    finally:
        timer.cancel()
        timer.join()
        bar.stop()
