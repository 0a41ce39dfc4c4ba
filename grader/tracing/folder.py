"""The folder of traces: one file a run, within a bound."""

import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

FOLDER = ".grade/traces"
PRUNED = "pruned"  # exists once the bound has removed a run
RUN_BYTES = 32 * 2**20
TOTAL_BYTES = 128 * 2**20
MOST_RUNS = 200


def trace_files(root: Path) -> list[Path]:
    """Oldest first."""
    return sorted(file for file in (root / FOLDER).glob("*.jsonl") if file.is_file() and not file.is_symlink())


def create(root: Path) -> BinaryIO:
    """A new file that no other run writes, and that only its owner can read."""
    folder = root / FOLDER
    if folder.resolve() != root.resolve() / FOLDER:
        raise OSError(f"{FOLDER} is or lies behind a symlink")
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError), (folder / ".gitignore").open("x") as ignore:
        ignore.write("*\n")
    name = f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-{os.urandom(4).hex()}.jsonl"
    return open(folder / name, "xb", opener=lambda path, flags: os.open(path, flags, 0o600))


def prune(root: Path) -> None:
    """Removes the runs that were written to longest ago, so one that is under way goes last."""
    found = []
    for file in trace_files(root):
        with suppress(OSError):  # another run may be pruning too
            status = file.stat()
            found.append((status.st_mtime_ns, file, status.st_size))
    total = 0
    for position, (_, file, size) in enumerate(sorted(found, reverse=True)):
        total += size
        if total > TOTAL_BYTES or position >= MOST_RUNS:
            with suppress(OSError):
                with suppress(FileExistsError):
                    (root / FOLDER / PRUNED).touch(exist_ok=False)
                file.unlink()
