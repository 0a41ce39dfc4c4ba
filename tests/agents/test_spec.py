import pytest

from grader.agents.base import AgentUnusableError
from grader.agents.registry import open_agent
from grader.agents.spec import AgentSpec, PriceSpec
from tests.agents.calling import agent_with


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "exactly one"),
        ({"model": "m", "preset": "claude"}, "exactly one"),
        ({"command": []}, "command is empty"),
        ({"command": ["x"], "api_base": "http://localhost"}, "only to a model"),
        ({"model": "m", "args": ["-v"]}, "only to a preset"),
        ({"model": "m", "timeout": float("nan")}, "timeout must be more than 0"),
        ({"model": "m", "concurrency": 0}, "concurrency must be more than 0"),
        ({"model": "m", "context": 100, "max_output_tokens": 100}, "less than context"),
        ({"model": "m", "api_base": "localhost:8080"}, "must be a URL"),
        ({"model": "m", "api_base": "http://me:s3cret@localhost"}, "must not hold a password"),
        ({"model": "m", "api_key_env": "gsk_s3cret"}, "not the key itself"),
        ({"model": "m", "options": {"api_key": "s3cret"}}, "use the agent's api_key_env"),
        ({"model": "m", "options": {"fallbacks": ["other"]}}, "can't set fallbacks"),
    ],
)
def test_bad_settings(settings, words):
    with pytest.raises(ValueError, match=words) as raised:
        AgentSpec(**settings)
    assert "s3cret" not in str(raised.value)


def test_a_negative_price():
    with pytest.raises(ValueError, match="0 or more"):
        PriceSpec(-1, 1)


def test_a_configured_name_hides_a_preset():
    assert not open_agent("claude", {}).caches_prefix
    assert open_agent("claude", {"claude": AgentSpec(model="anthropic/claude-sonnet-4-5")}).caches_prefix


def test_an_unknown_preset_and_an_empty_name():
    with pytest.raises(AgentUnusableError, match="choose from claude, codex"):
        agent_with(preset="other")
    with pytest.raises(AgentUnusableError, match="empty"):
        open_agent("", {})


def test_identity_holds_what_can_change_an_answer():
    plain = agent_with(model="openai/m").identity
    assert agent_with(model="openai/m", timeout=9, retries=0, concurrency=2, api_key_env="K").identity == plain
    for change in ({"model": "openai/n"}, {"api_base": "http://localhost"}, {"options": {"seed": 1}}):
        assert agent_with(**{"model": "openai/m"} | change).identity != plain
