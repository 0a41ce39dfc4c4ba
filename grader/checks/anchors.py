"""The places in a page that a link can name."""

import re
from collections import Counter
from collections.abc import Iterator

from grader.checks.page import Page
from grader.checks.slugs import ANY, normal, slugs

# Searched in the source, code included: an anchor too many only keeps the check quiet.
_DECLARED = (
    re.compile(r"""(?:id|name|ID|NAME|anchor) ?= ?\{?(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'<>{}]{1,200}))"""),
    re.compile(r"""=["']([\w-]{1,200})["']"""),  # a component may make an id of any attribute
    re.compile(r"\{(?:[^{}\n#]{0,80}[ :])?#([^\s{}]{1,200})"),  # {#id}, {: .wide #id }, {/* #id */}
    re.compile(r"\n[ \t]{0,12}(?:\(([^()\n]{1,200})\)=|:(?:name|label): ([^\n]{1,200}))"),  # MyST
)
_HTML_HEADING = re.compile(r"<[hH][1-6]\b[^<>]{0,300}>((?:[^<]|<(?!/?[hH][1-6])){1,500}+)")
_TAG = re.compile(r"<[^<>]*+>")
# A heading that this parser takes for code or HTML is still one in a content tab or a container.
_INDENTED_HEADING = re.compile(r"^[ \t]*+#{1,6} ?([^\n]++)", re.M)
_ASIDE = re.compile(r"\{|\[#|\(#|<!--|:id=")
_NAME = re.compile(r"\w[\w./-]*+")
_LONGEST_PARENT = 100
_TEMPLATED = re.compile(r"\{[{%]")
_EMOJI = re.compile(r":[a-z][a-z0-9_+-]{1,60}:")
_COMPONENT = re.compile(r"^<[A-Z][a-z]\w*+[^<>]{0,500}/>|^\{\{[<%][^{}\n]{1,300}\}\}$", re.M)


def anchors_of(page: Page) -> frozenset[str]:
    anchors = {
        normal(match[match.lastindex or 0].strip())
        for pattern in _DECLARED
        for match in pattern.finditer("\n" + page.source)
    }
    for heading in page.headings:
        # Sites have many notations for a heading's own id: {/*id*/}, [#id], <!-- id -->, :id=name.
        if aside := _ASIDE.search(written := page.tokens[heading.position + 1].content):
            anchors.update(map(normal, _NAME.findall(written, aside.start())))
    texts = _heading_texts(page)
    seen: Counter[str] = Counter()
    for text in texts:
        made = slugs(text)
        if ":" in text:
            made |= slugs(_EMOJI.sub("", text))
        anchors |= made
        for slug in made:
            if repeat := seen[slug]:
                anchors |= {f"{slug}-{repeat}", f"{slug}_{repeat}", f"{slug}-{repeat + 1}"}
            seen[slug] += 1
    anchors.update(_qualified(page, seen))
    if page.has_inclusions or not page.passages or _COMPONENT.search(page.source) or any(map(_TEMPLATED.search, texts)):
        anchors.add(ANY)
    return frozenset(anchors)


def _qualified(page: Page, seen: Counter[str]) -> Iterator[str]:
    """Some builders, such as that of the Rails guides, put the parent's slug before a repeated one."""
    for parent, children in page.families.items():
        for child in children:
            for slug in slugs(child.text):
                if parent and seen[slug] > 1:
                    yield from (f"{prefix}-{slug}" for prefix in slugs(parent.text[:_LONGEST_PARENT]))


def _heading_texts(page: Page) -> list[str]:
    texts = [heading.text for heading in page.headings]
    for heading in page.headings:
        # A badge or an empty anchor beside the words leaves a hyphen in GitHub's slug.
        children = page.tokens[heading.position + 1].children or []
        if any(child.type in ("image", "html_inline") for child in children):
            texts += [f"{heading.text} ", f" {heading.text}"]
    for token in page.tokens:
        if token.type in ("html_block", "code_block"):
            texts += _INDENTED_HEADING.findall(token.content)
    texts += [_TAG.sub("", inner).strip() for inner in _HTML_HEADING.findall(page.source)]
    return [*texts, page.title] if "title" in page.document.metadata else texts
