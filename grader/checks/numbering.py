"""Part of `structure`: the numbers of sibling sections count up by one."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from grader.checks.page import Heading, Page
from grader.checks.problem import Fault, Problem

REPEATED = Fault(
    "structure",
    "minor",
    'The section "{heading}" has the same number as "{other}"; renumber it.',
    "節「{heading}」の番号が「{other}」と重複しています。番号を振り直してください。",
)
OUT_OF_SEQUENCE = Fault(
    "structure",
    "minor",
    'The number of the section "{heading}" does not follow that of "{other}"; renumber it, or add what is missing.',
    "節「{heading}」の番号が「{other}」から連続していません。番号を振り直すか、抜けている節を追加してください。",
)
WRONG_PARENT = Fault(
    "structure",
    "minor",
    'The number of the section "{heading}" does not belong under "{other}"; renumber it, or move the section.',
    "節「{heading}」の番号が上位の節「{other}」の番号と合っていません。番号を振り直すか、節を移動してください。",
)

_NUMBERED = re.compile(
    r"(?P<word>(?:step|phase|part|chapter|section|stage|example|ステップ|手順|フェーズ|例) ?|第|\(|)"
    r"(?P<number>\d{1,2}(?:[.-]\d{1,2}){0,5})"
    r"(?:(?P<unit>[章節条部])|[.:)、](?![,~-])\s?(?!\d)|\s|$)",
    re.I,
)
_LONGEST_GAP = 3  # beyond it the numbers are codes or quantities


class _Numbered(NamedTuple):
    heading: Heading
    style: str
    number: tuple[int, ...]
    bare: bool  # digits and a space, with no dot or word to show that they are a label


def _numbered(heading: Heading) -> _Numbered | None:
    match = _NUMBERED.match(unicodedata.normalize("NFKC", heading.text))
    if not match or (match[0] == heading.text and not match["word"]):
        return None
    number = tuple(map(int, re.split("[.-]", match["number"])))
    return _Numbered(
        heading,
        f"{match['word'].strip().lower()}{match['unit'] or ''}{len(number)}",
        number,
        match[0].strip().isdigit(),
    )


def check(page: Page, parent: Heading | None, children: list[Heading]) -> Iterator[Problem]:
    series: dict[str, list[_Numbered]] = {}
    for section in filter(None, map(_numbered, children)):
        series.setdefault(section.style, []).append(section)
    above = _numbered(parent) if parent and series else None
    for sections in series.values():
        for fault, section, other in _faults(above, sections):
            yield fault.at(section.heading.line, page.language, heading=section.heading.text, other=other.heading.text)


def _faults(above: _Numbered | None, sections: list[_Numbered]) -> Iterator[tuple[Fault, _Numbered, _Numbered]]:
    first = sections[0]
    strays: set[_Numbered] = set()
    if above and len(first.number) == len(above.number) + 1:
        strays = {one for one in sections if one.number[:-1] != above.number}
        if len(strays) == len(sections) and first.number[-1] != 1:
            return
        yield from ((WRONG_PARENT, one, above) for one in sections if one in strays)
        if first not in strays and 1 < first.number[-1] <= _LONGEST_GAP:
            yield OUT_OF_SEQUENCE, first, above
    elif not _is_a_count(sections):
        return
    for index, (before, section) in enumerate(pairwise(sections), 1):
        if before in strays or section in strays or before.number[:-1] != section.number[:-1]:
            continue
        step = section.number[-1] - before.number[-1]
        starts_again = section.number[-1] <= 1 and step < 0
        if step == 1 or starts_again or abs(step) > _LONGEST_GAP:
            continue
        if step == 0:
            yield REPEATED, section, before
        elif section.number[-1] != first.number[-1] + index:  # else it is in its place, after a wrong one
            yield OUT_OF_SEQUENCE, section, before


def _is_a_count(sections: list[_Numbered]) -> bool:
    """Not quantities ("1 week before"), and not "1." throughout for the renderer to number."""
    numbers = [one.number[-1] for one in sections]
    if sections[0].bare and not any(after == before + 1 for before, after in pairwise(numbers)):
        return False
    return numbers[0] <= 1 and (len(numbers) == 2 or len(set(numbers)) > 1)
