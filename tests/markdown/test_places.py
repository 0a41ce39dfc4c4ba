import pytest

from grader.errors import FileError
from grader.grading.findings import Record
from tests.markdown.support import assert_round_trip, finding, graded, on_every_line, read

ONE_PIECE = [
    "- a\n\n* b",
    "1. a\n\n2) b",
    "1. a\n\n  stray\n\n2. b",
    "> a\n\n> b",
    "- a\n\n[b]: c.md\n\n- d",
    "1. a[^1]\n\n[^1]:\n  b\n\n*[C]: d\n\n2. e",
    "text\n\n    code",
    "text\n\n  a little indented",
    '=== "A"\n\n    a\n\n===+ "B"\n\n    b',
    "??? tip\n\n    a\n\n    b",
    "/// tab | A\na\n///\n\n/// tab | B\nb\n///",
    "![a](a.png)\n\n/// caption\nA\n///",
    "Term\n\n: one\n\n: two\n\nOther\n\n: three",
    "Term\n:   one\n\n    more\n\nOther\n:   two",
    "| a |\n|---|\n| 1 |\n\nTable: Caption",
    "Table: Caption\n\n| a |\n|---|\n| 1 |",
    "Before $$\na\n\nb\n$$",
    "\\begin{align}\na\n\nb\n\\end{align}",
    "\\[\na\n\nb\n\\]",
    "<div>\n<!-- open\n\nstill\n\n-->\n</div>",
    "text <!-- open\n\nstill\n\nclosed -->.",
    "<form><textarea>\n\na\n\nb\n\n</textarea></form>",
    "<div><pre>\n\na\n\n</pre></div>",
    "[a]: a.md\n\n[b]: b.md\n\ntext",
    "{.class}\n\ntext",
    "text\n\n{: .class }\n\nmore",
    "(label)=\n\n## Heading",
    "<!-- markdownlint-disable-next-line -->\n\ntext",
    "{% highlight ruby %}\na\n\nb\n{% endhighlight %}",
    "{%- capture x -%}\n\na\n\n{%- endcapture -%}",
    "{{< highlight go >}}\na\n\nb\n{{< /highlight >}}",
    "{# a\n\nb #}",
    '{% include a.html text="a\n\nb" %}',
]
ONE_PIECE_IN_MDX = [
    "export const a = `\n\ntext\n\n`;",
    "export function A() {\n  const b = 1;\n\nreturn <p>It's {b}</p>;\n}",
    "<Code code={`\na\n\nb\n`} />",
    '<Note\n  title="a\n\nb"\n/>',
    "{/* a\n\nb */}\n\ntext",
    "{[1, 2].map((n) => {\n\nreturn n;\n\n})}",
]


@pytest.mark.parametrize(
    ("piece", "path"), [(piece, "a.md") for piece in ONE_PIECE] + [(piece, "a.mdx") for piece in ONE_PIECE_IN_MDX]
)
def test_nothing_is_written_inside(piece, path):
    text = graded(f"# Title\n\nFirst.\n\n{piece}\n\nLast.\n", path).decode()
    assert piece in text
    assert text.endswith(("-->\n\nLast.\n", "*/}\n\nLast.\n"))


@pytest.mark.parametrize(
    "before",
    [
        "`<!--` and `$$`",
        "\\<script> tag",
        "```\n<textarea>\n```",
        "It costs $$ a lot",
        ":::note",
        "<details>",
        "{% if a %}",
    ],
)
def test_marks_that_open_nothing_push_no_comment_away(before):
    assert graded(f"{before}\n\nLast.\n").endswith(b"-->\n\nLast.\n")


@pytest.mark.parametrize("top", ["# Title", "Title\n=====", "<!-- licence -->\n\n# Title", "[a]: b\n\n# Title"])
def test_the_title_stays_first(top):
    assert f"---\n\n{top}\n\n<!-- specdojo".encode() in graded(f"{top}\n\nText.\n")


@pytest.mark.parametrize("end", ["", "\n"])
def test_the_end_of_the_file_is_the_last_resort(end):
    written = assert_round_trip(read(f"# Title\nText.{end}"), Record(None, (finding(2, id="T1"),)))
    comment = "<!-- specdojo:finding id=T1 severity=major rule=clarity line=2 Say how often. -->"
    assert written.data.decode() == f"# Title\nText.\n\n{comment}{end}"


@pytest.mark.parametrize("rest", ["```\ncode", "<!-- open", "<pre>\na", "<?php a", "- ```", "- a\n\n  <textarea>"])
def test_a_document_with_no_safe_place_says_so(rest):
    document = read(f"# Title\n{rest}\n")
    assert document.unspliceable == "it has no safe place for a comment"
    with pytest.raises(FileError, match="no safe place"):
        document.render(on_every_line(document))


@pytest.mark.parametrize("text", ["", "\n", " ", "\ufeff", "---\n---", "---\na: 1\n---\n", "\n\nText"])
def test_files_with_next_to_nothing(text):
    assert_round_trip(read(text), on_every_line(read(text)))


@pytest.mark.parametrize(
    ("text", "path"),
    [("import {\n{/* open\n\nText.\n\nMore.\n", "a.mdx"), ("Top.\n\n[^1]:\n<A>\n~~~\n\nCode.\n", "a.md")],
)
def test_what_fuzzing_found(text, path):
    document = read(text, path)
    assert assert_round_trip(document, on_every_line(document)).data.endswith(text[-22:].encode())
