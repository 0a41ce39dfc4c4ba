"""Failures that a user can act on. The command line shows them as one line and exits 2."""


class GradeError(Exception):
    """Bad usage or input, or work that could not be done."""


class FileError(GradeError):
    """A problem with one file. It never stops work on the others."""

    def __init__(self, path: str, cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path = path
        self.cause = cause
        self.line = line

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.cause}"


def about(path: str, error: GradeError) -> str:
    """The error, as a reason why the document at `path` could not be dealt with."""
    return str(error) if isinstance(error, FileError) and error.path == path else f"{path}: {error}"
