"""A recording: OpenTelemetry SDK spans, sent to the trace file and to any collector as they end."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import SpanLimits, TracerProvider
from opentelemetry.sdk.trace.sampling import ALWAYS_ON

from grader.tracing.collector import collector
from grader.tracing.conventions import INHERITED, KIND, REVIEW, describe
from grader.tracing.keys import key_hider
from grader.tracing.spans import Settings, Span, Value
from grader.tracing.writer import TraceFile

_log = logging.getLogger(__name__)


def start(root: Path, settings: Settings) -> Span:
    """The parent of a recording's spans. Ending it ends the recording."""
    if os.environ.get("OTEL_SDK_DISABLED", "").strip().lower() == "true":
        return Span()
    try:
        return _Recording(root, settings)
    except ValueError as error:  # a malformed OTEL_* variable
        _log.warning("note: this run is not traced: %s", error)
        return Span()


class _Recording(Span):
    def __init__(self, root: Path, settings: Settings) -> None:
        self.settings = settings
        self._hide = key_hider([agent.api_key_env for agent in settings.agents.values() if agent.api_key_env])
        resource = Resource.create({"service.name": os.environ.get("OTEL_SERVICE_NAME") or "grade"})
        # The audit needs every span whole, whatever sampler and limits the environment sets for other programs.
        unset = SpanLimits.UNSET
        limits = SpanLimits(max_span_attributes=unset, max_attribute_length=unset, max_span_attribute_length=unset)
        self._provider = TracerProvider(ALWAYS_ON, resource, shutdown_on_exit=False, span_limits=limits)
        self._provider.add_span_processor(TraceFile(root, settings.namespace))
        if remote := collector():
            self._provider.add_span_processor(remote)
        self.tracer = self._provider.get_tracer("grader")

    def clean(self, attributes: Mapping[str, Value]) -> dict[str, Value]:
        def text(value: str) -> str:
            return self._hide(value).encode(errors="replace").decode()  # half a surrogate pair can't be stored

        return {
            name: text(value)
            if isinstance(value, str)
            else value
            if isinstance(value, int | float)
            else [text(each) for each in value]
            for name, value in attributes.items()
        }

    def child(self, kind: str, attributes: Mapping[str, Value]) -> Span:
        return _Recorded(self, Context(), kind, attributes)

    def end(self, error: BaseException | None) -> None:
        self._provider.shutdown()


class _Recorded(Span):
    recorded = True

    def __init__(self, recording: _Recording, parent: Context, kind: str, attributes: Mapping[str, Value]) -> None:
        self._recording = recording
        given = recording.clean(attributes)
        name, more = describe(kind, given, recording.settings)
        given |= {**more, KIND: kind}
        role = trace.SpanKind.CLIENT if kind == "attempt" else trace.SpanKind.INTERNAL
        self._span = recording.tracer.start_span(name, parent, role, given)
        if kind == "document":
            given[REVIEW] = trace.format_span_id(self._span.get_span_context().span_id)
            self._span.set_attribute(REVIEW, given[REVIEW])
        self._inherited = {name: value for name, value in given.items() if name in INHERITED}

    def set(self, attributes: Mapping[str, Value]) -> None:
        self._span.set_attributes(self._recording.clean(attributes))

    def child(self, kind: str, attributes: Mapping[str, Value]) -> Span:
        context = trace.set_span_in_context(self._span, Context())
        return _Recorded(self._recording, context, kind, {**self._inherited, **attributes})

    def end(self, error: BaseException | None) -> None:
        if error is not None:
            # The message may quote a document, so it is an attribute that can be withheld, and not the status.
            self.set({"error.type": type(error).__name__, "grade.error": str(error)})
            self._span.set_status(trace.StatusCode.ERROR)
        self._span.end()
