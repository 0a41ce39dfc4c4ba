"""The files in tests/data/awkward, each as it is and as other editors would save it."""

import codecs
import json
import re

import pytest

from grader.grading.findings import Record
from grader.markdown.quotes import locate
from grader.storage.store import Store
from tests.markdown.support import AWKWARD, GRADE, finding, read

CASES = json.loads((AWKWARD / "cases.json").read_text(encoding="utf-8"))
# The line above which each comment belongs, where that isn't the quote's own.
STANDS_BEFORE = {
    "title-finding.md": "The export runs every night.",
    "table.md": "| Step | Action |",
    "nested-list.md": "1. Stop the job.",
    "directive-comment.md": "<!-- prettier-ignore -->",
    "mkdocs-tabs.md": '=== "Linux"',
    "mkdocs-admonition.md": "!!! warning",
    "math-block.md": "$$",
    "footnote.md": "[^1]: The job is idempotent.",
    "definition-list.md": "Retry",
    "unclosed-fence.md": "```sh",
    "japanese.md": "問題がなさそうなら",
}


def text_of(data):
    return data.decode("utf-16" if data.startswith(codecs.BOM_UTF16_LE) else "utf-8")


def grade(tmp_path, case, data):
    (tmp_path / case["file"]).write_bytes(data)
    store = Store(tmp_path, "specdojo", lambda path: path.endswith(".mdx"), lambda path: False)
    before = store.load(case["file"])
    assert before.record == Record()
    record = Record(GRADE, (finding(locate(before.document, case["quote"])),))
    assert store.save(before, record)
    after = store.load(case["file"])
    assert (after.record, after.misplaced) == (record, False)
    assert after.document.content_hash == before.document.content_hash
    assert not store.save(after, record)
    assert store.save(after, Record())
    assert store.read(case["file"]) == before.raw
    return after


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_case(case, tmp_path):
    original = (AWKWARD / case["file"]).read_bytes()
    after = grade(tmp_path, case, original)
    text = text_of(after.raw.data)
    assert all(part in text for part in case["intact"])
    if case["file"] == "hugo-toml.md":
        assert after.raw.data == original
        assert after.raw.sidecar
        return
    lines = re.split(r"\r?\n", text)
    remaining = iter(text.split("\n"))
    assert all(line in remaining for line in text_of(original).lstrip("\ufeff").split("\n")[1:])
    (index,) = [n for n, line in enumerate(lines) if "Say how often." in line]
    assert lines[index].startswith("{/* " if after.document.mdx else "<!-- ")
    assert lines[index - 1 : index + 3 : 2] == ["", ""]
    assert lines[index + 2] == STANDS_BEFORE.get(case["file"], "Retry when it seems fine.")
    assert (
        case["quote"][:5] in lines[after.document.disk_line(after.record.findings[0].line) - 1]
        or "math" in case["file"]
    )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
@pytest.mark.parametrize(("end", "encoding"), [("\r\n", "utf-8-sig"), ("\r\n", "utf-16"), ("\r", "utf-8")])
def test_case_saved_another_way_gives_the_same_file(case, end, encoding, tmp_path):
    def resave(data):
        return data.decode().replace("\n", end).encode(encoding)

    clean = text_of((AWKWARD / case["file"]).read_bytes()).lstrip("\ufeff").replace("\r\n", "\n").encode()
    expected = grade(tmp_path, case, clean)
    after = grade(tmp_path, case, resave(clean))
    assert (after.raw.data, after.raw.sidecar) == (resave(expected.raw.data), expected.raw.sidecar)


def test_text_after_a_deep_list_is_seen():
    assert read((AWKWARD / "deep-list.md").read_bytes()).tokens[-2].content == "Retry when it seems fine."
