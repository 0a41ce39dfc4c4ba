from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.options import format_option, plans_option, selection_options

if TYPE_CHECKING:
    from grader.pipeline.selection import Selection


@click.command("plan")
@selection_options
@plans_option
@click.option(
    "--context",
    type=click.IntRange(min=2000),
    metavar="TOKENS",
    help="The most tokens in a task; longer documents are split.  [default: 100000]",
)
@click.option(
    "--batch",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Also write the unanswered tasks here, in the OpenAI batch format.",
)
@click.option("--model", metavar="NAME", help="The model that --batch asks for, as the service names it.")
@format_option()
def command(
    selection: "Selection",
    directory: Path | None,
    context: int | None,
    batch: Path | None,
    model: str | None,
    output_format: str,
) -> None:
    """Write a task file for each document and viewpoint.

    Anyone may answer NAME.task.md by writing NAME.answer.json beside it. Then run `grade apply`.
    """
    from grader.cli.output import print_lines, print_messages
    from grader.pipeline.batch import export_batch
    from grader.pipeline.plan import DEFAULT_CONTEXT, plan
    from grader.project.project import Project
    from grader.reports import json_output, terminal

    if bool(batch) != bool(model):
        raise click.UsageError("--batch and --model go together")
    # Otherwise `--batch docs/*.md`, a slip of the shell, would replace the first document.
    if batch and batch.suffix.lower() not in (".jsonl", ".ndjson") and batch.is_file():
        raise click.UsageError(f"--batch would replace {batch}; give a name that ends in .jsonl")
    with Project.open() as project:
        result = plan(project, selection, directory=directory, context=context or DEFAULT_CONTEXT)
    if batch and model:
        result.notices += [f"Wrote {file}." for file in export_batch(result.tasks, model, batch)]
    as_json = output_format == "json"
    print_lines([json_output.dumps(json_output.plan(project, result))] if as_json else terminal.plan(project, result))
    print_messages(result.notices, result.errors)
    raise SystemExit(result.exit_code)
