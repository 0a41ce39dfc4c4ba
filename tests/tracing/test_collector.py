import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from grader.tracing import collector
from tests.support.workspace import Scripted, answer, finding, reviewer

TEXT = "Retry as appropriate"


@pytest.fixture
def receiver(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            server.answering.wait()
            self.send_response(200 if self.path == "/v1/traces" else 404)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies, server.answering = [], threading.Event()
        server.answering.set()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.delenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", raising=False)
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.answering.set()
        server.shutdown()


def spans(receiver):
    requests = map(ExportTraceServiceRequest.FromString, receiver.bodies)
    return [
        span
        for each in requests
        for group in each.resource_spans
        for scope in group.scope_spans
        for span in scope.spans
    ]


def test_spans_arrive_without_a_word_of_the_document(space, receiver):
    space.run(Scripted(reviewer({"clarity": [finding(TEXT, f"{TEXT} is vague.")]}), "openai/gpt-5"))
    space.run(Scripted(lambda _: answer([finding(f"{TEXT}, twice", "Rejected, with its quote.")])), again=True)
    names = {"invoke_workflow grade run", "grade.document", "invoke_agent openai/gpt-5", "chat gpt-5", "grade.apply"}
    assert {*names, "grade.validation"} <= {span.name for span in spans(receiver)}
    assert any(span.status.code == span.status.STATUS_CODE_ERROR for span in spans(receiver))
    assert TEXT.encode() not in b"".join(receiver.bodies)


def test_the_text_goes_too_once_the_user_opts_in(space, receiver, monkeypatch):
    monkeypatch.setenv(collector.CAPTURE_VARIABLE, "true")
    agent = Scripted()
    space.run(agent, viewpoints=["clarity"])
    (chat,) = (span for span in spans(receiver) if span.kind == span.SPAN_KIND_CLIENT)
    sent = {each.key: each.value.string_value for each in chat.attributes}
    prompt = {"role": "user", "parts": [{"type": "text", "content": agent.asked[0].text}]}
    assert json.loads(sent["gen_ai.input.messages"]) == [prompt]
    assert json.loads(sent["gen_ai.output.messages"])[0]["parts"][0]["content"] == answer()


def test_without_an_endpoint_there_is_no_exporter(monkeypatch):
    for name in ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"):
        monkeypatch.delenv(name, raising=False)
    assert collector.collector() is None


@pytest.mark.parametrize(("name", "value"), [("OTEL_TRACES_EXPORTER", "none"), ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")])
def test_nothing_is_sent_where_the_settings_rule_it_out(space, receiver, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert (space.run(Scripted()).exit_code, receiver.bodies) == (0, [])


def test_a_collector_that_hangs_does_not_hold_the_run(space, receiver, monkeypatch):
    monkeypatch.setattr(collector, "_SECONDS_TO_FLUSH", 0.2)
    receiver.answering.clear()
    start = time.monotonic()
    assert space.run(Scripted()).exit_code == 0
    assert time.monotonic() - start < 8  # the exporter alone would wait for 10 s
