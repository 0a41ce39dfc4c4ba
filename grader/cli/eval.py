from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli.eval_options import evaluation, match_judge_option, panel_options, runs_option, viewpoints_option

if TYPE_CHECKING:
    from grader.pipeline.run import Progress, RunOptions
    from grader.project.project import Project

Result = dict[str, Any]


@click.group("eval")
def command() -> None:
    """Measure agents and viewpoints. No document is changed.

    A configuration is an agent, agents joined by commas (a relay), a viewpoint file to use in place of the
    project's, a YAML file, or `current`. Each result is kept under .grade/eval, as JSON and as a page.
    """


@command.command("run")
@click.argument("suite_path", metavar="SUITE", type=click.Path(path_type=Path))
@panel_options
@click.option("--config", "configurations", multiple=True, metavar="CONFIG", help="A configuration. Repeatable.")
@viewpoints_option
@runs_option(3)
@match_judge_option
@click.option("--baseline", type=click.Path(), metavar="FILE", help="Exit 1 if worse than this saved result.")
@evaluation
def run(**arguments: Any) -> Result:
    """Score configurations against a suite of labelled documents."""
    from grader.evaluation.measure import measure

    return measure(**arguments)


@command.command("compare")
@click.argument("words", metavar="CONFIG_A CONFIG_B", nargs=2)
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option("--judge", metavar="NAME", required=True, help="The agent that says which review is better.")
@panel_options
@viewpoints_option
@runs_option(1)
@evaluation
def compare(**arguments: Any) -> Result:
    """Have a judge compare two configurations blind, on documents without labels."""
    from grader.evaluation.compare import compare

    return compare(**arguments)


@command.command("tune")
@click.argument("viewpoint")
@click.argument("suite", type=click.Path(path_type=Path), default=".")
@panel_options
@match_judge_option
@click.option("--rewriter", metavar="NAME", help="The agent that rewrites.  [default: the judge, or the last agent]")
@click.option("--rounds", type=click.IntRange(1, 20), default=5, show_default=True, help="The most rewrites.")
@runs_option(3)
@click.option("--seed", type=int, default=0, show_default=True, help="Decides which documents are held out.")
@evaluation
def tune(
    project: "Project", viewpoint: str, suite: Path, options: "RunOptions", progress: "Progress | None", **wanted: Any
) -> Result:
    """Rewrite a viewpoint from its failures on a suite, and keep the best in a new file."""
    from grader.evaluation.tune import TuneOptions, tune

    return tune(project, viewpoint, suite, options, TuneOptions(**wanted), progress)


@command.command("audit")
@click.option("--policy", "policies", multiple=True, metavar="TEXT", help="A rule in plain language. Repeatable.")
@click.option("--judge", metavar="NAME", help="The agent that decides the policies. It is sent the traced text.")
@click.option(
    "--min-rate", type=click.FloatRange(0, 1), default=0.95, show_default=True, help="What each rule must reach."
)
@click.option("--last", type=click.IntRange(min=1), metavar="N", help="Only the latest N runs.")
@click.option(
    "--sample", type=click.IntRange(min=1), default=50, show_default=True, help="The most reviews that the judge sees."
)
@evaluation
def audit(project: "Project", options: "RunOptions", progress: "Progress | None", **wanted: Any) -> Result:
    """Check how the recorded runs behaved. Exits 1 if they fall short, or if there are none."""
    from grader.evaluation.audit import AuditOptions, audit

    return audit(project, AuditOptions(**wanted), options)
