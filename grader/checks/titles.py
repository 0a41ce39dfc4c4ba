"""Part of `structure`: a document with sections has a title."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from grader.checks.problem import Fault, Problem

if TYPE_CHECKING:  # `links` imports this module, and must not need the parser
    from grader.checks.page import Heading, Page

NO_TITLE = Fault(
    "structure",
    "note",
    "The document has sections but no title; add a top-level heading that says what it is about.",
    "文書に節はありますがタイトルがありません。内容を表す最上位の見出しを追加してください。",
)

# Any other heading at the top serves as a title, whatever its level.
_FIRST_SECTION = re.compile(
    r"1[. ]|(?:overview|introduction|summary|about|purpose|background|description|install(?:ation|ing)?|setup|usage"
    r"|prerequisites|requirements|(?:table of )?contents|概要|はじめに|目的|背景|目次|前提(?:条件)?|インストール)$",
    re.I,
)


def check(page: "Page", headings: "list[Heading]") -> Iterator[Problem]:
    if page.document.metadata or page.is_fragment or page.is_template or page.is_changelog or page.has_inclusions:
        return
    levels = [heading.level for heading in headings]
    if len(levels) < 2 or not min(levels) == min(levels[1:]) == 2:
        return
    line, text = next((number, text.lstrip()) for number, text in enumerate(page.lines, 1) if text.strip())
    # A logo serves as a title too, and so does a bold line or a list of fields, as on a proposal.
    if text.startswith(("<", "![", "[![", "- ", "*")):
        return
    if line != headings[0].line or _FIRST_SECTION.match(headings[0].text):
        yield NO_TITLE.at(line, page.language)
