"""What only a fresh process shows: imports, stray output, connections and Ctrl-C."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from tests.support.server import Response, error, stall

PRELUDE = """
import sys
from tests.agents.calling import *
"""
# Notes, and refuses before it is made, any connection or name look-up but to the scripted server.
WATCH = """
from urllib.parse import urlsplit
named, strays = ("127.0.0.1", urlsplit(sys.argv[1]).port), []
def watch(event, args):
    address = args[1] if event == "socket.connect" else args if event == "socket.getaddrinfo" else named
    if tuple(address[:2]) != named:
        strays.append(str(address))
        raise PermissionError(address)
sys.addaudithook(watch)
"""


def start(code, *args, cwd=None):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LITELLM_")}
    environment["PYTHONPATH"] = str(Path(__file__).parents[2])
    command = [sys.executable, "-c", PRELUDE + code, *args]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, env=environment, cwd=cwd)


def test_opening_an_agent_imports_no_litellm():
    code = """
from grader.agents.budget import Budget
from grader.agents.spec import PriceSpec
agent = Budget(1).guard(agent_with(model="openai/m", context=8000, price=PriceSpec(1, 1)))
print(run(agent, agent.prompt_limit()), "litellm" in sys.modules)"""
    assert start(code).communicate(timeout=60) == ("6000 False\n", "")


def test_only_the_named_server_is_contacted_and_nothing_is_printed(server, tmp_path):
    (tmp_path / ".env").write_text("OPENAI_API_KEY=from-a-file\n")
    code = """
import json
outcomes = []
for model in ["openai/x", "ollama_chat/x", "hosted_vllm/meta-llama/Llama-3", "anthropic/claude-sonnet-4-5"]:
    outcomes += ask_all(agent_with(model=model, api_base=sys.argv[1], retries=0, concurrency=1), [REQUEST] * 2)
for model in ["gpt-5", "anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-flash", "groq/x", "nonsense/x"]:
    outcomes += ask_all(open_agent(model, {}), [REQUEST])
print(json.dumps([strays, [getattr(each, "text", str(each)) for each in outcomes]]))"""
    ollama = Response({"message": {"role": "assistant", "content": "{}"}})
    server.queue("{}", error(500), ollama, error(500), "{}", error(500), error(500), error(401))
    output, noise = start(WATCH + code, server.url, cwd=tmp_path).communicate(timeout=120)
    strays, outcomes = json.loads(output)
    assert (strays, noise) == ([], "")
    assert outcomes[0:6:2] == ["{}"] * 3
    for outcome, variable in zip(outcomes[8:12], ["OPENAI", "ANTHROPIC", "GEMINI", "GROQ"], strict=True):
        assert "no key; set" in outcome
        assert outcome.endswith(f"{variable}_API_KEY")
    assert "write provider/model" in outcomes[12]


def test_ctrl_c_ends_calls_in_flight_quietly(server):
    server.responder = lambda _: stall(120)
    code = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell ignores it
try:
    ask_all(agent_with(model="openai/x", api_base=sys.argv[1]), [REQUEST] * 40)
except KeyboardInterrupt:
    print("interrupted")"""
    process = start(code, server.api_base)
    while len(server.requests) < 32 and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=20) == ("interrupted\n", "")
