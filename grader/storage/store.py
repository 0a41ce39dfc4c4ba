"""One interface over the two places where a record can live: the document itself, and its sidecar.

The parsers are imported only when needed, since a cached `grade check` does no more than `read`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grader.errors import FileError
from grader.grading.findings import Record
from grader.storage import files

if TYPE_CHECKING:
    from grader.markdown.document import Document

# Not beside the document: MkDocs and Jekyll publish every file that they find there, but skip a dot folder.
SIDECAR_DIR = ".grades"


def sidecar_path(path: str) -> str:
    return f"{SIDECAR_DIR}/{path}.yaml"


class Raw(NamedTuple):
    path: str
    data: bytes
    sidecar: bytes | None


@dataclass(frozen=True)
class Stored:
    raw: Raw
    document: "Document"
    record: Record
    misplaced: bool  # the record is not, or not only, where it belongs; the next save moves it


def _merge(wanted: Record, other: Record) -> Record:
    known = {(finding.rule, finding.message) for finding in wanted.findings}
    more = tuple(finding for finding in other.findings if (finding.rule, finding.message) not in known)
    return Record(other.grade if wanted.grade is None else wanted.grade, wanted.findings + more)


class Store:
    def __init__(
        self, root: Path, namespace: str, is_mdx: Callable[[str], bool], wants_sidecar: Callable[[str], bool]
    ) -> None:
        self.root = root
        self._namespace = namespace
        self._is_mdx = is_mdx
        self._wants_sidecar = wants_sidecar

    def read(self, path: str) -> Raw:
        return Raw(path, files.read_bytes(self.root, path), files.read_optional(self.root, sidecar_path(path)))

    def parse(self, raw: Raw) -> Stored:
        from grader.markdown.document import parse
        from grader.storage.sidecar import read_sidecar

        document = parse(raw.data, raw.path, namespace=self._namespace, mdx=self._is_mdx(raw.path))
        inside = document.record
        beside = Record() if raw.sidecar is None else read_sidecar(raw.sidecar, sidecar_path(raw.path), document)
        if raw.sidecar is None and inside == Record():
            return Stored(raw, document, inside, misplaced=False)
        if self.uses_sidecar(document):
            return Stored(raw, document, _merge(beside, inside), misplaced=inside != Record())
        other_syntax = any(comment.mdx != document.mdx for comment in document.body.comments)
        return Stored(raw, document, _merge(inside, beside), misplaced=raw.sidecar is not None or other_syntax)

    def load(self, path: str) -> Stored:
        return self.parse(self.read(path))

    def uses_sidecar(self, document: "Document") -> bool:
        return self._wants_sidecar(document.path) or bool(document.unspliceable)

    def save(self, stored: Stored, record: Record, *, dry_run: bool = False) -> bool:
        """Stores the record where it belongs, and nowhere else. Returns whether that takes a write."""
        result = self._render(stored.document, record, stored.raw.sidecar)
        return self._write(stored.raw, result, dry_run=dry_run)

    def edited(self, stored: Stored, replacements: Iterable[tuple[int, int, str]]) -> Stored:
        """The document with spans of `document.text` replaced, and its record, in memory only."""
        from grader.markdown.edits import edit

        document, findings = edit(stored.document, replacements, stored.record.findings)
        return self.parse(self._render(document, Record(stored.record.grade, findings), stored.raw.sidecar))

    def replace(self, stored: Stored, edited: Stored, record: Record | None = None) -> bool:
        """Writes an edited document over the one that it was made from, with a new record if one is given."""
        result = edited.raw if record is None else self._render(edited.document, record, edited.raw.sidecar)
        return self._write(stored.raw, result, dry_run=False)

    def _render(self, document: "Document", record: Record, sidecar: bytes | None) -> Raw:
        from grader.storage.formatter import style_in
        from grader.storage.sidecar import write_sidecar

        if record == Record() or not self.uses_sidecar(document):
            return Raw(document.path, document.render(record, style_in(self.root, Path(document.path).parent)), None)
        path = sidecar_path(document.path)
        sidecar = write_sidecar(record, path, document, sidecar, style_in(self.root, Path(path).parent))
        return Raw(document.path, document.render(Record()), sidecar)

    def _write(self, old: Raw, new: Raw, *, dry_run: bool) -> bool:
        if new == old:
            self._expect(old)
            return False
        # The store that gains the record is written first, so that a kill in between loses nothing.
        between = old._replace(data=new.data) if new.sidecar is None else old._replace(sidecar=new.sidecar)
        if new.data != old.data:
            files.check_writable(self.root, old.path)
        if new.sidecar != old.sidecar:
            files.refuse_symlinks(self.root, sidecar_path(old.path))
            files.check_writable(self.root, sidecar_path(old.path))
        if dry_run:
            return self._expect(old, between, new) != new
        with files.project_lock(self.root):
            found = self._expect(old, between, new)
            if found == new:
                return False
            self._step(found, between)
            self._step(between, new)
        return True

    def _step(self, old: Raw, new: Raw) -> None:
        """Changes the one file in which the two differ, if any."""

        def guard() -> None:
            self._expect(old)

        if new.data != old.data:
            files.write_bytes(self.root, old.path, new.data, guard=guard)
        elif new.sidecar is None and old.sidecar is not None:
            guard()
            files.remove(self.root, sidecar_path(old.path))
        elif new.sidecar is not None and new.sidecar != old.sidecar:
            files.write_bytes(self.root, sidecar_path(old.path), new.sidecar, guard=guard)

    def _expect(self, *allowed: Raw) -> Raw:
        found = self.read(allowed[0].path)
        if found not in allowed:
            raise FileError(found.path, "was changed while it was being graded, so it is left alone; run again")
        return found
