from typing import TYPE_CHECKING

import click

from grader.cli.options import agent_options, format_option, selection_options
from grader.grading.findings import SEVERITIES, Severity

if TYPE_CHECKING:
    from grader.pipeline.run import RunOptions
    from grader.pipeline.selection import Selection


@click.command("fix")
@selection_options
@click.option("--finding", "ids", multiple=True, metavar="ID", help="Mend this finding of one document. Repeatable.")
@click.option(
    "--severity",
    type=click.Choice(SEVERITIES),
    default="major",
    show_default=True,
    help="Mend this severity and worse.",
)
@click.option("--fact", "facts", multiple=True, metavar="TEXT", help="Your answer to an earlier question. Repeatable.")
@click.option("--write", is_flag=True, help="Apply the diff, then regrade.")
@agent_options
@format_option()
def command(
    selection: "Selection",
    options: "RunOptions",
    ids: tuple[str, ...],
    severity: Severity,
    facts: tuple[str, ...],
    write: bool,
    output_format: str,
) -> None:
    """Have an agent propose the smallest edits that mend findings.

    Shows a diff, and asks about what only the author knows. The first agent proposes; all of them regrade.
    """
    from grader.cli.output import print_grade_messages, print_lines, print_messages, progress_bar
    from grader.pipeline.fix import FixOptions, fix
    from grader.project.project import Project
    from grader.reports import json_output, terminal

    with Project.open() as project, progress_bar("Fixing") as progress:
        result = fix(project, selection, options, FixOptions(ids, severity, facts, write), progress)
    as_json = output_format == "json"
    print_lines([json_output.dumps(json_output.fix(result))] if as_json else terminal.fix(project, result, severity))
    print_messages(errors=filter(None, [*(document.error for document in result.documents), result.stopped]))
    if result.regrade:
        print_grade_messages(result.regrade)
    raise SystemExit(result.exit_code)
