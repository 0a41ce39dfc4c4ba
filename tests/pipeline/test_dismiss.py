import pytest

from tests.support.workspace import Scripted, finding, reviewer

MESSAGE = '"Retry as appropriate" sets no limit; state the number of retries.'


@pytest.fixture
def dismissed(space):
    space.run(Scripted(reviewer({"verifiability": [finding("as appropriate", MESSAGE)]})))
    assert space.cli("dismiss", "doc.md", "F001", "--reason", "On-call decides --> always").exit_code == 0
    return space


def raise_again(space, message, **options):
    space.edit("02:00", "05:00")
    agent = Scripted(reviewer({"verifiability": [finding("Retry as appropriate", message)]}, **options))
    space.run(agent)
    return agent


def test_a_dismissed_finding_is_stored_with_its_reason_and_not_counted(dismissed):
    checked = dismissed.checked()
    assert (checked["status"], checked["verdict"], checked["score"], checked["findings"]) == (
        "current",
        "pass",
        100,
        [],
    )
    assert [each["reason"] for each in checked["dismissed"]] == ["On-call decides --> always"]


def test_only_its_own_viewpoint_is_shown_it_as_accepted(dismissed):
    tasks = dismissed.json("plan")["tasks"]
    assert [task["viewpoint"] for task in tasks if MESSAGE in dismissed.read(task["task"])] == ["verifiability"]
    assert not any(task["previous"] for task in tasks)


@pytest.mark.parametrize(
    "message", [MESSAGE, 'The number of retries has no limit in "as appropriate"; give a maximum.']
)
def test_it_outlasts_a_repeat(dismissed, message):
    agent = raise_again(dismissed, message)
    assert dismissed.cli("check").exit_code == 0
    assert "referee" not in agent.viewpoints


def test_a_repeat_in_wholly_other_words_goes_to_the_referee_with_the_dismissal(dismissed):
    agent = raise_again(
        dismissed, "Nobody knows when to give up.", referee={"Nobody knows when to give up.": "mistaken"}
    )
    assert MESSAGE in agent.asked[-1].text
    assert dismissed.cli("check").exit_code == 0


def test_it_does_not_hide_a_different_problem_in_the_same_place(dismissed):
    other = '"Retry as appropriate" names nobody; state which role is responsible.'
    raise_again(dismissed, other)
    assert dismissed.messages() == {other: "major"}


def test_it_can_be_undone(dismissed):
    dismissed.cli("dismiss", "doc.md", "F001", "--undo")
    assert (dismissed.checked()["status"], dismissed.messages()) == ("current", {MESSAGE: "major"})


def test_it_does_not_make_a_stale_document_current(space):
    space.run(Scripted(reviewer({"verifiability": [finding("as appropriate", MESSAGE)]})))
    space.edit("02:00", "05:00")
    space.cli("dismiss", "doc.md", "F001", "--reason", "Fine")
    assert space.checked()["status"] == "stale"


def test_a_checks_finding_can_be_dismissed_by_the_id_that_check_shows(space):
    space.edit("Then call them.", "See [a](generated.md) and [b](lost.md).")
    ids = {each["message"]: each["id"] for each in space.checked()["findings"]}
    [generated] = [message for message in ids if "generated.md" in message]
    space.cli("dismiss", "doc.md", ids[generated], "--reason", "Built in CI")
    space.edit("The job", "New text.\n\nThe job")
    space.run(Scripted())
    assert set(space.messages()) == ids.keys() - {generated}


def test_bad_usage_is_explained(dismissed):
    assert "there is no finding F009; it has F001" in dismissed.cli("dismiss", "doc.md", "F009", "--undo").stderr
    assert dismissed.cli("dismiss", "doc.md", "F001").exit_code == 2
    assert dismissed.cli("dismiss", "doc.md", "F001", "--reason", " ").exit_code == 2
