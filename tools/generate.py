"""Writes the files that are made from the code. A test fails when one is out of date.

uv run python tools/generate.py
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from pydantic import BaseModel, ConfigDict

from grader.cli import grade
from grader.project.settings import Settings

ROOT = Path(__file__).parents[1]
_INTRODUCTION = """\
# Commands

This page is made from the commands' own help by `tools/generate.py`.

For shell completion, add one line to your shell's start-up file:

| Shell | Line |
|---|---|
| bash | `eval "$(_GRADE_COMPLETE=bash_source grade)"` |
| zsh | `eval "$(_GRADE_COMPLETE=zsh_source grade)"` |
| fish | `_GRADE_COMPLETE=fish_source grade \\| source` |
"""


def _help_sections(command: click.Command, parent: click.Context | None = None) -> Iterator[str]:
    context = click.Context(command, parent, info_name=command.name, terminal_width=100, **command.context_settings)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if child := command.get_command(context, name):
                yield from _help_sections(child, context)


class _Described(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, extra="forbid")
    settings: Settings


def _schema() -> dict[str, Any]:
    definitions = _Described.model_json_schema()["$defs"]
    for definition in definitions.values():
        definition["description"], _, attributes = definition.get("description", "").partition("\n\nAttributes:")
        for name, text in re.findall(r"^\s+(\w+): (.+)$", attributes, re.MULTILINE):
            definition["properties"][name]["description"] = text
        for field in definition["properties"].values():
            field.pop("title", None)
    settings = definitions.pop("Settings") | {"title": "grade.yaml", "type": ["object", "null"]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **settings, "$defs": definitions}


def generated() -> dict[Path, str]:
    return {
        ROOT / "docs/commands.md": "\n".join([_INTRODUCTION, *_help_sections(grade)]),
        ROOT / "grader/project/grade.schema.json": json.dumps(_schema(), indent=2, ensure_ascii=False) + "\n",
    }


if __name__ == "__main__":
    for file, text in generated().items():
        file.write_text(text, encoding="utf-8", newline="\n")
