"""Provider faults as a user of `grade run` meets them."""

import pytest

from tests.support.server import NO_FINDINGS, error, refusal, stall, truncated
from tests.support.workspace import DOCUMENT, Workspace


@pytest.fixture
def project(tmp_path, server):
    workspace = Workspace(tmp_path)
    workspace.write("doc.md", DOCUMENT)

    def with_agent(**settings):
        agent = {"model": "openai/scripted", "api_base": server.api_base} | settings
        workspace.configure(agents={"local": agent}, viewpoints={"only": ["clarity", "focus"]})
        return workspace

    return with_agent


@pytest.mark.parametrize(
    ("response", "reason", "requests"),
    [
        (error(401), "wants a key; set the agent's api_key_env", 1),
        (error(404), "has no model 'scripted'", 1),
        (error(429, retry_after=3600), "run again in 3600 s", 1),
        (error(500, "Out of order"), "HTTP 500: Out of order", 10),
        (truncated(), "truncated", 6),
        (refusal(), "refused to answer", 6),
        ("The document looks fine.", "JSON", 6),
    ],
)
def test_a_fault_is_explained_and_leaves_the_document(project, server, short_pauses, response, reason, requests):
    server.responder = lambda _: response
    workspace = project()
    result = workspace.cli("run", "--agent", "local")
    assert (result.exit_code, workspace.read(), len(server.requests)) == (2, DOCUMENT, requests)
    assert reason in result.output


@pytest.mark.parametrize("option", ["--agent", "--referee"])
def test_a_misspelt_later_agent_stops_the_run_before_any_request(project, server, option):
    result = project().cli("run", "--agent", "local", option, "locla")
    assert (result.exit_code, server.requests) == (2, [])
    assert "did you mean local?" in result.output


def test_a_misspelt_judge_stops_an_evaluation_before_any_request(project, server):
    server.responder = lambda _: NO_FINDINGS
    result = project().cli("eval", "compare", "local", "local", "--judge", "locla")
    assert (result.exit_code, server.requests) == (2, [])
    assert "did you mean local?" in result.output


def test_a_stalled_reply(project, server):
    server.responder = lambda _: stall()
    workspace = project(timeout=0.3, retries=0)
    result = workspace.cli("run", "--agent", "local")
    assert (result.exit_code, workspace.read()) == (2, DOCUMENT)
    assert "no reply within 0.3 s" in result.output


def test_a_run_comes_through_passing_faults(project, server, short_pauses):
    server.queue(error(429, retry_after=0.1), error(500), truncated(), f"Here you are:\n```json\n{NO_FINDINGS}\n```")
    workspace = project()
    assert workspace.cli("run", "--agent", "local").exit_code == 0
    assert workspace.checked()["verdict"] == "pass"


def test_max_cost_stops_and_a_second_run_resumes(project, server):
    server.responder = lambda _: NO_FINDINGS + " " * 4000
    workspace = project(price={"input": 0, "output": 10}, max_output_tokens=1100)
    result = workspace.cli("run", "--agent", "local", "--max-cost", 0.015)
    assert (result.exit_code, workspace.read(), len(server.requests)) == (2, DOCUMENT, 1)
    assert "--max-cost $0.015 is reached" in result.output
    assert workspace.cli("run", "--agent", "local", "--max-cost", 0.015).exit_code == 0
    assert len(server.requests) == 2
