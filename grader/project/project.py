"""A project: the one object through which commands reach settings, viewpoints and documents."""

from collections.abc import Collection
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

from grader.checks.links import Site
from grader.errors import FileError, GradeError
from grader.project.cache import Cache
from grader.project.lineup import Lineup
from grader.project.references import Library
from grader.project.settings import FILE_NAME, Settings
from grader.project.summary import Summary
from grader.project.tree import Tree, matcher
from grader.project.validation import decode, load_yaml, validated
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

    def load(self, path: str) -> tuple[Stored, Summary]:
        """The document as it is now, parsed in full."""
        raw = self.store.read(path)
        summary = self._summaries[path] = self._summarise(raw)
        return self._parse(raw), summary

    def text(self, path: str) -> str:
        return self._parse(self.store.read(path)).document.text

    @cached_property
    def _cache(self) -> Cache:
        return Cache(self.root)

    def _summarise(self, raw: Raw) -> Summary:
        settings = self.settings
        shaping = (settings.namespace, settings.language, settings.mdx, settings.sidecar, len(raw.data))
        source = b"".join((ascii(shaping).encode(), raw.data, b"" if raw.sidecar is None else b"+" + raw.sidecar))
        if (data := self._cache.get(raw.path, source)) is not None:
            return Summary.from_data(raw.path, data)
        summary = Summary.of(self._parse(raw), settings.language)
        self._cache.put(raw.path, source, summary.to_data())
        return summary

    def _is_mdx(self, path: str) -> bool:
        return path.lower().endswith(".mdx") or matcher(self.settings.mdx)(path)

    def _anchors(self, path: str) -> Collection[str] | None:
        try:
            return self.summary(path).inspection.anchors
        except FileError:
            return None
