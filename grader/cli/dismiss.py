import click

from grader.cli.options import format_option


@click.command("dismiss")
@click.argument("path", type=click.Path(readable=False))
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.option("--reason", metavar="TEXT", help="Why the finding is accepted. It is stored beside the text.")
@click.option("--undo", is_flag=True, help="Make a dismissed finding count again.")
@format_option()
def command(path: str, ids: tuple[str, ...], reason: str | None, undo: bool, output_format: str) -> None:
    """Accept a finding for good, and regrade without a model."""
    from grader.cli.output import print_grades
    from grader.pipeline.dismiss import dismiss
    from grader.project.project import Project

    if undo == (reason is not None):
        raise click.UsageError("give either --reason TEXT or --undo")
    with Project.open() as project:
        print_grades(project, dismiss(project, path, ids, reason), output_format)
