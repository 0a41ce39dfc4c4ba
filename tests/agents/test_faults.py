"""Provider faults, through the real litellm."""

import socket
import time
from email.utils import formatdate

import pytest

from grader.agents.base import AgentError, AgentUnusableError, ContextExceededError
from grader.agents.registry import open_agent
from grader.agents.spec import AgentSpec
from tests.agents.calling import REQUEST, agent_with, ask, ask_all, ask_in_turn, model_at
from tests.support.server import NO_FINDINGS, Response, completion, error, refusal, stall, truncated

KEY = "k3y-0123456789abcdef"
PROVIDERS = ["openai/x", "anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-flash", "openrouter/a/b", "ollama_chat/x"]


@pytest.mark.parametrize("model", PROVIDERS)
def test_a_wrong_key_stops_at_once_and_is_not_echoed(server, monkeypatch, model):
    monkeypatch.setenv("TEAM_LOGIN", KEY)
    server.responder = lambda _: error(401, f"Incorrect API key provided: {KEY[:12]}***")
    errors = ask_all(model_at(server, model=model, api_key_env="TEAM_LOGIN", concurrency=1), [REQUEST] * 5)
    assert {type(each) for each in errors} == {AgentUnusableError}
    assert str(errors[-1]).endswith("set TEAM_LOGIN")
    assert "k3y" not in str(errors[-1])
    assert len(server.requests) == 1


def test_a_key_in_any_other_error_is_hidden(server, monkeypatch):
    monkeypatch.setenv("TEAM_LOGIN", KEY + "\n")
    server.queue(error(500, f"Upstream refused\nBearer {KEY} \x1b[2J"))
    with pytest.raises(AgentError, match=r"Upstream refused Bearer \[hidden\]\)$"):
        ask(model_at(server, api_key_env="TEAM_LOGIN", retries=0))
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"


def test_a_key_pasted_with_curly_quotes(server, monkeypatch):
    monkeypatch.setenv("TEAM_LOGIN", f"\u201c{KEY}\u201d")
    with pytest.raises(AgentUnusableError, match="TEAM_LOGIN holds a character that no key has"):
        ask(model_at(server, api_key_env="TEAM_LOGIN"))


def test_a_missing_key_names_its_variable(server):
    with pytest.raises(AgentUnusableError, match="no key; set TEAM_API_KEY"):
        ask(model_at(server, api_key_env="TEAM_API_KEY"))
    assert server.requests == server.lookups == []


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (error(404, "The model `scripted` does not exist"), "has no model 'scripted'.*check the model's name"),
        (error(400, "x is not a valid model ID"), "has no model"),
        (error(429, "You exceeded your current quota", code="insufficient_quota"), "quota is used up"),
        (error(400, "Your credit balance is too low"), "quota is used up"),
        (error(402, "Insufficient credits"), "quota is used up"),
        (error(429, retry_after=7200), "run again in 7200 s"),
        (error(401), "wants a key; set the agent's api_key_env"),
        (error(400, "Unsupported parameter: 'top_k'"), "check the agent's settings"),
    ],
)
def test_what_no_retry_can_mend_stops_the_run(server, response, words):
    server.queue(response)
    with pytest.raises(AgentUnusableError, match=words):
        ask(model_at(server))
    assert len(server.requests) == 1


def test_an_option_that_the_model_lacks(server):
    with pytest.raises(AgentUnusableError, match=r"temperature.*check the agent's settings"):
        ask(model_at(server, model="openai/gpt-5", options={"temperature": 0}))


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(AgentUnusableError, match="did you mean reviewer"):
        ask(open_agent("reveiwer", {"reviewer": AgentSpec(command=["cat"])}))


@pytest.mark.parametrize("model", PROVIDERS)
def test_a_server_that_is_not_running(model):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(AgentUnusableError, match=f"can't reach {address}.*start the server"):
            ask(agent_with(model=model, api_base=address))


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(server, as_date):
    responses = iter([lambda: error(429, retry_after=formatdate(time.time() + 1.99, usegmt=True) if as_date else 1)])
    server.responder = lambda _: next(responses, lambda: NO_FINDINGS)()
    assert ask(model_at(server, retries=0)).text == NO_FINDINGS
    first, second = server.requests
    assert second.at - first.at >= 1


