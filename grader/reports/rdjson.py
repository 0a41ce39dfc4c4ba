"""Reviewdog's diagnostic format."""

from os.path import relpath
from pathlib import Path

from grader.pipeline.results import CheckResult
from grader.reports.escaping import verbatim
from grader.reports.json_output import dumps
from grader.reports.problems import Level, Problem, problems

_SEVERITIES: dict[Level, str] = {"error": "ERROR", "warning": "WARNING", "note": "INFO"}


def render(result: CheckResult, root: Path) -> str:
    diagnostics = [_diagnostic(problem, root) for problem in problems(result.documents)]
    return dumps({"source": {"name": "grade"}, "diagnostics": diagnostics}, ensure_ascii=True)


def _diagnostic(problem: Problem, root: Path) -> dict[str, object]:
    # Reviewdog reads paths from its working directory, and turns them into repository paths itself.
    path = Path(relpath(root / problem.path)).as_posix()
    return {
        # Some of its reporters post the message as Markdown, and others as plain text.
        "message": f"{verbatim(problem.title)}: {verbatim(problem.message)}",
        "location": {"path": path, "range": {"start": {"line": problem.line}}},
        "severity": _SEVERITIES[problem.level],
        "code": {"value": problem.rule},
        # The format has no field for a fingerprint.
        "original_output": f"{problem.message} (fingerprint {problem.fingerprint})",
    }
