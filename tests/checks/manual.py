"""Makes docs/checks.md from the checks' docstrings: `python -m tests.checks.manual`."""

import re
import tempfile
from importlib import import_module
from pathlib import Path

from grader.checks.catalog import CHECKS
from tests.checks.helpers import all_problems

PAGE = Path(__file__).parents[2] / "docs" / "checks.md"
START = "<!-- Made from the checks' docstrings by `python -m tests.checks.manual`. -->\n"
END = "<!-- End of the generated part. -->\n"
EXAMPLE = re.compile(r"^(Fails|Passes):\n\n```markdown\n(.*?)^```\n", re.M | re.S)


def description(rule):
    return import_module(f"grader.checks.{rule.replace('-', '_')}").__doc__


def problems_of(example):
    with tempfile.TemporaryDirectory() as root:
        return all_problems(Path(root), example)


def with_findings(example):
    lines = [f"{each.line}: {each.severity}: {each.message}\n" for each in problems_of(example[2])]
    return example[0] + (f"\n```text\n{''.join(lines)}```\n" if lines else "")


def page():
    before, _, rest = PAGE.read_text(encoding="utf-8").partition(START)
    index = "".join(f"| [`{rule}`](#{rule}) | {check.category} | {check.summary} |\n" for rule, check in CHECKS.items())
    sections = "".join(f"\n## {rule}\n\n{EXAMPLE.sub(with_findings, description(rule))}" for rule in CHECKS)
    after = rest.partition(END)[2]
    return f"{before}{START}\n| Check | Category | Finds |\n|---|---|---|\n{index}{sections}\n{END}{after}"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
