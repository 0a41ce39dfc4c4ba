"""Takes our comments out of a body and puts them in. Each undoes the other exactly."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from grader.grading.findings import Finding
from grader.markdown.comments import closer, opener, read_comment, write_comment
from grader.markdown.limits import Unreadable
from grader.markdown.parser import is_unclosed_fence, tokenize, walk
from grader.markdown.places import Places
from grader.markdown.source import Row, is_blank, new_rows, text_span

_CODE = ("fence", "code_block", "code_inline", "mdx_esm")
_TAG = re.compile("\ue000([0-9]+)\ue001")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")


class Comment(NamedTuple):
    finding: Finding  # with the line that the comment states, or 0
    number: int  # of the row of the file on which it starts
    mdx: bool


class Body:
    """The text of a body, parsed, and the comments that stood in it. Faults are indexed by the row in the file."""

    def __init__(self, rows: list[Row], comments: list[Comment], mdx: bool) -> None:
        self.rows = rows
        self.comments = comments
        self.mdx = mdx
        self.start, stop = text_span(rows)
        self.lines = [row.text for row in rows[self.start : stop]]
        self.numbers = [row.number for row in rows[self.start : stop]]
        try:
            self.tokens, self.env = tokenize(self.lines, mdx)
        except Unreadable as fault:
            raise Unreadable(fault.cause, self.numbers[fault.index] - 1) from None

    @cached_property
    def places(self) -> Places:
        return Places(self.lines, self.tokens)

    def clamp(self, line: int) -> int:
        return max(1, min(line, len(self.lines)))

    def findings(self) -> tuple[Finding, ...]:
        return tuple(comment.finding._replace(line=self._line(comment)) for comment in self.comments)

    def _line(self, comment: Comment) -> int:
        index = bisect_left(self.numbers, comment.number)
        while index < len(self.lines) and is_blank(self.lines[index]):
            index += 1
        stated = comment.finding.line
        if stated == index + 1 <= len(self.lines):
            return stated
        block = self.places.block(index)
        if stated - 1 in block:
            return stated
        return index + 1 if index < len(self.lines) else self.places.last_block_start + 1

    def with_comments(self, findings: Iterable[Finding], namespace: str, head: list[Row]) -> list[Row]:
        neighbours = self.rows or head[-1:]
        groups: dict[int, list[str]] = defaultdict(list)
        for finding in findings:
            groups[self.places.before(finding.line - 1)].append(write_comment(finding, namespace, self.mdx))
        rows: list[Row] = []
        done = 0
        for place, comments in sorted(groups.items()):
            if self.mdx:
                # Where MDX is saved as `.md`, Prettier reads `*/} {/*` as emphasis.
                comments = [text for comment in comments for text in ("", comment)][1:]
            if place < len(self.lines):
                index, texts = self.start + place, [*comments, ""]
            else:
                index, texts = len(self.rows), ["", *comments] if neighbours else comments
            rows += self.rows[done:index] + new_rows(texts, neighbours, index)
            done = index
        return rows + self.rows[done:]


def read_body(rows: list[Row], namespace: str, mdx: bool) -> Body:
    text = "\n".join([row.text for row in rows])
    starts = [match for match in opener(namespace).finditer(text) if text[match.start() - 1 : match.start()] != "\\"]
    if not starts:
        return Body(rows, [], mdx)
    # Comments as we write them need only one parse, of the text without them.
    if all(match.start() == 0 or text[match.start() - 1] == "\n" for match in starts):
        try:
            body = Body(*_cut(rows, text, starts), mdx)
            if not _any_in_code(body):
                return body
        except Unreadable:
            pass  # perhaps only an example in a fence
    return Body(*_cut(rows, text, _outside_code(rows, text, starts, mdx)), mdx)


def _any_in_code(body: Body) -> bool:
    numbers = [comment.number for comment in body.comments]
    for token in body.tokens:
        if token.type in _CODE and token.map:
            first, last = body.numbers[token.map[0]], body.numbers[min(token.map[1], len(body.numbers)) - 1]
            following = bisect_left(numbers, first)
            if following < len(numbers) and (numbers[following] <= last or is_unclosed_fence(token)):
                return True
    return False


def _outside_code(rows: list[Row], text: str, starts: list[re.Match[str]], mdx: bool) -> list[re.Match[str]]:
    """Tags each comment, and sees which tags the parser puts in code."""
    text = text.replace("\ue000", "\ue002")
    edges = [0, *(match.end() for match in starts)]
    tagged = "".join(f"{text[edges[n] : edges[n + 1]]}\ue000{n}\ue001" for n in range(len(starts))) + text[edges[-1] :]
    try:
        tokens, _ = tokenize(tagged.split("\n"), mdx)
    except Unreadable as fault:
        raise Unreadable(fault.cause, rows[fault.index].number - 1) from None
    code = {int(n) for token in walk(tokens) if token.type in _CODE for n in _TAG.findall(token.info + token.content)}
    return [match for n, match in enumerate(starts) if n not in code]


def _cut(rows: list[Row], text: str, starts: list[re.Match[str]]) -> tuple[list[Row], list[Comment]]:
    offsets = [0, *accumulate(len(row.text) + 1 for row in rows)]
    comments: list[Comment] = []
    cuts: dict[int, list[tuple[int, int]]] = defaultdict(list)  # columns to remove, by row
    for match, limit in zip(starts, [*(match.start() for match in starts[1:]), len(text)], strict=False):
        first = bisect_right(offsets, match.start()) - 1
        ending = closer(match[1])
        close = text.find(ending, match.end(), limit)
        if close < 0 or _BLANK_LINE.search(text, match.end(), close):
            raise Unreadable(f"this finding's comment is not closed; end it with {ending}", rows[first].number - 1)
        finding = read_comment(match[2], text[match.end() : close], rows[first].number - 1)
        comments.append(Comment(finding, rows[first].number, ending != "-->"))
        for index in range(first, bisect_right(offsets, close)):
            cuts[index].append((max(match.start() - offsets[index], 0), close + len(ending) - offsets[index]))
    return _without(rows, cuts), comments


def _without(rows: list[Row], cuts: dict[int, list[tuple[int, int]]]) -> list[Row]:
    kept: list[Row] = []
    after_comment = False
    for index, row in enumerate(rows):
        if index in cuts:
            rest = _remainder(row.text, cuts[index])
            after_comment = not rest.strip(" \t>")
            if not after_comment:
                kept.append(row._replace(text=rest))
            continue
        # The blank line after a comment is ours, unless it is all that parts two blocks.
        if not (after_comment and is_blank(row.text) and (not kept or is_blank(kept[-1].text))):
            kept.append(row)
        after_comment = False
    if after_comment and kept and is_blank(kept[-1].text):
        kept.pop()
    return kept


def _remainder(text: str, cuts: list[tuple[int, int]]) -> str:
    """A line without its comments, and without the space that set each apart."""
    parts = []
    done = 0
    for start, stop in cuts:
        before = text[done:start]
        if before.endswith(" ") and before.strip() and text[stop : stop + 1] in ("", " "):
            before = before[:-1]
        elif is_blank(before) and text[stop : stop + 1] == " ":
            stop += 1
        parts.append(before)
        done = stop
    return "".join(parts) + text[done:]
