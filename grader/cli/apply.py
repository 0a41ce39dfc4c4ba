from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.options import format_option, plans_option, selection_options, verbose_option

if TYPE_CHECKING:
    from grader.pipeline.selection import Selection


@click.command("apply")
@selection_options
@plans_option
@click.option("--by", metavar="NAME", help="Who answered, to be recorded as `graded_by`.")
@click.option(
    "--batch",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Take answers from these results in the OpenAI batch format. Repeatable.",
)
@click.option("--dry-run", is_flag=True, help="Validate and show the result, but write nothing.")
@verbose_option
@format_option()
def command(
    selection: "Selection",
    directory: Path | None,
    by: str | None,
    batch: tuple[Path, ...],
    dry_run: bool,
    verbose: bool,
    output_format: str,
) -> None:
    """Validate the answers to a plan, and store the findings."""
    from grader.cli.output import print_grades
    from grader.pipeline.apply import apply
    from grader.project.project import Project

    with Project.open() as project:
        result = apply(project, selection, directory=directory, by=by, batch=batch, dry_run=dry_run)
        print_grades(project, result, output_format, verbose)
    raise SystemExit(result.exit_code)
