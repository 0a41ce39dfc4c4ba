"""Files that the user names to `grade eval`. Unlike documents, they may lie outside the project."""

from pathlib import Path
from typing import Any

from grader.errors import FileError
from grader.project.validation import decode, load_yaml
from grader.storage.files import read_bytes

_LARGEST = 64 * 2**20


def read_text(start: Path, name: str) -> str:
    file = (start / name).resolve()
    try:
        return decode(read_bytes(file.parent, file.name, limit=_LARGEST), name)
    except FileError as error:
        raise FileError(name, error.cause, error.line) from None


def read_yaml(start: Path, name: str) -> Any:
    return load_yaml(read_text(start, name), name)
