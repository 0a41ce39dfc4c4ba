"""An agent as `grade.yaml` describes it."""

import math
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

# litellm arguments that would undo a guarantee (the deadline, the budget, one provider), each with what to use instead.
_RESERVED_OPTIONS = {
    "api_key": "api_key_env",
    "api_base": "api_base",
    "base_url": "api_base",
    "model": "model",
    "custom_llm_provider": "model",
    "timeout": "timeout",
    "max_tokens": "max_output_tokens",
    "max_completion_tokens": "max_output_tokens",
    "num_predict": "max_output_tokens",
    "num_ctx": "context",
    "num_retries": "retries",
    "max_retries": "retries",
    **dict.fromkeys(("messages", "response_format", "stream", "n", "fallbacks", "context_window_fallback_dict"), ""),
}


@dataclass(frozen=True)
class PriceSpec:
    """US dollars a million tokens. `cached_input` is `input` unless given."""

    input: float
    output: float
    cached_input: float | None = None

    def __post_init__(self) -> None:
        if not all(0 <= dollars < math.inf for dollars in (self.input, self.output, self.cached_input or 0)):
            raise ValueError("a price must be 0 or more")


@dataclass(frozen=True)
class AgentSpec:
    """Exactly one of `model`, `command` and `preset`, and its settings.

    Attributes:
        model: A litellm model name, such as `openai/gpt-5`.
        command: A program and its arguments. It reads the task on stdin and prints the answer.
        preset: The name of a shipped command.
        args: Arguments to add to a preset's.
        api_base: The URL of the model's server.
        api_key_env: The name of the environment variable that holds the key.
        timeout: Seconds that one call may take.
        retries: How often a model's call is repeated after a passing fault. Rate limits don't use these up.
        concurrency: The most calls at once.
        context: The tokens that the agent can hold, prompt and reply together.
        max_output_tokens: The longest reply of a model, its reasoning included.
        price: The price of a model, where litellm doesn't know it or has it wrong.
        prefix_cache: False where the server has no prefix cache, so that a document's tasks all go at once.
        options: Further arguments to litellm, such as `reasoning_effort`.
    """

    model: str | None = None
    command: list[str] | None = None
    preset: str | None = None
    args: list[str] = field(default_factory=list)
    api_base: str | None = None
    api_key_env: str | None = None
    timeout: float = 300
    retries: int | None = None
    concurrency: int | None = None
    context: int | None = None
    max_output_tokens: int | None = None
    price: PriceSpec | None = None
    prefix_cache: bool | None = None
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        kinds = [kind for kind in ("model", "command", "preset") if getattr(self, kind) is not None]
        if len(kinds) != 1:
            raise ValueError("an agent needs exactly one of model, command and preset")
        if not (self.model or self.preset or (self.command and self.command[0])):
            raise ValueError(f"{kinds[0]} is empty")
        if self.args and not self.preset:
            raise ValueError("args applies only to a preset")
        for name in ("timeout", "concurrency", "context", "max_output_tokens"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise ValueError(f"{name} must be more than 0")
        if self.model:
            self._check_model_settings()
            return
        for name in ("api_base", "api_key_env", "retries", "max_output_tokens", "price", "prefix_cache", "options"):
            if getattr(self, name) not in (None, {}):
                raise ValueError(f"{name} applies only to a model")

    def _check_model_settings(self) -> None:
        if self.retries is not None and self.retries < 0:
            raise ValueError("retries must be 0 or more")
        if self.context and self.max_output_tokens and self.max_output_tokens >= self.context:
            raise ValueError("max_output_tokens must be less than context, which holds the prompt too")
        if self.api_key_env is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", self.api_key_env):
            raise ValueError("api_key_env must be the name of a variable, such as MY_API_KEY, not the key itself")
        if self.api_base is not None:
            url = urlsplit(self.api_base)
            if url.scheme not in ("http", "https") or not url.hostname:
                raise ValueError("api_base must be a URL, such as http://localhost:8080/v1")
            if url.password:
                raise ValueError("api_base must not hold a password; name the key's variable in api_key_env")
        for option in self.options:
            if (instead := _RESERVED_OPTIONS.get(option)) is not None:
                raise ValueError(f"options can't set {option}" + (f"; use the agent's {instead}" if instead else ""))
