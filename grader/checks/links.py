"""Links lead somewhere."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from grader.checks.files import Entry, Files, ancestors, follow, join, parent
from grader.checks.generators import build_of
from grader.checks.problem import Fault, Inspection, Problem, shortlist
from grader.checks.slugs import has_anchor

NO_FILE = Fault(
    "links",
    "major",
    'The link to "{target}" leads to no file; correct the path, or remove the link.',
    "リンク先「{target}」のファイルがありません。パスを修正するか、リンクを削除してください。",
)
NO_PAGE = NO_FILE._replace(severity="minor")
WRONG_CASE = Fault(
    "links",
    "major",
    'The link to "{target}" differs in case from the file "{path}", so it fails on most servers; match the case.',
    "リンク先「{target}」は実際のファイル「{path}」と大文字・小文字が異なり、多くのサーバーで開けません。表記を合わせてください。",
)
NO_ANCHOR = Fault(
    "links",
    "minor",
    'The link to "{target}" matches no heading or anchor in that document; point it at one that exists.',
    "リンク先「{target}」に対応する見出しやアンカーがその文書にありません。実在する見出しを指すよう修正してください。",
)
NO_LABEL = Fault(
    "links",
    "minor",
    'The link label "[{label}]" is not defined, so the link shows as plain text; define it, or correct the label.',
    "リンクラベル「[{label}]」が定義されておらず、リンクになりません。定義を追加するか、ラベルを修正してください。",
)

_MARKDOWN = (".md", ".mdx", ".markdown")
_PAGES = (*_MARKDOWN, ".rst", ".ipynb", ".html", ".adoc")
_INDEXES = ("index.md", "README.md", "_index.md", "index.mdx", "readme.md")
_STATIC = ("", "static", "public")
_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,7}$")


class Site:
    """The project's files, as links see them. It remembers what it has seen, so make one for each command."""

    def __init__(self, root: Path, anchors_of: Callable[[str], Collection[str] | None]) -> None:
        self._files = Files(root)
        self._anchors_of = cache(anchors_of)
        self._build_of = cache(lambda folder: build_of(self._files, folder))
        self._page = cache(self._find_page)
        self._from_folder = cache(self._find_from_folder)

    def resolve(self, path: str, target: str) -> str | None:
        """The file inside the root that a link in `path` leads to."""
        address = _split(target)[0]
        entry = self._find(path, address) if address else None
        return entry.path if entry and entry.kind == "file" else None

    def problems(self, path: str, inspection: Inspection) -> list[Problem]:
        found = [
            problem
            for target, line in inspection.links
            if (problem := self._problem(path, target, line, inspection.language))
        ]
        if inspection.labels and not self._build_of(parent(path)).shares_labels:
            found += [NO_LABEL.at(line, inspection.language, label=label) for label, line in inspection.labels]
        return shortlist(found)

    def _problem(self, path: str, target: str, line: int, language: str) -> Problem | None:
        address, fragment = _split(target)
        entry = self._find(path, address)
        if entry is None:
            fault = self._absence(path, address)
            if fault is NO_FILE and (spelt := self._files.find_in_any_case(follow(parent(path), address) or "")):
                return WRONG_CASE.at(line, language, target=unquote(target), path=spelt)
            return fault.at(line, language, target=unquote(target)) if fault else None
        if fragment and entry.kind == "file" and entry.path.endswith(_MARKDOWN):
            anchors = self._anchors_of(entry.path)
            if anchors is not None and not has_anchor(anchors, fragment):
                return NO_ANCHOR.at(line, language, target=unquote(target))
        return None

    def _absence(self, path: str, address: str) -> Fault | None:
        if address.startswith("/") or follow(parent(path), address) is None:
            return None
        build = self._build_of(parent(path))
        if build.makes_pages:
            return None
        if address.endswith(_MARKDOWN):
            return NO_FILE
        if build.generator and build.generator.own_urls:
            return None
        return NO_FILE if _EXTENSION.search(address) and not address.endswith(".html") else NO_PAGE

    def _find(self, path: str, address: str) -> Entry | None:
        return self._from_folder(parent(path), address)

    def _find_from_folder(self, folder: str, address: str) -> Entry | None:
        return next(filter(None, map(self._page, self._readings(folder, address))), None)

    def _readings(self, folder: str, address: str) -> Iterator[str]:
        if address.startswith("/"):
            bases = [join(home, static) for home in reversed(ancestors(folder)) for static in _STATIC]
        else:
            bases = [folder]
        return (path for base in bases if (path := follow(base, address)) is not None)

    def _find_page(self, path: str) -> Entry | None:
        """The file itself, the source of the page with that address, or a folder's index."""
        exact = self._files.find(path)
        if exact and exact.kind != "folder":
            return exact
        stem = path.removesuffix(".html")
        sources = [stem + suffix for suffix in _PAGES]
        sources += [join(parent(stem) if stem.rpartition("/")[2] == "index" else stem, name) for name in _INDEXES]
        return next(filter(None, map(self._files.find, sources)), exact)


def _split(target: str) -> tuple[str, str]:
    address, _, fragment = target.partition("#")
    return unquote(address.partition("?")[0]), fragment
