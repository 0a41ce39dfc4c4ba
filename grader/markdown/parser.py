"""markdown-it, set up to see the whole of any document in linear time."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote, table
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from grader.markdown.extensions import extension, let_tags_interrupt, spend
from grader.markdown.limits import MAX_DEPTH, MAX_ELEMENTS, TOO_DEEP, Unreadable

_INTERRUPTS = ["paragraph", "reference", "blockquote", "list"]
# Read as the space that was meant, except as indentation or after a fence, where that would move the edges of code.
_NO_BREAK_SPACE = re.compile(r"\xa0(?<=[^\s`~]\xa0)")
_MAX_LEVEL = 2 * MAX_DEPTH  # a list and its item are a level each


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        """Destinations stay as written: nothing here makes HTML of them."""
        return url


def _guard(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    # Left to itself, markdown-it silently drops whatever is nested too deep.
    if state.level > _MAX_LEVEL:
        raise Unreadable(f"the text is {TOO_DEEP}", start)
    if len(state.tokens) > MAX_ELEMENTS:
        raise Unreadable(f"the text has more than the limit of {MAX_ELEMENTS:,} elements; split the file", start)
    return False


def _blockquote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """markdown-it reads on to the next blank line for every quote, however soon it ends. Show it a growing window."""
    if not state.src.startswith(">", state.bMarks[start] + state.tShift[start]):
        return False
    if silent:
        return blockquote(state, start, end, silent)
    stop = start
    while stop < end and state.src.startswith(">", state.bMarks[stop] + state.tShift[stop]):
        stop += 1
    size, line_max, count = stop - start + 4, state.lineMax, len(state.tokens)
    while True:
        stop = min(end, start + size)
        state.lineMax = line_max if stop == end else stop
        found = blockquote(state, start, stop, silent)
        state.lineMax = line_max
        if not found or stop == end or state.line < stop - 2:
            return found
        spend(state, 10 * size, start)
        for token in state.tokens[count:]:
            if token.type == "definition" and state.env["references"].get(token.meta["id"], {}).get("map") == token.map:
                del state.env["references"][token.meta["id"]]
        del state.tokens[count:]
        size *= 8


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return state.src.find("|", state.bMarks[start], state.eMarks[start]) >= 0 and table(state, start, end, silent)


def _inline(state: StateCore) -> None:
    """Most table cells and many paragraphs hold no markup, and need no parser."""
    inline = state.md.inline
    for token in state.tokens:
        if token.type != "inline" or not token.content:
            continue
        if any(map(token.content.__contains__, "`[*\n<_\\&~")):
            token.children = inline.parse(token.content, state.md, state.env, [])
        else:
            token.children = [Token("text", "", 0, content=token.content)]


@cache
def _parser(mdx: bool) -> MarkdownIt:
    parser = _Parser("commonmark", {"maxNesting": _MAX_LEVEL + 10, "inline_definitions": True})
    parser.enable(["table", "strikethrough"])
    rules = parser.block.ruler
    rules.before("table", "guard", _guard)
    rules.before("table", "extension", extension, {"alt": _INTERRUPTS})
    rules.at("table", _table, {"alt": _INTERRUPTS[:2]})
    rules.at("blockquote", _blockquote, {"alt": _INTERRUPTS})
    parser.core.ruler.at("inline", _inline)
    if mdx:
        rules.before("lheading", "let_tags_interrupt", let_tags_interrupt)
        parser.disable(["code", "html_block"])
    return parser


def tokenize(lines: list[str], mdx: bool) -> tuple[list[Token], dict[str, Any]]:
    """Tokens, and markdown-it's environment. Equal texts may share them, so change neither.

    Beside markdown-it's own there are `definition`, `math_block`, `mdx_esm`, and `admonition_open` and
    `footnote_open` with their opening line or label as `info`. JSX comes as `html_block`.
    """
    return _tokenize(_NO_BREAK_SPACE.sub(" ", "\n".join(lines) + "\n"), mdx)


@lru_cache(maxsize=2)  # storing a grade reads the same text three times: before, to verify, and after
def _tokenize(text: str, mdx: bool) -> tuple[list[Token], dict[str, Any]]:
    env: dict[str, Any] = {"references": {}, "mdx": mdx, "allowance": 1_000_000 + 20 * len(text)}
    return _parser(mdx).parse(text, env), env


def walk(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        if token.children:
            yield from walk(token.children)


def is_unclosed_fence(token: Token) -> bool:
    return (
        token.type == "fence" and token.map is not None and token.content.count("\n") >= token.map[1] - token.map[0] - 1
    )
