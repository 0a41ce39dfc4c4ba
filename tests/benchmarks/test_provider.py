from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import click
import httpx
import pytest

from benchmarks import programs
from benchmarks.provider import Provider


def ask(provider, prompt):
    body = {"messages": [{"role": "user", "content": prompt}]}
    return httpx.post(f"{provider.api_base}/chat/completions", json=body, verify=False, trust_env=False)


def test_the_longest_answered_prefix_costs_a_tenth():
    with Provider(str.upper) as provider:
        for prompt in ("a" * 100 + "x", "a" * 50 + "z", "b" * 10, "a" * 100 + "y"):
            assert ask(provider, prompt).json()["choices"][0]["message"]["content"] == prompt.upper()
    assert (provider.ledger.answered, provider.ledger.sent, provider.ledger.cached) == (4, 263, 150)
    assert provider.ledger.billed == pytest.approx(113 + 15)


def test_a_request_that_is_still_unanswered_warms_nothing():
    both_arrived = Barrier(2, timeout=10)
    with Provider(lambda _: str(both_arrived.wait())) as provider, ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda prompt: ask(provider, prompt), ["same start, 1", "same start, 2"]))
    assert provider.ledger.billed == provider.ledger.sent == 26


def test_past_the_limit_requests_are_refused_and_not_billed(monkeypatch):
    with Provider(str, rate=2) as provider:
        clock = [provider._refilled]
        monkeypatch.setattr("benchmarks.provider.monotonic", lambda: clock[0])

        def statuses(after):
            clock[0] += after
            return [ask(provider, "text").status_code for _ in range(3)]

        assert statuses(after=0) == [200, 200, 429]
        assert statuses(after=0.6) == [200, 429, 429]
        assert statuses(after=60) == [200, 200, 429]
        assert ask(provider, "text").headers["Retry-After"] == "1"
    assert (provider.ledger.answered, provider.ledger.refused, provider.ledger.sent) == (5, 5, 20)


def test_promptfoo_is_not_started_where_there_is_a_network(monkeypatch, tmp_path):
    monkeypatch.setattr("socket.if_nameindex", lambda: [(1, "lo"), (2, "eth0")])
    monkeypatch.setattr(programs, "timed", lambda *_: pytest.fail("started"))
    with pytest.raises(click.ClickException, match="loopback"):
        programs.Programs(tmp_path).promptfoo(tmp_path, "eval")
