"""Which files of a project are documents."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from glob import glob, has_magic
from pathlib import Path

from grader.errors import GradeError
from grader.storage.files import inside

SUFFIXES = (".md", ".markdown", ".mdx")
TASK_SUFFIX = ".task.md"
_NEVER_ENTERED = ("node_modules", "site-packages")

# Says whether a path is ignored, or None if no pattern speaks of it.
_Rules = Callable[[str], bool | None]


def _rules(patterns: Iterable[str]) -> _Rules:
    from pathspec import GitIgnoreSpec

    def is_valid(pattern: str) -> bool:
        try:
            GitIgnoreSpec.from_lines([pattern], backend="simple")
        except ValueError:
            return False  # git passes over such a line too
        return True

    spec = GitIgnoreSpec.from_lines(filter(is_valid, patterns), backend="simple")
    return lambda path: spec.check_file(path).include


@cache
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Matches paths from the root against patterns in .gitignore syntax."""
    if not patterns:
        return lambda path: False
    rules = _rules(pattern.removeprefix(".") if pattern.startswith("./") else pattern for pattern in patterns)
    return lambda path: bool(rules(path))


def is_markdown(path: str) -> bool:
    return path.lower().endswith(SUFFIXES) and not path.endswith(TASK_SUFFIX)


class Tree:
    def __init__(self, root: Path, exclude: tuple[str, ...], viewpoint_files: Collection[str]) -> None:
        self.root = root
        self._excluded = matcher(exclude)
        self._viewpoint_files = set(viewpoint_files)
        # Ignore files count from the top of the repository, which may be above the project.
        self._top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
        self._prefix = "" if self._top == root else f"{root.relative_to(self._top).as_posix()}/"
        self._walked: set[str] = set()  # admitted already, and following symlinks is slow
        self._rules_in = cache(self._read_rules)
        self._folder_ignored = cache(self._is_folder_ignored)

    def admits(self, path: str) -> bool:
        """Whether a file may be graded or sent as a reference. A symlink's target must qualify too."""
        if path in self._walked:
            return True
        if not self._admits_name(path):
            return False
        real = os.path.realpath(self.root / path)
        return inside(self.root, path) and self._admits_name(Path(real).relative_to(self.root).as_posix())

    @cached_property
    def documents(self) -> list[str]:
        return list(self._walk(""))

    def select(self, arguments: Sequence[str], start: Path) -> tuple[list[str], list[str]]:
        """The documents that files, folders and globs name, and the named files that are ignored or excluded."""
        found: dict[str, None] = {}
        left_out = []
        for argument in arguments:
            is_glob = has_magic(argument) and not (start / argument).exists()
            for name in self._matches(argument, start) if is_glob else [argument]:
                path = self._from_root(start / name, argument)
                if (self.root / path).is_dir():
                    found |= dict.fromkeys(self._walk(f"{path}/") if path else self.documents)
                elif self.admits(path):
                    found[path] = None
                elif not is_glob:
                    if not is_markdown(path):
                        raise GradeError(f"{argument}: not a Markdown document ({', '.join(SUFFIXES)})")
                    if not inside(self.root, path):
                        raise GradeError(f"{argument}: leads outside the project root, {self.root}")
                    left_out.append(path)
        return self._without_aliases(sorted(found)), left_out

    def _matches(self, pattern: str, start: Path) -> Iterator[str]:
        """A wildcard passes over what a folder's walk does: installed packages, and links that lead out."""
        unnamed = {folder for folder in _NEVER_ENTERED if folder not in pattern}
        for name in sorted(glob(pattern, root_dir=start, recursive=True)):  # noqa: PTH207
            spelt = Path(os.path.normpath(start / name))
            leads_out = spelt.is_relative_to(self.root) and not inside(self.root, str(spelt.relative_to(self.root)))
            if unnamed.isdisjoint(Path(name).parts) and not leads_out:
                yield name

    def _from_root(self, file: Path, argument: str) -> str:
        if not os.path.lexists(file):
            raise GradeError(f"{argument}: no such file or folder")
        real = file.resolve() if file.is_dir() else file.parent.resolve() / file.name
        if not real.is_relative_to(self.root):
            raise GradeError(f"{argument}: outside the project root, {self.root}; run `grade -C FOLDER ...` for it")
        return "" if real == self.root else real.relative_to(self.root).as_posix()

    def _without_aliases(self, paths: list[str]) -> list[str]:
        """A file that symlinks give several names is graded once, under its own name if that was selected."""
        base = f"{self.root}/"
        links = {path for path in paths if os.path.islink(base + path)}  # noqa: PTH114 (pathlib is slow by the 10,000)
        taken = {base + path for path in paths if path not in links}
        for link in sorted(links):
            real = os.path.realpath(base + link)
            if real not in taken:
                taken.add(real)
                links.remove(link)
        return [path for path in paths if path not in links]

    def _walk(self, folder: str) -> Iterator[str]:
        try:
            with os.scandir(self.root / folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            raise GradeError(f"{folder or '.'}: can't be listed: {error.strerror}") from None
        for entry in entries:
            path = folder + entry.name
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in _NEVER_ENTERED and not self._folder_ignored(path):
                    yield from self._walk(f"{path}/")
            elif entry.is_file() and (self.admits(path) if entry.is_symlink() else self._admits_name(path)):
                self._walked.add(path)
                yield path

    def _admits_name(self, path: str) -> bool:
        return (
            is_markdown(path)
            and path not in self._viewpoint_files
            and not self._folder_ignored(path.rpartition("/")[0])
            and not self._excluded(path)
            and not self._git_ignores(path)
        )

    def _is_folder_ignored(self, folder: str) -> bool:
        if not folder:
            return False
        return (
            folder in (".git", ".grade")
            or self._folder_ignored(folder.rpartition("/")[0])
            or (self._git_ignores(f"{folder}/"))
        )

    def _git_ignores(self, path: str) -> bool:
        path = self._prefix + path
        end = len(path) - 1
        while end >= 0:  # the deepest .gitignore that speaks of the path decides
            end = path.rfind("/", 0, end)
            rules = self._rules_in(path[: end + 1])
            if rules and (ignored := rules(path[end + 1 :])) is not None:
                return ignored
        return False

    def _read_rules(self, folder: str) -> _Rules | None:
        names = [f"{folder}.gitignore"] if folder else [".git/info/exclude", ".gitignore"]
        files = [file for name in names if (file := self._top / name).is_file()]
        lines = [line for file in files for line in file.read_text("utf-8-sig", "surrogateescape").splitlines()]
        patterns = [line for line in lines if line.strip() and not line.startswith("#")]
        return _rules(patterns) if patterns else None
