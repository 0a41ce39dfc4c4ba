"""A project: the one object through which commands reach settings, viewpoints and documents."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from grader.checks.links import Site
from grader.errors import FileError, GradeError
from grader.project.cache import Cache
from grader.project.lineup import Lineup
from grader.project.references import Library
from grader.project.settings import FILE_NAME, Settings
from grader.project.summary import Summary
from grader.project.tree import Tree, matcher
from grader.project.validation import decode, load_yaml, validated
from grader.project.workers import in_workers
from grader.storage.files import read_bytes
from grader.storage.store import Raw, Store, Stored

_PARSED_DOCUMENTS_KEPT = 32


def find_root(start: Path) -> Path:
    marked = (each for each in (start, *start.parents) if (each / FILE_NAME).exists() or (each / ".git").exists())
    return next(marked, start)


def read_settings(root: Path) -> Settings:
    if not (root / FILE_NAME).exists():
        if (root / "grade.yml").exists():
            raise FileError("grade.yml", f"rename it to {FILE_NAME}")
        return Settings()
    data = load_yaml(decode(read_bytes(root, FILE_NAME), FILE_NAME), FILE_NAME)
    return Settings() if data is None else validated(Settings, data, FILE_NAME)


class Project:
    """Remembers what it has read, so open one for each command."""

    def __init__(self, root: Path, settings: Settings, start: Path | None = None) -> None:
        self.root = root
        self.start = start or root  # where the user's relative paths begin
        self.settings = settings
        self.lineup = Lineup(root, settings)
        self.tree = Tree(root, settings.exclude, self.lineup.files)
        self.store = Store(root, settings.namespace, self._is_mdx, matcher(settings.sidecar))
        self.site = Site(root, self._anchors)
        self.library = Library(self.tree, self.site, settings, self.summary)
        self._summaries: dict[str, Summary | FileError] = {}
        self._parse = lru_cache(_PARSED_DOCUMENTS_KEPT)(self.store.parse)

    @classmethod
    def open(cls, start: Path | None = None) -> Self:
        start = (start or Path.cwd()).resolve()
        if not start.is_dir():
            raise GradeError(f"{start}: no such folder")
        root = find_root(start)
        return cls(root, read_settings(root), start)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "_cache" in vars(self):
            self._cache.close()

    def summary(self, path: str) -> Summary:
        """The document as it was when this command first read it."""
        if path not in self._summaries:
            try:
                self._summaries[path] = self._summarise(self.store.read(path))
            except FileError as error:
                self._summaries[path] = FileError(*error.args)  # without the traceback and all that it holds
        summary = self._summaries[path]
        if isinstance(summary, FileError):
            raise FileError(*summary.args)
        return summary

    def read_ahead(self, paths: Iterable[str]) -> None:
        """Only for speed: parses on every core those that the cache lacks. Faults wait for `summary`."""
        unknown = []
        for path in paths:
            with suppress(FileError):
                if path not in self._summaries:
                    raw = self.store.read(path)
                    if summary := self._recalled(raw):
                        self._summaries[path] = summary
                    else:
                        unknown.append(path)
        for path, source, data in filter(None, in_workers(self._summary_data, unknown)):
            self._cache.put(path, source, data)
            self._summaries[path] = Summary.from_data(path, data)

    def load(self, path: str, before: tuple[Stored, Summary] | None = None) -> tuple[Stored, Summary]:
        """The document as it is now, parsed in full. `before`, an earlier load, spares checking the same text again."""
        raw = self.store.read(path)
        stored = self._parse(raw)
        same_text = before and before[0].document.text == stored.document.text
        summary = self._summaries[path] = self._summarise(raw, before[1] if before and same_text else None)
        return stored, summary

    def text(self, path: str) -> str:
        """For references, which many documents may share."""
        raw = self.store.read(path)
        key, source = f"{path}/text", self._source(raw)
        text = self._cache.get(key, source)
        if not isinstance(text, str):
            text = self._parse(raw).document.text
            self._cache.put(key, source, text)
        return text

    @cached_property
    def _cache(self) -> Cache:
        return Cache(self.root)

    def _source(self, raw: Raw) -> bytes:
        """A digest of all that a parse depends on."""
        settings = self.settings
        shaping = (settings.namespace, settings.language, settings.mdx, settings.sidecar, len(raw.data))
        source = b"".join((ascii(shaping).encode(), raw.data, b"" if raw.sidecar is None else b"+" + raw.sidecar))
        return sha256(source).digest()

    def _recalled(self, raw: Raw) -> Summary | None:
        data = self._cache.get(raw.path, self._source(raw))
        return None if data is None else Summary.from_data(raw.path, data)

    def _summarise(self, raw: Raw, of_same_text: Summary | None = None) -> Summary:
        if (summary := self._recalled(raw)) is None:
            summary = Summary.of(self._parse(raw), self.settings.language, of_same_text)
            self._cache.put(raw.path, self._source(raw), summary.to_data())
        return summary

    def _summary_data(self, path: str) -> tuple[str, bytes, list[Any]] | None:
        """May run in a worker, so it leaves the cache alone."""
        try:
            raw = self.store.read(path)
            return path, self._source(raw), Summary.of(self._parse(raw), self.settings.language).to_data()
        except FileError:
            return None

    def _is_mdx(self, path: str) -> bool:
        return path.lower().endswith(".mdx") or matcher(self.settings.mdx)(path)

    def _anchors(self, path: str) -> Collection[str] | None:
        try:
            return self.summary(path).inspection.anchors
        except FileError:
            return None
