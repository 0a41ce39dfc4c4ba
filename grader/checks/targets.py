"""The half of the `links` check that one page can answer: where its links point, and which lack a target."""

import re
from collections.abc import Collection, Iterator
from html import unescape
from itertools import pairwise
from urllib.parse import unquote

from grader.checks.inline import CODE, children_by_line
from grader.checks.page import Page, located
from grader.checks.problem import Fault, Link, Problem
from grader.checks.slugs import has_anchor

NO_TARGET = Fault(
    "links",
    "minor",
    'The link "{text}" has an empty target; give it one, or make it plain text.',
    "リンク「{text}」のリンク先が空です。リンク先を指定するか、通常の文字列にしてください。",
)
NO_FOOTNOTE = Fault(
    "links",
    "minor",
    'The footnote "{label}" is not defined; add its text, or remove the mark.',
    "脚注「{label}」が定義されていません。脚注の本文を追加するか、参照を削除してください。",
)

_NOT_LOCAL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*+:|//")
_TEMPLATE_SYNTAX = re.compile(r"[{}<>$*|`\"]|^[@~%:(\[]|\.\.\.|…|::|^(?:[A-Z]++_)++[A-Z]++$")
_HTML_TARGET = re.compile(
    r"""<(?:a|img|source|video)\s(?:[^<>]{0,500}?\s)?(?:href|src)=["']([^"'<>]{1,2000})["']""", re.I
)
_HTML_UNSEEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?:pre|code|script|textarea)\b.*?(?:</(?:pre|code|script|textarea)|\Z)", re.S
)
_LABELLED = re.compile(r"(?<![A-Za-z0-9_\]\\])\[([^\[\]]{1,200})\]\[([^\[\]]{0,200})\](?![\[(])")
_FOOTNOTE = re.compile(r"\[\^([\w-]{1,50})\](?![*+:])")
_ESCAPED = re.compile(r"\\\[(\^[\w-]{1,50})")
_DEFINITION = re.compile(r"\[([^\[\]\n]{1,200})\]:")
_TABLE_OF_CONTENTS = 5
_LONGEST_TARGET = 2000
_WORDS = re.compile(r"[^\W\d]{2}")


def local_links(page: Page, anchors: Collection[str]) -> list[Link]:
    """All but those that the page itself satisfies, and those that a template fills in."""
    links = [link for link in _all_links(page) if _is_local(link.target)]
    own = {link.target for link in links if link.target[0] == "#"}
    settled = {target for target in own if has_anchor(anchors, target[1:])}
    # When a whole table of contents misses, the likelier cause is a slug rule that isn't known here.
    if not settled and len(own) >= _TABLE_OF_CONTENTS:
        settled = own
    return [link for link in links if link.target not in settled]


def _is_local(target: str) -> bool:
    fits = 0 < len(target) <= _LONGEST_TARGET
    return fits and not _NOT_LOCAL.match(target) and not _TEMPLATE_SYNTAX.search(unquote(target))


def _all_links(page: Page) -> Iterator[Link]:
    for passage in page.passages:
        inline = passage.token
        if "[" not in inline.content and "<" not in inline.content:
            continue
        for offset, child in children_by_line(inline):
            if child.type in ("link_open", "image"):
                yield Link(str(child.attrs.get("href", child.attrs.get("src", ""))), passage.line + offset)
            elif child.type == "html_inline":
                yield from _html_links(child.content, passage.line + offset)
    for token in page.tokens:
        if token.type == "html_block" and token.map and token.map[0] + 1 not in page.verbatim:
            yield from _html_links(token.content, token.map[0] + 1)


def _html_links(html: str, start: int) -> Iterator[Link]:
    shown = _HTML_UNSEEN.sub(lambda unseen: "\n" * unseen[0].count("\n"), html)
    for line, match in located(shown, _HTML_TARGET.finditer(shown), start):
        yield Link(unescape(match[1]).strip(), line + match[0].count("\n"))


def check(page: Page) -> Iterator[Problem]:
    if page.is_fragment or page.is_template:
        return
    if "]()" in page.source:
        yield from _empty_links(page)
    if "[^" in page.prose and not page.has_inclusions:
        defined = _defined_labels(page) | set(map(_label, _ESCAPED.findall(page.source)))
        for line, match in located(page.prose, _FOOTNOTE.finditer(page.prose)):
            if _label(f"^{match[1]}") not in defined:
                yield NO_FOOTNOTE.at(line, page.language, label=match[0])


def _empty_links(page: Page) -> Iterator[Problem]:
    for passage in page.passages:
        children = list(children_by_line(passage.token)) if "]()" in passage.token.content else []
        for (offset, child), (_, inside) in pairwise(children):
            # A badge is often wrapped in an empty link on purpose.
            if child.type == "link_open" and not child.attrs["href"] and inside.type in ("text", "code_inline"):
                yield NO_TARGET.at(passage.line + offset, page.language, text=inside.content)


def undefined_labels(page: Page) -> Iterator[Link]:
    """Each `[text][label]` that the parser left as text."""
    if "][" not in page.source or page.has_inclusions or page.is_fragment or page.is_template:
        return
    defined = _defined_labels(page)
    for passage in page.passages:
        if "][" not in passage.prose or "\\[" in passage.token.content or "\\]" in passage.token.content:
            continue
        written = {label or text for text, label in _LABELLED.findall(passage.token.content)}
        for line, match in located(passage.prose, _LABELLED.finditer(passage.prose), passage.line):
            label = match[2] or match[1]
            # `[1][2]` cites and `[a-z][0-9]` matches; code as its own label is a reference to an API.
            if CODE in label or "{" in label or not (_WORDS.search(match[1]) or CODE in match[1]):
                continue
            if _label(label) not in defined and label in written:
                yield Link(f"[{label}]", line)


def _defined_labels(page: Page) -> set[str]:
    """Wherever they stand, since other parsers accept definitions in more places than CommonMark does."""
    return set(map(_label, _DEFINITION.findall(page.source)))


def _label(text: str) -> str:
    return " ".join(text.casefold().split())
