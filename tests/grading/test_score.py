import pytest

from grader.grading.findings import Finding
from grader.grading.score import Rubric, level, score
from grader.grading.similarity import restates

CATEGORIES = {"a": "consistency", "b": "consistency", "c": "quality"}


def findings(rule, *severities):
    return [Finding("", rule, severity, 1, str(number)) for number, severity in enumerate(severities)]


@pytest.mark.parametrize(
    ("severities", "expected"),
    [("blocker minor", 0), ("major major", 1), ("major minor minor", 2), ("minor " * 9, 3), ("note", 4), ("", 4)],
)
def test_levels(severities, expected):
    assert level(findings("a", *severities.split())) == expected


def test_halves_round_up_and_categories_round_before_they_are_weighted():
    # (25 + 100) / 2 = 62.5, where rounding to even would give 62; then (63 + 100) / 2 = 81.5, not 81.25.
    rubric = Rubric(weights={"consistency": 1, "quality": 1})
    grade = score(findings("a", "major", "major"), CATEGORIES, [], rubric)
    assert (grade.categories, grade.score) == ({"consistency": 63, "quality": 100}, 82)


@pytest.mark.parametrize(
    ("raised", "ungraded", "verdict", "total"),
    [
        ([], [], "pass", 100),
        ([], ["c"], "incomplete", None),
        (findings("a", "major"), ["c"], "needs-work", None),
        (findings("c", "blocker"), [], "fail", 36),
        (findings("unknown", "blocker"), [], "fail", 100),
    ],
)
def test_verdicts(raised, ungraded, verdict, total):
    grade = score(raised, CATEGORIES, ungraded, Rubric())
    assert (grade.verdict, grade.score) == (verdict, total)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ('"a while" gives no duration; state the minutes.', 'No duration in minutes is given for "a while".', True),
        ('"a while" is vague; give a number.', '"as appropriate" is vague; give a number.', False),
        ("「適宜再実行」は回数の上限がない。上限回数を書く。", "再実行の上限回数が不明である。", True),
        ("「適宜再実行」は回数の上限がない。上限回数を書く。", "「適宜再実行」の担当者が不明である。", False),
    ],
)
def test_restating_needs_the_same_subject_and_the_same_complaint(first, second, same):
    assert restates(first, second, "Wait a while and retry as appropriate. 適宜再実行する。") == same
