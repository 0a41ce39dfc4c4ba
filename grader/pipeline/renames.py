"""Findings in a document move with it. This makes those in a sidecar do the same."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from grader.errors import FileError
from grader.grading.block import StoredGrade
from grader.grading.findings import Record
from grader.project.project import Project
from grader.project.tree import is_markdown
from grader.storage import files
from grader.storage.store import SIDECAR_DIR, Raw, sidecar_path


def orphans(project: Project) -> list[str]:
    """The documents that are gone, but still have a sidecar."""
    top = project.root / SIDECAR_DIR
    if top.is_symlink():
        return []
    paths = (
        Path(folder, name).relative_to(top).as_posix().removesuffix(".yaml")
        for folder, _, names in os.walk(top)
        for name in names
        if name.endswith(".yaml")
    )
    return sorted(path for path in paths if is_markdown(path) and not os.path.lexists(project.root / path))


def follow_renames(project: Project, paths: Sequence[str]) -> list[str]:
    """Gives each ungraded document the orphaned sidecar of its very text, if there is one. Returns notices."""
    left = orphans(project)
    sidecars: dict[str, list[tuple[str, bytes]]] = {}
    for old in left:
        with suppress(FileError):
            data = files.read_bytes(project.root, sidecar_path(old))
            record = project.store.parse(Raw(old, b"", data)).record
            sidecars.setdefault(StoredGrade(record).content_hash, []).append((old, data))

    notices = []
    for path in paths if sidecars else ():
        with suppress(FileError):  # the command reports it
            summary = project.summary(path)
            if summary.record == Record() and sidecars.get(summary.content_hash):
                old, data = sidecars[summary.content_hash].pop(0)
                stored = project.store.load(path)
                project.store.save(stored, project.store.parse(stored.raw._replace(sidecar=data)).record)
                project.load(path)
                files.remove(project.root, sidecar_path(old))
                left.remove(old)
                notices.append(f"{path}: took over the findings of {old}, which had the same text")
    if left:
        more = f" (and {len(left) - 1} more)" if len(left) > 1 else ""
        notices.append(f"{sidecar_path(left[0])}{more} has no document; move it to the new name, or delete it")
    return notices
