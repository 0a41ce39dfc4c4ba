"""The anchors that site generators make of a heading, and whether a fragment is among a page's anchors."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from urllib.parse import unquote

ANY = "*"  # among a page's anchors: it has more than can be seen

_PLAIN = re.compile(r"[a-z][a-z0-9]*+(?: [a-z0-9]++)*+")
_NOT_WORD = re.compile(r"[^\w\s-]")
_GAPS = re.compile(r"[\s-]+")
_ALL_GAPS = re.compile(r"[\W_]+")
_NOT_ASCII_WORD = re.compile(r"[^a-z0-9]+")
_VITEPRESS_GAPS = re.compile(r"[\s~`!@#$%^&*()\-_+=\[\]{}|\\;:\"'“”‘’<>,.?/]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_NOT_PANDOC = re.compile(r"[^\w\s.-]")
_BEFORE_LETTER = re.compile(r"^[\W\d_]+")
_INVISIBLE = re.compile("[\ufe0e\ufe0f\u200d]")
# Line ranges, text fragments, routes, footnotes and the numbered ids of headings without a slug.
_MADE_BY_THE_VIEWER = re.compile(
    r"(?:top|readme|l\d+(?:-l?\d+)?|_\d+|id\d+|section(?:-\d+)?|fn(?:ref)?[-:\d].*)?$|[/!]|.*[=&]"
)


def normal(anchor: str) -> str:
    return anchor.lower() if anchor.isascii() else _INVISIBLE.sub("", unicodedata.normalize("NFKC", anchor)).lower()


@lru_cache(maxsize=10_000)
def slugs(heading: str) -> frozenset[str]:
    """One by each generator's rule, since the same file is often read through two of them."""
    text = heading.lower()
    if _PLAIN.fullmatch(text):
        return frozenset({text.replace(" ", "-")})
    text = unicodedata.normalize("NFC", text)
    words = _NOT_WORD.sub("", text)
    github = words.replace(" ", "-")
    unaccented = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    in_ascii = unaccented.encode("ascii", "ignore").decode()
    vitepress = _VITEPRESS_GAPS.sub("-", unaccented).strip("-")
    made = {
        github,  # also Docusaurus, Hugo, Jekyll, mdBook and MyST
        "".join(github.split()),
        github.strip("-"),
        _GAPS.sub("-", words.strip()),  # GitLab, and MkDocs with Unicode slugs
        _GAPS.sub("-", _NOT_WORD.sub("", in_ascii).strip()),  # MkDocs
        "_" + vitepress if vitepress[:1].isdigit() else vitepress,
        _ALL_GAPS.sub("-", text).strip("-"),  # Blackfriday, Zola
        _BEFORE_LETTER.sub("", _NOT_ASCII_WORD.sub("-", in_ascii)).strip("-"),  # Sphinx
        _BEFORE_LETTER.sub("", github),  # kramdown
        _BEFORE_LETTER.sub("", "-".join(_NOT_PANDOC.sub("", text).split())),  # Pandoc
        text.replace(" ", "-"),  # markdown-it-anchor
    }
    return frozenset(normal(slug) for slug in made if slug)


def has_anchor(anchors: Collection[str], fragment: str) -> bool:
    if fragment in anchors or ANY in anchors:
        return True
    wanted = normal(unquote(fragment)).removeprefix("user-content-")
    return wanted in anchors or bool(_MADE_BY_THE_VIEWER.match(wanted))
