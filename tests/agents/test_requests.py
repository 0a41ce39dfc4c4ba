"""What litellm really sends to each kind of provider, and what is made of the usage that comes back."""

import json
from dataclasses import replace

import pytest

from grader.agents.base import AgentUnusableError, Price
from grader.agents.library import litellm_now
from grader.agents.registry import open_agent
from tests.agents.calling import REQUEST, SCHEMA, ask, ask_in_turn, model_at
from tests.support.server import Response, completion, error

MARK = {"type": "ephemeral"}
EXPLICIT = {"mode": "explicit"}
MARKED = [{"type": "text", "text": REQUEST.shared, "cache_control": MARK}, {"type": "text", "text": REQUEST.own}]


def sent_to(server, model, **settings):
    server.queue(error(401))
    with pytest.raises(AgentUnusableError):
        ask(model_at(server, model=model, **settings))
    return server.requests[0].body


def test_an_openai_style_server_gets_the_text_and_the_schema_and_no_more(server):
    assert sent_to(server, "openai/scripted") == {
        "model": "scripted",
        "messages": [{"role": "user", "content": REQUEST.text}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": SCHEMA}},
    }


@pytest.mark.parametrize("model", ["anthropic/claude-sonnet-4-5", "openrouter/anthropic/claude-sonnet-4.5"])
def test_claude_gets_a_mark_after_the_shared_part(server, model):
    body = sent_to(server, model)
    assert body["messages"] == [{"role": "user", "content": MARKED}]
    assert json.dumps(SCHEMA["properties"]) in json.dumps(body)


def test_claude_on_vertex_gets_the_mark(server, monkeypatch):
    litellm_now()
    from litellm.llms.vertex_ai.vertex_llm_base import VertexBase

    async def signed_in(*_, **__):
        return "token", "project"

    monkeypatch.setattr(VertexBase, "_ensure_access_token", lambda *_, **__: ("token", "project"))
    monkeypatch.setattr(VertexBase, "_ensure_access_token_async", signed_in)
    options = {"vertex_project": "project", "vertex_location": "us-east5"}
    assert sent_to(server, "vertex_ai/claude-sonnet-4-5", options=options)["messages"][0]["content"] == MARKED


def test_claude_on_bedrock_gets_a_cache_point(server, monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "scripted")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    model = "bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0"
    body = sent_to(server, model, options={"aws_region_name": "us-east-1"})
    point = {"cachePoint": {"type": "default"}}
    assert body["messages"][0]["content"] == [{"text": REQUEST.shared}, point, {"text": REQUEST.own}]


@pytest.mark.parametrize("model", ["gemini/gemini-2.5-flash", "openrouter/google/gemini-2.5-flash", "openai/claude"])
def test_others_get_no_mark(server, model):
    assert "cache" not in json.dumps(sent_to(server, model)).lower()
    assert len(server.requests) == 1


def test_marks_can_be_switched_off(server):
    assert "cache_control" not in json.dumps(sent_to(server, "anthropic/claude-sonnet-4-5", prefix_cache=False))


def test_openai_gets_one_cache_key_a_document_and_a_mark_where_it_takes_one(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "scripted")
    monkeypatch.setattr(litellm_now(), "api_base", server.api_base)  # stands in for OpenAI's own address
    requests = [REQUEST, replace(REQUEST, own="Another viewpoint"), replace(REQUEST, shared="Another document")]
    ask_in_turn(open_agent("gpt-5", {}), requests)
    first, second, third = (request.body["prompt_cache_key"] for request in server.requests)
    assert first == second != third
    assert server.requests[0].body["messages"][0]["content"] == REQUEST.text

    ask(open_agent("openai/gpt-5.6", {}))
    newer = server.requests[-1].body
    assert [part.get("prompt_cache_breakpoint") for part in newer["messages"][0]["content"]] == [EXPLICIT, None]
    assert newer["prompt_cache_options"] == EXPLICIT


def test_options_and_the_longest_reply_are_passed_on(server):
    body = sent_to(server, "openai/gpt-5", options={"reasoning_effort": "low"}, max_output_tokens=900)
    assert (body["reasoning_effort"], body["max_completion_tokens"]) == ("low", 900)


@pytest.mark.parametrize("model", ["openai/x", "hosted_vllm/x", "ollama_chat/x", "lm_studio/x", "anthropic/x"])
def test_a_providers_key_is_not_sent_to_another_server(server, monkeypatch, model):
    monkeypatch.setenv("OPENAI_API_KEY", "for-the-provider")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "for-the-provider")
    sent_to(server, model)
    assert "for-the-provider" not in str(server.requests + server.lookups)


@pytest.mark.parametrize("variable", ["OPENAI_BASE_URL", "OPENAI_API_BASE"])
def test_an_address_and_a_key_from_the_environment_go_together(server, monkeypatch, variable):
    monkeypatch.setenv(variable, server.api_base)
    monkeypatch.setenv("OPENAI_API_KEY", "for-the-gateway")
    server.queue(error(401))
    with pytest.raises(AgentUnusableError, match=r"set OPENAI_API_KEY$"):
        ask(open_agent("openai/scripted", {}))
    assert server.requests[0].headers["authorization"] == "Bearer for-the-gateway"


def test_a_listed_price_counts_cached_tokens_for_less(server):
    server.queue(completion("{}", tokens=(1000, 100), cached=800))
    agent = model_at(server, model="openai/gpt-5")
    usage = ask(agent).usage
    assert (usage.requests, usage.input_tokens, usage.cached_tokens, usage.output_tokens) == (1, 1000, 800, 100)
    assert agent.price() == pytest.approx(Price(1.25e-6, 1.25e-7, 1e-5))
    assert usage.cost == pytest.approx(200 * 1.25e-6 + 800 * 1.25e-7 + 100 * 1e-5)


def test_anthropics_cache_reads_and_writes_are_counted(server):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 80, "cache_creation_input_tokens": 20, "output_tokens": 5}
    message = {"model": "claude-sonnet-4-5", "content": [{"type": "text", "text": "{}"}], "stop_reason": "end_turn"}
    server.queue(Response(message | {"usage": usage}), Response(message | {"usage": usage, "stop_reason": "refusal"}))
    reply, refused = ask_in_turn(model_at(server, model="anthropic/claude-sonnet-4-5"), [REQUEST] * 2)
    assert (reply.text, reply.usage.input_tokens, reply.usage.cached_tokens) == ("{}", 110, 80)
    assert reply.usage.cost == pytest.approx((10 * 3 + 80 * 0.3 + 20 * 3.75 + 5 * 15) / 1e6)
    assert refused.problem


@pytest.mark.parametrize("model", ["openai/scripted", "hosted_vllm/scripted", "openrouter/some/model"])
def test_an_unknown_price_is_not_zero(server, model):
    agent = model_at(server, model=model)
    assert agent.price() is None
    assert ask(agent).usage.cost is None


def test_missing_usage_is_estimated(server):
    server.queue(completion("{}", tokens=None))
    usage = ask(model_at(server, model="openai/gpt-5")).usage
    assert min(usage.input_tokens, usage.output_tokens, usage.cost) > 0
