"""One call's arguments for litellm, and its response as a Reply."""

import hashlib
from typing import Any

from grader.agents.base import Price, Reply, Request, Usage
from grader.agents.endpoint import OLLAMA
from grader.agents.quoting import quotable
from grader.agents.servers import Server
from grader.agents.sizes import REPLY_ROOM
from grader.agents.spec import AgentSpec
from grader.grading.tokens import estimate_tokens

FORMATS: tuple[str | None, ...] = ("json_schema", "json_object", None)  # from the strictest down
FILTERED = "the provider's content filter withheld the reply"

_SERVING_CLAUDE = {"anthropic", "bedrock", "vertex_ai", "azure_ai", "openrouter", "litellm_proxy"}
_SERVING_GPT = {"openai", "azure", "azure_ai"}


def arguments(request: Request, server: Server, spec: AgentSpec, reply_format: str | None) -> dict[str, Any]:
    endpoint = server.endpoint
    is_claude = endpoint.provider == "anthropic" or (
        endpoint.provider in _SERVING_CLAUDE and "claude" in endpoint.model.lower()
    )
    content: Any = request.text
    sent: dict[str, Any] = {}
    if spec.prefix_cache is not False and request.shared.strip() and request.own.strip():
        # Only those that cache no other way get a mark: Gemini would turn one into extra requests.
        if is_claude:
            content = _marked(request, cache_control={"type": "ephemeral"})
        elif endpoint.provider in _SERVING_GPT and not endpoint.is_own_server:
            if endpoint.provider == "openai":
                # It routes by a prompt's opening, which all documents share; the key keeps each on one machine.
                sent["prompt_cache_key"] = hashlib.sha256(request.shared.encode()).hexdigest()[:32]
            if endpoint.facts.get("supports_prompt_cache_breakpoint"):  # GPT-5.6 and later
                content = _marked(request, prompt_cache_breakpoint={"mode": "explicit"})
                sent["prompt_cache_options"] = {"mode": "explicit"}  # no paying to store what no other task shares
    if reply_format:
        sent["response_format"] = {"type": reply_format}
    if reply_format == "json_schema":
        sent["response_format"]["json_schema"] = {"name": "answer", "strict": True, "schema": dict(request.schema)}
    if longest := _longest_reply(request, server, spec, is_claude):
        sent["max_tokens"] = longest
    if endpoint.provider == OLLAMA:
        sent |= {"num_ctx": server.context, "extra_body": {"truncate": False, "shift": False}}
    return {
        **sent,
        **spec.options,
        "model": f"{endpoint.provider}/{endpoint.model}",
        "messages": [{"role": "user", "content": content}],
        "api_base": endpoint.base,
        "api_key": endpoint.key,
        "num_retries": 0,
        "max_retries": 0,
    }


def _marked(request: Request, **mark: object) -> list[dict[str, object]]:
    return [{"type": "text", "text": request.shared, **mark}, {"type": "text", "text": request.own}]


def _longest_reply(request: Request, server: Server, spec: AgentSpec, is_claude: bool) -> int | None:
    """None where nothing calls for a bound, since OpenAI counts one against the rate limit."""
    fills_context = server.endpoint.is_own_server and server.context
    bounds = [request.max_output_tokens, spec.max_output_tokens or (REPLY_ROOM if is_claude or fills_context else None)]
    if not any(bounds):
        return None
    bounds.append(server.endpoint.facts.get("max_output_tokens"))
    if server.context:
        bounds.append(max(server.context - estimate_tokens(request.text), server.context // 8))
    return min(bound for bound in bounds if bound)


def reply_from(response: Any, request: Request, price: Price | None, *, price_is_listed: bool) -> Reply:
    text, problem = _text_and_problem(response.choices[0]) if response.choices else ("", "the reply is empty")
    reported = getattr(response, "usage", None)
    input_tokens = getattr(reported, "prompt_tokens", 0)
    output_tokens = getattr(reported, "completion_tokens", 0)
    cached = getattr(getattr(reported, "prompt_tokens_details", None), "cached_tokens", 0) or 0
    # litellm's own sum also knows cache writes, long-prompt rates and what OpenRouter says it charged.
    cost = response._hidden_params.get("response_cost") if price_is_listed and input_tokens else None
    input_tokens = max(input_tokens or estimate_tokens(request.text), cached)
    output_tokens = output_tokens or (estimate_tokens(text) if text else 0)
    if not cost:
        cost = price.of(input_tokens, cached, output_tokens) if price else None
    return Reply(text, Usage(1, input_tokens, cached, output_tokens, cost), problem)


def _text_and_problem(choice: Any) -> tuple[str, str]:
    text = choice.message.content or ""
    if refusal := getattr(choice.message, "refusal", None):
        return text, f"the model refused to answer: {quotable(refusal)}"
    if choice.finish_reason == "length":
        return text, "the reply was truncated at the length limit; answer more briefly"
    if choice.finish_reason == "content_filter":
        return text, FILTERED
    return text, "" if text.strip() else "the reply is empty"
