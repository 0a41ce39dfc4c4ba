from typing import TYPE_CHECKING

import click

from grader.cli.options import format_option, selection_options

if TYPE_CHECKING:
    from grader.pipeline.selection import Selection


@click.command("strip")
@selection_options
@click.option("--dry-run", is_flag=True, help="Say what would be stripped, but write nothing.")
@format_option()
def command(selection: "Selection", dry_run: bool, output_format: str) -> None:
    """Remove all that grade wrote, dismissals included."""
    from dataclasses import asdict

    from grader.cli.output import print_lines, print_messages
    from grader.pipeline.strip import strip
    from grader.project.project import Project
    from grader.reports import json_output, terminal

    with Project.open() as project:
        result = strip(project, selection, dry_run=dry_run)
    as_json = output_format == "json"
    print_lines([json_output.dumps(asdict(result))] if as_json else terminal.strip(project, result, dry_run))
    print_messages(errors=result.errors)
    raise SystemExit(result.exit_code)
