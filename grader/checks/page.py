"""A document as the checks see it: its headings, its prose without code, and what kind of document it is."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from string import ascii_letters
from typing import NamedTuple

from markdown_it.token import Token

from grader.checks import kinds
from grader.checks.inline import CODE, LINK_END, LINK_START, plain, prose
from grader.checks.language import message_language
from grader.markdown.document import Document

CELL = "\u241f"  # ends a table cell in `Page.prose`

_QUOTES = (("「", "」"), ("『", "』"), ("“", "”"), (LINK_START, LINK_END))
_HEADING_ATTRIBUTES = re.compile(r"\{(?:/\*|:? ?[#.])[^{}]{1,200}\}")
_VERBATIM = re.compile(r"\{(?:%-?|\{[<%]) ?(/|end)?(?:highlight|comment|code|codeblock|mermaid|capture|math)\b")
# Each starts with a literal, which makes it quick to search for.
_INCLUSIONS = (
    re.compile(
        r"\n[ \t]{0,12}+(?:-{1,9}8<-|::: [\w.]{1,200}+\n|\{!|\[?!INCLUDE|#include |import [^\n]{1,200}\.mdx?['\"])"
    ),
    re.compile(
        r"\{(?:\{ ?#include|%-? ?(?:include|render|for)|\{[<%] ?(?:include|readfile|import|embed)"
        r"|include\}|eval-rst\}|auto\w++\})"
    ),
    re.compile(r"<!-- ?(?:@include|\w++:\w++ )"),  # comments that a build replaces
    re.compile(r"\n\{\{ ?[\w.]++ ?\}\}\n"),
)


class Heading(NamedTuple):
    line: int
    level: int
    text: str  # with the words of its code spans, without `{#id}`
    position: int  # of its opening token
    nested: bool  # in a list, a quote or an admonition


class Passage(NamedTuple):
    """A heading, paragraph or table cell."""

    line: int
    prose: str  # one line for each of the source's
    token: Token
    position: int
    quoted: bool


class Page:
    def __init__(self, document: Document, language: str | None) -> None:
        self.document = document
        self.tokens = document.tokens
        self.lines = document.lines
        self.source = "\n".join(document.lines)
        self.verbatim = _verbatim_lines(self.source)
        self.headings: list[Heading] = []
        self.passages: list[Passage] = []
        self._read()
        self.prose = self._own_prose()
        self.language = message_language(self.prose, language)

    def _read(self) -> None:
        line, quotes = 1, 0
        for position, token in enumerate(self.tokens):
            if token.map:
                line = token.map[0] + 1
            kind = token.type
            if kind == "inline":
                if not token.children or line in self.verbatim:
                    continue
                self.passages.append(Passage(line, prose(token), token, position, quotes > 0))
                opener = self.tokens[position - 1]
                if opener.type == "heading_open":
                    text = _HEADING_ATTRIBUTES.sub("", plain(token)).strip()
                    self.headings.append(Heading(line, int(opener.tag[1]), text, position - 1, opener.level > 0))
            elif kind == "blockquote_open":
                quotes += 1
            elif kind == "blockquote_close":
                quotes -= 1

    def _own_prose(self) -> str:
        """The author's own words, line for line with the source, so that one search covers the document."""
        parts, reached = [], 1
        for line, words, _, _, quoted in self.passages:
            if not quoted and line >= reached:
                parts += ["\n" * (line - reached) or CELL, words]
                reached = line + words.count("\n")
        return "".join(parts)

    def section_of(self, line: int) -> str:
        """The heading above a line, by which a message says where something is."""
        index = bisect_left(self.headings, line, key=lambda heading: heading.line)
        return (
            self.headings[index - 1].text if index else "文書の冒頭" if self.language == "ja" else "the top of the page"
        )

    def sides(self, match: re.Match[str], reach: int) -> tuple[str, str]:
        """What stands before and after a match in `prose`, within its line or cell."""
        before = self.prose[max(0, match.start() - reach) : match.start()]
        after = self.prose[match.end() : match.end() + reach]
        return before.rpartition("\n")[2].rpartition(CELL)[2], after.partition("\n")[0].partition(CELL)[0]

    def around(self, match: re.Match[str], reach: int) -> str:
        """A match in `prose` with the words beside it, fit for a message."""
        before, after = self.sides(match, reach)
        if len(before) == reach:
            before = "…" + before.lstrip(ascii_letters).lstrip()
        if len(after) == reach:
            after = after.rstrip(ascii_letters).rstrip() + "…"
        return (before + match[0] + after).replace(CODE, "…").replace(LINK_START, "").replace(LINK_END, "")

    @cached_property
    def outline(self) -> list[Heading]:
        return [heading for heading in self.headings if not heading.nested and heading.text]

    @cached_property
    def families(self) -> dict[Heading | None, list[Heading]]:
        """The headings directly below each one."""
        families: dict[Heading | None, list[Heading]] = {}
        above: list[Heading] = []
        for heading in self.outline:
            while above and above[-1].level >= heading.level:
                above.pop()
            families.setdefault(above[-1] if above else None, []).append(heading)
            above.append(heading)
        return families

    @cached_property
    def title(self) -> str:
        named = self.document.metadata.get("title")
        return named if isinstance(named, str) else self.headings[0].text if self.headings else ""

    @cached_property
    def is_template(self) -> bool:
        return bool(kinds.TEMPLATE.search(self.document.path) or kinds.TEMPLATE.search(self.title))

    @cached_property
    def is_changelog(self) -> bool:
        return bool(kinds.CHANGELOG.search(self.document.path) or kinds.CHANGELOG.search(self.title))

    @cached_property
    def is_fragment(self) -> bool:
        """Whether it is only ever shown inside another page."""
        return bool(kinds.FRAGMENT.search(self.document.path))

    @cached_property
    def has_inclusions(self) -> bool:
        """Whether the built page has headings or link definitions that are not in the file."""
        return any(pattern.search(f"\n{self.source}\n") for pattern in _INCLUSIONS)


def is_quoted(before: str) -> bool:
    """Whether what follows is a mention, a label on a screen or another page's title, not the author's own wording."""
    return before.count('"') % 2 == 1 or any(before.rfind(left) > before.rfind(right) for left, right in _QUOTES)


def located(text: str, matches: Iterator[re.Match[str]], line: int = 1) -> Iterator[tuple[int, re.Match[str]]]:
    """Each match with its line, where `text` starts on `line`."""
    counted = 0
    for match in matches:
        line += text.count("\n", counted, match.start())
        counted = match.start()
        yield line, match


def _verbatim_lines(source: str) -> set[int]:
    """Lines between template tags such as `{% highlight %}`, which are code that Markdown takes for prose."""
    inside: set[int] = set()
    opened = 0
    for line, tag in located(source, _VERBATIM.finditer(source)):
        if not tag[1]:
            opened = line
        elif opened:
            inside.update(range(opened, line + 1))
            opened = 0
    return inside
