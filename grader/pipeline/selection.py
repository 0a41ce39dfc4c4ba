"""Which documents a command works on."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from zlib import crc32

from grader.errors import FileError, GradeError
from grader.grading.score import VERDICTS, Verdict
from grader.pipeline.standing import Standing
from grader.project.project import Project
from grader.project.settings import FILE_NAME


@dataclass(frozen=True)
class Selection:
    paths: Sequence[str] = ()  # files, folders or globs; none means those of the settings
    viewpoints: Sequence[str] = ()
    verdicts: Sequence[Verdict] = ()
    changed_only: bool = False
    since: str | None = None  # a git ref
    shard: tuple[int, int] | None = None  # this shard, from 1, and how many there are
    skip_unlisted: bool = False  # pass over named files that the settings leave out, as a hook needs


def from_start(project: Project, path: str) -> str:
    """A path, absolute or from the root, as the user would type it."""
    if project.start == project.root and not os.path.isabs(path):  # noqa: PTH117 (pathlib is slow by the 10,000)
        return path
    below = path.removeprefix(f"{project.start}{os.sep}")
    return below if below != path else os.path.relpath(project.root / path, project.start)


def as_argument(project: Project, path: str) -> str:
    path = from_start(project, path)
    path = f"./{path}" if path.startswith("-") else path
    return path if re.fullmatch(r"[\w./-]+", path) else shlex.quote(path)


def select(
    project: Project,
    selection: Selection,
    default: Sequence[str] | None = None,
    *,
    read_ahead: bool = True,
    excluded_too: bool = False,  # files that are named outright
) -> list[str]:
    """Paths from the root; `default` if the selection names none, and failing that those of the settings.

    A document that can't be read stays selected, so that the command reports it.
    """
    named, start = (selection.paths, project.start) if selection.paths else (project.settings.paths, project.root)
    if default is None or selection.paths:
        try:
            paths, left_out = project.tree.select(named or ["."], start)
        except GradeError as error:
            if selection.paths or not named:
                raise
            raise FileError(FILE_NAME, f"paths: {error}") from None
    else:
        paths, left_out = list(filter(project.tree.admits, default)), list(default)
    # Among several arguments, one that is mistyped must not let a gate be met on the rest.
    for argument in selection.paths if len(selection.paths) > 1 else ():
        if not (start / argument).exists() and not project.tree.select([argument], start)[0]:
            raise GradeError(f"no Markdown document found in {argument}")
    if excluded_too:
        paths = sorted({*paths, *left_out})
    if selection.skip_unlisted:
        listed = set(project.tree.select(project.settings.paths or ["."], project.root)[0])
        paths = [path for path in paths if path in listed]
    elif not paths:
        if left_out:
            raise GradeError(f"no document selected: {', '.join(left_out)}: ignored by git, or excluded")
        raise GradeError(f"no Markdown document found in {', '.join(named) or project.root}")

    if selection.shard:
        index, count = selection.shard
        if not 1 <= index <= count:
            raise GradeError(f"there is no shard {index} of {count}; they count from 1")
        # By name alone, so that every machine agrees whatever else it selects.
        paths = [path for path in paths if crc32(os.fsencode(path)) % count == index - 1]

    only = project.lineup.choose(selection.viewpoints)
    if read_ahead:
        project.read_ahead(paths)
    filters: list[Callable[[Standing], bool]] = []
    if selection.changed_only:
        filters.append(lambda standing: standing.status(only) != "current")
    if unknown := set(selection.verdicts).difference(VERDICTS):
        raise GradeError(f"there is no verdict `{min(unknown)}`; choose from {', '.join(VERDICTS)}")
    if selection.verdicts:
        filters.append(lambda standing: standing.grade(standing.review).verdict in selection.verdicts)
    if selection.since is not None:
        paths = _changed_since(project, paths, selection.since)

    def passes(path: str) -> bool:
        try:
            standing = Standing(project, project.summary(path))
        except FileError:
            return True
        return all(wanted(standing) for wanted in filters)

    return [path for path in paths if passes(path)] if filters else paths


def _changed_since(project: Project, paths: list[str], ref: str) -> list[str]:
    from grader.project.history import Changes

    changes = Changes(project, ref)

    def affected(path: str) -> bool:
        if changes.touched(path):
            return True
        try:
            standing = Standing(project, project.summary(path))
        except FileError:
            return False  # it was no better before
        targets = [link.target for link in standing.summary.inspection.links]
        others = {each.path for references in standing.references.values() for each in references.read}
        others |= set(filter(None, (project.library.resolve(path, target) for target in targets)))
        # A reference that was deleted can no longer be found, but the grade that rested on it tells.
        gone = any(
            len(basis.references) > len(standing.due[rule].references) for rule, basis in standing.review.bases.items()
        )
        return gone or any(map(changes.reworded, others)) or any(changes.deleted(path, each) for each in targets)

    return [path for path in paths if affected(path)]
