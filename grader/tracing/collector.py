"""Sending spans to an OTLP collector, where the standard variables name one."""

import logging
import os
from threading import Thread
from typing import Any

from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor

from grader.tracing.conventions import WITHOUT_TEXT, as_messages

CAPTURE_VARIABLE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
_SECONDS_TO_FLUSH = 3
_log = logging.getLogger(__name__)


def _setting(name: str) -> str:
    return (
        os.environ.get(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or os.environ.get(f"OTEL_EXPORTER_OTLP_{name}", "")
    ).strip()


def collector() -> SpanProcessor | None:
    exporters = (os.environ.get("OTEL_TRACES_EXPORTER") or "otlp").lower().replace(" ", "").split(",")
    if not _setting("ENDPOINT") or "otlp" not in exporters:
        return None
    if _setting("PROTOCOL") not in ("", "http/protobuf"):
        _log.warning("note: no spans go to the collector: grade speaks http/protobuf, not %s", _setting("PROTOCOL"))
        return None
    try:
        return _Collector()
    except Exception as error:  # the exporter raises several kinds for a bad setting, and none is worth a run
        _log.warning("note: no spans go to the collector: %s", error)
        return None


class _Collector(SpanProcessor):
    def __init__(self) -> None:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        self._with_text = os.environ.get(CAPTURE_VARIABLE, "").lower() in ("true", "span_only", "span_and_event")
        # Prompts are large, and receivers limit the size of a request.
        self._batches = BatchSpanProcessor(OTLPSpanExporter(), max_export_batch_size=32 if self._with_text else None)

    def on_end(self, span: ReadableSpan) -> None:
        every: dict[str, Any] = dict(span.attributes or {})
        sent = as_messages(every) if self._with_text else {name: every[name] for name in every if name in WITHOUT_TEXT}
        self._batches.on_end(
            ReadableSpan(
                span.name,
                span.context,
                span.parent,
                span.resource,
                sent,
                kind=span.kind,
                status=span.status,
                start_time=span.start_time,
                end_time=span.end_time,
                instrumentation_scope=span.instrumentation_scope,
            )
        )

    def shutdown(self) -> None:
        """A collector that is down would otherwise hold the command up through all of the exporter's retries."""
        flushing = Thread(target=self._batches.shutdown, daemon=True)
        flushing.start()
        flushing.join(_SECONDS_TO_FLUSH)
        if flushing.is_alive():
            _log.warning("note: the collector did not take all spans within %d s", _SECONDS_TO_FLUSH)
