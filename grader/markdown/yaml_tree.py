"""Reads YAML as a tree that knows its lines.

It is built from the parser's events, not by the composer: an alias keeps its own position, no tag or impossible date
is an error, and depth and alias expansion are bounded before they cost anything.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate
from sys import intern
from typing import Any, Literal

import yaml

from grader.markdown.limits import MAX_DEPTH, MAX_ELEMENTS, TOO_DEEP, Unreadable

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"-?[0-9]{1,99}\.[0-9]+(e[-+][0-9]{1,2})?")
_COMMENT = re.compile(r"#(.*)")


@dataclass(slots=True)
class Node:
    kind: Literal["scalar", "list", "mapping"]
    first: int  # index of its first line
    last: int  # index of its last line, which no trailing comment extends
    column: int
    text: str = ""
    plain: bool = False  # a scalar without quotes or tag
    flow: bool = False
    shared: bool = False  # an anchor or an alias
    size: int = 1
    depth: int = 0
    children: list["Node"] = field(default_factory=list)  # a mapping's keys and values alternate

    def pairs(self) -> list[tuple["Node", "Node"]]:
        return list(zip(self.children[::2], self.children[1::2], strict=True)) if self.kind == "mapping" else []

    @property
    def empty(self) -> bool:
        return self.plain and not self.text

    def data(self, *, typed: bool) -> Any:
        """JSON-like data. Unless `typed`, every scalar is a string."""
        if self.kind == "list":
            return [child.data(typed=typed) for child in self.children]
        if self.kind == "scalar":
            return _typed(self.text) if typed and self.plain else self.text
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in self.pairs():
            if key.text == "<<" and key.plain and value.kind == "mapping":
                merged |= value.data(typed=typed)
            else:
                own[intern(str(key.data(typed=False)))] = value.data(typed=typed)
        return merged | own


def _typed(text: str) -> Any:
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text):
        return float(text)
    return _WORDS.get(text.lower(), text)


@dataclass
class Tree:
    root: Node | None = None
    comments: list[str] = field(default_factory=list)


class BrokenYaml(Unreadable):
    """Not YAML at all, as opposed to YAML beyond a limit."""


def read_yaml(lines: list[str]) -> Tree:
    # The parser doesn't count a leading byte order mark, which would shift every position.
    text = ("\n".join(lines) + "\n").replace("\ufeff", "\u200b")
    # The parser's own line numbers also count U+2028 and U+0085.
    starts = list(accumulate(len(line) + 1 for line in lines[:-1]))
    try:
        return _build(text, starts)
    except yaml.MarkedYAMLError as error:
        marks = [mark.index for mark in (error.problem_mark, error.context_mark) if mark]
        # What was left open is only noticed further down; its start is what the author must mend.
        unclosed = marks[0] >= len(text) - 1 or "simple key" in (error.context or "")
        cause = " ".join(filter(None, (error.problem, error.context)))
        raise BrokenYaml(f"broken YAML: {cause}", bisect_right(starts, marks[-1 if unclosed else 0])) from None
    except (yaml.YAMLError, ValueError) as error:
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        cause = f"the character U+{ord(found[0]):04X} is not allowed" if found else str(error)
        raise BrokenYaml(f"broken YAML: {cause}", bisect_right(starts, found.start() if found else 0)) from None


def _build(text: str, starts: list[int]) -> Tree:
    tree = Tree()
    anchors: dict[str, Node] = {}
    stack: list[tuple[Node, str | None]] = []
    seen = 0  # comments lie between scalars
    events: Iterator[Any] = yaml.parse(text, Loader=_LOADER)
    for event in events:
        start, end = event.start_mark.index, event.end_mark.index
        line, column = bisect_right(starts, start), event.start_mark.column
        anchor = getattr(event, "anchor", None)
        if isinstance(event, yaml.ScalarEvent):
            tree.comments += _COMMENT.findall(text, seen, start)
            seen = end
            if event.style in ("|", ">") and "+" not in text[start : start + 3]:
                end = start + len(text[start:end].rstrip("\n"))
            last = max(line, bisect_right(starts, end - 1))
            node = Node("scalar", line, last, column, event.value, not (event.style or event.tag), shared=bool(anchor))
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(stack) >= MAX_DEPTH:
                raise Unreadable(f"the YAML is {TOO_DEEP}", line)
            node = Node("mapping" if isinstance(event, yaml.MappingStartEvent) else "list", line, line, column)
            node.flow, node.shared = bool(event.flow_style), bool(anchor)
            stack.append((node, anchor))
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            node, anchor = stack.pop()
            if node.flow:
                node.last = line
        elif isinstance(event, yaml.AliasEvent):
            if anchor not in anchors:
                raise BrokenYaml(f"broken YAML: the alias *{anchor} has no finished anchor above it", line)
            node, anchor = replace(anchors[anchor], first=line, last=line, column=column), None
        else:
            continue
        if anchor:
            anchors[anchor] = node
        if stack:
            _adopt(stack[-1][0], node)
        elif tree.root is None:
            tree.root = node
        else:
            raise BrokenYaml("broken YAML: a second document begins", node.first)
    tree.comments += _COMMENT.findall(text, seen)
    return tree


def _adopt(parent: Node, child: Node) -> None:
    parent.children.append(child)
    parent.size += child.size + len(child.text) // 8
    parent.depth = max(parent.depth, child.depth + 1)
    if not child.empty or parent.kind == "list":
        parent.last = max(parent.last, child.last)
    if parent.size > MAX_ELEMENTS:
        raise Unreadable(f"the YAML expands to more than the limit of {MAX_ELEMENTS:,} values", child.first)
    if parent.depth > MAX_DEPTH:
        raise Unreadable(f"the YAML is {TOO_DEEP}", child.first)
