"""What the pipeline calls to leave a trace. OpenTelemetry is loaded only once a recording begins."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Protocol

Value = str | int | float | bool | Sequence[str]


class AgentSettings(Protocol):
    @property
    def model(self) -> str | None: ...

    @property
    def api_key_env(self) -> str | None: ...


class Settings(Protocol):
    """What a trace needs to know of `grade.yaml`."""

    @property
    def namespace(self) -> str: ...

    @property
    def agents(self) -> Mapping[str, AgentSettings]: ...


class Span:
    """Outside a recording, this does nothing."""

    recorded = False

    def set(self, attributes: Mapping[str, Value]) -> None:
        """Adds attributes."""

    def child(self, kind: str, attributes: Mapping[str, Value]) -> "Span":
        return self

    def end(self, error: BaseException | None) -> None:
        """Hands the span to the trace file and the collector."""


_NOT_RECORDING = Span()
# Our own variable, not OpenTelemetry's, so that a program that calls us keeps its context and its sampling to itself.
_current = ContextVar("span", default=_NOT_RECORDING)


@contextmanager
def _within(current: Span) -> Iterator[Span]:
    token = _current.set(current)
    error = None
    try:
        yield current
    except BaseException as raised:
        error = raised
        raise
    finally:
        _current.reset(token)
        current.end(error)


@contextmanager
def recording(root: Path, settings: Settings) -> Iterator[None]:
    """Spans are recorded inside this, and cost nothing outside it."""
    from grader.tracing.recorder import start

    with _within(start(root, settings)):
        yield


@contextmanager
def span(kind: str, attributes: Mapping[str, Value]) -> Iterator[Span]:
    with _within(_current.get().child(kind, attributes)) as current:
        yield current
