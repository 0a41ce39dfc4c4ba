import re

from tests.support.workspace import DOCUMENT, Scripted, finding, reviewer

STRICT = {
    "verifiability": [finding("as appropriate", "No retry limit."), finding("a while", "No duration.", "minor")],
    "consistency": [finding("starts at 03:00", "Two start times.", against="starts at 02:00")],
    "clarity": [finding("call them", "Who is them?", "note")],
}
LENIENT = {"focus": [finding("tell finance", "Belongs elsewhere.", "minor")]}


def test_findings_accumulate_across_agents_and_leave_when_mended(space):
    strict, lenient = Scripted(reviewer(STRICT), "strict"), Scripted(reviewer(LENIENT), "lenient")
    space.run(strict)
    first = space.checked()["findings"]
    assert len(first) == 4

    space.run(lenient, again=True)
    second = space.checked()["findings"]
    assert {(f["id"], f["severity"], f["message"]) for f in first} < {
        (f["id"], f["severity"], f["message"]) for f in second
    }
    assert len(second) == 5

    space.edit("starts at 03:00", "starts at 02:00")
    third = Scripted(reviewer(rule={"Two start times.": "resolved"}))
    [document] = space.run(third).documents
    assert [each.message for each in document.resolved] == ["Two start times."]
    assert set(space.messages()) == {"No retry limit.", "No duration.", "Who is them?", "Belongs elsewhere."}
    assert "Two start times." not in space.read()

    for asked in (*strict.asked, *lenient.asked, *third.asked):
        assert not re.search(r"F\d{3}|level|score|verdict|needs-work|line=|specdojo|graded_|strict|lenient", asked.text)


def test_an_agent_sees_only_its_own_viewpoints_findings(space):
    space.run(Scripted(reviewer(STRICT)))
    tasks = {task["viewpoint"]: task for task in space.json("plan")["tasks"]}
    assert tasks["clarity"]["previous"] == [{"rule": "clarity", "severity": "note", "message": "Who is them?"}]
    assert "No retry limit." not in space.read(tasks["clarity"]["task"])


def test_tasks_of_a_document_share_everything_up_to_the_viewpoint(space):
    space.run(Scripted(reviewer(STRICT)))
    texts = [space.read(task["task"]) for task in space.json("plan")["tasks"]]
    [prefix] = {text.partition("## Your viewpoint")[0] for text in texts}
    assert len(texts) == 7
    assert "Then call them." in prefix


def test_a_relay_hands_on_the_findings_and_reports_each_agents_part(space):
    second = Scripted(reviewer(LENIENT, rule={"No duration.": "mistaken"}), "second")
    [document] = space.run(Scripted(reviewer(STRICT), "first"), second).documents
    assert [tuple(each) for each in document.contributions] == [("first", 1, 4, 0, 0), ("second", 1, 1, 3, 1)]
    assert "first, second" in space.read()
    assert len(space.messages()) == 4


def test_the_stored_form(space):
    space.run(Scripted(reviewer({"verifiability": STRICT["verifiability"][:1]}), "openai/gpt-5"))
    text = space.read()
    assert "<!-- specdojo:finding id=F001 severity=major rule=verifiability line=7 No retry limit. -->\n\nRetry" in text
    assert "verdict: needs-work\n    score: 91\n" in text
    assert "findings: { blocker: 0, major: 1, minor: 0, note: 0 }" in text
    assert text.split("\n")[space.checked()["findings"][0]["line"] - 1] == "Retry as appropriate."
    assert space.cli("strip").exit_code == 0
    assert space.read() == DOCUMENT


def test_a_regrade_that_learns_nothing_writes_nothing(space):
    space.run(Scripted(reviewer(STRICT), "first"))
    before = space.read()
    [document] = space.run(Scripted(reviewer(quote="call them"), "another"), again=True).documents
    assert (document.written, space.read()) == (False, before)


def test_what_is_current_is_not_asked_again(space):
    space.run(Scripted())
    idle = Scripted()
    assert space.run(idle).exit_code == 0
    assert idle.asked == []
    assert space.json("plan", "--changed-only")["tasks"] == []


def test_a_quote_places_the_comment_anew_after_an_edit(space):
    space.run(Scripted(reviewer({"clarity": STRICT["clarity"]})))
    space.edit("Wait a while first.", "Ring them.")
    space.run(Scripted(reviewer(quote="Ring them")))
    assert "Who is them? -->\n\nRing them." in space.read()


def test_a_repeated_message_is_the_same_finding_at_the_higher_severity(space):
    space.run(Scripted(reviewer({"clarity": [finding("call them", "Who?", "minor")]})))
    for raised in ("major", "note"):
        space.run(Scripted(reviewer({"clarity": [finding("call them", "Who?", raised)]})), again=True)
        assert [(f["id"], f["severity"]) for f in space.checked()["findings"]] == [("F001", "major")]


def test_occurrence_picks_among_repeats(space):
    space.run(Scripted(reviewer({"clarity": [finding("job starts", "Which?", "minor", occurrence=2)]})))
    assert "Which? -->\n\nSince the job" in space.read()


def test_findings_of_an_unknown_rule_are_rechecked_and_still_count(space):
    space.edit("Retry as", "<!-- specdojo:finding id=F007 severity=major rule=vp-old Old trouble. -->\n\nRetry as")
    agent = Scripted()
    space.run(agent)
    assert [asked.viewpoint for asked in agent.asked if asked.previous] == ["recheck"]
    checked = space.checked()
    assert (checked["status"], checked["verdict"], checked["score"]) == ("current", "needs-work", 100)
    assert [(each["id"], each["rule"]) for each in checked["findings"]] == [("F007", "vp-old")]

    space.edit("as appropriate", "twice")
    space.run(Scripted(reviewer(rule={"Old trouble.": "resolved"})))
    assert space.cli("check").exit_code == 0
    assert "vp-old" not in space.read()


def test_findings_of_a_rule_that_is_switched_off_are_dropped(space):
    space.run(Scripted(reviewer(STRICT)))
    space.configure(viewpoints={"disable": ["verifiability", "consistency"]})
    space.run()
    assert space.messages() == {"Who is them?": "note"}
    assert "verifiability" not in space.read()


def test_a_checks_finding_is_recomputed_and_never_carried(space):
    space.edit("Then call them.", "See [the plan](missing.md).")
    space.run(Scripted())
    assert "rule=links" in space.read()
    assert not any(task["previous"] for task in space.json("plan")["tasks"])
    space.write("missing.md", "# Plan\n\nText.\n")
    assert space.messages() == {}


def test_one_viewpoint_can_be_graded_alone_and_leaves_the_others_findings(space):
    space.run(Scripted(reviewer(STRICT)))
    agent = Scripted(reviewer(LENIENT))
    space.run(agent, again=True, viewpoints=["focus"])
    assert agent.viewpoints == ["focus"]
    assert len(space.messages()) == 5


def test_template_syntax_and_fences_in_a_document_stay_text(space):
    space.write("doc.md", "# T\n\n{% highlight %} {{ 1 / 0 }}\n\n``````\n`````\n``````\n")
    text = space.read(space.json("plan")["tasks"][0]["task"])
    assert "```````markdown\n# T\n\n{% highlight %} {{ 1 / 0 }}\n\n``````\n`````\n``````\n```````\n" in text
