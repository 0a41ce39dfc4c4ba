"""Writing a run's spans as JSON lines, each as it ends, so that a killed run leaves a readable trace."""

import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, BinaryIO

from opentelemetry.context import Context
from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor
from opentelemetry.trace import format_span_id, format_trace_id

from grader.tracing import folder
from grader.tracing.conventions import KIND, PROMPT, REVIEW

FORMAT = 1
# Cut at headings, the instructions, documents, references and viewpoints each repeat piece for piece.
_PIECE_START = re.compile(r"(?<=\n)(?=## |File: )")
_ROOM_FOR_LAST_LINES = 4096
_log = logging.getLogger(__name__)


class TraceFile(SpanProcessor):
    """Never raises. Once the file is full it says so, and then only counts the spans that it leaves out."""

    def __init__(self, root: Path, namespace: str) -> None:
        self._root = root
        self._namespace = namespace
        self._file: BinaryIO | None = None
        self._pieces: dict[bytes, int] = {}
        self._size = 0
        self._dropped = 0

    def on_start(self, span: ReadableSpan, parent_context: Context | None = None) -> None:
        if span.parent is None and self._file is None and span.context:
            with self._forgiving():
                self._file = folder.create(self._root)
                command, trace_id = (span.attributes or {}).get("grade.command"), format_trace_id(span.context.trace_id)
                self._write(_line(format=FORMAT, trace_id=trace_id, command=command, namespace=self._namespace))
                folder.prune(self._root)

    def on_end(self, span: ReadableSpan) -> None:
        if self._dropped:
            self._dropped += 1
        elif self._file:
            with self._forgiving():
                lines = b"".join(self._lines(span))
                if self._size + len(lines) > folder.RUN_BYTES - _ROOM_FOR_LAST_LINES:
                    lines, self._dropped = _line(full=True), 1
                self._write(lines)

    def shutdown(self) -> None:
        if self._file:
            with self._forgiving():
                self._write(_line(ended=True, dropped=self._dropped))
                self._file.close()
                folder.prune(self._root)

    def _lines(self, span: ReadableSpan) -> Iterator[bytes]:
        assert span.context
        attributes: dict[str, Any] = dict(span.attributes or {})
        if PROMPT in attributes:
            numbers = []
            for piece in _PIECE_START.split(attributes[PROMPT]):
                key = sha256(piece.encode()).digest()
                if key not in self._pieces:
                    self._pieces[key] = len(self._pieces)
                    yield _line(piece=self._pieces[key], text=piece)
                numbers.append(self._pieces[key])
            attributes[PROMPT] = numbers
        yield _line(
            span=attributes.pop(KIND),
            name=span.name,
            id=format_span_id(span.context.span_id),
            parent=span.parent and format_span_id(span.parent.span_id),
            review=attributes.pop(REVIEW, None),
            start=span.start_time,
            end=span.end_time,
            attributes=attributes,
        )

    def _write(self, data: bytes) -> None:
        assert self._file
        self._file.write(data)
        self._file.flush()
        self._size += len(data)

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            _log.warning("note: the trace of this run could not be written: %s", error)
            if self._file:
                with suppress(OSError):
                    self._file.close()
            self._file = None


def _line(**fields: Any) -> bytes:
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"
