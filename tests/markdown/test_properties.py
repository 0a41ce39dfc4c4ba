import os
import unicodedata

from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from grader.grading.findings import Record
from grader.storage.sidecar import read_sidecar, write_sidecar
from tests.markdown import strategies
from tests.markdown.support import GRADE, assert_round_trip, finding, on_every_line, read

seeded = settings(
    max_examples=int(os.environ.get("GRADE_EXAMPLES", "100")),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
paths = st.sampled_from(["doc.md", "doc.mdx"])


def ungraded(data, path):
    document = read(data, path)
    # An example comment is a real one where an earlier block has swallowed its fence.
    assume(not document.unspliceable and document.record == Record())
    return document


def without_examples(text):
    return "specdojo:finding WORD" not in text or not any(
        mark in text for mark in ("</div>\n", "</Note>\n", "$$", "unclosed")
    )


documents = strategies.texts().filter(without_examples)


@seeded
@given(documents, paths, st.data())
def test_a_record_reads_back_changes_nothing_else_and_strips_exactly(text, path, data):
    document = ungraded(data.draw(strategies.saved(text)), path)
    written = assert_round_trip(document, on_every_line(document))
    second = Record(data.draw(strategies.grades), data.draw(strategies.findings(document)))
    assert_round_trip(document, second)
    regraded = read(written.render(second), path)
    assert regraded.record == second
    assert regraded.render(Record()) == document.data


@seeded
@given(strategies.messages, strategies.messages, paths)
def test_no_message_leaves_its_comment(message, reason, path):
    record = Record(None, (finding(1, message, id="T1", dismissed=reason),))
    comment = assert_round_trip(read("Text.\n", path), record).data.decode().split("\n")[0]
    assert comment.isprintable() or not (message + reason).isascii()
    assert not any(hazard in comment[3:-3] for hazard in ("-->", "--!>", "<!--", "{{", "{%", "{#"))
    assert path == "doc.md" or comment.count("*/") == 1


@seeded
@given(documents, paths, st.data())
def test_the_hash_and_the_text_ignore_how_the_file_was_saved(text, path, data):
    clean = read(text, path)
    saved = read(data.draw(strategies.saved(text)), path)
    assert (saved.text, saved.content_hash) == (clean.text, clean.content_hash)
    assert read(unicodedata.normalize("NFD", text), path).content_hash == clean.content_hash
    assert read(text.replace("\n", "  \n"), path).content_hash == clean.content_hash


@seeded
@given(documents, paths, st.data())
def test_the_hash_changes_with_any_word(text, path, data):
    parts = text.split("WORD")
    assume(len(parts) > 1)
    cut = data.draw(st.integers(1, len(parts) - 1))
    edited = "WORD".join(parts[:cut]) + "WORE" + "WORD".join(parts[cut:])
    assert read(edited, path).content_hash != read(text, path).content_hash


@seeded
@given(documents, st.just(GRADE) | strategies.grades, st.data())
def test_a_sidecar_reads_back(text, grade, data):
    document = read(text)
    record = Record(grade, data.draw(strategies.findings(document)))
    assert read_sidecar(write_sidecar(record, "s.yaml", document, None), "s.yaml", document) == record
