import json

import pytest

from grader import api
from grader.agents.base import AgentUnusableError
from tests.support.workspace import Scripted, finding, reviewer

RAISES = {"verifiability": [finding("as appropriate", "No limit.")], "consistency": [finding("at 03:00", "Two times.")]}
QUESTION = {"number": 1, "replacements": [], "question": "How many retries?"}


def replacing(old, new, number=2, **more):
    return {"number": number, "replacements": [{"old": old, "new": new, **more}], "question": ""}


def fixer(*fixes, rule=None):
    return Scripted(
        lambda asked: json.dumps({"fixes": fixes}) if asked.viewpoint == "fix" else reviewer(rule=rule)(asked)
    )


@pytest.fixture
def flawed(space):
    space.run(Scripted(reviewer(RAISES)))
    return space


def test_a_fix_is_shown_then_written_as_shown_and_confirmed_by_a_regrade(flawed):
    before = flawed.read()
    agent = fixer(QUESTION, replacing("at 03:00", "at 02:00"), rule={"Two times.": "resolved"})
    [shown] = api.fix(cwd=flawed.root, agents=[agent]).documents
    assert "-Since the job starts at 03:00, tell finance.\n+Since the job starts at 02:00, tell finance." in shown.diff
    assert [(each.message, question) for each, question in shown.questions] == [("No limit.", "How many retries?")]
    assert flawed.read() == before

    assert api.fix(cwd=flawed.root, agents=[agent], write=True).exit_code == 0
    assert agent.viewpoints.count("fix") == 1
    assert "03:00" not in flawed.read()
    assert (flawed.checked()["status"], flawed.messages()) == ("current", {"No limit.": "major"})


def test_a_finding_stays_unless_the_regrade_resolves_it(flawed):
    api.fix(cwd=flawed.root, agents=[fixer(QUESTION, replacing("tell finance", "ring finance"))], write=True)
    assert "ring finance" in flawed.read()
    assert "Two times." in flawed.messages()


def test_a_fact_from_the_author_may_be_used(flawed):
    [chosen] = [each["id"] for each in flawed.checked()["findings"] if each["message"] == "No limit."]
    agent = fixer(replacing("as appropriate", "up to 7 times", number=1))
    assert api.fix("doc.md", cwd=flawed.root, agents=[agent], findings=[chosen]).exit_code == 2
    assert api.fix("doc.md", cwd=flawed.root, agents=[agent], findings=[chosen], facts=["7 retries"]).exit_code == 0


@pytest.mark.parametrize(
    ("fixes", "reason"),
    [
        ([QUESTION], "finding 2 is not answered"),
        ([QUESTION, replacing("at 3:00", "at 02:00")], "is not in the document"),
        ([QUESTION, replacing("job starts", "job begins")], "stands 2 time(s)"),
        ([QUESTION, replacing("03:00", "03:00")], "changes nothing"),
        ([QUESTION, replacing("03:00", "04:30")], "invent nothing"),
        ([QUESTION, replacing("finance", "https://example.com/finance")], "invent nothing"),
        ([QUESTION, replacing("finance", "finance with `notify --loud`")], "invent nothing"),
        ([QUESTION, replacing("03:00", "TBD")], "placeholder"),
        ([QUESTION, replacing("finance.", "finance." + " This matters." * 40)], "add at most"),
        ([QUESTION, replacing("finance.", "finance. <!-- x -->")], "can't add comments"),
        ([replacing("starts at 03", "is at 03", 1), replacing("at 03:00", "at 02:00")], "overlap"),
        ([QUESTION, {"number": 2, "replacements": [], "question": ""}], "either replacements or a question"),
        ([QUESTION, replacing("title: Nightly", "title: [Nightly")], "would break the document"),
    ],
)
def test_a_bad_fix_is_rejected_and_nothing_is_written(flawed, fixes, reason):
    before = flawed.read()
    result = api.fix(cwd=flawed.root, agents=[fixer(*fixes)], write=True)
    assert reason in result.documents[0].error
    assert (result.exit_code, flawed.read()) == (2, before)


def test_fix_needs_an_agent(flawed):
    result = flawed.cli("fix")
    assert (result.exit_code, "--agent" in result.stderr) == (2, True)


def test_edits_are_shown_when_the_agent_fails_for_good_on_a_later_document(space):
    space.write("later.md", space.read())
    space.run(Scripted(reviewer({"clarity": [finding("call them", "Who?")]})))

    def runs_out(asked):
        if "later.md" in asked.text:
            raise AgentUnusableError("no credit")
        return json.dumps({"fixes": [{"number": 1, "replacements": [{"old": "call them", "new": "call finance"}]}]})

    result = api.fix(cwd=space.root, agents=[Scripted(runs_out)], write=True)
    assert (result.exit_code, "+Then call finance." in result.documents[0].diff) == (2, True)
    assert result.stopped == "no credit\n  edited, but not graded again: doc.md"
