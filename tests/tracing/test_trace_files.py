import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.agents.base import AgentError
from grader.tracing import folder
from grader.tracing.reader import read_trace
from tests.support.workspace import Scripted, answer


def traces(space):
    return [read_trace(file) for file in folder.trace_files(space.root)]


def test_a_run_is_a_tree_of_spans_with_each_prompt_answer_and_rejection(space, monkeypatch):
    monkeypatch.setenv("OTEL_TRACES_SAMPLER", "always_off")
    monkeypatch.setenv("OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT", "10")
    agent = Scripted(lambda asked: answer() if "rejected" in asked.text else "No.", "gemini/flash")
    space.run(agent, viewpoints=["clarity"])
    (trace,) = traces(space)
    kinds = {span.id: span.kind for span in trace.spans}
    assert Counter((kinds.get(span.parent), span.kind) for span in trace.spans) == {
        (None, "run"): 1,
        ("run", "document"): 1,
        ("document", "task"): 1,
        ("task", "attempt"): 2,
        ("attempt", "validation"): 2,
        ("document", "apply"): 1,
    }
    attempts = [span for span in trace.spans if span.kind == "attempt"]
    assert [(span.prompt, span.answer) for span in attempts] == [
        (agent.asked[0].text, "No."),
        (agent.asked[1].text, answer()),
    ]
    assert "no JSON object" in trace.spans[0].attributes["grade.rejections"][0]
    names = ("operation.name", "provider.name", "request.model", "usage.input_tokens")
    assert [attempts[0].attributes[f"gen_ai.{name}"] for name in names] == ["chat", "gcp.gemini", "flash", 100]


def test_a_document_is_stored_once_for_all_its_tasks(space):
    space.run(Scripted())
    assert folder.trace_files(space.root)[0].read_text().count("Retry as appropriate.") == 1


def test_no_key_is_recorded(space, monkeypatch):
    keys = ["from-a-usual-variable", "from-an-odd-variable", "sk-proj-abcdefghijklmnopqrstuvwx", "url-password"]
    monkeypatch.setenv("ACME_API_KEY", keys[0])
    monkeypatch.setenv("ODD", keys[1])
    space.configure(agents={"other": {"model": "openai/x", "api_key_env": "ODD"}})
    echo = f"{' '.join(keys[:3])} postgres://me:{keys[3]}@db"
    space.edit("Then call them.", echo)

    def script(asked):
        if asked.viewpoint == "focus":
            raise AgentError(f"401: {echo}")
        return echo

    space.run(Scripted(script))
    written = folder.trace_files(space.root)[0].read_text()
    assert "401: [hidden]" in written
    assert not [key for key in keys if key in written]


def test_the_folder_and_each_run_stay_within_their_bounds(space, monkeypatch):
    monkeypatch.setattr(folder, "RUN_BYTES", 20_000)
    monkeypatch.setattr(folder, "TOTAL_BYTES", 50_000)
    for _ in range(5):
        assert space.run(Scripted(), again=True).exit_code == 0
    sizes = [file.stat().st_size for file in folder.trace_files(space.root)]
    assert (len(sizes), max(sizes) <= 20_000, sum(sizes) <= 50_000) == (3, True, True)
    assert all(trace.full and trace.dropped + len(trace.spans) == 24 for trace in traces(space))


def test_runs_at_once_keep_apart(space):
    space.write("other.md", "# Other\n\nText.\n")
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda path: space.run(Scripted(), paths=[path]), ["doc.md", "other.md"]))
    documents = [{span.attributes.get("grade.document") for span in trace.spans} - {None} for trace in traces(space)]
    assert sorted(map(sorted, documents)) == [["doc.md"], ["other.md"]]


def test_a_killed_run_leaves_what_had_ended(space):
    dying = "lambda asked: os._exit(9) if asked.viewpoint == 'focus' else w.answer()"
    code = f"import os, sys, tests.support.workspace as w; w.Workspace(sys.argv[1]).run(w.Scripted({dying}))"
    assert subprocess.run([sys.executable, "-c", code, space.root], check=False).returncode == 9
    with folder.trace_files(space.root)[0].open("a") as file:
        file.write('{"span":"att')
    (trace,) = traces(space)
    assert (trace.ended, trace.damaged, {span.kind for span in trace.spans}) == (
        False,
        0,
        {"task", "attempt", "validation"},
    )
    assert "was killed" in space.cli("eval", "audit").stderr


@pytest.mark.parametrize("obstacle", ["file", "symlink"])
def test_a_trace_that_cannot_be_written_fails_no_run(space, tmp_path, obstacle, caplog):
    space.write(".grade/.gitignore", "*\n")
    place = space.root / folder.FOLDER
    place.touch() if obstacle == "file" else place.symlink_to(tmp_path)
    assert space.run(Scripted()).exit_code == 0
    assert "could not be written" in caplog.text
    assert not list(tmp_path.glob("*.jsonl"))


def test_the_standard_switch_turns_tracing_off(space, monkeypatch):
    monkeypatch.setenv("OTEL_SDK_DISABLED", "true")
    assert (space.run(Scripted()).exit_code, traces(space)) == (0, [])


@pytest.mark.parametrize("arguments", [["eval", "--help"], ["check"], ["run"], ["plan"], ["eval", "audit"]])
def test_commands_that_call_no_model_load_no_tracing(space, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "grader", "-C", space.root, *arguments]
    imported = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    assert ("grader.cli" in imported, "opentelemetry" in imported, traces(space)) == (True, False, [])
