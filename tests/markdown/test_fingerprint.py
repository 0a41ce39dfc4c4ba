import pytest

from tests.markdown.support import read


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Title\n=====\n* a\n* b\n", "# Title #\n\n- a\n\n- b\n"),
        ("1. a\n1. b\n", "1) a\n2) b\n"),
        ("*a* __b__ ***c***", "_a_ **b** **_c_**"),
        ("a * b &copy;", "a \\* b ©"),
        ("one two\nthree", "one\ntwo\xa0 three"),
        ("夜間に\n実行するAPIです", "夜間に実行\nする API です"),
        ("a|b\n-|-\n1|2", "| a | b |\n| --- | --- |\n| 1 | 2 |"),
        ("~~~sh\na  \n~~~", "```sh\na\n```"),
        ("[a](<b.md> 'c')", '[a](b.md "c")'),
        ("## a b\n\n- c\n1. d", "##\xa0a\xa0b\n\n-\xa0c\n1.\xa0d\xa0"),
        ("- [X] done", "- [x] done"),
        ("!!! tip\n    Text.", "!!! tip\nText."),
        ("---\na: 'x'\nb: [1,2]\n---\n", '---\na:   "x"\nb:\n  - 1\n  - 2\n---\n'),
        ("---\n---\nText.", "Text."),
    ],
)
def test_spelling_of_the_markup_does_not_count(one, other):
    assert read(one).content_hash == read(other).content_hash


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("now here", "nowhere"),
        ("아버지가 방에", "아버지 가방에"),
        ("a\n\nb", "a\nb"),
        ("# a", "## a"),
        ("- a\n- b", "- a\n  - b"),
        ("- a", "1. a"),
        ("1. a", "2. a"),
        ("> a\n\nb", "> a\n>\n> b"),
        ("- [ ] a", "- [x] a"),
        ("a", "~~a~~"),
        ("a", "`a`"),
        ("[a](b.md)", "[a](c.md)"),
        ("[a b](c)", "[a](c) b"),
        ("![a](b.png)", "![c](b.png)"),
        ("[unused]: a.md", "[unused]: b.md"),
        ("```\nif a:\n  b\n```", "```\nif a:\nb\n```"),
        ("```sh\na\n```", "```py\na\n```"),
        ("```\na\n```\n\nb", "```\na\n\nb"),
        ("|a|b|\n|-|-|\n|1||", "|a|b|\n|-|-|\n||1|"),
        ("|a|\n|-|\n|1|2|", "|a|\n|-|\n|1|3|"),
        ("- |a|\n  |-|\n  |1|2|", "- |a|\n  |-|\n  |1|3|"),
        ("<!-- a -->", "<!-- b -->"),
        ("!!! note\n\n    a", "!!! danger\n\n    a"),
        ("!!! note\n\n    a", "!!! note\n\na"),
        ("---\nv: 1.10\n---\n", "---\nv: 1.1\n---\n"),
        ("---\nv: 1 # a\n---\n", "---\nv: 1 # b\n---\n"),
        ("---\nspecdojo:\n  id: a\n---\n", "---\nspecdojo:\n  id: b\n---\n"),
    ],
)
def test_what_is_said_counts(one, other):
    assert read(one).content_hash != read(other).content_hash
