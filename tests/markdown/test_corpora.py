"""Every CommonMark example, and real trees: set GRADE_CORPUS to their folders, joined as in PATH."""

import os
from pathlib import Path

import pytest

from grader.grading.findings import Record, tally
from tests.markdown.support import assert_round_trip, node, on_every_line, read


@pytest.fixture(scope="module")
def corpus():
    if not os.environ.get("GRADE_CORPUS"):
        pytest.skip("set GRADE_CORPUS")
    folders = os.environ["GRADE_CORPUS"].split(os.pathsep)
    paths = [path for folder in folders for path in sorted(Path(folder).rglob("*")) if path.is_file()]
    documents = [read(path.read_bytes(), str(path)) for path in paths if path.suffix in (".md", ".mdx", ".markdown")]
    assert documents
    return [read(document.render(Record()), document.path) for document in documents]


def test_every_commonmark_example():
    examples = [example.replace("→", "\t") for example in node()]
    assert len(examples) > 650
    for example in examples:
        for text in (example, f"# Title\n\n{example}\nAfter.\n"):
            document = read(text)
            assert_round_trip(document, on_every_line(document))


def test_real_files(corpus):
    spliced = [document for document in corpus if not document.unspliceable]
    for document in spliced:
        assert_round_trip(document, on_every_line(document))
    print(f"{len(spliced)} of {len(corpus)} files hold their own record")


def test_real_mdx_compiles_to_the_same_page(corpus):
    documents = [document for document in corpus if document.mdx and not document.unspliceable]
    before = node("mdx", [(document.path, document.data.decode()) for document in documents])
    after = node("mdx", [(document.path, document.render(on_every_line(document)).decode()) for document in documents])
    compiled = [(document.path, old, new) for document, old, new in zip(documents, before, after, strict=True) if old]
    assert [path for path, old, new in compiled if new != old] == []
    print(f"{len(compiled)} MDX files compiled")


def test_documents_that_specdojo_graded():
    if not os.environ.get("GRADE_SHARED"):
        pytest.skip("set GRADE_SHARED")
    paths = sorted(Path(os.environ["GRADE_SHARED"], "specdojo", "graded").glob("*.md"))
    assert paths
    for path in paths:
        document = read(path.read_bytes())
        assert tally(document.record.findings) == document.record.grade["findings"]
        assert document.render(document.record) == document.data
        assert b"specdojo:finding" not in document.render(Record())
