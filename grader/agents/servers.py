"""Asking a self-hosted server what it is and how much it holds. No question carries any of a document."""

import re
from dataclasses import dataclass, replace
from typing import Any

import httpx

from grader.agents.endpoint import NO_KEY, OLLAMA, Endpoint

# Ollama sets memory aside for the whole context, and loads the model anew whenever the size changes.
_OLLAMA_CONTEXT = 16_384


@dataclass(frozen=True)
class Server:
    endpoint: Endpoint
    context: int | None = None
    concurrency: int | None = None


async def survey(endpoint: Endpoint, wanted_context: int | None) -> Server:
    """A server that won't say is no fault: the first real request shows whether it works."""
    if not endpoint.is_own_server or endpoint.provider in ("anthropic", "gemini"):
        return Server(endpoint, wanted_context)
    base = str(endpoint.base).rstrip("/")
    root = re.sub(r"/(v1|api/chat)$", "", base)
    headers = {} if endpoint.key in (None, NO_KEY) else {"Authorization": f"Bearer {endpoint.key}"}
    # Loading the certificates takes longer than a local server's answer.
    async with httpx.AsyncClient(headers=headers, timeout=5, verify=base.startswith("https")) as client:
        listed = {} if endpoint.provider == OLLAMA else _entry(await _ask(client, f"{base}/models"), endpoint.model)
        if endpoint.provider == OLLAMA or listed.get("owned_by") == "library":
            shown = await _ask(client, f"{root}/api/show", {"model": endpoint.model})
            if shown or endpoint.provider == OLLAMA:
                # Only Ollama's own API takes a context size; its OpenAI-style one cuts at the default.
                return Server(replace(endpoint, provider=OLLAMA, base=root), _ollama_context(shown, wanted_context), 1)
        if listed.get("owned_by") == "llamacpp":
            settings = _table(await _ask(client, f"{root}/props"), "default_generation_settings")
            # Its slots share one context by default, and each has its own prefix cache.
            return Server(endpoint, _least(wanted_context, settings.get("n_ctx")), 1)
    return Server(endpoint, _least(wanted_context, listed.get("max_model_len"), listed.get("context_length")))


async def _ask(client: httpx.AsyncClient, url: str, body: object = None) -> dict[str, Any]:
    try:
        answer = (await client.request("POST" if body else "GET", url, json=body)).raise_for_status().json()
    except (httpx.HTTPError, httpx.InvalidURL, ValueError):
        return {}
    return answer if isinstance(answer, dict) else {}


def _entry(listing: dict[str, Any], model: str) -> dict[str, Any]:
    data = listing.get("data")
    entries = [entry for entry in data if isinstance(entry, dict)] if isinstance(data, list) else []
    named = [entry for entry in entries if entry.get("id") in (model, f"{model}:latest")]
    return named[0] if named else entries[0] if len(entries) == 1 else {}  # llama-server answers to any name


def _ollama_context(shown: dict[str, Any], wanted: int | None) -> int | None:
    trained = [size for key, size in _table(shown, "model_info").items() if re.fullmatch(r"[^.]+\.context_length", key)]
    in_modelfile = re.search(r"^num_ctx\s+(\d+)", str(shown.get("parameters")), re.MULTILINE)
    return _least(wanted or max(int(in_modelfile[1]) if in_modelfile else 0, _OLLAMA_CONTEXT), *trained)


def _table(answer: dict[str, Any], key: str) -> dict[str, Any]:
    return value if isinstance(value := answer.get(key), dict) else {}


def _least(*sizes: object) -> int | None:
    return min((size for size in sizes if isinstance(size, int) and size > 0), default=None)
