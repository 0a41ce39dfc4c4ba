"""Stretches that span blank lines and that some renderer or template engine takes as one piece."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from markdown_it.token import Token

_RAW_TAGS = "textarea|script|style|pre|xmp"
_TAGS = "code|svg|math|title|iframe|noscript|select|template"
_MARK = re.compile(
    r"(?P<escaped>\\[\\`<$])|(?P<code>`+)|(?P<raw><!--|\$\$|\{[%#]|\{\{|\{/\*)"
    rf"|<(?P<tag>/?(?i:{_RAW_TAGS}|{_TAGS}))(?=[\s>]|\Z)"
    r"|\\(?P<tex>begin\{|end\{|[\[\]])"
)
_ANY_MARK = re.compile(rf"<!--|\$\$|\{{[%#{{/]|<(?i:{_RAW_TAGS}|{_TAGS})|\\begin|\\\[")
_ENDINGS = {"<!--": "-->", "$$": "$$", "{%": "%}", "{#": "#}", "{{": "}}", "{/*": "*/"}
_TEMPLATE_TAG = re.compile(r"(?:\{%[-+]?|\{\{[<%])\s*(/\s*|end)?([\w./-]+)")


def _outside_code_blocks(lines: list[str], tokens: list[Token]) -> list[str]:
    visible = [line.rstrip() for line in lines]
    for token in tokens:
        if token.type in ("fence", "code_block", "mdx_esm") and token.map:
            for index in range(token.map[0], min(token.map[1], len(lines))):
                visible[index] = ""
    return visible


def closed_regions(lines: list[str], tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """The first and last line of each; the last is `len(lines)` for one that takes in the end of the file."""
    visible = _outside_code_blocks(lines, tokens)
    text = "\n".join(visible)
    if not _ANY_MARK.search(text):
        return
    starts = list(accumulate(len(line) + 1 for line in visible))
    for start, end in _spans(text):
        yield bisect_right(starts, start), bisect_right(starts, end)


def _spans(text: str) -> Iterator[tuple[int, int]]:
    beyond = len(text) + 1
    opened: dict[str, list[int]] = defaultdict(list)
    missing: set[str] = set()  # endings that the rest of the text lacks, so as not to search twice
    position = 0
    while match := _MARK.search(text, position):
        start, position = match.span()
        name, closing = "", False
        if match["escaped"]:
            continue
        if match["code"]:
            end = text.find(match[0], position, position + 1000)
            if end >= 0 and "\n\n" not in text[position:end]:
                position = end + len(match[0])
        elif match["raw"]:
            ending = _ENDINGS[match[0]]
            end = -1 if ending in missing else text.find(ending, start + 2)
            if end < 0:
                missing.add(ending)
                if ending in ("-->", "*/"):  # a comment of ours would close it
                    yield start, beyond
                continue
            yield start, end
            if ending in ("-->", "*/", "$$"):
                position = end + len(ending)
            elif tag := _TEMPLATE_TAG.match(text, start):
                name, closing = "{" + tag[2], bool(tag[1])
        elif match["tag"]:
            name, closing = match["tag"].lower().lstrip("/"), match["tag"][0] == "/"
        else:
            name, closing = "\\[" if match["tex"] in "[]" else "\\begin", match["tex"] in ("]", "end{")
        if closing and opened[name]:
            yield opened[name].pop(), start
        elif name and not closing:
            opened[name].append(start)
    for name in _RAW_TAGS.split("|"):
        if opened[name]:
            yield opened[name][0], beyond
