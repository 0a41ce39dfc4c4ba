"""Options that several commands share."""

import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from grader.grading.findings import SEVERITIES, Severity
from grader.grading.score import VERDICTS

Command = Callable[..., None]

referee_option = click.option(
    "--referee",
    metavar="NAME",
    help="The agent for the second look.  [default: the last agent; a lone one only for what it drops]",
)


def _shard(ctx: click.Context, param: click.Parameter, value: str | None) -> tuple[int, int] | None:
    if value is None:
        return None
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", value)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter("expected I/N with I from 1 to N, such as 2/4")
    return int(match[1]), int(match[2])


def _complete_viewpoint(ctx: click.Context, param: click.Parameter, begun: str) -> list[str]:
    from grader.errors import GradeError
    from grader.project.project import Project

    try:
        return [name for name in (*Project.open().lineup.active, "checks") if name.startswith(begun)]
    except GradeError:
        return []


def _with(command: Command, *parameters: Callable[[Command], Command]) -> Command:
    for parameter in reversed(parameters):
        command = parameter(command)
    return command


def selection_options(command: Command) -> Command:
    """Hands the command one `selection` argument."""

    @wraps(command)
    def with_selection(**arguments: Any) -> None:
        from grader.pipeline.selection import Selection

        keys = ("paths", "viewpoints", "verdicts", "changed_only", "since", "shard", "skip_unlisted")
        selection = Selection(**{key: arguments.pop(key) for key in keys})
        command(selection=selection, **arguments)

    return _with(
        with_selection,
        click.argument("paths", nargs=-1, type=click.Path(readable=False)),
        click.option(
            "--viewpoint",
            "viewpoints",
            multiple=True,
            metavar="ID",
            shell_complete=_complete_viewpoint,
            help="Only this viewpoint; `checks` names all built-in checks. Repeatable.",
        ),
        click.option(
            "--verdict",
            "verdicts",
            multiple=True,
            type=click.Choice(VERDICTS),
            help="Only documents with this verdict. Repeatable.",
        ),
        click.option("--changed-only", is_flag=True, help="Leave out what is current."),
        click.option(
            "--since", metavar="GIT_REF", help="Only documents that, or whose references, changed since then."
        ),
        click.option("--shard", metavar="I/N", callback=_shard, help="Only the I-th of N shares of the documents."),
        click.option("--skip-unlisted", is_flag=True, help="Pass over named files that grade.yaml leaves out."),
    )


def agent_options(command: Command) -> Command:
    """Hands the command one `options` argument, a RunOptions."""

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        from grader.pipeline.run import RunOptions

        if not arguments.pop("second_look"):
            if arguments["referee"]:
                raise click.UsageError("--referee and --no-second-look contradict each other")
            arguments["referee"] = False
        keys = ("agents", "referee", "again", "concurrency", "max_cost", "directory")
        options = RunOptions(**{key: arguments.pop(key) for key in keys})
        command(options=options, **arguments)

    return _with(
        with_options,
        click.option(
            "--agent",
            "agents",
            multiple=True,
            metavar="NAME",
            help="A litellm model, a preset, or an agent of grade.yaml. Several take turns.",
        ),
        referee_option,
        click.option(
            "--no-second-look",
            "second_look",
            flag_value=False,
            default=True,
            help="Don't put new or dropped majors and blockers to a referee.",
        ),
        click.option("--again", is_flag=True, help="Ask afresh: skip nothing, and reuse no saved answer."),
        click.option("--concurrency", type=click.IntRange(min=1), metavar="N", help="The most requests at once."),
        click.option(
            "--max-cost", type=click.FloatRange(min=0), metavar="USD", help="Stop before spending more than this."
        ),
        plans_option,
    )


def gate_options(command: Command) -> Command:
    """Hands the command one `gate` argument."""

    @wraps(command)
    def with_gate(fail_on: Severity, min_score: int | None, **arguments: Any) -> None:
        from grader.pipeline.check import Gate

        command(gate=Gate(fail_on, min_score), **arguments)

    return _with(
        with_gate,
        click.option(
            "--fail-on",
            type=click.Choice(SEVERITIES),
            default="major",
            show_default=True,
            help="Fail on this severity or worse.",
        ),
        click.option("--min-score", type=click.IntRange(0, 100), metavar="N", help="Fail on a lower score."),
    )


plans_option = click.option(
    "--plans",
    "directory",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where tasks and answers are kept.  [default: .grade/plans]",
)
verbose_option = click.option("--verbose", "-v", is_flag=True, help="List every document, however many there are.")


def format_option(*more: str) -> Callable[[Command], Command]:
    choices = click.Choice(["text", "json", *more])
    return click.option("--format", "output_format", type=choices, default="text", help="How to print the result.")
