"""Takes the grade block out of the frontmatter and puts it in, by whole lines. The user's YAML is never rewritten."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from grader.markdown.frontmatter import Frontmatter
from grader.markdown.limits import Unreadable
from grader.markdown.source import Row, new_rows
from grader.markdown.yaml_text import Style
from grader.markdown.yaml_tree import Node

# Whatever holds nothing but the grade block is taken to be ours, unless this key in the block says otherwise.
_ON_STRIP = "on_strip"
_KEEP_FRONTMATTER = "keep-frontmatter"
_KEEP_NAMESPACE = "keep-namespace"


@dataclass
class GradeBlock:
    """A grade block as it was found."""

    grade: dict[str, Any]
    rows: range  # in the file
    indent: int
    step: int
    on_strip: Any
    entries: dict[str, list[str]] = field(default_factory=dict)  # each key's lines, to reuse while its value stays


def _find(mapping: Node | None, name: str) -> tuple[Node, Node] | None:
    found = [pair for pair in mapping.pairs() if pair[0].text == name] if mapping else []
    if len(found) > 1:
        raise Unreadable(f"frontmatter: the key `{name}` appears twice; keep one", found[1][0].first + 1)
    return found[0] if found else None


def obstacle(front: Frontmatter, namespace: str) -> str:
    """Why no grade block can be spliced into this frontmatter, which holds none."""
    if front.unspliceable or namespace not in front.metadata:
        return front.unspliceable
    found = _find(front.root, namespace)
    if not found or found[1].shared:
        return f"`{namespace}` in its frontmatter is shared through a YAML alias"
    value = found[1]
    if value.flow or not (value.kind == "mapping" or value.empty):
        return f"`{namespace}` in its frontmatter is not a block mapping"
    return (
        f"`{namespace}.grade` in its frontmatter holds something else" if "grade" in front.metadata[namespace] else ""
    )


def find_block(rows: list[Row], front: Frontmatter, namespace: str) -> GradeBlock | None:
    outer = _find(front.root, namespace)
    inner = _find(outer[1], "grade") if outer else None
    if not outer or not inner or inner[1].kind != "mapping":
        return None
    key, value = inner
    if outer[1].flow or outer[1].shared:
        cause = f"frontmatter: `{namespace}` holds a grade, so it must be a block mapping without an anchor or alias"
        raise Unreadable(cause, key.first + 1)
    grade = value.data(typed=True)
    span = range(key.first + 1, value.last + 2)
    block = GradeBlock(grade, span, key.column, key.column - outer[0].column, grade.pop(_ON_STRIP, None))
    if not (value.flow or value.shared):
        start = span.start + 1
        block.step = value.children[0].column - key.column
        for name, item in value.pairs():
            stop = max(name.last, name.last if item.empty else item.last) + 2
            block.entries[name.text] = [row.text for row in rows[start:stop]]
            start = stop
    return block


def remove_block(rows: list[Row], front: Frontmatter, namespace: str, block: GradeBlock) -> list[Row]:
    """The frontmatter without the block, and without whatever we added to hold it."""
    gone = set(block.rows)
    outer = _find(front.root, namespace)
    if outer and len(outer[1].children) == 2 and block.on_strip != _KEEP_NAMESPACE:
        gone.add(outer[0].first + 1)
    if len(gone) == front.size - 2 and block.on_strip != _KEEP_FRONTMATTER:
        return []
    return [row for index, row in enumerate(rows) if index not in gone]


def add_block(rows: list[Row], front: Frontmatter, namespace: str, grade: Mapping[str, Any], style: Style) -> list[Row]:
    """The whole file, with a block."""
    outer = _find(front.root, namespace)
    if outer is None:
        margin = front.root.children[0].column if front.root else 0
        index, indent, step = max(front.size - 1, 0), margin + style.step, style.step
        opening = [" " * margin + style.scalar(namespace) + ":"]
        on_strip = _KEEP_FRONTMATTER if front.size == 2 else None
    else:
        key, value = outer
        indent = key.column + style.step if value.empty else value.children[0].column
        index, step = (key if value.empty else value).last + 2, indent - key.column
        opening = []
        on_strip = _KEEP_NAMESPACE if value.empty else None
    lines = opening + _block_lines(
        {**grade, _ON_STRIP: on_strip} if on_strip else grade, indent, style._replace(step=step), None
    )
    if not front.size:
        lines = ["---", *lines, "---", *([""] if rows else [])]
    return rows[:index] + new_rows(lines, rows, index) + rows[index:]


def update_block(rows: list[Row], grade: Mapping[str, Any], old: GradeBlock, style: Style) -> list[Row]:
    """Changes the block where it stands."""
    if grade == old.grade:
        return rows
    style = style._replace(step=old.step).like("\n".join(row.text for row in rows[old.rows.start : old.rows.stop]))
    lines = _block_lines({**grade, _ON_STRIP: old.on_strip} if old.on_strip else grade, old.indent, style, old)
    return rows[: old.rows.start] + new_rows(lines, rows, old.rows.start) + rows[old.rows.stop :]


def _block_lines(grade: Mapping[str, Any], indent: int, style: Style, old: GradeBlock | None) -> list[str]:
    lines = [" " * indent + ("grade:" if grade else "grade: {}")]
    for key, value in grade.items():
        # Keeping an unchanged entry as typed keeps the dates, tags and comments of keys that aren't ours.
        if old and key in old.entries and key in old.grade and old.grade[key] == value:
            lines += old.entries[key]
        else:
            lines += style.entry(key, value, indent + style.step)
    return lines
