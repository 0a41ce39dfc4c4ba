"""What the `grade eval` commands share: their options, and how a result is shown and kept."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli.options import Command, format_option, referee_option

if TYPE_CHECKING:
    from grader.project.project import Project

_MOST_MESSAGES = 10


def _output_file(suffix: str) -> Callable[[click.Context, click.Parameter, Path | None], Path | None]:
    """Checked before any money is spent. The suffix also keeps a slip from writing over a document."""

    def check(ctx: click.Context, param: click.Parameter, file: Path | None) -> Path | None:
        if file and file.resolve().suffix.lower() != suffix:
            raise click.BadParameter(f"the name must end in {suffix}")
        if file and not file.parent.is_dir():
            raise click.BadParameter(f"there is no folder {file.parent}")
        return file

    return check


def evaluation(work: Callable[..., dict[str, Any]]) -> Command:
    """Makes a command of a function that takes `project`, `options` and `progress`, and returns a result."""
    file = click.Path(dir_okay=False, writable=True, path_type=Path)

    @click.option("--concurrency", type=click.IntRange(min=1), metavar="N", help="The most requests at once.")
    @click.option("--max-cost", type=click.FloatRange(min=0), metavar="USD", help="Stop before spending more.")
    @click.option("--save", type=file, callback=_output_file(".json"), help="Keep the result in this JSON file too.")
    @click.option("--html", type=file, callback=_output_file(".html"), help="Keep the page in this file too.")
    @format_option()
    @wraps(work)
    def command(save: Path | None, html: Path | None, output_format: str, **arguments: Any) -> None:
        from grader.cli.output import progress_bar
        from grader.pipeline.run import RunOptions
        from grader.project.project import Project

        referee, second_look = arguments.pop("referee", None), arguments.pop("second_look", True)
        if referee and not second_look:
            raise click.UsageError("--referee and --no-second-look contradict each other")
        limits = {key: arguments.pop(key) for key in ("concurrency", "max_cost")}
        options = RunOptions(arguments.pop("agents", ()), referee if second_look else False, **limits)
        with Project.open() as project:
            try:
                with progress_bar("Reviewing") as progress:
                    result = work(project=project, options=options, progress=progress, **arguments)
            except KeyboardInterrupt:
                click.echo("\nInterrupted. An evaluation reuses no answer, so the next starts afresh.", err=True)
                raise SystemExit(130) from None
            _deliver(project, result, output_format, {".json": save, ".html": html})
        raise SystemExit(result["exit_code"])

    return command


def _deliver(project: "Project", result: dict[str, Any], output_format: str, copies: dict[str, Path | None]) -> None:
    from grader.cli.output import print_lines, print_messages
    from grader.evaluation import html, text
    from grader.evaluation.results import FOLDER
    from grader.pipeline.selection import from_start
    from grader.reports.json_output import dumps
    from grader.storage.files import work_dir, write_bytes

    as_json = dumps(result)
    latest = f"{FOLDER}/{result['command']}"
    try:  # first, so that a closed pipe can't lose what has been paid for
        for suffix, content in ((".json", f"{as_json}\n"), (".html", html.render(result))):
            data = content.encode(errors="replace")
            if copy := copies[suffix]:
                write_bytes(copy.resolve().parent, copy.resolve().name, data)
            work_dir(project.root)
            write_bytes(project.root, latest + suffix, data, durable=False)
    finally:
        print_lines([as_json] if output_format == "json" else text.lines(result))
        errors = result["errors"]
        more = [f"and {len(errors) - _MOST_MESSAGES} more, on the page"] if len(errors) > _MOST_MESSAGES else []
        print_messages(result["notices"], [*errors[:_MOST_MESSAGES], *more])
    print_messages([f"the page is {copies['.html'] or from_start(project, f'{latest}.html')}"])


def panel_options(command: Command) -> Command:
    agents = click.option(
        "--agent", "agents", multiple=True, metavar="NAME", help="The agent to measure. Several take turns."
    )
    no_referee = click.option("--no-second-look", "second_look", flag_value=False, default=True, help="Ask no referee.")
    return agents(referee_option(no_referee(command)))


def runs_option(default: int) -> Callable[[Command], Command]:
    kind = click.IntRange(1, 100)
    return click.option("--runs", type=kind, default=default, show_default=True, help="How often to review each.")


viewpoints_option = click.option(
    "--viewpoint", "viewpoints", multiple=True, metavar="ID", help="Only this viewpoint. Repeatable."
)
match_judge_option = click.option(
    "--judge", metavar="NAME", help="The agent that says whether a finding is about the right problem."
)
