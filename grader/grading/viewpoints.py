"""A viewpoint: one question that is asked of a document, by an agent or by code."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from grader.grading.basis import digest

# The kinds of reference that a viewpoint's tasks can include.
Reads = Literal["links", "template", "glossary"]
RECHECK = "recheck"  # stands in for a viewpoint in the task that rechecks findings of unknown rules
CHECKS_GROUP = "checks"  # names all built-in checks wherever viewpoints are chosen
_THEMATIC_BREAK = re.compile(r"^ {0,3}(?:[-*_] *){3,}$", re.MULTILINE)
_BULLET = re.compile(r"^([ \t>]*)(?:[*+]|\d+[.)])(?=[ \t])", re.MULTILINE)
_RULER = re.compile(r"(?<=[|:]) *-+ *(?=[|:])")  # under a table's head


@dataclass(frozen=True)
class Viewpoint:
    id: str
    category: str
    summary: str
    text: str = ""  # what its agent is told; empty for a built-in check
    reads: tuple[Reads, ...] = ()
    paths: tuple[str, ...] = ()  # gitignore-style patterns; none means every document
    needs_template: bool = False  # only for documents that name a template, a rulebook or done criteria
    targets: tuple[str, ...] = ()  # only for these kinds of document in a SpecDojo catalogue

    @property
    def by_agent(self) -> bool:
        return bool(self.text)

    @cached_property
    def definition(self) -> str:
        """Changes with what the agent is told, but not with the layout of the file, nor a formatter's marks."""
        text = _RULER.sub("---", _BULLET.sub(r"\1-", _THEMATIC_BREAK.sub("---", self.text)))
        return digest("".join(text.replace("\\", "").replace("*", "_").split()), *sorted(self.reads))
