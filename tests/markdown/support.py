"""What must hold for every document, and the outside tools that confirm it."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from grader.grading.findings import SEVERITIES, Finding, Record
from grader.markdown.document import parse

TESTS = Path(__file__).parents[1]
AWKWARD = TESTS / "data" / "awkward"
GRADE = {
    "rubric": "grade-rubric-v1",
    "verdict": "needs-work",
    "score": 91,
    "graded_at": "2027-01-02T09:30:00Z",
    "graded_by": "openai/gpt-5",
    "content_hash": "1234e56" + "0" * 57,
    "categories": {"quality": {"score": 75}},
    "viewpoints": {
        "clarity": {"level": 2, "score": 50, "basis": "a1b2c3d4"},
        "1.10": {"level": 4, "score": 100, "basis": "0123456789." * 7},
    },
    "findings": {"blocker": 0, "major": 1, "minor": 0, "note": 0},
}
MESSAGES = [
    '"Retry" sets no limit; state the number of retries.',
    "Ends early --> or */} runs {{ this }} and {% that %}, *with* `code` | _and_ <b> &amp; $$.",
    "「適宜」では回数が分からない。上限を書く。" * 4,
]
# Not our parser: plain CommonMark with tables.
_COMMONMARK = MarkdownIt("commonmark", {"maxNesting": 120}).enable("table")
_OUR_COMMENT = re.compile(r"^<!-- specdojo:(finding|dismissed) id=T\d+ .* -->(\n|\Z)", re.M)


def read(text, path="doc.md"):
    return parse(text if isinstance(text, bytes) else text.encode(), path, mdx=path.endswith(".mdx"))


def finding(line, message="Say how often.", **fields):
    return Finding("F001", "clarity", "major", line, message)._replace(**fields)


def on_every_line(document):
    """A record that puts a comment in every place where one can go."""
    lines = [number for number, line in enumerate(document.lines, 1) if line.strip()] or [1]
    return Record(GRADE, tuple(Finding(f"T{n}", "clarity", SEVERITIES[n % 4], n, MESSAGES[n % 3]) for n in lines))


def graded(text, path="doc.md"):
    document = read(text, path)
    return document.render(on_every_line(document))


def html(document):
    """The body as a CommonMark renderer shows it, without our comments."""
    text = document.data[len(document.form.mark) :].decode(document.form.encoding)
    lines = re.split(r"\r\n|\r|\n", text)
    skip = len(document.head)
    if document.record.grade is not None:
        skip = next(n for n, line in enumerate(lines) if n and line.rstrip() in ("---", "...")) + 1
    return _OUR_COMMENT.sub("", _COMMONMARK.render("\n".join(lines[skip:]) + "\n")).rstrip()


def assert_round_trip(document, record):
    written = read(document.render(record), document.path)
    assert written.record == record
    assert written.render(record) == written.data
    assert written.render(Record()) == document.data
    assert (written.text, written.content_hash) == (document.text, document.content_hash)
    assert written.metadata == document.metadata
    if not document.mdx:
        assert html(written) == html(document)
    return written


def node(tool=None, files=(), **options):
    if not shutil.which("node") or not (TESTS / "node" / "node_modules" / "prettier").exists():
        pytest.skip("needs Node, and `npm ci --prefix tests/node`")
    script = Path(__file__).with_name("node_tools.mjs").read_text()
    request = {"options": options, "files": [{"path": path, "text": text} for path, text in files]}
    done = subprocess.run(
        ["node", "--input-type=module", "-e", script],
        input=json.dumps(request | ({"tool": tool} if tool else {})).encode(),
        cwd=TESTS / "node",
        capture_output=True,
        check=True,
    )
    return json.loads(done.stdout)
