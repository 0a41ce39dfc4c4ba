"""The other documents that a document is judged against: those it links to or names, one step away."""

import posixpath
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from grader.checks.links import Site
from grader.errors import FileError
from grader.grading.viewpoints import Reads
from grader.project.settings import FILE_NAME, Settings
from grader.project.summary import Summary
from grader.project.tree import Tree, is_markdown

MOST_REFERENCES = 10
_TEMPLATE_KEYS = ("rulebook", "template")
# Under these an id is looked up. A path to a Markdown file counts under any key.
_ID_KEYS = ("based_on", "part_of", "depends_on", "references", "related", "see_also", *_TEMPLATE_KEYS)
_NO_DOCUMENT = ("", "none", "null", "~", "false", "undecided", "not-needed", "tbd", "n/a")
_GLOSSARY_NAMES = ("glossary", "用語集")


class References(NamedTuple):
    read: tuple[Summary, ...] = ()
    left_out: tuple[str, ...] = ()  # each a name, with the reason


class _Named(NamedTuple):
    name: str
    path: str | None  # None if no such document can be read


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value.strip()
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)


def _nearest(candidates: Iterable[str], path: str) -> str | None:
    """Of one document in several versions or languages, the one that shares most of its folders with `path`."""
    return min(
        candidates,
        key=lambda other: (-len(posixpath.commonpath([other, path])), other.count("/"), other),
        default=None,
    )


class Library:
    def __init__(self, tree: Tree, site: Site, settings: Settings, summary: Callable[[str], Summary]) -> None:
        self._tree = tree
        self._site = site
        self._settings = settings
        self._summary = summary
        self._admitted: dict[str, bool] = {}
        for path in settings.glossary or ():
            if not (tree.root / path).is_file() or not tree.admits(posixpath.normpath(path)):
                raise FileError(FILE_NAME, f"glossary: `{path}` is missing, ignored, excluded or not Markdown")

    def metadata(self, summary: Summary) -> Mapping[str, Any]:
        """Frontmatter keys, from the top and from under our namespace, where SpecDojo keeps them."""
        nested = summary.metadata.get(self._settings.namespace)
        return summary.metadata | nested if isinstance(nested, dict) else summary.metadata

    def names_template(self, summary: Summary) -> bool:
        return bool(self.metadata(summary).get("done_criteria")) or any(self._templates(summary))

    def references(self, summary: Summary, reads: Iterable[Reads]) -> References:
        """Whole files, in the order that they are named, as many as the budget holds."""
        finders = {"links": self._linked, "template": self._templates, "glossary": self._glossaries}
        named = {each.path or each.name: each for kind in reads for each in finders[kind](summary)}
        room = self._settings.reference_budget
        read: list[Summary] = []
        left_out = []
        for name, path in named.values():
            if path == summary.path:
                continue
            try:
                reference = self._summary(path) if path else None
            except FileError:
                left_out.append(f"{path} (can't be read)")
                continue
            if reference is None:
                left_out.append(f"{name} (not found among the project's documents)")
            elif len(read) == MOST_REFERENCES:
                left_out.append(f"{path} (past the limit of {MOST_REFERENCES} references)")
            elif reference.size > room:
                left_out.append(f"{path} (past reference_budget)")
            else:
                room -= reference.size
                read.append(reference)
        return References(tuple(read), tuple(left_out))

    def _linked(self, summary: Summary) -> Iterator[_Named]:
        for key, value in self.metadata(summary).items():
            for name in _strings(value):
                if key not in _TEMPLATE_KEYS and (key in _ID_KEYS or is_markdown(name)):
                    path = self._find(summary, name)
                    if path or (key in _ID_KEYS and name.lower() not in _NO_DOCUMENT and "://" not in name):
                        yield _Named(name, path)
        for link in summary.inspection.links:
            if path := self.resolve(summary.path, link.target):
                yield _Named(link.target, path)

    def _templates(self, summary: Summary) -> Iterator[_Named]:
        metadata = self.metadata(summary)
        for key in _TEMPLATE_KEYS:
            for name in _strings(metadata.get(key)):
                path = self._find(summary, name)
                # Site generators use `template` for page layouts, so a bare word there may name no document.
                meant = key == "rulebook" or is_markdown(name) or ":" in name
                if path != summary.path and (path or (meant and name.lower() not in _NO_DOCUMENT)):
                    yield _Named(name, path)

    def _glossaries(self, summary: Summary) -> Iterator[_Named]:
        if self._settings.glossary is not None:
            yield from (_Named(path, posixpath.normpath(path)) for path in self._settings.glossary)
        elif path := _nearest(self._glossary_files, summary.path):
            yield _Named(path, path)

    def _find(self, summary: Summary, name: str) -> str | None:
        if name.lower() in _NO_DOCUMENT or "://" in name:
            return None
        if is_markdown(name.partition("#")[0]):
            return self.resolve(summary.path, name) or self.resolve("index.md", name.lstrip("/"))
        # An id may leave out the prefix that the document's own id has.
        prefix = str(self.metadata(summary).get("id", "")).rpartition(":")[0]
        return _nearest(self._by_id.get(name) or self._by_id.get(f"{prefix}:{name}", ()), summary.path)

    def resolve(self, path: str, target: str) -> str | None:
        found = self._site.resolve(path, target)
        if found and found not in self._admitted:
            self._admitted[found] = self._tree.admits(found)
        return found if found and self._admitted[found] else None

    @cached_property
    def _glossary_files(self) -> list[str]:
        def stem(path: str) -> str:
            return unicodedata.normalize("NFC", posixpath.basename(path).rpartition(".")[0].lower())

        return [path for path in self._tree.documents if stem(path) in _GLOSSARY_NAMES]

    @cached_property
    def _by_id(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self._tree.documents:
            try:
                name = self.metadata(self._summary(path)).get("id")
            except FileError:
                continue  # reported if it is selected
            if isinstance(name, str):
                paths.setdefault(name, []).append(path)
        return paths
