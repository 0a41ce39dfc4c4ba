"""What a failed call means. litellm's exception classes vary by provider, so the status and the words decide."""

import json
import re
import socket
import ssl
import time
from collections.abc import Iterator
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from enum import Enum, auto

from grader.agents.quoting import quotable


class Kind(Enum):
    KEY = auto()
    QUOTA = auto()
    NO_MODEL = auto()
    SETUP = auto()
    UNREACHABLE = auto()
    RATE_LIMIT = auto()
    TOO_LONG = auto()
    FILTERED = auto()
    FORMAT = auto()
    REJECTED = auto()
    SERVER = auto()
    FULL = auto()  # the calls in flight didn't fit the server's memory together
    DROPPED = auto()
    DEADLINE = auto()


@dataclass(frozen=True)
class Fault:
    kind: Kind
    said: str = ""
    retry_after: float | None = None


# The first row that fits wins: the kind, the statuses (none for any), and words to find (none for any).
_SIGNS: list[tuple[Kind, tuple[int, ...], str]] = [
    (Kind.FILTERED, (400, 403), r"ContentPolicyViolation|content_filter|requires moderation"),
    (Kind.KEY, (401, 403), ""),
    (Kind.KEY, (400, 500), r"api[ _]key not valid|API_KEY_INVALID|(missing|locate|default) ?credentials"),
    (Kind.QUOTA, (402,), ""),
    (Kind.QUOTA, (400, 429), r"insufficient_quota|credit balance|PerDay|reached your specified .*usage limits"),
    (Kind.TOO_LONG, (413,), ""),
    (Kind.TOO_LONG, (429,), r"request too large"),  # more than a minute's allowance, so waiting won't help
    (Kind.RATE_LIMIT, (429,), ""),
    (Kind.FULL, (500,), r"context size has been exceeded|KV cache"),
    (
        Kind.TOO_LONG,
        (400, 422, 500),
        r"ContextWindowExceeded|context[ _](length|window|size)|(prompt|input) is too long",
    ),
    (Kind.NO_MODEL, (400, 404, 422), r"model_not_found|(invalid|unknown|not a valid) model|model identifier"),
    (Kind.FORMAT, (400, 404, 422, 500, 501), r"response_format|json_schema|json_object|output_format|grammar"),
    (Kind.FORMAT, (400, 404, 422), r"schema|structured output|json mode|tool_choice|tool use"),
    (Kind.NO_MODEL, (404, 405), ""),
    (Kind.SETUP, (), r"UnsupportedParamsError|ImportError|ModuleNotFoundError"),
    (Kind.SETUP, (400,), r"(unsupported|unrecognized|unknown) (parameter|value|request argument)"),
    (Kind.SETUP, (500,), r"requires more system memory"),  # Ollama, for this model and context
    (Kind.REJECTED, (400, 422), ""),
    (Kind.DROPPED, (408, 504), ""),
    (Kind.DROPPED, (500,), r"APIConnectionError|Disconnected|RemoteProtocolError|ReadError"),
]
_NO_CONNECTION = ("ConnectError", "ConnectTimeout", "ClientConnectorError", "ConnectionTimeoutError", "ProxyError")


def classify(error: Exception, key: str | None) -> Fault:
    chain = list(_causes(error))
    status = getattr(error, "status_code", 500)
    words = " ".join(f"{type(cause).__name__} {cause} {getattr(cause, 'body', '')}" for cause in chain)
    said = quotable(_providers_words(str(error)), key=key)
    if any(_is_failure_to_connect(cause) for cause in chain):
        return Fault(Kind.UNREACHABLE, quotable(str(chain[-1]), key=key))
    for kind, statuses, pattern in _SIGNS:
        if (not statuses or status in statuses) and re.search(pattern, words, re.IGNORECASE):
            return Fault(kind, said, _retry_after(error, words))
    return Fault(Kind.SERVER, f"HTTP {status}: {said}", _retry_after(error, words))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _is_failure_to_connect(error: BaseException) -> bool:
    names = {kind.__name__ for kind in type(error).__mro__}
    if isinstance(error, (ConnectionRefusedError, socket.gaierror, ssl.SSLCertVerificationError)):
        return True
    return not names.isdisjoint(_NO_CONNECTION)


def _providers_words(message: str) -> str:
    message = message.partition("\nTraceback")[0]
    if found := re.search(r'"(?:message|error)":\s*("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")', message):
        return str(json.loads(found[1], strict=False))
    return re.sub(r"^(?:(?:litellm\.)?\w+(?:Error|Exception)(?::| -)? )+", "", message)


def _retry_after(error: Exception, words: str) -> float | None:
    headers = {name.lower(): value for name, value in (getattr(error, "litellm_response_headers", None) or {}).items()}
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := str(headers.get(name, "")).strip()):
            return float(value) * unit
    if date := parsedate_tz(headers.get("retry-after", "")):
        # By the server's clock, where it shows it: ours may be off.
        server_time = parsedate_tz(headers.get("date", ""))
        return max(0, mktime_tz(date) - (mktime_tz(server_time) if server_time else time.time()))
    if delay := re.search(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', words):  # Gemini sends no header
        return float(delay[1])
    return None
