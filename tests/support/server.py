"""A scripted model server on loopback. It proves plumbing, never quality.

    with ScriptedServer(lambda request: '{"previous": [], "findings": []}') as server:
        server.queue(error(429, "Slow down", retry_after=1), stall())
        ...  # model "openai/scripted", api_base server.api_base, no key needed
        assert len(server.requests) == 3

Queued responses go first, one a request; after them the responder answers.
"""

import json
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NO_FINDINGS = '{"previous": [], "findings": []}'


@dataclass
class Received:
    path: str
    headers: dict  # names in lower case
    body: dict
    at: float = field(default_factory=time.monotonic)

    @property
    def prompt(self) -> str:
        contents = [message["content"] for message in self.body.get("messages", [])]
        return "".join(c if isinstance(c, str) else "".join(part.get("text", "") for part in c) for c in contents)


@dataclass
class Response:
    body: dict | str
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0  # seconds before the first byte
    drip: float = 0  # seconds of white space, a byte at a time, before the body
    hang_up: bool = False


def completion(text, *, finish_reason="stop", refusal=None, tokens=(100, 10), cached=0, delay=0) -> Response:
    """`tokens` is (prompt, reply), or None for a reply without usage."""
    message = {"role": "assistant", "content": text, "refusal": refusal}
    body = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
    }
    if tokens:
        body["usage"] = {
            "prompt_tokens": tokens[0],
            "completion_tokens": tokens[1],
            "total_tokens": sum(tokens),
            "prompt_tokens_details": {"cached_tokens": cached},
        }
    return Response(body, delay=delay)


def error(status, message="Scripted fault", *, code=None, retry_after=None) -> Response:
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Response({"error": {"message": message, "type": code or "error", "code": code}}, status, headers)


def stall(seconds=60) -> Response:
    """Keeps bytes coming, so that only a true deadline ends the call."""
    return Response(completion(NO_FINDINGS).body, drip=seconds)


def truncated() -> Response:
    return completion('{"previous": [], "findings": [{"quote": "', finish_reason="length")


def refusal() -> Response:
    return completion(None, refusal="I can't help with that.")


class ScriptedServer:
    """`requests` holds the calls to a model. `pages` answers other paths, such as /props; those go in `lookups`."""

    def __init__(self, responder: Callable[[Received], str | Response] = lambda _: NO_FINDINGS, *, latency=0.0):
        self.responder = responder
        self.latency = latency
        self.pages: dict[str, dict] = {}
        self.requests: list[Received] = []
        self.lookups: list[Received] = []
        self.in_flight = 0
        self.most_in_flight = 0
        self.stopping = threading.Event()
        self._queued: deque[str | Response] = deque()
        self._lock = threading.Lock()
        self._http = _Listener(("127.0.0.1", 0), _Handler)
        self._http.script = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self.api_base = f"{self.url}/v1"

    def queue(self, *responses: str | Response) -> None:
        self._queued.extend(responses)

    def __enter__(self) -> "ScriptedServer":
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_) -> None:
        self.stopping.set()
        self._http.shutdown()
        self._http.server_close()

    def answer(self, request: Received) -> Response:
        if not request.body.keys() & {"messages", "contents", "input"}:
            self.lookups.append(request)
            return Response(self.pages[request.path]) if request.path in self.pages else error(404, "No such page")
        with self._lock:
            self.requests.append(request)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
            queued = self._queued.popleft() if self._queued else None
        try:
            response = self.responder(request) if queued is None else queued
            if isinstance(response, str):
                response = completion(response, tokens=(len(request.prompt) // 4 + 1, len(response) // 4 + 1))
            self.stopping.wait(response.delay + (self.latency if response.status == 200 else 0))
            return response
        finally:
            with self._lock:
                self.in_flight -= 1


class _Listener(ThreadingHTTPServer):
    request_queue_size = 256
    script: ScriptedServer


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # the client gave up, which some tests ask of it
            self.close_connection = True

    def do_POST(self):
        script = self.server.script
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = script.answer(Received(self.path, headers, json.loads(sent or "{}")))
        if response.hang_up:
            self.close_connection = True
            return
        body = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        padding = int(response.drip * 20)
        self.send_response(response.status)
        for name, value in ({"Content-Type": "application/json"} | response.headers).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(padding + len(body)))
        self.end_headers()
        for _ in range(padding):
            self.wfile.write(b" ")
            script.stopping.wait(0.05)
        self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *_):
        pass
