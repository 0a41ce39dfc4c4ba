"""Small contexts and slow queues."""

import threading
import time
from dataclasses import replace

import pytest

from grader.agents.base import AgentError, ContextExceededError
from grader.agents.sizes import CutDetector
from tests.agents.calling import REQUEST, ask, ask_all, ask_in_turn, model_at, run
from tests.support.server import NO_FINDINGS, Response, completion, error, stall

SENTENCE = "The export starts at two and ends before the morning shift. "  # about 12 tokens
OLLAMA_REPLY = Response({"message": {"role": "assistant", "content": "{}"}, "prompt_eval_count": 9, "eval_count": 2})


def sized(sentences):
    return replace(REQUEST, shared=SENTENCE * sentences)


def limit_of(agent):
    return run(agent, agent.prompt_limit())


def test_the_context_of_llama_server_and_vllm_is_asked_for(server):
    server.pages = {
        "/v1/models": {"data": [{"id": "any.gguf", "owned_by": "llamacpp"}]},
        "/props": {"default_generation_settings": {"n_ctx": 4096}},
    }
    assert limit_of(model_at(server)) == 3072
    server.pages = {"/v1/models": {"data": [{"id": "other"}, {"id": "scripted", "max_model_len": 8192}]}}
    assert limit_of(model_at(server)) == 6144
    assert limit_of(model_at(server, max_output_tokens=1000)) == 7192


@pytest.mark.parametrize("listing", [{"data": None}, {"data": [1, {"max_model_len": "big"}]}, "<html>", "[]"])
def test_a_server_that_does_not_say_still_works(server, listing):
    server.pages = {"/v1/models": listing}
    assert limit_of(model_at(server, model="openai/gpt-4o")) == 128_000 - 16_384


@pytest.mark.parametrize(
    ("trained", "modelfile", "configured", "expected"),
    [(131072, "", None, 16384), (8192, "", None, 8192), (131072, "num_ctx 40000", None, 40000), (8192, "", 9999, 8192)],
)
@pytest.mark.parametrize("provider", ["ollama_chat", "ollama", "openai"])
def test_ollama_gets_one_context_size_that_fits(server, provider, trained, modelfile, configured, expected):
    server.pages = {
        "/v1/models": {"data": [{"id": "small:latest", "owned_by": "library"}]},
        "/api/show": {"model_info": {"small.context_length": trained}, "parameters": modelfile},
    }
    server.responder = lambda _: OLLAMA_REPLY
    base = server.api_base if provider == "openai" else server.url
    ask_in_turn(model_at(server, model=f"{provider}/small", api_base=base, context=configured), [sized(1), sized(300)])
    assert [(each.path, each.body["options"]["num_ctx"]) for each in server.requests] == [("/api/chat", expected)] * 2
    body = server.requests[0].body
    assert (body["format"], body["truncate"], body["shift"]) == (REQUEST.schema, False, False)


def test_ollama_is_not_sent_what_it_would_cut(server):
    with pytest.raises(ContextExceededError):
        ask(model_at(server, model="ollama_chat/small", api_base=server.url, context=2048), sized(300))
    assert server.requests == []


@pytest.mark.parametrize("context", [2048, 2050, 4096, 3000])
def test_a_prompt_that_was_cut_is_an_error(server, context):
    server.responder = lambda request: completion("{}", tokens=(min(len(request.prompt) // 5, context), 2))
    short, long = ask_all(model_at(server, concurrency=1), [sized(50), sized(600)])
    assert short.text == "{}"
    assert isinstance(long, ContextExceededError)
    assert f"reading {context} tokens" in str(long)


def test_a_cut_at_a_default_context_shows_on_the_first_reply():
    assert CutDetector().was_cut(SENTENCE * 400, 4096)
    assert CutDetector().was_cut("夜間の出力は二時に始まる。" * 800, 4096)


@pytest.mark.parametrize("constant", [1, 100, 1000, 1024, 2000, 5000])
def test_a_constant_count_is_no_sign_of_a_cut(constant):
    detector = CutDetector()
    assert not any(detector.was_cut(SENTENCE * size, constant) for size in (10, 2000, 50, 9000))


def test_text_that_makes_few_tokens_is_no_sign_of_a_cut():
    detector = CutDetector()
    padded_table = ("| a" + " " * 200 + "|\n|" + "-" * 200 + "|\n") * 100
    assert not detector.was_cut(SENTENCE, 12)
    assert not detector.was_cut(padded_table, 1500)


def test_waiting_in_the_servers_queue_is_not_a_missed_deadline(server):
    one_at_a_time = threading.Lock()

    def slowly(_):
        with one_at_a_time:
            time.sleep(0.1)
        return NO_FINDINGS

    server.responder = slowly
    replies = ask_all(model_at(server, timeout=1, retries=0), [REQUEST] * 24)
    assert [reply.text for reply in replies] == [NO_FINDINGS] * 24


def test_a_stalled_call_ends_though_others_are_answered(server):
    server.queue(stall())
    replies = ask_all(model_at(server, timeout=1, retries=0, concurrency=4), [REQUEST] * 12)
    assert [type(reply) for reply in replies].count(AgentError) == 1


def test_calls_that_do_not_fit_together_are_sent_apart(server, short_pauses):
    server.latency = 0.03
    full = error(500, "Context size has been exceeded.")
    server.responder = lambda _: full if server.in_flight > 2 else NO_FINDINGS
    assert [reply.text for reply in ask_all(model_at(server), [REQUEST] * 16)] == [NO_FINDINGS] * 16


@pytest.mark.parametrize(("cap", "expected"), [(None, 32), (5, 5)])
def test_concurrency_starts_at_the_cap(server, cap, expected):
    together = threading.Barrier(expected, timeout=20)
    server.responder = lambda _: str(together.wait())
    replies = ask_all(model_at(server, concurrency=cap, retries=0), [REQUEST] * expected * 2)
    assert all(reply.text.isdigit() for reply in replies)
    assert server.most_in_flight == expected
