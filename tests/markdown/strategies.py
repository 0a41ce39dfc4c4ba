"""Generated documents, frontmatter and records."""

import codecs

from hypothesis import strategies as st

from grader.grading.findings import SEVERITIES, Finding, one_line

BLOCKS = [
    "# Title WORD",
    "Title WORD\n=====",
    "## Section WORD",
    "Plain WORD text.",
    "Two lines\nof *WORD* text.",
    "日本語の WORD\n文章。",
    "Café WORD\u2028and\x0cmore\x85here.",
    "- one\n- two WORD\n  - three",
    "1. one\n\n   WORD inside\n\n2. two",
    "> quoted WORD\nlazy",
    "| a | b |\n|---|--:|\n| WORD | 2 |",
    "| a |\n|---|\n| 1 | WORD |",
    "```sh\nrun WORD\n\nagain\n```",
    "~~~\n<!-- specdojo:finding id=F9 severity=major rule=x WORD -->\n~~~",
    "Write `<!-- specdojo:finding WORD -->` like so.",
    "```\nunclosed WORD",
    "    indented WORD",
    "<div>\nWORD\n</div>",
    "<!-- open\n\nWORD\n\n-->",
    "<textarea>\n\nWORD\n\n</textarea>",
    "<!-- prettier-ignore -->",
    "***",
    "[label]: https://example.com/WORD",
    "![WORD](a.png) [b](c.md)",
    "[^1]: Note\n\n    WORD",
    "!!! note\n\n    WORD",
    '=== "Tab"\n\n    WORD',
    "$$\nx\n\n+ WORD\n$$",
    ": WORD defined",
    "{% raw %}\n\nWORD\n\n{% endraw %}",
    "export const a = {\n\n  b: 'WORD',\n};",
    '<Note title="WORD">\n\nInside\n\n</Note>',
]
ENTRIES = [
    "title: WORD",
    "# a comment WORD",
    "",
    "version: 1.10  ",
    "tags: [a,b, specdojo:WORD]",
    "list:\n- one\n-   WORD",
    "kept: |+\n  WORD\n",
    "folded: >-\n  one\n  WORD",
    "base: &base {a: 1}\ncopy: *base",
    "when: !date 2024-02-30",
    "題: 夜間\u2028 WORD😀",
    "empty:",
]
NAMESPACES = [
    "specdojo:",
    "specdojo: # ours",
    "specdojo:\n  id: x",
    "specdojo:\n    id: x\n    # trailing",
    '"specdojo":\n  tags:\n  - a\n  -',
    "specdojo:\n  about: |\n    text\n\n    # not a comment\n",
    "specdojo:\n  about: |+\n    text\n\n",
    "specdojo:\n  id: &id x\n  same: *id",
    "specdojo:\n  list: [\n    a,\n  ]\n  none:",
]
ENCODINGS = [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (b"\xfe\xff", "utf-16-be")]
_HAZARDS = "--> --!> -- > <!-- */} */ {{ {% {# &amp; &#45; & line=3 reason= \" ' \\ ` | \0 specdojo:finding"


@st.composite
def frontmatters(draw):
    entries = draw(st.lists(st.sampled_from(ENTRIES), unique=True, max_size=4))
    entries += draw(st.lists(st.sampled_from(NAMESPACES), max_size=1))
    lines = ["---", *draw(st.permutations(entries)), draw(st.sampled_from(["---", "...", "--- "]))]
    return "\n".join(lines) + "\n"


@st.composite
def texts(draw):
    text = draw(st.just("") | frontmatters()) + draw(st.sampled_from(["", "\n", "\n\n"]))
    for block in draw(st.lists(st.sampled_from(BLOCKS), max_size=7)):
        text += block + draw(st.sampled_from(["\n\n", "\n\n", "\n", "\n \n\n"]))
    return text.rstrip("\n") if draw(st.booleans()) else text


@st.composite
def saved(draw, text):
    """The text as some editor might save it."""
    ends = draw(st.sampled_from([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r\n"]]))
    *lines, last = text.split("\n")
    mark, encoding = draw(st.sampled_from(ENCODINGS))
    return mark + ("".join(line + ends[n % len(ends)] for n, line in enumerate(lines)) + last).encode(encoding)


_pieces = st.sampled_from([*_HAZARDS.split(), " "]) | st.text(max_size=5)
messages = st.lists(_pieces, min_size=1, max_size=8).map("".join).map(one_line).filter(bool)
_scalars = st.none() | st.booleans() | st.integers() | st.text() | st.sampled_from(["no", "1e3", "12:30", "<<", 1.5])
_values = st.recursive(
    _scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=9), inner), max_leaves=8
)
grades = st.dictionaries(st.text(max_size=9), _values, max_size=4)


@st.composite
def findings(draw, document):
    lines = sorted(draw(st.lists(st.integers(1, max(1, len(document.lines))), max_size=4)))
    return tuple(
        Finding(f"T{n}", "a.b-c", draw(st.sampled_from(SEVERITIES)), line, draw(messages), draw(st.just("") | messages))
        for n, line in enumerate(lines)
    )
