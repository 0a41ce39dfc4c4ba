from typing import TYPE_CHECKING

import click

from grader.cli.options import format_option, gate_options, selection_options, verbose_option

if TYPE_CHECKING:
    from grader.pipeline.check import Gate
    from grader.pipeline.selection import Selection


@click.command("check")
@selection_options
@gate_options
@verbose_option
@format_option("sarif", "github", "rdjson", "junit", "markdown")
def command(selection: "Selection", gate: "Gate", verbose: bool, output_format: str) -> None:
    """The gate: is every grade current, and a pass?

    Works offline: it calls no model, runs no configured command and changes no document.
    """
    from grader.cli.output import print_lines, print_messages
    from grader.pipeline.check import check
    from grader.project.project import Project
    from grader.reports import json_output, terminal

    with Project.open() as project:
        result = check(project, selection, gate)
        if output_format == "text":
            print_lines(terminal.check(project, result, verbose))
        elif output_format == "json":
            click.echo(json_output.dumps(json_output.check(result)))
        else:
            from grader.reports.formats import render

            click.echo(render(output_format, result, project), nl=False)
    print_messages(errors=[document.error for document in result.documents if document.error])
    raise SystemExit(result.exit_code)
