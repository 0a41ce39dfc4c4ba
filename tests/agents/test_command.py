import asyncio
import json
import os
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from grader.agents.base import AgentError, AgentUnusableError
from grader.agents.registry import open_agent, presets
from tests.agents.calling import REQUEST, agent_with, ask

ECHO = """import json, os, sys
task = sys.stdin.buffer.read().decode()
print(json.dumps({"task": task, "args": sys.argv[1:], "folder": os.getcwd(), "files": os.listdir()}))"""
FAMILY = """import os, subprocess, sys, time
sleep = [sys.executable, "-c", "import time; time.sleep(60)"]
children = [subprocess.Popen(sleep), subprocess.Popen(sleep, start_new_session=True)]
print(os.getpid(), *[child.pid for child in children], file=open(sys.argv[1], "w"), flush=True)
time.sleep(60)"""


def python(code, *args, **settings):
    return agent_with(command=[sys.executable, "-c", code, *map(str, args)], **settings)


def executable(path):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!{sys.executable}\n{ECHO}")
    path.chmod(0o755)


def assert_ended(pids):
    assert pids
    for _ in range(100):
        try:
            pids = [
                pid for pid in pids if psutil.pid_exists(int(pid)) and psutil.Process(int(pid)).status() != "zombie"
            ]
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.02 if pids else 0)
    assert pids == []


def test_the_task_goes_to_stdin_in_an_empty_folder_with_no_shell():
    request = replace(REQUEST, shared="夜間の出力\r\n" * 20_000)
    reply = ask(python(ECHO, "$HOME; *", ""), request)
    seen = json.loads(reply.text)
    assert (seen["task"], seen["args"], seen["files"]) == (request.text, ["$HOME; *", ""], [])
    assert not Path(seen["folder"]).exists()
    assert reply.usage.cost is None


def test_relative_paths_start_at_the_root(tmp_path):
    executable(tmp_path / "tools" / "review")
    executable(tmp_path / "review.py")
    (tmp_path / "docs").mkdir()
    for command in (["tools/review"], ["./tools/review"], [sys.executable, "review.py"]):
        reply = ask(agent_with(tmp_path, command=[*command, "docs", "openai/gpt-5"]))
        assert json.loads(reply.text)["args"] == ["docs", "openai/gpt-5"]


def test_an_edited_script_is_another_agent(tmp_path):
    executable(tmp_path / "review.py")
    before = agent_with(tmp_path, command=["python", "review.py"]).identity
    assert agent_with(tmp_path, command=["python", "review.py"], timeout=5).identity == before
    (tmp_path / "review.py").write_text("print()")
    assert agent_with(tmp_path, command=["python", "review.py"]).identity != before
    with_log = ["python", "review.py", "calls.log"]
    before = agent_with(tmp_path, command=with_log).identity
    (tmp_path / "calls.log").write_text("one call")
    assert agent_with(tmp_path, command=with_log).identity == before


def test_the_deadline_ends_the_whole_family(tmp_path):
    with pytest.raises(AgentError, match="no answer within 2 s"):
        ask(python(FAMILY, tmp_path / "pids", timeout=2))
    assert_ended((tmp_path / "pids").read_text().split())


def test_cancelling_ends_the_whole_family(tmp_path):
    pids = tmp_path / "pids"

    async def cancel_once_started():
        asking = asyncio.create_task(python(FAMILY, pids).ask(REQUEST))
        while not (pids.exists() and pids.read_text().endswith("\n")):
            await asyncio.sleep(0.02)
        asking.cancel()
        await asyncio.wait([asking])

    asyncio.run(cancel_once_started())
    assert_ended(pids.read_text().split())


def test_a_child_left_behind_does_not_hold_up_the_answer():
    reply = ask(python("import subprocess; print(subprocess.Popen(['sleep', '60']).pid)", timeout=20))
    assert_ended(reply.text.split())


def test_a_command_need_not_read_its_task():
    assert ask(python("print('{}')"), replace(REQUEST, shared="x" * 1_000_000)).text.strip() == "{}"


def test_a_failure_gives_the_end_of_stderr_without_keys(monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "0123456789")
    with pytest.raises(AgentError, match=r"exited with status 3: \.\.\..* Bad login \[hidden\]$") as raised:
        ask(python("import sys; print('{}'); sys.stderr.write('noise\\n' * 99999 + 'Bad login 0123456789'); exit(3)"))
    assert len(str(raised.value)) < 500


def test_endless_output_is_stopped():
    with pytest.raises(AgentError, match="more than 2 MB"):
        ask(python("while True: print('x' * 9999)"))


@pytest.mark.parametrize(("output", "problem"), [(b"", "empty"), (b"\xff{}", "not UTF-8")])
def test_output_that_is_no_answer(output, problem):
    assert problem in ask(python(f"import os; os.write(1, {output!r})")).problem


def test_a_program_that_cannot_start(tmp_path):
    with pytest.raises(AgentUnusableError, match=r"\./absent was not found"):
        ask(agent_with(tmp_path, command=["./absent"]))
    (tmp_path / "plain").write_text("no interpreter line")
    (tmp_path / "plain").chmod(0o755)
    with pytest.raises(AgentUnusableError, match=r"can't start \./plain"):
        ask(agent_with(tmp_path, command=["./plain"]))


@pytest.mark.parametrize("name", presets())
def test_a_preset_runs_its_stand_in_without_write_access(name, tmp_path, monkeypatch):
    executable(tmp_path / name)
    monkeypatch.setenv("PATH", os.fspath(tmp_path))  # nothing else, so that no real CLI can start
    seen = json.loads(ask(open_agent(name, {})).text)
    flag, value = {"claude": ("--tools", ""), "codex": ("--sandbox", "read-only")}[name]
    assert (seen["task"], seen["args"][seen["args"].index(flag) + 1]) == (REQUEST.text, value)
    assert json.loads(ask(agent_with(preset=name, args=["--model", "m"])).text)["args"][-2:] == ["--model", "m"]
