"""Where a comment can stand without any renderer minding: before a top-level block, at column 0, after a blank line."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from markdown_it.token import Token

from grader.markdown.parser import is_unclosed_fence
from grader.markdown.regions import closed_regions
from grader.markdown.source import is_blank

_LIST = re.compile(r"(?:[-+*]|[0-9]+[.)]|#\.|\(?[a-zA-Z@][.)]|\([0-9]+\))(?:\s|$)")
_DEFINITION = re.compile(r" {0,3}[:~]\s")
_CAPTION = re.compile(r"(?:[Tt]able)?:\s")
_TAB = re.compile(r"===[+!]{0,2}\s")
_ATTRIBUTES = re.compile(r"\{(?::|\s*[.#]|\s*[\w-]+=)[^{}]*\}\s*$")
# These speak of the block that follows: a comment, a MyST label, a link definition.
_LEADS_ON = re.compile(r"(?:-->|\*/\s*\})\s*$|^\([^()]+\)=\s*$|^\[[^\]]+\]:")
_UNSEEN = ("html_block", "mdx_esm", "definition")


class _Block(NamedTuple):
    token: Token
    lines: list[str]  # without trailing blank ones
    start: int


def _top_level(lines: list[str], tokens: list[Token]) -> Iterator[_Block]:
    for token in tokens:
        if token.level == 0 and token.map:
            start, stop = token.map[0], min(token.map[1], len(lines))
            while stop > start + 1 and is_blank(lines[stop - 1]):
                stop -= 1
            yield _Block(token, lines[start:stop], start)


def _is_shown(block: _Block) -> bool:
    """Whether it starts at column 0, and is neither a link, footnote nor abbreviation definition."""
    return block.token.type not in ("definition", "footnote_open") and not block.lines[0].startswith((" ", "\t", "*["))


def _defines(block: _Block | None) -> bool:
    return block is not None and block.token.type == "paragraph_open" and any(map(_DEFINITION.match, block.lines))


def _belong_together(leader: _Block, previous: _Block, block: _Block, following: _Block | None) -> bool:
    """`leader` is the last block at column 0, which anything indented since then continues."""
    first, last = block.lines[0], previous.lines[-1]
    if _DEFINITION.match(first) or _ATTRIBUTES.match(first) or _ATTRIBUTES.match(last):
        return True
    if previous.token.type == "definition" or (previous.token.type != "fence" and _LEADS_ON.search(last)):
        return True
    if any(kind.match(first) and kind.match(leader.lines[0]) for kind in (_LIST, _TAB)):
        return True
    if first[0] == ">" == leader.lines[0][0]:
        return True
    if _CAPTION.match(first) or (_CAPTION.match(previous.lines[0]) and block.token.type == "table_open"):
        return True
    if first.startswith(("///", ":::")) and (last.startswith(first[:3]) or "caption" in first):
        return True
    # Two terms of one definition list.
    return _defines(leader) and (_defines(block) or bool(following and _DEFINITION.match(following.lines[0])))


def _after_title(blocks: list[_Block]) -> int:
    """The first block that may have a comment. MkDocs and Docusaurus take the page title from a leading H1."""
    for number, block in enumerate(blocks):
        if block.token.tag == "h1" or block.lines[0].startswith(("% ", "<h1")):
            return number + 1
        if block.token.type not in _UNSEEN:
            break
    return 0


class Places:
    """Lines are counted from 0. The place after the last line is the end of the file."""

    def __init__(self, lines: list[str], tokens: list[Token]) -> None:
        self._size = len(lines)
        blocks = list(_top_level(lines, tokens))
        self.last_block_start = blocks[-1].start if blocks else 0
        changes = [0] * (len(lines) + 2)
        for first, last in closed_regions(lines, tokens):
            changes[first + 1] += 1
            changes[last + 1] -= 1
        inside = list(accumulate(changes))

        self.safe: list[int] = []
        leader = 0
        first_allowed = _after_title(blocks)
        shown = [number for number, block in enumerate(blocks) if _is_shown(block)]
        for number, block in enumerate(blocks):
            if block.lines[0][0] in " \t":
                continue
            # Python-Markdown lifts definitions out first, so a list goes on across them.
            position = bisect_left(shown, number)
            ahead = shown[position] if position < len(shown) else number
            following = blocks[ahead + 1] if ahead + 1 < len(blocks) else None
            apart = number == 0 or (
                is_blank(lines[block.start - 1])
                and not _belong_together(blocks[leader], blocks[number - 1], blocks[ahead], following)
            )
            if apart and number >= first_allowed and not inside[block.start]:
                self.safe.append(block.start)
            if _is_shown(block):
                leader = number
        last_leaf = next((token for token in reversed(tokens) if token.nesting == 0), None)
        if not self.safe and not inside[len(lines)] and not (last_leaf and _runs_on(last_leaf)):
            self.safe.append(len(lines))

    def _number(self, index: int) -> int:
        return max(bisect_right(self.safe, index) - 1, 0)

    def before(self, index: int) -> int:
        """The place for a comment on this line: the nearest above it, else the first."""
        return self.safe[self._number(index)]

    def block(self, index: int) -> range:
        """The lines that a comment standing before this line can be about."""
        number = self._number(index)
        stop = self.safe[number + 1] if number + 1 < len(self.safe) else self._size
        return range(self.safe[number] if number else 0, stop)


def _runs_on(token: Token) -> bool:
    """Whether the last block would take in whatever is added after it."""
    if token.type != "html_block":
        return is_unclosed_fence(token)
    text = token.content.lstrip()
    endings = (("<![CDATA[", "]]>"), ("<?", "?>"), ("<!", ">"))
    return any(text.startswith(start) and end not in text for start, end in endings)
