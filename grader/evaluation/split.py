"""Dividing a suite into a part to learn from and a part to be tested on."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from grader.evaluation.suite import Case
from grader.grading.basis import digest

_TRAINING_SHARE = 0.6


def _kind(cases: Sequence[Case]) -> tuple[bool, bool, bool]:
    """Whether a document has defects, carries findings, and is written in wide characters, as Japanese is."""
    wide = Counter(unicodedata.east_asian_width(char) == "W" for char in cases[0].document.text if char.isalpha())
    return any(case.expected for case in cases), any(case.previous for case in cases), wide[True] * 3 > wide[False]


def split(cases: Sequence[Case], seed: int) -> tuple[list[Case], list[Case]]:
    """60% of the documents of each kind, and the rest. A document's cases, and copies of it, stay together."""
    by_text: dict[str, list[Case]] = {}
    for case in cases:
        by_text.setdefault(case.document.content_hash, []).append(case)
    order = sorted(by_text, key=lambda text: (_kind(by_text[text]), digest(str(seed), text)))
    training, held_out = list[Case](), list[Case]()
    for position, text in enumerate(order):
        # Dealt in proportion down the sorted list, so every stretch of one kind is within a document of 60%.
        learns = round((position + 1) * _TRAINING_SHARE) > round(position * _TRAINING_SHARE)
        (training if learns else held_out).extend(by_text[text])
    return training, held_out
