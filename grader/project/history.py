"""What git knows of a project: which documents have changed since a commit."""

import os
import posixpath
import subprocess
from collections.abc import Iterator
from functools import cache
from urllib.parse import unquote

from grader.errors import FileError, GradeError
from grader.project.project import Project
from grader.storage.store import Raw, sidecar_path


def _names(project: Project, deleted: str) -> Iterator[str]:
    """What a link to a deleted file may say: its name, with or without suffix, or a folder that stood for it."""
    stem = posixpath.splitext(deleted)[0]
    yield from (deleted, stem)
    folder = posixpath.dirname(deleted)
    if posixpath.basename(stem).lower() in ("index", "_index", "readme"):
        yield folder
    while folder and not (project.root / folder).exists():
        yield folder
        folder = posixpath.dirname(folder)


class Changes:
    """The difference between the working tree and the commit where it left `ref`."""

    def __init__(self, project: Project, ref: str) -> None:
        self._project = project
        if self._git("rev-parse", "--git-dir") is None:
            raise GradeError(f"--since needs a git repository, and git finds none at {project.root}")
        commit = self._git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        base = commit and self._git("merge-base", commit.decode().strip(), "HEAD")
        if not base:
            cause = f"has no history in common with `{ref}`" if commit else f"has no commit `{ref}`"
            if self._git("rev-parse", "--is-shallow-repository") == b"true\n":
                raise GradeError(
                    f"--since: this shallow clone {cause}. Fetch it with its history "
                    "(`git fetch --unshallow`, or `fetch-depth: 0` for actions/checkout)."
                )
            raise GradeError(f"--since: this repository {cause}")
        self._base = base.decode().strip()
        self._files = self._listing("diff", "--name-only", "--no-renames", "--relative", "-z", self._base, "--")
        self._files |= self._listing("ls-files", "--others", "--exclude-standard", "-z")
        self._deleted = {
            name for path in self._files if not (project.root / path).exists() for name in _names(project, path)
        }
        self.reworded = cache(self._reworded)

    def touched(self, path: str) -> bool:
        real = os.path.relpath(os.path.realpath(self._project.root / path), self._project.root).replace(os.sep, "/")
        return not self._files.isdisjoint((path, real, sidecar_path(path)))

    def deleted(self, path: str, target: str) -> bool:
        """Whether a link or name in `path` leads to a file that has been deleted or moved."""
        target = unquote(target.partition("#")[0])
        folders = (posixpath.dirname(path), "")
        return any(posixpath.normpath(posixpath.join(each, target.lstrip("/"))) in self._deleted for each in folders)

    def _reworded(self, path: str) -> bool:
        """Grading a file changes it too, which must not drag in every document that links to it."""
        if path not in self._files:
            return False
        before = self._git("cat-file", "blob", f"{self._base}:./{path}")
        if before is None:
            return True
        try:
            old = self._project.store.parse(Raw(path, before, None)).document
            return old.content_hash != self._project.summary(path).content_hash
        except FileError:
            return True

    def _listing(self, *arguments: str) -> set[str]:
        output = self._git(*arguments)
        if output is None:
            raise GradeError(f"--since: `git {arguments[0]}` failed in {self._project.root}")
        return set(filter(None, os.fsdecode(output).split("\0")))

    def _git(self, *arguments: str) -> bytes | None:
        try:
            done = subprocess.run(["git", *arguments], cwd=self._project.root, capture_output=True, check=False)
        except OSError as error:
            raise GradeError(f"--since needs git, which can't be started: {error.strerror}") from None
        return done.stdout if done.returncode == 0 else None
