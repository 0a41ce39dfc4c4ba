import pytest

from grader.agents.base import AgentError
from tests.support.workspace import DOCUMENT, Scripted, finding, reviewer

MAJOR = {"verifiability": [finding("as appropriate", "No retry limit.")]}


@pytest.fixture
def failing(space):
    space.run(Scripted(reviewer(MAJOR)))
    return space


def broken_on(viewpoint):
    return lambda asked: "I can't." if asked.viewpoint == viewpoint else reviewer()(asked)


def test_an_answer_for_older_text_is_not_applied(space):
    space.plan_and_answer(reviewer())
    space.edit("02:00", "05:00")
    edited = space.read()
    result = space.cli("apply")
    assert (result.exit_code, "text has changed" in result.stderr) == (2, True)
    space.cli("plan")
    result = space.cli("apply")
    assert (result.exit_code, "the answer is missing" in result.stderr) == (2, True)
    assert space.read() == edited


def test_saved_answers_serve_only_the_same_text_and_agent(space):
    assert space.run(Scripted(broken_on("focus"))).exit_code == 2
    assert space.read() == DOCUMENT

    def asked_of(name, **options):
        agent = Scripted(broken_on("focus"), name)
        space.run(agent, **options)
        return len(set(agent.viewpoints))

    assert asked_of("scripted") == 1
    assert asked_of("another") == 7
    assert asked_of("scripted", again=True) == 7
    space.edit("02:00", "05:00")
    assert asked_of("scripted") == 7


def test_applied_answers_do_not_stand_in_for_the_next_agents(space):
    space.plan_and_answer(reviewer())
    assert space.cli("apply", "--by", "first").exit_code == 0
    space.cli("plan")
    assert space.cli("apply", "--by", "second").exit_code == 2


def test_a_relay_that_breaks_halfway_leaves_the_document_and_resumes(space):
    def down(asked):
        raise AgentError("the server is down")

    result = space.run(Scripted(name="first"), Scripted(down, "second"))
    assert (result.exit_code, space.read()) == (2, DOCUMENT)
    assert "second" in result.documents[0].error
    assert space.cli("check").exit_code == 1

    first = Scripted(name="first")
    assert space.run(first, Scripted(name="second")).exit_code == 0
    assert first.asked == []


def test_mistaken_does_not_remove_a_major_by_answer_file(failing):
    failing.plan_and_answer(reviewer(rule={"No retry limit.": "mistaken"}))
    result = failing.cli("apply")
    assert "grade dismiss doc.md F001" in result.stderr
    assert failing.messages() == {"No retry limit.": "major"}


@pytest.mark.parametrize("referee", [False, Scripted(name="referee"), Scripted(lambda asked: "No idea.", "mute")])
def test_mistaken_does_not_remove_a_major_without_a_referee_who_agrees(failing, referee):
    failing.run(Scripted(reviewer(rule={"No retry limit.": "mistaken"})), again=True, referee=referee)
    assert failing.messages() == {"No retry limit.": "major"}


def test_a_deleted_major_comment_is_refused(failing):
    failing.delete_comment("No retry limit")
    tampered = failing.read()
    assert failing.checked()["status"] == "inconsistent"
    assert failing.cli("check").exit_code == 1
    for command in ("plan", "run"):
        result = failing.cli(command)
        assert (result.exit_code, "restore the comment" in result.stderr) == (2, True)
    assert failing.run(Scripted(), again=True).exit_code == 2
    assert failing.read() == tampered


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("severity=major", "severity=note"),
        ("rule=verifiability", "rule=links"),
        ("specdojo:finding id=F001 severity=major rule=verifiability line=7", "x"),
    ],
)
def test_an_edited_comment_does_not_pass(failing, old, new):
    failing.edit(old, new)
    failing.run()
    assert failing.cli("check").exit_code == 1


def test_the_verdict_in_the_frontmatter_is_not_believed(failing):
    failing.edit("verdict: needs-work", "verdict: pass")
    assert failing.checked()["verdict"] == "needs-work"


def test_undoing_an_edit_does_not_revive_a_grade_that_lost_its_finding(failing):
    failing.delete_comment("No retry limit")
    failing.edit("02:00", "05:00")
    failing.run()
    failing.edit("05:00", "02:00")
    failing.run()
    assert failing.checked()["outdated"] == {"verifiability": "never graded"}
    assert failing.cli("check").exit_code == 1


def test_a_comment_deleted_with_its_text_is_noted_and_not_carried(failing):
    failing.delete_comment("No retry limit")
    failing.edit("Retry as appropriate.\n\n", "")
    assert "the grade counts 1 major, the comments 0" in failing.cli("plan").stderr
    failing.run(Scripted())
    assert failing.cli("check").exit_code == 0


def test_a_run_without_an_agent_never_renews_a_grade(space):
    space.run(Scripted())
    assert space.cli("check").exit_code == 0
    space.edit("02:00", "05:00")
    result = space.cli("run")
    assert (result.exit_code, result.stderr.count("\n"), "--agent" in result.stderr) == (0, 1, True)
    assert "verdict: incomplete\n    graded_at" in space.read()
    checked = space.checked()
    assert (checked["status"], checked["verdict"], checked["score"]) == ("stale", "incomplete", None)
    assert space.cli("check").exit_code == 1


def test_an_answer_planned_before_a_regrade_cannot_call_unchanged_text_resolved(failing):
    failing.edit("02:00", "05:00")
    failing.plan_and_answer(reviewer(rule={"No retry limit.": "resolved"}))
    failing.run(Scripted())
    assert failing.cli("apply").exit_code == 2
    assert failing.messages() == {"No retry limit.": "major"}


def test_an_edit_made_while_agents_run_is_not_overwritten(space):
    def edits_meanwhile(asked):
        space.write("doc.md", DOCUMENT + "\nA new line.\n")
        return reviewer()(asked)

    assert space.run(Scripted(edits_meanwhile)).exit_code == 2
    assert space.read() == DOCUMENT + "\nA new line.\n"


def test_the_checks_alone_give_a_full_verdict_when_only_they_are_selected(space):
    space.run()
    assert space.cli("check").exit_code == 1
    assert space.cli("check", "--viewpoint", "checks").exit_code == 0
    space.configure(viewpoints={"only": ["checks"]})
    assert space.cli("run").stderr == ""
    assert "verdict: pass\n    score: 100" in space.read()
    assert space.cli("check").exit_code == 0


def test_an_agent_that_calls_everything_mistaken_is_not_its_own_referee(failing):
    failing.run(Scripted(reviewer(rule={"No retry limit.": {"status": "mistaken", "severity": None}})), again=True)
    assert failing.messages() == {"No retry limit.": "major"}

    strict, lenient = Scripted(name="strict"), Scripted(reviewer(rule={"No retry limit.": "mistaken"}), "lenient")
    failing.run(strict, lenient, again=True)
    assert ("referee" in strict.viewpoints, "referee" in lenient.viewpoints) == (True, False)
    assert failing.messages() == {"No retry limit.": "major"}
