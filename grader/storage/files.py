"""Reads and writes that stay inside the project, and leave a file wholly old or wholly new."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from grader.errors import FileError
from grader.markdown.limits import MAX_BYTES, TOO_LARGE

WORK_DIR = ".grade"

_real_root = lru_cache(maxsize=8)(os.path.realpath)


def _is_direct(base: str, path: str) -> bool:
    """Whether the path goes straight down from `base`, by no link. Quicker to learn than its real path."""
    for name in path.split("/"):
        base = f"{base}/{name}"
        if name in ("", ".", "..") or "\0" in name or os.path.islink(base):  # noqa: PTH114
            return False
    return os.name == "posix"  # Windows has other separators, and other kinds of link


def _resolve(root: Path, path: str) -> Path | None:
    try:
        if root.is_absolute() and _real_root(root) == str(root) and _is_direct(str(root), path):
            return root / path
        base = os.path.realpath(root)
        target = os.path.realpath(os.path.join(base, path))  # noqa: PTH118 (pathlib is slow by the ten thousand)
    except (OSError, ValueError):
        return None
    return Path(target) if (target + os.sep).startswith(base.rstrip(os.sep) + os.sep) else None


def inside(root: Path, path: str) -> bool:
    """Whether the path is in the project once every symlink is followed. It need not exist."""
    return _resolve(root, path) is not None


@contextmanager
def _target(root: Path, path: str, verb: str) -> Iterator[Path]:
    target = _resolve(root, path)
    if target is None:
        raise FileError(path, "leads outside the project root")
    try:
        yield target
    except OSError as error:
        raise FileError(path, f"could not be {verb}: {error.strerror or error}") from None


def _status(target: Path, path: str) -> os.stat_result | None:
    try:
        status = target.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not stat.S_ISREG(status.st_mode):
        raise FileError(path, "is not a regular file")
    return status


def _writable_status(target: Path, path: str) -> os.stat_result | None:
    status = _status(target, path)
    # Renaming would get past both the mode and the owner.
    if status and not (status.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise FileError(path, "is read-only")
    return status


def read_optional(root: Path, path: str, *, limit: int = MAX_BYTES) -> bytes | None:
    """The file's bytes, or None if there is no such file."""
    with _target(root, path, "read") as target:
        status = _status(target, path)
        if status and status.st_size > limit:
            raise FileError(path, TOO_LARGE if limit == MAX_BYTES else f"the file is larger than {limit:,} bytes")
        return target.read_bytes() if status else None


def read_bytes(root: Path, path: str, *, limit: int = MAX_BYTES) -> bytes:
    data = read_optional(root, path, limit=limit)
    if data is None:
        raise FileError(path, "no such file")
    return data


def refuse_symlinks(root: Path, path: str) -> None:
    """For our own files: a symlink in a cloned repository must not turn a write of ours on another file."""
    with _target(root, path, "written") as target:
        if target != Path(os.path.realpath(root), path):
            raise FileError(path, "is or lies behind a symlink; remove the link")


def check_writable(root: Path, path: str) -> None:
    with _target(root, path, "written") as target:
        _writable_status(target, path)


def write_bytes(
    root: Path, path: str, data: bytes, *, durable: bool = True, guard: Callable[[], None] | None = None
) -> None:
    """Replaces or creates the file in one step.

    `guard` is for a caller that holds the project's lock. It runs at the last moment, and stops the write by raising.
    """
    with _target(root, path, "written") as target:
        if path.startswith(f"{WORK_DIR}/") and Path(root, path) != target:
            refuse_symlinks(root, path)
        status = _writable_status(target, path)
        if status is None:
            target.parent.mkdir(parents=True, exist_ok=True)
        # Under the lock one name will do, so the next write clears away what a killed one left.
        draft = target.with_name(".grade.tmp" if guard else f".grade-{os.urandom(8).hex()}.tmp")
        try:
            if guard:
                draft.unlink(missing_ok=True)
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if status else 0o666)) as file:
                file.write(data)
                file.flush()
                if status:
                    _copy_permissions(status, draft)
                if durable:
                    os.fsync(file.fileno())
            if guard:
                guard()
            draft.replace(target)
        except BaseException:
            with suppress(OSError):
                draft.unlink()
            raise


def _copy_permissions(status: os.stat_result, draft: Path) -> None:
    if hasattr(os, "chown"):
        # Only root can give a file away; anyone else may still be able to keep its group.
        for owner in (-1, status.st_uid):
            with suppress(OSError):
                os.chown(draft, owner, status.st_gid)
    draft.chmod(stat.S_IMODE(status.st_mode))


def remove(root: Path, path: str) -> None:
    """Deletes the file, and the folders that this leaves empty."""
    with _target(root, path, "removed") as target:
        _writable_status(target, path)
        target.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in Path(path).parents[:-1]:
            (root / folder).rmdir()


def work_dir(root: Path) -> Path:
    """The folder for working files, which ignores itself in git."""
    refuse_symlinks(root, WORK_DIR)
    if not os.path.lexists(root / WORK_DIR / ".gitignore"):
        write_bytes(root, f"{WORK_DIR}/.gitignore", b"*\n", durable=False)
    return root / WORK_DIR


@contextmanager
def project_lock(root: Path) -> Iterator[None]:
    """Keeps other runs from saving meanwhile. The system releases it if this process dies."""
    from filelock import FileLock, Timeout

    work_dir(root)
    path = f"{WORK_DIR}/save.lock"
    refuse_symlinks(root, path)
    with _target(root, path, "locked") as target:
        try:
            held = FileLock(target, timeout=60).acquire(poll_interval=0.005)
        except Timeout:
            raise FileError(path, "another run has held this lock for a minute") from None
    with held:
        yield
