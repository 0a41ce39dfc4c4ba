import pytest

from grader.agents.base import ContextExceededError
from grader.grading.tokens import estimate_tokens
from tests.support.workspace import Scripted, answer, finding, reviewer

SECTIONS = 40
LIMIT = 4000


@pytest.fixture
def long(space):
    body = "".join(f"## Topic {n}\n\nMarker {n} here. Common words. {f'word{n} ' * 120}\n\n" for n in range(SECTIONS))
    space.write("doc.md", f"# Long\n\nIntro.\n\n{body}")
    space.configure(viewpoints={"only": ["clarity", "focus"]})
    return space


def markers_seen(agent, viewpoint="clarity"):
    texts = [asked.text for asked in agent.asked if asked.viewpoint == viewpoint]
    return [sum(f"Marker {n} here" in text for text in texts) for n in range(SECTIONS)]


def test_parts_fit_cover_every_section_once_and_carry_the_outline(long):
    agent = Scripted(limit=LIMIT)
    assert long.run(agent).exit_code == 0
    assert markers_seen(agent) == [1] * SECTIONS
    assert len(agent.asked) > 4
    for asked in agent.asked:
        assert estimate_tokens(asked.text) <= LIMIT
        assert "## Topic 0\n## Topic 1\n" in asked.text
        assert "`markdown\n#" in asked.text  # each part starts at a heading


def test_every_previous_finding_is_answered_once_in_the_part_that_holds_it(long):
    long.run(Scripted(reviewer({"clarity": [finding(f"Marker {n} here", f"About {n}.") for n in (0, 17, 39)]})))
    agent = Scripted(limit=LIMIT)
    long.run(agent, again=True)
    shown = [(message, asked.text) for asked in agent.asked for message in asked.previous]
    assert [message for message, _ in shown] == ["About 0.", "About 17.", "About 39."]
    assert all(f"Marker {message[6:-1]} here" in text for message, text in shown)


def test_a_quote_is_placed_in_the_part_that_was_shown_and_the_referee_sees_that_place(long):
    def script(asked):
        if asked.viewpoint == "clarity" and "Marker 39 here" in asked.text:
            return answer([finding("Common words", "Late.")])
        return reviewer()(asked)

    agent = Scripted(script, limit=LIMIT)
    long.run(agent, referee=agent)
    assert long.read().index("Late.") > long.read().index("Marker 25 here")
    [referee] = [asked.text for asked in agent.asked if asked.viewpoint == "referee"]
    assert estimate_tokens(referee) <= LIMIT
    assert "Marker 0 here" not in referee
    assert "Common words" in referee


def test_parts_shrink_when_the_server_has_less_room_than_was_thought(long):
    def small_server(asked):
        if estimate_tokens(asked.text) > 6000:
            agent.asked.pop()
            raise ContextExceededError("too long")
        return answer()

    agent = Scripted(small_server)
    assert long.run(agent).exit_code == 0
    assert all(markers_seen(agent))


def test_a_plan_in_parts_applies_only_when_every_part_is_answered(long):
    tasks = long.plan_and_answer(reviewer(), "--context", LIMIT)
    reply = long.read(tasks[-1]["answer"])
    (long.root / tasks[-1]["answer"]).unlink()
    assert long.cli("apply").exit_code == 2
    long.write(tasks[-1]["answer"], reply)
    assert (long.cli("apply").exit_code, long.cli("check").exit_code) == (0, 0)


def test_what_cannot_be_split_is_refused_not_cut(space):
    space.write("doc.md", "# T\n\n" + "word " * 5000)
    [document] = space.run(Scripted(limit=LIMIT)).documents
    assert document.error == "doc.md:3: one line is too long for the agent's context"
