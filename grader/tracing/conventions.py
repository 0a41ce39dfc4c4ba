"""Our spans in the terms of OpenTelemetry's GenAI semantic conventions."""

import json
from collections.abc import Mapping

from grader.tracing.spans import Settings, Value

KIND = "grade.span"
REVIEW = "grade.review"  # the id of the enclosing `document` span
PROMPT, ANSWER = "grade.prompt", "grade.answer"
AGENT, MODEL, PROVIDER = "gen_ai.agent.name", "gen_ai.request.model", "gen_ai.provider.name"
OPERATION = "gen_ai.operation.name"

# A span ends after those inside it, so each repeats these: what a killed run leaves still says what it was about.
INHERITED = frozenset({"grade.command", "grade.document", "grade.task", "grade.viewpoint", REVIEW, AGENT})

# All that a collector gets unless the user opts in. Whatever isn't listed may quote a document.
WITHOUT_TEXT = INHERITED | {
    *(KIND, MODEL, PROVIDER, OPERATION, "error.type", "gen_ai.workflow.name", "gen_ai.output.type"),
    *(f"gen_ai.usage.{name}_tokens" for name in ("input", "cache_read.input", "output")),
    *(f"grade.{name}" for name in ("documents", "round", "attempt", "max_attempts", "reused", "valid", "written")),
    *("grade.configuration", "grade.run"),
}

# litellm's prefixes, where the conventions have another name for the provider.
_PROVIDERS = {
    "azure": "azure.ai.openai",
    "azure_ai": "azure.ai.inference",
    "bedrock": "aws.bedrock",
    "gemini": "gcp.gemini",
    "mistral": "mistral_ai",
    "ollama_chat": "ollama",
    "vertex_ai": "gcp.vertex_ai",
    "watsonx": "ibm.watsonx.ai",
    "xai": "x_ai",
}


def _model_of(agent: str, settings: Settings) -> dict[str, Value]:
    name = settings.agents[agent].model if agent in settings.agents else agent
    if name is None:
        return {PROVIDER: "command", MODEL: agent}
    prefix, slash, model = name.partition("/")
    return {PROVIDER: _PROVIDERS.get(prefix, prefix), MODEL: model} if slash else {PROVIDER: "unknown", MODEL: name}


def describe(kind: str, attributes: Mapping[str, Value], settings: Settings) -> tuple[str, dict[str, Value]]:
    """A span's name, and the attributes that it gets beside those given."""
    agent = str(attributes.get(AGENT, ""))
    if kind == "run":
        command = attributes.get("grade.command", "run")
        workflow = f"grade {command}"
        more = {OPERATION: "invoke_workflow", "gen_ai.workflow.name": workflow, "grade.command": command}
        return f"invoke_workflow {workflow}", more
    if kind == "task":
        return f"invoke_agent {agent}", {OPERATION: "invoke_agent", **_model_of(agent, settings)}
    if kind == "attempt":
        model = _model_of(agent, settings)
        return f"chat {model[MODEL]}", {OPERATION: "chat", "gen_ai.output.type": "json", **model}
    return f"grade.{kind}", {}


def as_messages(attributes: Mapping[str, Value]) -> dict[str, Value]:
    """The attributes, with the prompt and the answer in the form that backends show as a conversation."""
    result = dict(attributes)
    for ours, theirs, message in (
        (PROMPT, "gen_ai.input.messages", {"role": "user"}),
        (ANSWER, "gen_ai.output.messages", {"role": "assistant", "finish_reason": result.get("grade.finish", "stop")}),
    ):
        if ours in result:
            parts = [{"type": "text", "content": result.pop(ours)}]
            result[theirs] = json.dumps([{**message, "parts": parts}], ensure_ascii=False)
    return result
