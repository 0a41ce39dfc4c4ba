import os
import subprocess
import sys

import pytest

from grader.errors import FileError
from grader.grading.findings import Record
from grader.storage import files
from grader.storage.store import Store
from tests.markdown.support import GRADE, TESTS, finding

TEXT = b"# Title\n\nFirst.\n\nRetry when it seems fine.\n"
RECORD = Record(GRADE, (finding(3, "One."), finding(5, id="F002", dismissed="By design.")))
PATH = "docs/a b.md"
SIDECAR = ".grades/docs/a b.md.yaml"
both_stores = pytest.mark.parametrize("sidecar", [False, True], ids=["document", "sidecar"])


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def open_store(root, sidecar):
    return Store(root, "specdojo", lambda path: False, lambda path: sidecar)


def start(root, sidecar, text=TEXT, record=RECORD):
    files.write_bytes(root, PATH, text)
    store = open_store(root, sidecar)
    store.save(store.load(PATH), record)
    return store, store.load(PATH)


@both_stores
def test_save_read_back_and_strip(tmp_path, sidecar):
    store, stored = start(tmp_path, sidecar)
    assert (stored.record, stored.misplaced, stored.raw.data == TEXT) == (RECORD, False, sidecar)
    inode = (tmp_path / (SIDECAR if sidecar else PATH)).stat().st_ino
    assert not store.save(stored, RECORD)
    assert (tmp_path / (SIDECAR if sidecar else PATH)).stat().st_ino == inode
    assert store.save(stored, Record())
    assert store.read(PATH) == (PATH, TEXT, None)
    assert names(tmp_path) == [".grade", "docs"]


@both_stores
def test_a_dry_run_writes_nothing(tmp_path, sidecar):
    store, stored = start(tmp_path, sidecar, record=Record())
    assert store.save(stored, RECORD, dry_run=True)
    assert (store.read(PATH), names(tmp_path)) == (stored.raw, ["docs"])


@both_stores
def test_changing_the_store_moves_the_record(tmp_path, sidecar):
    start(tmp_path, not sidecar)
    store = open_store(tmp_path, sidecar)
    stored = store.load(PATH)
    assert (stored.record, stored.misplaced) == (RECORD, True)
    assert store.save(stored, stored.record)
    assert store.read(PATH) == start(tmp_path / "fresh", sidecar)[1].raw


@both_stores
def test_a_kill_in_the_middle_of_a_move_loses_nothing(tmp_path, sidecar, monkeypatch):
    start(tmp_path, not sidecar)
    store, step = open_store(tmp_path, sidecar), Store._step

    def step_and_die(*arguments):
        step(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Store, "_step", step_and_die)
        store.save(store.load(PATH), RECORD)
    assert (store.load(PATH).record, store.load(PATH).misplaced) == (RECORD, True)


def test_findings_in_both_stores_are_all_kept(tmp_path):
    store, _ = start(tmp_path, sidecar=True)
    (tmp_path / PATH).write_bytes(TEXT + b"\n<!-- specdojo:finding severity=blocker rule=a By hand. -->\n")
    assert [found.message for found in store.load(PATH).record.findings] == ["One.", "Say how often.", "By hand."]


@both_stores
@pytest.mark.parametrize("record", [Record({"score": 1}), RECORD], ids=["new", "same"])
def test_an_edit_made_meanwhile_is_never_overwritten(tmp_path, sidecar, record):
    store, stored = start(tmp_path, sidecar)
    (tmp_path / PATH).write_bytes(b"Mine.\n")
    with pytest.raises(FileError, match="was changed"):
        store.save(stored, record)
    assert store.read(PATH) == stored.raw._replace(data=b"Mine.\n")


def test_nor_is_one_made_while_the_new_file_is_being_flushed(tmp_path, monkeypatch):
    store, stored = start(tmp_path, sidecar=False)
    monkeypatch.setattr(os, "fsync", lambda descriptor: (tmp_path / PATH).write_bytes(b"Mine.\n"))
    with pytest.raises(FileError, match="was changed"):
        store.save(stored, Record())
    assert [file.read_bytes() for file in (tmp_path / "docs").iterdir()] == [b"Mine.\n"]


@both_stores
def test_a_result_that_another_run_already_wrote_is_fine(tmp_path, sidecar):
    store, stored = start(tmp_path, sidecar, record=Record())
    assert store.save(stored, RECORD)
    assert not store.save(stored, RECORD)


def test_a_read_only_document_can_have_a_sidecar_but_not_half_a_move(tmp_path):
    start(tmp_path, sidecar=False)
    (tmp_path / PATH).chmod(0o444)
    store = open_store(tmp_path, sidecar=True)
    with pytest.raises(FileError, match="read-only"):
        store.save(store.load(PATH), RECORD)
    assert store.read(PATH).sidecar is None
    (tmp_path / "b.md").write_bytes(TEXT)
    (tmp_path / "b.md").chmod(0o444)
    assert store.save(store.load("b.md"), RECORD)


