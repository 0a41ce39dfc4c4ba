"""Every rejection, by each of the three ways to answer a task."""

import json
import sys

import pytest

from tests.support.server import ScriptedServer
from tests.support.workspace import Scripted, answer, finding, reviewer

KEPT = {"number": 1, "status": "unresolved", "quote": "call them", "reason": "Still there."}
VALID = answer(previous=[KEPT])


def raising(**fields):
    return answer([finding("a while", "Vague.") | fields], [KEPT])


REJECTED = {
    "missing list": ('{"findings": []}', "`previous`: Field required"),
    "missing field": (answer([{"quote": "a while", "severity": "major"}], [KEPT]), "`message`: Field required"),
    "unknown severity": (raising(severity="critical"), "'blocker', 'major', 'minor' or 'note'"),
    "unknown status": (answer(previous=[KEPT | {"status": "fixed"}]), "'unresolved', 'resolved' or 'mistaken'"),
    "empty message": (raising(message=" \n"), "the message is empty"),
    "truncated": (raising()[:-30], "cut off"),
    "refused": ("I can't help with that.", "no JSON object"),
    "invented quote": (raising(quote="a long while"), "is not in the document"),
    "quote in another case": (raising(quote="retry as appropriate"), "is not in the document"),
    "empty quote": (raising(quote=""), "a quote is needed"),
    "occurrence too high": (raising(occurrence=2), "stands 1 time"),
    "invented other side": (raising(against="starts at 09:00"), "not in the document or its references"),
    "unanswered": (answer(), "previous finding 1 is not answered"),
    "answered twice": (answer(previous=[KEPT, KEPT]), "answered twice"),
    "invented previous": (answer(previous=[KEPT, KEPT | {"number": 2}]), "there is no previous finding 2"),
    "unresolved without quote": (answer(previous=[KEPT | {"quote": ""}]), "a quote is needed"),
    "resolved but unchanged": (answer(previous=[KEPT | {"status": "resolved"}]), "say `mistaken`"),
    "two answers": (f"{raising()}\nOr rather: {VALID}", "several different answers"),
    "key twice": (raising()[:-1] + ', "findings": []}', "stands twice"),
    "half a surrogate": (raising(message="\ud800"), "Invalid JSON"),
}


@pytest.fixture
def graded(space):
    space.configure(viewpoints={"only": ["clarity"]})
    space.run(Scripted(reviewer({"clarity": [finding("call them", "Who is them?", "minor")]})))
    return space


def by_file(space, reply):
    space.plan_and_answer(lambda asked: reply)
    return space.cli("apply")


def by_command(space, reply):
    space.write("reply.txt", reply)
    script = "import sys; sys.stdin.buffer.read(); sys.stdout.write(open(sys.argv[1]).read())"
    command = [sys.executable, "-S", "-c", script, str(space.root / "reply.txt")]
    space.configure(viewpoints={"only": ["clarity"]}, agents={"a": {"command": command}})
    return space.cli("run", "--again", "--agent", "a")


def by_model(space, reply):
    with ScriptedServer(lambda request: reply) as server:
        agent = {"model": "openai/scripted", "api_base": server.api_base}
        space.configure(viewpoints={"only": ["clarity"]}, agents={"a": agent})
        return space.cli("run", "--again", "--agent", "a")


WAYS = pytest.mark.parametrize("way", [by_file, by_command, by_model])


@WAYS
@pytest.mark.parametrize("case", REJECTED)
def test_a_bad_answer_is_rejected_with_its_reason(graded, way, case):
    reply, reason = REJECTED[case]
    before = graded.read()
    result = way(graded, reply)
    assert reason in result.stderr
    assert (result.exit_code, graded.read()) == (2, before)


@WAYS
@pytest.mark.parametrize("wrapping", ["{}", "Here it is:\n```json\n{}\n```\nDone.", '<think>{"findings": [</think>{}'])
def test_a_good_answer_is_accepted_however_it_is_wrapped(graded, way, wrapping):
    reply = raising(quote="Wait  a\nwhile", severity="minor", against=None)
    assert way(graded, wrapping.replace("{}", reply)).exit_code == 0
    assert graded.messages() == {"Who is them?": "minor", "Vague.": "minor"}


def test_the_agent_hears_the_reasons_and_has_three_attempts(graded):
    replies = iter([answer(), raising(quote="nowhere"), VALID])
    agent = Scripted(lambda asked: next(replies))
    assert graded.run(agent, again=True).exit_code == 0
    assert "previous finding 1 is not answered" in agent.asked[1].text
    assert '"nowhere" is not in the document' in agent.asked[2].text

    stubborn = Scripted(lambda asked: answer())
    assert graded.run(stubborn, again=True).exit_code == 2
    assert len(stubborn.asked) == 3


def test_an_agent_that_echoes_its_task_has_not_answered(space):
    assert space.run(Scripted(lambda asked: asked.text)).exit_code == 2


def test_the_recheck_task_can_raise_nothing(space):
    space.edit("Retry as", "<!-- specdojo:finding id=F001 severity=note rule=old Old. -->\n\nRetry as")
    [document] = space.run(Scripted(reviewer({"recheck": [finding("a while", "New.")]}))).documents
    assert "only rechecks" in document.error


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_answer_file_saved_on_windows_is_read(graded, encoding):
    [task] = graded.json("plan")["tasks"]
    (graded.root / task["answer"]).write_text(json.dumps(json.loads(raising()), indent=2), encoding, newline="\r\n")
    assert graded.cli("apply").exit_code == 0
    assert "Vague." in graded.messages()
