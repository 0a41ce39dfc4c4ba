import time
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from grader.errors import FileError
from grader.markdown.limits import MAX_BYTES
from grader.markdown.parser import tokenize
from tests.markdown.support import node, on_every_line, read
from tests.markdown.test_properties import seeded

STOCK = MarkdownIt("commonmark", {"maxNesting": 110, "inline_definitions": True}).enable(["table", "strikethrough"])
GROWING = {
    "prose": "## Heading\n\nSome *text* with a [link](a.md).\n\n- a\n- b\n\n",
    "short quotes": "> # a\nb\n",
    "short nested quotes": "> > # a\n> b\n",
    "lazy quote": "> a\nb\n",
    "table rows": "| a | b |\n|---|---|\n",
    "definitions": "[a]: b\n",
    "footnotes": "[^a]: b\n",
    "open comments": "a <!-- b\n\n",
    "open templates": "{% a {{ b {#\n\n",
    "open math": "$$ a\n\n",
    "brackets": "[a](",
    "backticks": "`a``",
    "emphasis": "*a **b ",
    "spaces": " " * 20 + "a",
    "findings": "- a <!-- specdojo:finding severity=note rule=a b -->\n",
}


def assert_parsed_as_stock(text):
    def shape(tokens):
        return [(token.type, token.map, token.content, shape(token.children or [])) for token in tokens]

    assert shape(tokenize(text.split("\n"), mdx=False)[0]) == shape(STOCK.parse(text + "\n"))


def test_the_shortcuts_change_no_commonmark_example():
    for example in node():
        assert_parsed_as_stock(example.replace("→", "\t").replace("\xa0", " ").removesuffix("\n"))


@seeded
@given(
    st.lists(
        st.sampled_from(["> a", "b", "b", "b\nb\nb", "> > c", "> # d", "> [e]:", "f", "'g", "h'", "> - i", ">", "---"])
    )
)
def test_quotes_parse_as_they_do_without_the_window(lines):
    assert_parsed_as_stock("\n".join(lines))


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("!!! note\n    a\n\n    Prose.", "a.md"),
        ('=== "Tab"\n\n    ???+ tip "T"\n\n        Prose.', "a.md"),
        ("[^1]: a\n\n    Prose.", "a.md"),
        ("<Tabs>\n    <Tab a={{b: '>'}}>\n        Prose.\n    </Tab>\n</Tabs>", "a.mdx"),
    ],
)
def test_prose_in_containers_is_prose(text, path):
    assert [token.content for token in read(text, path).tokens if token.type == "inline"][-1] == "Prose."


def test_math_and_script_are_not_prose():
    document = read("import A from 'a';\n\n$$\na\n\n+ b\n$$\n\n{a + b}\n", "a.mdx")
    assert [token.type for token in document.tokens] == ["mdx_esm", "math_block", "html_block"]


def regrade(text):
    document = read(text)
    assert document.content_hash
    record = on_every_line(document)
    document.render(type(record)(record.grade, record.findings[::10]))


def seconds(text):
    start = time.process_time()
    regrade(text)
    return time.process_time() - start


@pytest.mark.parametrize("unit", GROWING.values(), ids=GROWING)
def test_time_grows_in_step_with_the_input(unit):
    small = min(seconds("Top.\n\n" + unit * 200) for _ in range(2))
    # Quadratic growth would give 100.
    assert any(seconds("Top.\n\n" + unit * 2000) < 30 * small for _ in range(3))


def test_memory_grows_in_step_with_the_input():
    peaks = []
    for size in (30, 300):
        tracemalloc.start()
        regrade(GROWING["prose"] * size)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 13 * peaks[0]


def test_nesting_up_to_the_limit_is_read():
    assert read("- " * 50 + "a\n\nAfter.\n").tokens[-2].content == "After."


@pytest.mark.parametrize(
    ("text", "path", "cause"),
    [
        ("a" * (MAX_BYTES + 1), "a.md", "larger than the limit of 4 MiB"),
        ("- " * 51 + "a", "a.md", "deeper than the limit of 50"),
        (">" * 100_000 + "a", "a.md", "deeper than the limit"),
        ("---\na: " + "[" * 100_000 + "\n---\n", "a.md", "nest"),
        ("+++\na = " + "[" * 100_000 + "\n+++\n", "a.md", "deeper than the limit"),
        (
            "---\na0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)) + "---\n",
            "a.md",
            "expands",
        ),
        ("{a\n\n" * 20_000, "a.mdx", "unclosed or tangled"),
    ],
    ids=["size", "lists", "quotes", "yaml", "toml", "aliases", "expressions"],
)
def test_beyond_a_limit_the_refusal_is_quick(text, path, cause):
    start = time.process_time()
    with pytest.raises(FileError, match=cause):
        read(text, path)
    assert time.process_time() - start < 3
