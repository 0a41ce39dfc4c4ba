"""Parse results kept under `.grade/`. Whatever goes wrong with them is only a miss."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from grader.errors import GradeError
from grader.storage.files import work_dir

FILE_NAME = "cache.sqlite"
_ROWS_PER_WRITE = 500
_OUR_SOURCES = ("markdown", "checks", "storage", "grading", "project")
_LIBRARIES = ("markdown_it", "mdit_py_plugins", "yaml")


def _code_fingerprint() -> bytes:
    """Changes whenever the code that produced a result may have."""
    package = Path(__file__).parents[1]
    files = sorted(file for folder in _OUR_SOURCES for file in (package / folder).rglob("*.py"))
    files += [Path(spec.origin) for name in _LIBRARIES if (spec := find_spec(name)) and spec.origin]
    return sha256(b"".join(file.read_bytes() for file in files)).digest()


class Cache:
    """One row a document. A row's seal covers the input and the result, so a stale or damaged one never matches."""

    def __init__(self, root: Path) -> None:
        self._fingerprint = _code_fingerprint()
        self._pending: dict[str, tuple[bytes, bytes]] = {}
        self._connection: sqlite3.Connection | None = None
        with suppress(GradeError, OSError):
            self._file = work_dir(root) / FILE_NAME
            if not any(file.is_symlink() for file in self._file.parent.glob(f"{FILE_NAME}*")):
                with self._forgiving():
                    self._connection = sqlite3.connect(self._file, timeout=0.2, check_same_thread=False)
                    self._connection.execute("pragma synchronous = off")
                    self._connection.execute("create table if not exists results (path primary key, seal, result)")

    def get(self, path: str, source: bytes) -> Any:
        row = self._pending.get(path)
        if row is None and self._connection:
            with self._forgiving():
                query = "select seal, result from results where path = ?"
                row = self._connection.execute(query, [os.fsencode(path)]).fetchone()
        if row and isinstance(row[1], bytes) and row[0] == self._seal(path, source, row[1]):
            return json.loads(row[1])
        return None

    def put(self, path: str, source: bytes, data: Any) -> None:
        result = json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass")
        self._pending[path] = self._seal(path, source, result), result
        if len(self._pending) >= _ROWS_PER_WRITE:
            self._flush()

    def close(self) -> None:
        self._flush()
        if self._connection:
            self._connection.close()
            self._connection = None

    def _seal(self, path: str, source: bytes, result: bytes) -> bytes:
        return sha256(b"\0".join((self._fingerprint, os.fsencode(path), source, result))).digest()

    def _flush(self) -> None:
        rows = [(os.fsencode(path), *row) for path, row in self._pending.items()]
        self._pending = {}
        if self._connection and rows:
            with self._forgiving(), self._connection:
                self._connection.executemany("replace into results values (?, ?, ?)", rows)

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError, MemoryError) as error:  # a damaged file gives all three
            if self._connection:
                self._connection.close()
            self._connection = None
            # A file that another run holds is fine; any other is started afresh next time.
            if getattr(error, "sqlite_errorname", "") != "SQLITE_BUSY":
                with suppress(OSError):
                    self._file.unlink()