def test_geminis_limit_by_the_minute_is_waited_out_though_it_speaks_of_quota(server, short_pauses):
    limited = {"error": {"message": "You exceeded your current quota", "details": [{"retryDelay": "0.3s"}]}}
    answer = {
        "candidates": [{"content": {"role": "model", "parts": [{"text": "{}"}]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 9, "candidatesTokenCount": 1, "totalTokenCount": 10},
    }
    server.queue(Response(limited, 429), Response(answer))
    assert ask(model_at(server, model="gemini/gemini-2.5-flash")).text == "{}"
    assert server.requests[1].at - server.requests[0].at >= 0.3


def test_a_rate_limit_that_never_lifts(server, short_pauses, monkeypatch):
    monkeypatch.setattr("grader.agents.retry._PATIENCE", 0)
    server.responder = lambda _: error(429)
    errors = ask_all(model_at(server, concurrency=4), [REQUEST] * 20)
    assert all(isinstance(each, AgentUnusableError) and "lets nothing through" in str(each) for each in errors)


def test_passing_faults_are_retried(server, short_pauses):
    server.queue(error(500), Response("", hang_up=True), error(529), Response("<html>Bad gateway</html>", 502))
    assert ask(model_at(server)).text == NO_FINDINGS
    assert len(server.requests) == 5


def test_a_lasting_500_fails_the_request(server, short_pauses):
    server.responder = lambda _: error(500, "Out of order")
    with pytest.raises(AgentError, match=r"failed \(HTTP 500: Out of order\)"):
        ask(model_at(server))
    assert len(server.requests) == 5


def test_a_server_that_fails_everything_stops_the_run(server):
    server.responder = lambda _: error(500)
    errors = ask_all(model_at(server, retries=0, concurrency=1), [REQUEST] * 40)
    assert "24 requests in a row failed" in str(errors[-1])
    assert len(server.requests) == 24


def test_the_deadline_ends_a_reply_that_keeps_trickling(server, short_pauses):
    server.responder = lambda _: stall()
    with pytest.raises(AgentError, match=r"no reply within 0\.3 s") as raised:
        ask(model_at(server, timeout=0.3))
    assert raised.value.may_be_billed
    assert 1 < len(server.requests) <= 3


@pytest.mark.parametrize(
    ("response", "problem"),
    [
        (truncated(), "truncated"),
        (refusal(), "refused to answer: I can't help with that."),
        (completion("", finish_reason="content_filter"), "content filter"),
        (error(400, "Filtered", code="content_filter"), "content filter"),
        (completion(" \n"), "empty"),
        (Response({"choices": []}), "empty"),
    ],
)
def test_replies_that_are_no_answer(server, response, problem):
    server.queue(response)
    assert problem in ask(model_at(server)).problem


def test_prose_is_left_to_the_validator(server):
    server.queue("Looks good to me!")
    reply = ask(model_at(server))
    assert (reply.text, reply.problem) == ("Looks good to me!", "")


@pytest.mark.parametrize(
    "response",
    [
        error(400, "This model's maximum context length is 8192 tokens"),
        error(400, "request (9031 tokens) exceeds the available context size (4096 tokens)"),
        error(400, "Trying to keep the first 9000 tokens, but the model is loaded with context length of only 4096"),
        error(413),
        error(429, "Request too large for x on tokens per min (TPM): Limit 6000, Requested 9000"),
    ],
)
def test_a_prompt_that_does_not_fit(server, response):
    server.queue(response)
    with pytest.raises(ContextExceededError):
        ask(model_at(server))
    assert len(server.requests) == 1


def formats(server):
    return [request.body.get("response_format", {}).get("type") for request in server.requests]


@pytest.mark.parametrize("complaint", ["response_format is not supported", "Invalid request"])
@pytest.mark.parametrize(
    ("taken", "sent"),
    [
        ("json_object", ["json_schema", "json_object", "json_object"]),
        (None, ["json_schema", "json_object", None, None]),
    ],
)
def test_a_rejected_format_is_given_up_once(server, complaint, taken, sent):
    server.responder = lambda _: NO_FINDINGS if formats(server)[-1] == taken else error(400, complaint)
    assert [reply.text for reply in ask_in_turn(model_at(server), [REQUEST] * 2)] == [NO_FINDINGS] * 2
    assert formats(server) == sent


def test_a_request_rejected_for_another_reason_keeps_the_schema(server):
    server.queue(*[error(400, "No")] * 3)
    failure, reply = ask_all(model_at(server, concurrency=1), [REQUEST] * 2)
    assert "rejected the request (No)" in str(failure)
    assert (reply.text, formats(server)[-1]) == (NO_FINDINGS, "json_schema")
