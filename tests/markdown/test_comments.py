import pytest

from grader.errors import FileError
from grader.grading.findings import Record
from grader.markdown.document import parse
from tests.markdown.support import finding, read

FIELDS = "specdojo:finding id=F001 severity=major rule=clarity"
C = f"<!-- {FIELDS} Say how often. -->"


@pytest.mark.parametrize(
    ("text", "clean", "line"),
    [
        (f"a\n\n{C}\n\nb\n", "a\n\nb\n", 3),
        (f"a\n\n{C}\nb\n", "a\n\nb\n", 3),
        (f"a\n{C}\n\nb\n", "a\n\nb\n", 3),
        (f"a\n\nb\n\n{C}\n", "a\n\nb\n", 3),
        (f"a\n\nb {C}\n\nc\n", "a\n\nb\n\nc\n", 3),
        (f"{C} a\n", "a\n", 1),
        (f"- a\n  {C}\n- b\n", "- a\n- b\n", 2),
        (f"- a\n  - b\n\n    {C}\n\n    c\n", "- a\n  - b\n\n    c\n", 4),
        (f"> a\n> {C}\n> b\n", "> a\n> b\n", 2),
        (f"| a |\n|---|\n{C}\n| 1 |\n", "| a |\n|---|\n| 1 |\n", 3),
        (f"| a |\n|---|\n| 1 {C} |\n", "| a |\n|---|\n| 1 |\n", 3),
        (f"!!! note\n\n    {C}\n\n    a\n", "!!! note\n\n    a\n", 3),
        (f"{{/* {FIELDS} Say how often. */}}\n\na\n", "a\n", 1),
        (f"<!--{FIELDS}\n  Say how\n  often.-->\n\na\n", "a\n", 1),
        (f"```\n{C}\n```\n\n{C}\n\na\n", f"```\n{C}\n```\n\na\n", 5),
    ],
)
def test_a_comment_is_read_wherever_it_stands(text, clean, line):
    document = read(text)
    assert document.record.findings == (finding(line),)
    assert document.render(document.record) == document.data or text.startswith("{")
    assert document.render(Record()).decode() == document.text == clean


@pytest.mark.parametrize(
    "text",
    [
        f"```\n{C}\n```\n",
        f"```\n{C}\n",
        f"```\n\n{C}",
        f"~~~~\n```\n{C}\n~~~~\n",
        f"    {C}\n",
        f"Write `{C}`.\n",
        f"- a\n\n  ```\n  {C}\n  ```\n",
        f'=== "Tab"\n\n    ```\n    {C}\n    ```\n',
        "```\n<!-- specdojo:finding ... \n```\n",
        f"\\{C}\n",
        "<!-- other:finding severity=major rule=a b -->\n",
        "<!-- specdojo:findings are below -->\n",
    ],
)
def test_an_example_is_text(text):
    document = read(text)
    assert document.record == Record()
    assert document.text.rstrip() == text.rstrip()


@pytest.mark.parametrize(
    ("stated", "line"), [("line=4", 4), ("line=1", 3), ("line=6", 3), ("line=99", 3), ("line=x", 3)]
)
def test_a_line_is_believed_only_within_the_comments_block(stated, line):
    document = read(f"a\n\n<!-- {FIELDS} {stated} Say how often. -->\n\n- b\n- c\n\nd\n")
    assert document.record.findings == (finding(line),)
    assert document.disk_line(line) == line + 2


@pytest.mark.parametrize(
    ("comment", "cause"),
    [
        ("finding severity=huge rule=a b -->", "severity is 'huge'"),
        ("finding rule=a b -->", "no severity"),
        ("finding severity=major b -->", "no rule"),
        ("finding severity=major rule=a -->", "no message"),
        ("dismissed severity=major rule=a b -->", "no reason"),
        ("finding severity=major rule=a b\n\ntext -->", "not closed"),
    ],
)
def test_a_malformed_comment_is_an_error(comment, cause):
    with pytest.raises(FileError, match=f"doc.md:5: .*{cause}"):
        read(f"---\na: 1\n---\n\n<!-- specdojo:{comment}\n")


@pytest.mark.parametrize(
    ("message", "stored"),
    [
        ('Use "--force" & <b>, a -> b, {x}.', 'Use "--force" & <b>, a -> b, {x}.'),
        ("a --> b", "a --&gt; b"),
        ("{{ a }} {% b %}", "&#123;{ a }} &#123;% b %}"),
        ("&amp; \x1b", "&amp;amp; &#27;"),
        ("line=3 is wrong", "line&#61;3 is wrong"),
    ],
)
def test_only_what_must_be_is_escaped(message, stored):
    assert (
        read("a\n").render(Record(None, (finding(1, message),))).decode() == f"<!-- {FIELDS} line=1 {stored} -->\n\na\n"
    )


def test_a_dismissal_in_another_namespace():
    record = Record(None, (finding(1, dismissed='It is "fine".'),))
    assert parse(b"a\n", "a.md", namespace="qa").render(record).decode() == (
        '<!-- qa:dismissed id=F001 severity=major rule=clarity line=1 reason="It is &quot;fine&quot;." '
        "Say how often. -->\n\na\n"
    )


def test_comments_change_syntax_with_the_setting():
    document = parse(f"{C}\n\na\n".encode(), "a.md", mdx=True)
    assert document.render(document.record).decode() == f"{{/* {FIELDS} line=1 Say how often. */}}\n\na\n"


def test_half_a_character_is_stored_as_a_replacement_mark():
    assert read(read("a\n").render(Record(None, (finding(1, "a\ud83d"),)))).record.findings == (finding(1, "a\ufffd"),)
