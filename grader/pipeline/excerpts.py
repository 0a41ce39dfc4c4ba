"""Fitting a document into a prompt: whole if it can be, and otherwise in pieces that say what they leave out."""

from bisect import bisect_right
from collections.abc import Collection
from itertools import accumulate, pairwise
from typing import NamedTuple

from grader.errors import FileError
from grader.grading.tokens import estimate_tokens
from grader.markdown.document import Document

_SMALLEST_ROOM = 200
_OUTLINE_SHARE = 4  # at most a quarter of the room
_GAP = "\n[...]\n"


class Excerpt(NamedTuple):
    path: str
    text: str
    outline: str = ""  # only when `text` is not all of the document
    label: str = ""
    part: range | None = None


def whole(document: Document) -> Excerpt:
    return Excerpt(document.path, document.text)


class _Layout:
    """Lines count from 0 here."""

    def __init__(self, document: Document, room: int) -> None:
        tokens = document.tokens
        headings = [
            (token.map[0], int(token.tag[1]), title.content)
            for token, title in pairwise(tokens)
            if token.type == "heading_open" and token.level == 0 and token.map
        ]
        self.heading_starts = [start for start, _, _ in headings]
        self.block_starts = sorted({token.map[0] for token in tokens if token.level == 0 and token.map})
        self.outline = "(too long to show)"
        for depth in range(6, 0, -1):
            outline = "\n".join(f"{'#' * level} {title}" for _, level, title in headings if level <= depth)
            if estimate_tokens(outline) <= room // _OUTLINE_SHARE:
                self.outline = outline or ("(too long to show)" if headings else "(no headings)")
                break
        self.room = room - estimate_tokens(self.outline + document.frontmatter_text)
        if self.room < _SMALLEST_ROOM:
            raise FileError(document.path, "the agent's context is too small for the instructions and a part of it")
        self.tokens_before = [0, *accumulate(estimate_tokens(f"{line}\n") for line in document.lines)]


def split(document: Document, room: int) -> list[Excerpt]:
    """Parts of at most `room` tokens that cover every line, cut at headings where possible, else between blocks."""
    layout = _Layout(document, room)
    cuts = [0]
    while (start := cuts[-1]) < len(document.lines):
        reach = bisect_right(layout.tokens_before, layout.tokens_before[start] + layout.room) - 1
        if reach == start:
            raise FileError(
                document.path, "one line is too long for the agent's context", document.disk_line(start + 1)
            )
        if reach < len(document.lines):
            places = (
                each[at - 1]
                for each in (layout.heading_starts, layout.block_starts)
                if (at := bisect_right(each, reach))
            )
            reach = next((place for place in places if place > start), reach)
        cuts.append(reach)
    return [
        Excerpt(
            document.path,
            document.frontmatter_text + "\n".join(document.lines[start:end]),
            layout.outline,
            f"part {number} of {len(cuts) - 1}",
            range(start + 1, end + 1),
        )
        for number, (start, end) in enumerate(pairwise(cuts), 1)
    ]


def around(document: Document, lines: Collection[int], room: int) -> Excerpt:
    """As much as fits of what surrounds `lines`, for work that is about certain findings."""
    if estimate_tokens(document.text) <= room:
        return whole(document)
    layout = _Layout(document, room - len(lines) * estimate_tokens(_GAP))
    distances = {index: min(abs(index + 1 - line) for line in lines) for index in range(len(document.lines))}
    chosen, left = [], layout.room
    for index in sorted(distances, key=distances.__getitem__):
        left -= layout.tokens_before[index + 1] - layout.tokens_before[index]
        if left < 0:
            if distances[index] == 0:
                raise FileError(document.path, "the places of its findings are too long for the agent's context")
            break
        chosen.append(index)
    pieces = (
        (_GAP if index > before + 1 else "") + document.lines[index]
        for before, index in pairwise([-1, *sorted(chosen)])
    )
    text = document.frontmatter_text + "\n".join(pieces)
    return Excerpt(document.path, text, layout.outline, "only what surrounds the findings")
