from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.options import format_option, gate_options, selection_options

if TYPE_CHECKING:
    from grader.pipeline.check import Gate
    from grader.pipeline.selection import Selection


@click.command("report")
@selection_options
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.html",
    help="Where to write it.  [default: .grade/report.html]",
)
@gate_options
@format_option()
def command(selection: "Selection", output: Path | None, gate: "Gate", output_format: str) -> None:
    """Write the findings as one HTML page that works offline.

    The page holds the whole text of the selected documents. It calls no model and changes no document.
    """
    from grader.cli.output import print_messages
    from grader.pipeline.check import check
    from grader.project.project import Project
    from grader.reports import json_output
    from grader.reports.html import write_report
    from grader.reports.problems import headline

    with Project.open() as project:
        result = check(project, selection, gate)
        written = write_report(result, project, output)
    if output_format == "json":
        click.echo(json_output.dumps({"output": str(written), "documents": len(result.documents)}))
    else:
        click.echo(f"{headline(result.documents)}.\nOpen {written.as_uri()}")
    errors = [document.error for document in result.documents if document.error]
    print_messages(errors=errors)
    raise SystemExit(2 if errors else 0)
