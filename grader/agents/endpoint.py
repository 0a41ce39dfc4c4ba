"""Where a model is, which key goes there, and what litellm knows of it."""

import difflib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.agents.base import AgentUnusableError, Price
from grader.agents.spec import AgentSpec

NO_KEY = "none"  # given nothing, litellm would fail, or send OpenAI's key to another server
OLLAMA = "ollama_chat"

_SELF_HOSTED = {OLLAMA, "hosted_vllm", "lm_studio", "llamafile", "litellm_proxy"}
_DEFAULT_BASES = {OLLAMA: "http://localhost:11434", "llamafile": "http://127.0.0.1:8080/v1"}
# Every customer has an address of their own, and litellm finds the credentials.
_CLOUDS = {
    "azure": "AZURE_API_KEY, AZURE_API_BASE and AZURE_API_VERSION",
    "azure_ai": "AZURE_AI_API_KEY and AZURE_AI_API_BASE",
    "bedrock": "AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
    "vertex_ai": "GOOGLE_APPLICATION_CREDENTIALS, VERTEXAI_PROJECT and VERTEXAI_LOCATION",
    "databricks": "DATABRICKS_API_KEY and DATABRICKS_API_BASE",
}
_PREFIXES = {OLLAMA: "OLLAMA", "cohere_chat": "COHERE", "perplexity": "PERPLEXITYAI"}


@dataclass(frozen=True)
class Endpoint:
    provider: str
    model: str  # without the provider
    base: str | None  # None for a hosted provider's usual address
    key: str | None = field(repr=False)  # None leaves it to litellm
    key_advice: str  # what to set
    facts: Mapping[str, Any]  # litellm's entry for the model, if it has one

    @property
    def is_own_server(self) -> bool:
        return self.base is not None and self.provider not in _CLOUDS


def base_of(provider: str, spec: AgentSpec) -> str | None:
    prefix = _prefix(provider)
    from_environment = os.environ.get(f"{prefix}_BASE_URL") or os.environ.get(f"{prefix}_API_BASE")
    return spec.api_base or from_environment or _DEFAULT_BASES.get(provider)


def split_name(model: str) -> tuple[str, str]:
    """The provider, or "" where litellm must work it out, and the rest."""
    provider, slash, rest = model.partition("/")
    # litellm's `ollama` wraps the prompt in a template of its own; `ollama_chat` reaches the same models.
    return (OLLAMA if provider == "ollama" else provider, rest) if slash else ("", model)


def locate(litellm: Any, name: str, spec: AgentSpec, other_names: Sequence[str]) -> Endpoint:
    provider, model = split_name(str(spec.model))
    if provider not in litellm.provider_list:
        try:
            model, provider, *_ = litellm.get_llm_provider(spec.model)
        except litellm.BadRequestError:
            raise AgentUnusableError(_unknown_name(name, spec, other_names)) from None
    base = base_of(provider, spec)
    variable = spec.api_key_env or f"{_prefix(provider)}_API_KEY"
    key = os.environ.get(variable, "").strip() or None
    advice = f"set {variable}"
    if key and not (key.isascii() and key.isprintable()):
        raise AgentUnusableError(f"{name}: {variable} holds a character that no key has; set it again")
    if provider in _SELF_HOSTED and not base:
        raise AgentUnusableError(f"{name}: set {_prefix(provider)}_API_BASE, or the agent's api_base in grade.yaml")
    if spec.api_key_env:
        return Endpoint(provider, model, base, key, advice, _facts(litellm, provider, model))
    if provider in _CLOUDS:
        key, advice = None, f"set {_CLOUDS[provider]}"
    elif spec.api_base and provider not in _SELF_HOSTED:
        # The provider's key is for the provider, unless the user says otherwise.
        key, advice = NO_KEY, f"set the agent's api_key_env in grade.yaml to the key's variable, such as {variable}"
    elif base:
        key = key or NO_KEY
    return Endpoint(provider, model, base, key, advice, _facts(litellm, provider, model))


def require_key(litellm: Any, name: str, spec: AgentSpec, endpoint: Endpoint) -> None:
    if endpoint.key:
        return
    if spec.api_key_env:
        raise AgentUnusableError(f"{name}: no key; {endpoint.key_advice}")
    if endpoint.provider not in _CLOUDS:
        found = litellm.validate_environment(f"{endpoint.provider}/{endpoint.model}")
        if not found["keys_in_environment"] and found["missing_keys"]:
            raise AgentUnusableError(f"{name}: no key; set {' or '.join(found['missing_keys'])}")


def listed_price(endpoint: Endpoint, tier: str | None) -> Price | None:
    def cost(item: str) -> float | None:
        return endpoint.facts.get(f"{item}_{tier}") or endpoint.facts.get(item)

    fresh, output = cost("input_cost_per_token"), cost("output_cost_per_token")
    if fresh is None or output is None:
        return None
    return Price(fresh, cost("cache_read_input_token_cost") or fresh, output)


def _prefix(provider: str) -> str:
    return _PREFIXES.get(provider, provider.upper())


def _facts(litellm: Any, provider: str, model: str) -> Mapping[str, Any]:
    if provider == OLLAMA:
        return {"input_cost_per_token": 0.0, "output_cost_per_token": 0.0}
    try:
        # The entry itself, because get_model_info gives an unknown price as 0.
        return dict(litellm.model_cost[litellm.get_model_info(model, provider)["key"]])
    except Exception:  # litellm raises a bare Exception for some unknown models
        return {}


def _unknown_name(name: str, spec: AgentSpec, other_names: Sequence[str]) -> str:
    advice = "write provider/model, such as openai/gpt-5 or ollama_chat/gemma3"
    if name != spec.model:
        return f"{name}: litellm knows no provider for model {spec.model!r}; {advice} (openai/ for any such server)"
    if nearest := difflib.get_close_matches(name, other_names, n=1):
        advice = f"did you mean {nearest[0]}?"
    return f"{name} is not an agent in grade.yaml, a preset or a model that litellm knows; {advice}"
