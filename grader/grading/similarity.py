"""Whether two messages describe one problem, as far as their words can tell."""

import re
import unicodedata

_WORD = re.compile(r"[^\W_\u3040-\u30ff\u3400-\u9fff]+")
# Hiragana is mostly grammar, so Japanese is compared by pairs of kanji and katakana.
_JAPANESE_RUN = re.compile(r"[\u30a0-\u30ff\u3400-\u9fff]+")
_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|`([^`]+)`|「([^」]+)」')
_STEM_LENGTH = 5
# Words that nearly every finding has.
_COMMON = frozenset(
    re.findall(
        r"\w+",
        """a add an and are as at be but by can cannot do does doesn for from give given gives has have how in is it
        its never no not of on or reader readers s say says section should so specify state stated states t tell text
        that the there this to under what when where which while who with without""",
    )
)


def _terms(text: str) -> set[str]:
    text = unicodedata.normalize("NFKC", text).casefold()
    terms = {word.removesuffix("s")[:_STEM_LENGTH] for word in _WORD.findall(text) if word not in _COMMON}
    for run in _JAPANESE_RUN.findall(text):
        terms.update(run[at : at + 2] for at in range(max(len(run) - 1, 1)))
    return terms


def _overlap(first: set[str], second: set[str]) -> float:
    return 2 * len(first & second) / (len(first) + len(second)) if first and second else 0.0


def _quoted(message: str, passage: str) -> list[str]:
    spans = ("".join(groups).casefold() for groups in _QUOTED.findall(message))
    return [span for span in spans if span in passage.casefold()]


def similar(first: str, second: str) -> bool:
    """Good enough to show two findings together."""
    return _overlap(_terms(first), _terms(second)) >= 0.4


def restates(first: str, second: str, passage: str) -> bool:
    """Whether two findings on `passage` are one. Strict, since a wrong yes hides a problem.

    Different problems in one place quote the same words, and like problems with different words are described
    alike. So the two must agree both on which words they are about and on what they say of them.
    """
    we_quote, they_quote = _quoted(first, passage), _quoted(second, passage)
    if we_quote and they_quote and not any(one in other or other in one for one in we_quote for other in they_quote):
        return False
    place, ours, theirs = _terms(passage), _terms(first), _terms(second)
    subjects = ours & place, theirs & place
    if all(subjects) and len(subjects[0] & subjects[1]) * 3 < min(map(len, subjects)) * 2:
        return False
    return _overlap(ours - place, theirs - place) >= 0.4
