"""Blocks that CommonMark lacks but documentation sites have: admonitions, tabs, footnotes, `$$`, and MDX."""

import re

from markdown_it.rules_block import StateBlock, html_block

from grader.markdown.limits import Unreadable

_CONTAINER = re.compile(r"(?:!!!|\?\?\?\+?) *[\w\"]|===[+!]{0,2} +[\"']")
_FOOTNOTE = re.compile(r"\[\^([^\]\s]{1,200})\]:[ \t]*")
_MATH_END = re.compile(r"\$\$\s*(?:\{[^{}]*\}|\([^()]*\))?\s*$")
_ESM = re.compile(r"(?:import|export)[ {*]")
_TAG_START = re.compile(r"<[A-Za-z/>]|\{")
_SPACES = re.compile(r"[ \t]*")
_SCRIPT_PART = re.compile(
    r"""/\*.*?(?:\*/|\Z)|(?<![:\w])//[^\n]*|`(?:\\.|[^`\\])*+`?|"(?:\\.|[^"\\\n])*+"|(?<!\w)'(?:\\.|[^'\\\n])*+'"""
    r"|\n[ \t]*(?=\n)|[{}()\[\]]",
    re.S,
)
_TAG_PART = re.compile(r""""[^"]*"|'[^']*'|[{<>]""")


def spend(state: StateBlock, characters: int, line: int) -> None:
    """Counts text that is read more than once, so that no input takes more than linear time."""
    state.env["allowance"] -= characters
    if state.env["allowance"] < 0:
        raise Unreadable("too many unclosed or tangled blocks to parse in reasonable time", line)


def _text(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _leaf(state: StateBlock, kind: str, start: int, stop: int) -> None:
    token = state.push(kind, "", 0)
    token.map = [start, stop]
    token.content = state.getLines(start, stop, state.blkIndent, True)
    state.line = stop


def _indented_body(state: StateBlock, kind: str, info: str, start: int, first: int, end: int) -> None:
    token = state.push(f"{kind}_open", "div", 1)
    token.info = info
    state.blkIndent += 4
    state.line = first
    state.md.block.tokenize(state, first, end)
    state.blkIndent -= 4
    state.line = max(state.line, start + 1)
    token.map = [start, state.line]
    state.push(f"{kind}_close", "div", -1)


def _container(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    text = _text(state, start)
    if silent or not _CONTAINER.match(text):
        return False
    if start + 1 < end and not state.isEmpty(start + 1) and state.sCount[start + 1] < state.blkIndent + 4:
        return False
    _indented_body(state, "admonition", text.rstrip(), start, start + 1, end)
    return True


def _footnote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    match = _FOOTNOTE.match(state.src, state.bMarks[start] + state.tShift[start], state.eMarks[start])
    if not match or silent:
        return bool(match)
    bare = match.end() == state.eMarks[start]
    if bare and start + 1 < end and not state.isEmpty(start + 1) and state.sCount[start + 1] <= state.blkIndent:
        return False
    saved = state.bMarks[start], state.tShift[start], state.sCount[start]
    state.bMarks[start], state.tShift[start], state.sCount[start] = match.end(), 0, state.blkIndent + 4
    _indented_body(state, "footnote", match[1], start, start, end)
    state.bMarks[start], state.tShift[start], state.sCount[start] = saved
    return True


def _math(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    text = _text(state, start).rstrip()
    if not text.startswith("$$") or (silent and text != "$$"):
        return False
    line, text = start, text[2:]
    while "$$" not in text:
        line += 1
        if line >= end:
            return False
        text = _text(state, line)
        if text.startswith(("```", "~~~")) or (text and state.sCount[line] < state.blkIndent):
            return False
    if not _MATH_END.match(text, text.index("$$")):
        return False
    if not silent:
        _leaf(state, "math_block", start, line + 1)
    return True


def _script_end(source: str, position: int, limit: int, *, statement: bool) -> int | None:
    """Where a `{...}` closes or, for a statement, the first blank line outside brackets and strings."""
    depth = 0
    for match in _SCRIPT_PART.finditer(source, position, limit):
        first = match[0][0]
        depth += (first in "{([") - (first in "})]")
        if depth <= 0 and first == ("\n" if statement else "}"):
            return match.start() if statement else match.end()
    return limit if statement and depth <= 0 else None


def _tag_end(source: str, position: int, limit: int) -> int | None:
    after: int | None = position + 1
    while after and (match := _TAG_PART.search(source, after, limit)) and match[0] != "<":
        if match[0] == ">":
            return match.end()
        after = _script_end(source, match.start(), limit, statement=False) if match[0] == "{" else match.end()
    return None


def _line_after(state: StateBlock, line: int, position: int) -> int:
    while state.eMarks[line] < position:
        line += 1
    return line + 1


def _esm(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if silent or state.level or not _ESM.match(state.src, state.bMarks[start]):
        return False
    stop = _script_end(state.src, state.bMarks[start], state.eMarks[end - 1], statement=True)
    if stop is None:
        spend(state, state.eMarks[end - 1] - state.bMarks[start], start)
        return False
    _leaf(state, "mdx_esm", start, _line_after(state, start, stop))
    return True


def _jsx(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Lines that hold only tags and expressions. What stands between two tags is Markdown."""
    source, limit = state.src, state.eMarks[end - 1]
    begin = position = state.bMarks[start] + state.tShift[start]
    if source.startswith("<!--", begin):
        return html_block(state, start, end, silent)
    while _TAG_START.match(source, position, limit):
        if source[position] == "{":
            after = _script_end(source, position, limit, statement=False)
        else:
            after = _tag_end(source, position, limit)
        spend(state, (after or limit) - position, start)
        if after is None:
            return False
        spaces = _SPACES.match(source, after, limit)
        position = spaces.end() if spaces else after
    if position == begin or (position < limit and source[position] != "\n"):
        return False
    if not silent:
        _leaf(state, "html_block", start, _line_after(state, start, position))
    return True


def let_tags_interrupt(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Runs before the paragraph rule, which takes any deeply indented line for more text. MDX does not."""
    for line in range(start + 1, end):
        if state.isEmpty(line) or state.sCount[line] < state.blkIndent + 4:
            break
        if state.src.startswith("<", state.bMarks[line] + state.tShift[line]) and _jsx(state, line, end, True):
            state.sCount[line] = state.blkIndent
            break
    return False


_MARKDOWN_RULES = {"!": _container, "?": _container, "=": _container, "[": _footnote, "$": _math}
_MDX_RULES = {**_MARKDOWN_RULES, "i": _esm, "e": _esm, "<": _jsx, "{": _jsx}


def extension(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """One rule for them all, since every rule is tried on every line."""
    position = state.bMarks[start] + state.tShift[start]
    rule = (_MDX_RULES if state.env["mdx"] else _MARKDOWN_RULES).get(state.src[position : position + 1])
    return rule is not None and not state.is_code_block(start) and rule(state, start, end, silent)
