"""Annotations, as GitHub Actions workflow commands."""

from collections import Counter
from pathlib import Path

from grader.pipeline.results import CheckResult
from grader.reports.problems import Level, Problem, headline, printable, problems, repository_folder
from grader.reports.terminal_text import plural

# GitHub shows this many of each level for a step, and drops the rest without a word.
MOST_PER_LEVEL = 10

_COMMANDS: dict[Level, str] = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_MESSAGE = str.maketrans(_IN_MESSAGE)
_PROPERTY = str.maketrans(_IN_MESSAGE | {":": "%3A", ",": "%2C"})


def render(result: CheckResult, root: Path) -> str:
    folder = repository_folder(root)
    found = problems(result.documents)
    seen: Counter[Level] = Counter()
    lines = []
    for problem in found:
        seen[problem.level] += 1
        if seen[problem.level] <= MOST_PER_LEVEL:
            lines.append(_annotation(problem, folder))
    if left_out := len(found) - len(lines):
        lines.append(f"{plural(left_out, 'more problem')} not annotated; `grade check` lists them all.")
    return "\n".join([*lines, f"{headline(result.documents)}."])


def _annotation(problem: Problem, folder: str) -> str:
    file = printable(folder + problem.path).translate(_PROPERTY)
    title = f"grade {problem.title}".translate(_PROPERTY)
    message = problem.message.translate(_MESSAGE)
    return f"::{_COMMANDS[problem.level]} file={file},line={problem.line},title={title}::{message}"
