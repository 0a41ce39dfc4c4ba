import pytest

from tests.support.workspace import Scripted, finding, reviewer

RAISES = {
    "verifiability": [finding("as appropriate", "No limit."), finding("a while", "No duration.", "blocker")],
    "consistency": [finding("at 03:00", "Two times.")],
    "clarity": [finding("call them", "Who?", "minor")],
}


def test_new_majors_are_confirmed_lowered_or_rejected_in_one_request(space):
    rulings = {
        "No limit.": {"status": "unresolved", "severity": "blocker"},
        "No duration.": {"status": "unresolved", "severity": "minor"},
        "Two times.": "mistaken",
    }
    referee = Scripted(reviewer(rule=rulings), "referee")
    [document] = space.run(Scripted(reviewer(RAISES)), referee=referee).documents
    assert [asked.previous for asked in referee.asked] == [["No limit.", "No duration.", "Two times."]]
    assert [ruling.outcome for ruling in document.second_look] == ["confirmed", "lowered", "rejected"]
    assert space.messages() == {"No limit.": "major", "No duration.": "minor", "Who?": "minor"}
    assert "Two times." not in space.read()


def test_there_is_no_request_when_nothing_would_flip_the_gate(space):
    space.run(Scripted(reviewer(RAISES)))
    agent = Scripted(reviewer({"focus": [finding("tell", "Aside.", "minor")]}, rule={"Who?": "mistaken"}))
    space.run(agent, again=True, referee=agent)
    assert "referee" not in agent.viewpoints


@pytest.mark.parametrize("named", [True, False])
def test_a_lone_agent_confirms_its_own_new_findings_only_if_it_is_named_as_referee(space, named):
    agent = Scripted(reviewer(RAISES, referee={"Two times.": "mistaken"}))
    space.run(agent, referee=agent if named else None)
    assert ("referee" in agent.viewpoints, "Two times." not in space.messages()) == (named, named)


def test_a_lone_agent_still_takes_a_second_look_at_what_it_drops(space):
    space.run(Scripted(reviewer(RAISES)))
    space.edit("02:00", "03:00")
    rulings = {"rule": {"Two times.": "resolved"}, "referee": {"Two times.": "unresolved"}}
    agent = Scripted(reviewer({"focus": [finding("tell", "Aside.")]}, **rulings))
    space.run(agent)
    assert (agent.asked[-1].viewpoint, agent.asked[-1].previous) == ("referee", ["Two times."])
    assert {"Two times.", "Aside."} <= space.messages().keys()


def test_a_relay_has_one_second_look_a_round_by_its_last_agent(space):
    first, last = (
        Scripted(reviewer(RAISES), "first"),
        Scripted(reviewer({"focus": [finding("tell", "Aside.")]}), "last"),
    )
    space.run(first, last)
    assert (first.viewpoints.count("referee"), last.viewpoints.count("referee")) == (0, 1)


@pytest.mark.parametrize("claim", ["resolved", "mistaken"])
@pytest.mark.parametrize("agrees", [True, False])
def test_a_major_leaves_only_if_the_referee_agrees(space, claim, agrees):
    space.run(Scripted(reviewer(RAISES)))
    ids = {each["message"]: each["id"] for each in space.checked()["findings"]}
    space.edit("02:00", "03:00")
    referee = Scripted(reviewer(rule={"Two times.": claim} if agrees else {}), "referee")
    space.run(Scripted(reviewer(rule={"Two times.": {"status": claim, "reason": "Trust me."}})), referee=referee)
    if agrees:
        del ids["Two times."]
    assert {each["message"]: each["id"] for each in space.checked()["findings"]} == ids
    assert "Trust me." not in referee.asked[0].text


def test_a_rejected_escalation_leaves_the_finding_as_it_was(space):
    space.run(Scripted(reviewer({"clarity": RAISES["clarity"]})))
    referee = Scripted(reviewer(rule={"Who?": "mistaken"}), "referee")
    space.run(Scripted(reviewer({"clarity": [finding("call them", "Who?")]})), again=True, referee=referee)
    assert space.messages() == {"Who?": "minor"}


def test_without_a_ruling_new_findings_stand_and_resolved_ones_do_not_leave(space):
    mute = Scripted(lambda asked: "No idea.", "mute")
    [document] = space.run(Scripted(reviewer(RAISES)), referee=mute).documents
    assert (len(mute.asked), len(document.findings)) == (1, 4)
    assert "no second look" in document.notices[0]

    space.edit("02:00", "03:00")
    before, script = space.read(), reviewer(rule={"Two times.": "resolved"})
    assert (space.run(Scripted(script), referee=mute).exit_code, space.read()) == (2, before)
    agent = Scripted(script)
    space.run(agent)
    assert agent.viewpoints == ["referee"]


def one_more_each_round(most):
    def script(asked):
        count = len(asked.previous)
        return reviewer({"clarity": [finding("call", f"Problem {count}.")] if count < most else []})(asked)

    return Scripted(script)


def test_until_stable_ends_with_the_first_round_that_adds_nothing_serious(space):
    [document] = space.run(one_more_each_round(2), rounds=5).documents
    assert [each.added for each in document.contributions] == [1, 1, 0]
    assert document.notices == ()


def test_until_stable_stops_at_its_cap_and_says_so(space):
    [document] = space.run(one_more_each_round(9), rounds=2).documents
    assert len(document.findings) == 2
    assert "not stable" in document.notices[0]
