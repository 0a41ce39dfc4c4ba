"""Opt-in: a whole run against a real llama-server. It proves the plumbing, not the quality.

GRADE_LLAMA_SERVER is the path of the program, and GRADE_GGUF that of a model, such as SmolLM2-135M-Instruct.
"""

import os
import socket
import subprocess
import time
from dataclasses import replace

import httpx
import pytest

from grader.agents.base import ContextExceededError
from tests.agents.calling import REQUEST, agent_with, ask, run
from tests.support.workspace import DOCUMENT, Workspace

PROGRAM, MODEL = os.environ.get("GRADE_LLAMA_SERVER"), os.environ.get("GRADE_GGUF")
pytestmark = pytest.mark.skipif(not (PROGRAM and MODEL), reason="set GRADE_LLAMA_SERVER and GRADE_GGUF")


@pytest.fixture(scope="module")
def settings():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [PROGRAM, "--host", "127.0.0.1", "--port", str(port), "-c", "4096", "-t", "1", "-m", MODEL]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not is_ready(port):
                assert process.poll() is None, "llama-server did not start"
                time.sleep(0.2)
            yield {"model": "openai/local", "api_base": f"http://127.0.0.1:{port}/v1"}
        finally:
            process.kill()


def is_ready(port):
    try:
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    except httpx.TransportError:
        return False


def test_a_whole_run_grades_and_hits_the_prefix_cache(settings, tmp_path):
    workspace = Workspace(tmp_path)
    workspace.write("doc.md", DOCUMENT)
    workspace.write("backup.md", "# Backup\n\n" + "".join(f"Disk {n} is copied at 0{n}:00.\n\n" for n in range(10)))
    # So small a model invents findings without end. The bias makes it close each list that the schema opens.
    agent = settings | {"max_output_tokens": 60, "options": {"temperature": 0, "logit_bias": {"]": 100, " []": 100}}}
    workspace.configure(agents={"local": agent}, viewpoints={"only": ["clarity", "focus", "conciseness"]})

    result = workspace.run("local")

    usage = result.usage["local"]
    print(usage)
    assert not [document.error for document in result.documents if document.error]
    assert workspace.cli("check").exit_code == 0
    assert "graded_by: local" in workspace.read().replace('"', "")
    assert usage.requests == 6
    assert usage.cached_tokens > usage.input_tokens * 0.4


def test_its_context_is_found_and_its_refusal_understood(settings):
    agent = agent_with(**settings)
    assert run(agent, agent.prompt_limit()) == 3072
    with pytest.raises(ContextExceededError, match="4096"):
        ask(agent_with(**settings), replace(REQUEST, shared="word " * 9000))


def test_a_reply_that_runs_out_of_room_is_no_answer(settings):
    assert "truncated" in ask(agent_with(**settings, max_output_tokens=2)).problem
