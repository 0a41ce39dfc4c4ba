"""What the pipeline calls to leave a trace."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

Value = str | int | float | bool | Sequence[str]


class Span:
    def set(self, attributes: Mapping[str, Value]) -> None:
        """Adds attributes."""


@contextmanager
def recording(root: Path) -> Iterator[None]:
    """Spans are recorded inside this, and cost nothing outside it."""
    yield


@contextmanager
def span(kind: str, attributes: Mapping[str, Value]) -> Iterator[Span]:
    yield Span()
