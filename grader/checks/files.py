"""The files under the project root, seen alike on every file system."""

import os
import re
import unicodedata
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, NamedTuple

_LONGEST_SETTINGS = 1_000_000
_SUBMODULE = re.compile(r"\bpath ?= ?([^\n]+)")


class Entry(NamedTuple):
    path: str  # from the root, as the file system spells it
    kind: Literal["file", "folder", "unknown"]  # unknown: unreadable, or linked to outside the root


class Files:
    """Names are looked up in folder listings, not opened: that is exact in case and blind to Unicode normal form."""

    def __init__(self, root: Path) -> None:
        self._root = os.path.realpath(root)
        self.listing = cache(self._list)
        self.find = cache(self._find)
        self.text = cache(self._read)
        self.names_below = cache(self._names_below)
        self._ignores = cache(self._read_ignores)
        self._caseless = cache(lambda folder: {name.casefold(): name for name in sorted(self.listing(folder) or ())})

    def _list(self, folder: str) -> dict[str, os.DirEntry[str]] | None:
        try:
            with os.scandir(f"{self._root}/{folder}") as entries:
                return {unicodedata.normalize("NFC", entry.name): entry for entry in entries}
        except OSError:
            return None

    def _find(self, path: str) -> Entry | None:
        """`path` is normalised, and "" is the root."""
        entry: Entry | None = Entry("", "folder")
        for name in unicodedata.normalize("NFC", path).split("/") if path else ():
            if entry is None or entry.kind == "file":
                return None
            if entry.kind == "folder":
                entry = self._child(entry.path, name)
        return entry

    def _child(self, folder: str, name: str) -> Entry | None:
        listing = self.listing(folder)
        if listing is None:
            return Entry(folder, "unknown")
        if (found := listing.get(name)) is None:
            return None
        path = join(folder, found.name)
        if found.is_symlink():
            real = Path(os.path.realpath(found.path))
            if not real.is_relative_to(self._root) or not os.path.exists(real):  # noqa: PTH110 (it never raises)
                return Entry(path, "unknown")
            path = "/".join(real.relative_to(self._root).parts)
        return Entry(path, "folder" if found.is_dir() else "file")

    def exists_in_any_case(self, path: str) -> bool:
        folder = ""
        for name in unicodedata.normalize("NFC", path).casefold().split("/"):
            spelt = self._caseless(folder).get(name)
            entry = self._child(folder, spelt) if spelt else None
            if entry is None or entry.kind == "unknown":
                return False
            folder = entry.path
        return True

    def _names_below(self, folder: str) -> set[str]:
        names: set[str] = set()
        pending = [folder]
        while pending:
            listing = self.listing(current := pending.pop()) or {}
            names.update(listing)
            pending += [
                join(current, entry.name)
                for name, entry in listing.items()
                if entry.is_dir(follow_symlinks=False) and name not in (".git", ".venv", "node_modules")
            ]
        return names

    def is_left_out_of_git(self, path: str) -> bool:
        """Whether a build or a submodule provides it, so that a fresh clone lacks it."""
        if path.startswith(self._submodules):
            return True
        for folder in ancestors(parent(path)):
            ignores = self._ignores(folder)
            relative = path.removeprefix(f"{folder}/")
            if ignores and (ignores(relative) or ignores(f"{relative}/")):
                return True
        return False

    @cached_property
    def _submodules(self) -> tuple[str, ...]:
        return tuple(f"{folder.strip()}/" for folder in _SUBMODULE.findall(self.text(".gitmodules")))

    def _read_ignores(self, folder: str) -> Callable[[str], bool] | None:
        if not (text := self.text(join(folder, ".gitignore"))):
            return None
        from pathspec import GitIgnoreSpec  # only a broken link needs it

        try:
            return GitIgnoreSpec.from_lines(text.splitlines()).match_file
        except (ValueError, re.error):
            return None

    def _read(self, path: str) -> str:
        """A settings file's text, to look for words in; empty if there is none."""
        entry = self.find(path)
        file = Path(self._root, entry.path) if entry and entry.kind == "file" else None
        try:
            if file is None or not file.is_file():
                return ""
            with file.open(encoding="utf-8-sig", errors="replace") as stream:
                return stream.read(_LONGEST_SETTINGS)
        except OSError:
            return ""


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def ancestors(folder: str) -> list[str]:
    """The folder and those above it, the root last."""
    folders = [folder]
    while folder:
        folders.append(folder := parent(folder))
    return folders


def follow(folder: str, relative: str) -> str | None:
    """Where a relative path leads; None if it climbs out of the root."""
    parts = folder.split("/") if folder else []
    for part in relative.split("/"):
        if part == "..":
            if not parts:
                return None
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
    return "/".join(parts)