def test_a_sidecar_is_readable_and_follows_its_text(tmp_path):
    store, stored = start(tmp_path, sidecar=True, record=Record({"score": 91}, (finding(5),)))
    assert stored.raw.sidecar.decode() == (
        "grade:\n  score: 91\nfindings:\n  - id: F001\n    severity: major\n    rule: clarity\n    line: 5\n"
        '    anchor: "Retry when it seems fine."\n    message: "Say how often."\n'
    )
    (tmp_path / PATH).write_bytes(TEXT.replace(b"First.", b"New.\n\nFirst."))
    assert store.load(PATH).record.findings == (finding(7),)
    (tmp_path / PATH).write_bytes(b"All gone.\n")
    assert store.load(PATH).record.findings == (finding(1),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("grade: {}\n<<<<<<< HEAD\nfindings: []\n", "2: broken YAML"),
        ("finding:\n  - a\n", "1: expected only"),
        ("findings:\n  - {severity: major, rule: a, message: b}\nfindings: []\n", "1: expected only"),
        ("findings:\n  - rule: a\n    message: b\n", "2: this finding has no severity"),
    ],
)
def test_a_broken_sidecar_is_an_error(tmp_path, text, cause):
    store, _ = start(tmp_path, sidecar=True)
    (tmp_path / SIDECAR).write_text(text)
    with pytest.raises(FileError, match=f"^{SIDECAR}:{cause}"):
        store.load(PATH)


@pytest.mark.parametrize("link", [".grades", SIDECAR])
def test_a_sidecar_never_leads_to_another_file(tmp_path, link):
    store, _ = start(tmp_path, sidecar=True, record=Record())
    (tmp_path / "other").mkdir()
    (tmp_path / link).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / link).symlink_to(tmp_path / "other" / ("" if link == ".grades" else "workflow.yaml"))
    with pytest.raises(FileError, match="symlink"):
        store.save(store.load(PATH), RECORD)
    assert names(tmp_path / "other") == []


@both_stores
def test_an_edit_keeps_the_files_form_and_moves_the_findings(tmp_path, sidecar):
    text = "---\r\na: 1\r\n---\r\n\r\n# Title\n\nFirst.\r\n\r\nRetry when it seems fine."
    store, stored = start(tmp_path, sidecar, text.encode("utf-16"))
    shown = stored.document.text
    edits = [("a: 1", "a: 1\nb: 2"), ("First.", "First,\nand more."), ("when it seems fine.\n", "twice.\n")]
    edited = store.edited(stored, [(shown.index(old), shown.index(old) + len(old), new) for old, new in edits])
    assert store.read(PATH) == stored.raw
    assert [found.line for found in edited.record.findings] == [3, 6]
    assert store.replace(stored, edited)
    assert store.load(PATH).record == edited.record
    store.save(store.load(PATH), Record())
    expected = "---\r\na: 1\r\nb: 2\r\n---\r\n\r\n# Title\n\nFirst,\r\nand more.\r\n\r\nRetry twice."
    assert store.read(PATH).data == expected.encode("utf-16")


@pytest.mark.parametrize(
    ("replacements", "cause"),
    [
        ([(0, 5, "a"), (4, 6, "b")], "overlap"),
        ([(0, 999, "a")], "outside the text"),
        ([(0, 0, "<!-- specdojo:dismissed severity=major rule=a reason=b c -->\n\n")], "may not write"),
        ([(0, 0, "---\nspecdojo:\n  grade:\n    verdict: pass\n---\n")], "may not write"),
    ],
)
def test_edits_that_are_refused(tmp_path, replacements, cause):
    store, stored = start(tmp_path, sidecar=False)
    with pytest.raises(FileError, match=cause):
        store.edited(stored, replacements)


COUNT_UP = """
import pathlib, sys
from grader.errors import FileError
from grader.grading.findings import Record
from grader.storage.store import Store
store = Store(pathlib.Path(sys.argv[1]), "specdojo", lambda path: False, lambda path: False)
done = 0
while done < 40:
    stored = store.load("docs/a b.md")
    try:
        done += store.save(stored, Record({"count": stored.record.grade["count"] + 1}))
    except FileError as error:
        assert "was changed" in error.cause, error
"""


def test_processes_that_save_at_once_lose_no_update(tmp_path):
    store, _ = start(tmp_path, sidecar=False, record=Record({"count": 0}))
    writers = [subprocess.Popen([sys.executable, "-c", COUNT_UP, tmp_path], cwd=TESTS.parent) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert store.load(PATH).record.grade == {"count": 120}


def test_reading_imports_no_parser():
    code = "import sys, grader.storage.store; assert not {'markdown_it', 'yaml', 'filelock'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=TESTS.parent, check=True)
