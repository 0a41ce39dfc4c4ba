from dataclasses import replace
from typing import TYPE_CHECKING

import click

from grader.cli.options import agent_options, format_option, selection_options, verbose_option

if TYPE_CHECKING:
    from grader.pipeline.run import RunOptions
    from grader.pipeline.selection import Selection


@click.command("run")
@selection_options
@agent_options
@click.option("--until-stable", is_flag=True, help="Repeat until a round adds no major or blocker.")
@click.option("--max-rounds", type=click.IntRange(1, 20), metavar="N", help="The cap on --until-stable.  [default: 3]")
@click.option("--dry-run", is_flag=True, help="Estimate requests, tokens and cost; ask and write nothing.")
@verbose_option
@format_option()
def command(
    selection: "Selection",
    options: "RunOptions",
    until_stable: bool,
    max_rounds: int | None,
    dry_run: bool,
    verbose: bool,
    output_format: str,
) -> None:
    """Grade what is not current, and store the findings.

    Without an agent only the built-in checks run, and no document leaves the machine.
    """
    from grader.cli.output import print_grades, print_lines, print_messages, progress_bar
    from grader.pipeline.run import DEFAULT_MAX_ROUNDS, run
    from grader.project.project import Project
    from grader.reports import json_output, terminal

    options = replace(options, rounds=max_rounds or (DEFAULT_MAX_ROUNDS if until_stable else 1))
    with Project.open() as project:
        if dry_run:
            from grader.pipeline.estimate import estimate

            expected = estimate(project, selection, options)
            as_json = output_format == "json"
            print_lines([json_output.dumps(json_output.estimate(expected))] if as_json else terminal.estimate(expected))
            print_messages(expected.notices, expected.errors)
            raise SystemExit(expected.exit_code)
        with progress_bar("Grading") as progress:
            result = run(project, selection, options, progress)
        print_grades(project, result, output_format, verbose)
    raise SystemExit(result.exit_code)
