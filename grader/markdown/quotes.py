"""Finds the words that an agent quoted. White space and Unicode normal form aside, they must match exactly."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from grader.markdown.document import Document

_QUOTE_MARKERS = re.compile(r"^[ \t]*>[ \t>]*", re.M)


def _squeeze(text: str) -> str:
    # Composed, so that a quote can't end between a letter and its accent.
    return "".join(unicodedata.normalize("NFC", text).split())


class _Haystack:
    def __init__(self, lines: list[str]) -> None:
        squeezed = [_squeeze(line) for line in lines]
        self.text = "".join(squeezed)
        self.ends = list(accumulate(map(len, squeezed)))

    def lines_with(self, needle: str) -> Iterator[int]:
        position = self.text.find(needle)
        while position >= 0:
            yield bisect_right(self.ends, position)
            position = self.text.find(needle, position + len(needle))


def _haystacks(text: str) -> list[_Haystack]:
    """The text as it is and, if it has block quotes, without their markers."""
    bare = _QUOTE_MARKERS.sub("", text)
    return [_Haystack(form.split("\n")) for form in ([text] if bare == text else [text, bare])]


_by_document: "WeakKeyDictionary[Document, list[_Haystack]]" = WeakKeyDictionary()
_by_text = lru_cache(maxsize=32)(_haystacks)


def _matches(haystacks: list[_Haystack], quote: str) -> list[int]:
    needle = _squeeze(quote)
    return max((list(haystack.lines_with(needle)) for haystack in haystacks), key=len) if needle else []


def _lines(document: "Document", quote: str, within: range | None) -> list[int]:
    if document not in _by_document:
        _by_document[document] = _haystacks(document.text)
    lines = [max(1, index - len(document.head) + 1) for index in _matches(_by_document[document], quote)]
    return lines if within is None else lines[bisect_left(lines, within.start) : bisect_left(lines, within.stop)]


def locate(document: "Document", quote: str, occurrence: int = 1, within: range | None = None) -> int | None:
    """The line of `document.lines` on which that occurrence starts. The frontmatter counts as line 1."""
    lines = _lines(document, quote, within)
    return lines[occurrence - 1] if 1 <= occurrence <= len(lines) else None


def count(document: "Document", quote: str, within: range | None = None) -> int:
    return len(_lines(document, quote, within))


def contains(text: str, quote: str) -> bool:
    return bool(_matches(_by_text(text), quote))
