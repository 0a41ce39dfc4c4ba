"""Which line each part of a paragraph is on, which the parser doesn't record."""

import re
from collections.abc import Iterator

from markdown_it.token import Token

CODE = "\ufffc"  # stands for a code span, an image or a tag in prose
LINK_START, LINK_END = "\ufff9", "\ufffb"

_MARKS = {"code_inline": CODE, "image": CODE, "link_open": LINK_START, "link_close": LINK_END}
_BREAKS = ("softbreak", "hardbreak")
_LOOK_AHEAD = 2000
_HTML_CODE = re.compile(r"<(/?)(?:code|kbd|samp|tt|var|pre)\b", re.I)
_LINK_TAIL = re.compile(r"[^\]]{0,20}+\](?:\((?:[^()]|\([^()]{0,200}+\)){0,2000}+\)|\[[^\[\]]{0,1000}+\])?")


def children_by_line(inline: Token) -> Iterator[tuple[int, Token]]:
    """Each child with the number of line ends before it."""
    children = inline.children or []
    line_ends = inline.content.count("\n")
    if line_ends and line_ends != sum(child.type in _BREAKS for child in children):
        yield from _traced(inline.content, children)
        return
    offset = 0
    for child in children:
        yield offset, child
        offset += child.type in _BREAKS


def _traced(source: str, children: list[Token]) -> Iterator[tuple[int, Token]]:
    """A code span, tag or link runs over a line end, so follow the children through the source."""
    offset = cursor = 0
    for child in children:
        start = end = cursor
        for index, word in enumerate(_written(child)):
            found = source.find(word, end, end + _LOOK_AHEAD + len(word))
            # Text is on one line; a word that isn't was written as an entity or with escapes.
            if found < 0 or (child.type == "text" and source.find("\n", end, found) >= 0):
                break
            start, end = start if index else found, found + len(word)
        if child.type in ("link_close", "image") and child.markup != "autolink":
            tail = _LINK_TAIL.match(source, end)
            end = tail.end() if tail else end
        yield offset + source.count("\n", cursor, start), child
        offset += source.count("\n", cursor, end)
        cursor = end


def _written(child: Token) -> list[str]:
    if child.type in _BREAKS:
        return ["\n"]
    if child.type == "link_open":
        return ["<" if child.markup == "autolink" else "["]
    if child.type == "code_inline":
        return [child.markup, *child.content.split(), child.markup]
    return ["![", *child.content.split()] if child.type == "image" else child.content.split()


def prose(inline: Token) -> str:
    """The words without markup or code, line for line with the source."""
    children = inline.children or []
    if len(children) == 1 and children[0].type == "text":
        return children[0].content.replace("\n", " ")
    parts, reached, in_code = [], 0, False
    for offset, child in children_by_line(inline):
        if offset > reached:
            parts.append("\n" * (offset - reached))
            reached = offset
        if child.type == "text":
            parts.append(CODE if in_code else child.content.replace("\n", " "))
        elif child.type == "html_inline":
            tag = _HTML_CODE.match(child.content)
            in_code = not tag[1] if tag else in_code
            parts.append(CODE)
        else:
            parts.append(_MARKS.get(child.type, ""))
    return "".join(parts)


def plain(inline: Token) -> str:
    """The words, those of code too, on one line."""
    return "".join(
        " " if child.type in _BREAKS else child.content
        for child in inline.children or ()
        if child.type in ("text", "code_inline", *_BREAKS)
    )
