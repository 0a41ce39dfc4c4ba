import pytest
import yaml

from grader.errors import FileError
from grader.grading.findings import Record
from tests.markdown.support import GRADE, assert_round_trip, read

SMALL = Record({"score": 91})


def test_the_block_is_plain_yaml():
    written = read("Text.\n").render(Record(GRADE)).decode()
    assert yaml.safe_load(written.split("---\n")[1]) == {"specdojo": {"grade": GRADE}}
    assert '    viewpoints:\n      clarity: { level: 2, score: 50, basis: "a1b2c3d4" }\n' in written


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a: 1\n", "a: 1\nspecdojo:\n  grade:\n    score: 91\n"),
        ("  a: 1\n", "  a: 1\n  specdojo:\n    grade:\n      score: 91\n"),
        ("# only\n", "# only\nspecdojo:\n  grade:\n    score: 91\n"),
        ("", "specdojo:\n  grade:\n    score: 91\n    on_strip: keep-frontmatter\n"),
        ("specdojo:\n", "specdojo:\n  grade:\n    score: 91\n    on_strip: keep-namespace\n"),
        (
            "specdojo:\n    id: x\n\n# about a\na: 1\n",
            "specdojo:\n    id: x\n    grade:\n        score: 91\n\n# about a\na: 1\n",
        ),
    ],
)
def test_where_the_block_goes(before, after):
    assert assert_round_trip(read(f"---\n{before}---\nText.\n"), SMALL).data.decode() == f"---\n{after}---\nText.\n"


def test_a_regrade_touches_only_what_changed():
    text = "---\nspecdojo:\n  grade:\n    # why\n    due: 2024-02-30\n    score: 1\n    n: {a: [1,2]}\n  id: x\n---\n"
    document = read(text)
    assert document.record.grade == {"due": "2024-02-30", "score": 1, "n": {"a": [1, 2]}}
    assert document.render(Record({**document.record.grade, "score": 2})).decode() == text.replace(": 1\n", ": 2\n")


def test_keys_that_the_author_adds_to_our_frontmatter_survive_strip():
    written = read("Text.\n").render(SMALL).replace(b"---\n", b"---\ntitle: Mine\n", 1)
    assert read(written).render(Record()) == b"---\ntitle: Mine\n---\n\nText.\n"


def test_metadata_is_strings():
    document = read("---\nv: 1.10\nd: no\n2024: [specdojo:a]\nb: &b {x: !t 1}\nc:\n  <<: *b\n---\n")
    assert document.metadata == {"v": "1.10", "d": "no", "2024": ["specdojo:a"], "b": {"x": "1"}, "c": {"x": "1"}}


@pytest.mark.parametrize(
    "head",
    [
        '+++\ntitle = "T"\n+++\n',
        '{\n  "title": "T"\n}\n',
        ';;;\n"title": "T"\n;;;\n',
        '---json\n{"title": "T"}\n---\n',
        '---\n{"title": "T"}\n---\n',
        "---\ntitle: T\nspecdojo: {id: x}\n---\n",
        "---\ntitle: T\nspecdojo: yes\n---\n",
        "---\ntitle: T\nspecdojo:\n  grade: A\n---\n",
        "---\ntitle: T\nspecdojo: &s\n  id: x\nb: *s\n---\n",
        "---\ntitle: T\nb: &s\n  id: x\nspecdojo: *s\n---\n",
        "---\ntitle: T\nb: &s\n  specdojo:\n    id: x\n<<: *s\n---\n",
        "\n---\ntitle: T\n---\n",
    ],
)
def test_frontmatter_that_needs_a_sidecar(head):
    document = read(head + "\nText.\n")
    assert document.unspliceable
    assert (document.metadata["title"], document.lines, document.frontmatter_text) == ("T", ["Text."], head)
    assert read(head.replace("T", "U") + "\nText.\n").content_hash != document.content_hash


@pytest.mark.parametrize("text", ["% Title\n% Author\n\nText.\n", "Title: MkDocs reads this\n\nText.\n"])
def test_nothing_goes_above_a_bare_header(text):
    assert read(text).unspliceable


@pytest.mark.parametrize(
    "text",
    [
        "---\nJust prose.\n---\n",
        "---\n- a\n- b\n---\n",
        "---\n\n*Note*: a: b\n\n---\n",
        "---\n\nText.\n",
        "{a}\n",
        "+++\n",
    ],
)
def test_what_only_looks_like_frontmatter_is_body(text):
    document = read(text)
    assert (document.frontmatter_text, document.text) == ("", text)
    assert_round_trip(document, SMALL)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"---\na: 1\ntitle: a: b\n---\n", "3: frontmatter: broken YAML: mapping values"),
        (b'---\na: 1\ntitle: "open\nb: 2\n---\n', "3: frontmatter: broken YAML"),
        (b"---\na: 1\ntags: [a, b\n---\n", "3: frontmatter: broken YAML"),
        (b"---\na:\n\tb: 1\n---\n", "3: frontmatter: broken YAML"),
        (b"---\n\ntitle: a: b\n---\n", "3: frontmatter: broken YAML"),
        (b"---\na: *nowhere\n---\n", "2: frontmatter: broken YAML: the alias"),
        (b"---\na: 1\nb: \x07\n---\n", "3: frontmatter: broken YAML: the character U\\+0007"),
        (b"---\na: 1\n\n# Title\n", "1: the frontmatter is never closed"),
        (b"---\nspecdojo:\n  a: 1\nspecdojo:\n  b: 1\n---\n", "4: .*appears twice"),
        (b"---\nspecdojo: {grade: {score: 1}}\n---\n", "2: .*must be a block mapping"),
        (b'+++\na = 1\nb = "\n+++\n', "3: frontmatter: broken TOML"),
        ("a\r\nb\r\ncafé\n".encode("cp1252"), "3: byte 0xE9 is not valid UTF-8"),
        ("a\n日本語\n".encode("shift_jis"), "2: byte 0x93 is not valid UTF-8"),
        ("abc\n".encode("utf-16-le"), "1: a NUL byte"),
        ("abc\n".encode("utf-32"), "1: a NUL byte"),
        ("a\nb".encode("utf-16")[:-1], "2: byte 0x62 is not valid UTF-16"),
    ],
)
def test_bad_input_names_file_line_and_cause(data, message):
    with pytest.raises(FileError, match="^doc.md:" + message):
        read(data)


def test_a_key_too_long_for_plain_yaml():
    assert_round_trip(read("Text.\n"), Record({"k\t" * 400: {"a": 1}, "list": [{"k" * 2000: [1]}]}))


def test_a_regrade_keeps_the_quotes_that_a_formatter_chose():
    text = "---\nspecdojo:\n  grade:\n    graded_at: '2027-01-02'\n---\n"
    assert read(text).render(Record({"graded_at": "2027-01-03"})).decode() == text.replace("-02", "-03")
