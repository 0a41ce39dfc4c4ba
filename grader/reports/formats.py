"""The formats that CI systems read, by name."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.pipeline.results import CheckResult
    from grader.project.project import Project

FORMATS = ("sarif", "github", "rdjson", "junit", "markdown")


def render(name: str, result: CheckResult, project: Project) -> str:
    """The whole output, with its last newline. Each format is a module of that name, loaded only when asked for."""
    text: str = import_module(f"grader.reports.{name}").render(result, project.root)
    return text + "\n"
