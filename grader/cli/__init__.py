"""The `grade` command. Each subcommand imports what it needs when it runs, so that help is instant."""

import gc
import io
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from grader.errors import GradeError

COMMANDS = ("init", "run", "check", "fix", "dismiss", "report", "plan", "apply", "strip", "eval")
INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"grader.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            # As in `grade check | head`. Not 1, which would read as a gate that is not met.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(2)
        except (GradeError, OSError) as error:
            from grader.reports.terminal_text import error_line

            click.echo(error_line(str(error)), err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("\nInterrupted. Answers so far are saved; run again to go on.", err=True)
            ctx.exit(INTERRUPTED)


@click.group("grade", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="grade-docs", prog_name="grade")
@click.option(
    "-C",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Work as if started in this folder.",
)
@click.pass_context
def grade(ctx: click.Context, folder: Path | None) -> None:
    """Review Markdown documents with agents, keep the findings in them, and gate merges on the result.

    Exit codes: 0 done, or gate met; 1 gate not met; 2 bad usage or input, or work left undone.
    """
    if folder:
        start = Path.cwd()
        ctx.call_on_close(lambda: os.chdir(start))
        os.chdir(folder)
    if os.environ.get("NO_COLOR"):
        ctx.color = False


def main() -> None:
    # Documents, and the file names that their links spell, are Unicode whatever the locale says.
    if sys.getfilesystemencoding() == "ascii":
        os.execv(sys.executable, [sys.executable, "-P", "-X", "utf8", "-m", "grader", *sys.argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    # Documents make many objects and few cycles. At the usual rate, looking for those takes a fifth of the time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        grade(prog_name="grade")
    finally:
        gc.freeze()  # spares the last collection, of a process that is ending
