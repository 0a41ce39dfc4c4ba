from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from grader.cli.options import format_option

if TYPE_CHECKING:
    from grader.project.scaffold import Scaffold


@click.command("init")
@format_option()
def command(output_format: str) -> None:
    """Write a grade.yaml that fits this project, and add npm scripts.

    It overwrites nothing and names no agent, so it is safe to run again.
    """
    from grader.cli.output import print_lines
    from grader.project.scaffold import scaffold
    from grader.reports import json_output
    from grader.reports.problems import printable

    done = scaffold()
    if output_format == "json":
        facts = {"root": str(done.root), "created": done.created, "package": done.package, "scripts": done.scripts}
        click.echo(json_output.dumps(facts | {"gated": done.gated}))
    else:
        print_lines(map(printable, [*_changes(done), "", *_next_steps(done)]))


def _changes(done: "Scaffold") -> Iterator[str]:
    from os.path import relpath

    from grader.project.settings import FILE_NAME
    from grader.reports.terminal_text import plural

    def shown(path: str) -> str:
        return relpath(done.root / path)

    if found := done.found:
        yield f"Created {' and '.join(map(shown, done.created))}"
        place = ", ".join(f"{shown(path)}/" for path in found.paths) or "the whole project"
        yield f"  {plural(found.documents, 'document')} in {place}"
        if found.elsewhere:
            yield f"  {plural(found.elsewhere, 'Markdown file')} elsewhere left out; `paths` says what is graded"
        if found.mdx:
            yield "  Findings are written as MDX comments, for Docusaurus"
        if found.sidecar:
            yield f"  Findings are kept in .grades/, so that {' and '.join(found.publishers)} won't publish them"
    else:
        yield f"Kept {shown(FILE_NAME)} as it is"
        yield from (f"Created {shown(path)}" for path in done.created)

    if done.package and done.scripts:
        yield f"Added scripts to {shown(done.package)}"
        yield from (f"  {name:<14}{script}" for name, script in done.scripts.items())
    elif done.package:
        yield f"Kept {shown(done.package)} as it is"
    if done.package and not done.gated:
        yield 'Your `check` script doesn\'t gate on grades yet: add " && grade check" to its end.'
    elif hook := next((name for name in done.scripts if name in ("precheck", "postcheck")), None):
        yield f"  Your `check` script is unchanged; npm runs {hook} with it."


def _next_steps(done: "Scaffold") -> Iterator[str]:
    from os.path import dirname, relpath
    from shlex import quote

    folder = relpath(done.root / dirname(done.package or ""))  # noqa: PTH120
    gate = f"npm {'' if folder == '.' else f'--prefix {quote(folder)} '}run check" if done.gated else "grade check"
    steps = {
        "grade check --viewpoint checks": "try the built-in checks; changes and sends nothing",
        "grade run --agent MODEL": "a full review; sends the documents to MODEL, such as openai/gpt-5",
        "grade report": "read the findings in a browser",
        gate: "the gate: every document must be reviewed, current and passing",
        "grade check --since BRANCH": "the gate for changed documents only, to adopt it gradually",
    }
    width = max(map(len, steps))
    yield "Next:"
    yield from (f"  {step:<{width}}  {purpose}" for step, purpose in steps.items())
    if done.found:
        yield "To gate without any agent, uncomment the last two lines of grade.yaml, then: grade run"
