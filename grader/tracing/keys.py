"""Keeping keys out of traces, wherever they turn up: in an error, an answer or a document."""

import os
import re
from collections.abc import Callable, Collection
from urllib.parse import unquote

HIDDEN = "[hidden]"
_SHORTEST = 8  # local servers are given words such as "ollama" for a key, and those stand in ordinary text
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?)(_|\d|$)", re.IGNORECASE)
_KEY_SHAPES = re.compile(
    r"\b(?:sk-|gsk_|xai-|hf_|gh[pousr]_|github_pat_|AIza)[\w*-]{16,}"
    r"|\bAKIA[A-Z0-9]{16}"
    r"|Bearer [\w.~+/=-]{20,}"
    r"|://[^/\s:@\"]{1,100}:[^/\s@\"]{1,200}(?=@)",
    re.ASCII,
)


def _hide_shape(match: re.Match[str]) -> str:
    return next((lead for lead in ("Bearer ", "://") if match[0].startswith(lead)), "") + HIDDEN


def key_hider(variables: Collection[str] = ()) -> Callable[[str], str]:
    """Hides what looks like a key, and the values of `variables` and of those that are named like a secret."""
    values = {value.strip() for name, value in os.environ.items() if name in variables or _SECRET_NAME.search(name)}
    for name in ("OTEL_EXPORTER_OTLP_HEADERS", "OTEL_EXPORTER_OTLP_TRACES_HEADERS"):
        values |= {unquote(header.partition("=")[2]).strip() for header in os.environ.get(name, "").split(",")}
    secrets = sorted((value for value in values if len(value) >= _SHORTEST), key=len, reverse=True)

    def hide(text: str) -> str:
        for secret in secrets:
            text = text.replace(secret, HIDDEN)
        return _KEY_SHAPES.sub(_hide_shape, text)

    return hide
