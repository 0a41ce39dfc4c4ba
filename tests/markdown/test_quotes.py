import unicodedata

import pytest

from grader.markdown.quotes import contains, count, locate
from tests.markdown.support import graded, read

TEXT = "---\ntitle: Retry\n---\n\n# Café\n\nRetry when\nready. Retry.\n\n> 問題が\n> なければ go on\n> now\n"


@pytest.mark.parametrize(
    ("quote", "occurrence", "line"),
    [
        ("title: Retry", 1, 1),
        ("Retry", 2, 3),
        ("Retry", 3, 4),
        ("Retry", 4, None),
        ("Retry", 0, None),
        ("when\xa0ready", 1, 3),
        (unicodedata.normalize("NFD", "Café"), 1, 1),
        ("Cafe", 1, None),
        ("retry when", 1, None),
        ("問題がなければ", 1, 6),
        ("go on > now", 1, 7),
        ("go on now", 1, 7),
        (" \n", 1, None),
        ("specdojo", 1, None),
    ],
)
@pytest.mark.parametrize(
    "data", [TEXT, unicodedata.normalize("NFD", TEXT), graded(TEXT)], ids=["clean", "nfd", "graded"]
)
def test_locate(data, quote, occurrence, line):
    assert locate(read(data), quote, occurrence) == line


def test_within():
    document = read(TEXT)
    assert (count(document, "Retry"), count(document, "Retry", range(3, 5))) == (3, 2)
    assert locate(document, "Retry", within=range(4, 9)) == 4


def test_contains():
    assert contains("> starts at\r\n> 02:00", "starts at 02:00")
    assert not contains("starts at 02:00", "starts at 03:00")
    assert not contains("text", "")
