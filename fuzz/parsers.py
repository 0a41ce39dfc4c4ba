"""Coverage-guided fuzzing of the parsers that read what others wrote.

    uv run --with atheris python fuzz/parsers.py {document,frontmatter,message,sidecar,answer} -max_total_time=120

Any input may be refused with a clear error. None may crash, and whatever is accepted must survive a round trip.
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["grader", "markdown_it"]):
    from grader.errors import FileError
    from grader.grading.findings import Carried, Finding, Record, one_line
    from grader.markdown.document import parse
    from grader.pipeline.replies import RejectedError
    from grader.pipeline.validate import Evidence, Question, validate
    from grader.storage.sidecar import read_sidecar, write_sidecar

GRADE = {"score": 91, "viewpoints": {"clarity": {"level": 2}}}
PLAIN = parse(b"# Title\n\nRetry when it seems fine.\n", "plain.md")
SEEDS = [
    b"a\n\n<!-- specdojo:finding id=F1 severity=major rule=a line=3 b &amp; c -->\n\n- d\n- e\n",
    b'{/* specdojo:dismissed severity=note rule=a reason="b" c */}\n\n<A b={`c`}>\n\n$$\n',
    b"a: &x [1, {b: c}]\nspecdojo:\n  id: *x\n  ? k\n  : |+\n    t\n\n  grade:\n    score: 1\n# c\n",
    b"grade:\n  score: 1\nfindings:\n  - {id: F1, severity: major, rule: a, line: 3, anchor: Retry, message: b}\n",
    b'Here:\n```json\n{"previous": [{"number": 1, "status": "unresolved", "quote": "Retry", "reason": "\\u00e9"}],'
    b' "findings": [{"quote": "Title", "occurrence": 1, "against": "", "message": "m", "severity": "note"}]}\n```',
]


def document(data: bytes) -> None:
    mdx = len(data) % 2 == 1
    try:
        found = parse(data, "a.md", mdx=mdx)
        assert found.content_hash
        clean = parse(found.render(Record()), "a.md", mdx=mdx)
    except FileError:
        return
    if clean.unspliceable:
        return
    record = Record(GRADE, tuple(Finding("F", "a", "note", n + 1, "b") for n in range(len(clean.lines) or 1)))
    written = parse(clean.render(record), "a.md", mdx=mdx)
    assert written.record == record
    assert written.content_hash == clean.content_hash
    assert written.render(Record()) == clean.data
    if found.record.grade is not None:
        with suppress(FileError):
            found.render(Record({**found.record.grade, **GRADE}))


def frontmatter(data: bytes) -> None:
    document(b"---\n" + data + b"\n---\nText.\n")


def message(data: bytes) -> None:
    if text := one_line(data.decode(errors="replace")):
        record = Record(None, (Finding(text[:9].strip(), text[-9:].strip(), "note", 1, text, text[1:].strip()),))
        for mdx in (False, True):
            assert parse(parse(b"a\n", "a.md", mdx=mdx).render(record), "a.md", mdx=mdx).record == record
        write_sidecar(record, "a.yaml", PLAIN, None)


def sidecar(data: bytes) -> None:
    try:
        record = read_sidecar(data, "a.yaml", PLAIN)
    except FileError:
        return
    write_sidecar(record, "a.yaml", PLAIN, None)


def answer(data: bytes) -> None:
    question = Question("clarity", (Carried("clarity", "major", "Old."),))
    try:
        judgement = validate(data.decode(errors="replace"), question, Evidence(PLAIN))
    except RejectedError:
        return
    assert len(judgement.rulings) == 1
    PLAIN.render(Record(GRADE, judgement.raised))


if __name__ == "__main__":
    target = {each.__name__: each for each in (document, frontmatter, message, sidecar, answer)}[sys.argv.pop(1)]
    with tempfile.TemporaryDirectory() as corpus:
        awkward = Path(__file__).parents[1].glob("tests/data/awkward/*.md*")
        for number, seed in enumerate([*SEEDS, *(path.read_bytes() for path in awkward)]):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([sys.argv[0], corpus, "-max_len=400", "-timeout=5", *sys.argv[1:]], target)
        atheris.Fuzz()
