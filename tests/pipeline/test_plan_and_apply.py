import json

import pytest

from tests.support.workspace import DOCUMENT, Asked, Scripted, finding, reviewer

RAISES = {"clarity": [finding("call them", "Who is them?")], "focus": [finding("a while", "Elsewhere.", "minor")]}


def test_applying_a_plan_again_does_nothing(space):
    space.plan_and_answer(reviewer(RAISES))
    space.cli("apply", "--by", "a colleague's model")
    once = space.read()
    assert "a colleague's model" in once
    assert (space.cli("apply").exit_code, space.read()) == (0, once)

    space.edit("call them.", "call finance.")
    space.plan_and_answer(reviewer(rule={"Who is them?": "resolved"}))
    space.cli("apply")
    once = space.read()
    assert (space.cli("apply").exit_code, space.read()) == (0, once)
    assert space.messages() == {"Elsewhere.": "minor"}


def test_a_dry_run_shows_the_result_and_writes_nothing(space):
    space.plan_and_answer(reviewer(RAISES))
    [document] = space.json("apply", "--dry-run")["documents"]
    assert (document["verdict"], document["written"], space.read()) == ("needs-work", True, DOCUMENT)


def test_findings_that_changed_since_the_plan_are_not_overwritten(space):
    space.plan_and_answer(reviewer())
    space.run(Scripted(reviewer(RAISES)))
    before = space.read()
    result = space.cli("apply")
    assert (result.exit_code, "findings have changed" in result.stderr, space.read()) == (2, True, before)


def test_a_reference_that_changed_since_the_plan_is_named(space):
    space.write("other.md", "# Other\n\nOne.\n")
    space.edit("call them.", "see [it](other.md).")
    space.plan_and_answer(reviewer(), "doc.md")
    space.edit("One.", "Two.", "other.md")
    assert "consistency or one of its references has changed" in space.cli("apply").stderr


def test_planning_again_keeps_answers_whose_task_is_the_same(space):
    space.plan_and_answer(reviewer(RAISES))
    space.cli("plan")
    assert space.cli("apply").exit_code == 0


def test_an_applied_plan_does_not_trouble_the_next_documents(space):
    space.plan_and_answer(reviewer())
    space.cli("apply")
    space.edit("02:00", "05:00")
    space.write("next.md", DOCUMENT)
    space.plan_and_answer(reviewer(), "next.md")
    assert [(each["path"], each["verdict"]) for each in space.json("apply")["documents"]] == [("next.md", "pass")]


def test_one_bad_document_does_not_stop_the_others(space):
    space.write("bad.md", "---\ntitle: [\nx: 1\n---\n# Bad\n")
    assert space.cli("plan").exit_code == 2
    space.plan_and_answer(reviewer())
    space.cli("apply")
    assert [each["status"] for each in space.json("check")["documents"]] == ["error", "current"]
    assert space.cli("check").exit_code == 2


def test_plans_may_live_in_the_project_without_becoming_documents(space):
    space.plan_and_answer(reviewer(), "--plans", "plans")
    assert space.cli("apply").exit_code == 2
    assert space.cli("apply", "--plans", "plans").exit_code == 0
    assert [each["path"] for each in space.json("check")["documents"]] == ["doc.md"]


def test_a_plan_cannot_lead_outside_its_folder(space):
    [task, *_] = space.plan_and_answer(reviewer())
    manifest = task["task"].rpartition("/")[0] + "/plan.json"
    space.edit('"stem": "clarity', '"stem": "../../../../clarity', manifest)
    assert "damaged" in space.cli("apply").stderr
    assert space.read() == DOCUMENT


def test_an_answer_that_is_a_link_out_of_the_project_is_not_read(space):
    [task, *_] = space.plan_and_answer(reviewer())
    (space.root / task["answer"]).rename(space.root.parent / "outside.json")
    (space.root / task["answer"]).symlink_to(space.root.parent / "outside.json")
    assert "outside the project root" in space.cli("apply").stderr


def batch_results(space, **changes):
    assert space.cli("plan", "--batch", "in.jsonl", "--model", "gpt-5").exit_code == 0
    lines = []
    for request in map(json.loads, space.read("in.jsonl").splitlines()):
        assert (request["method"], request["url"], request["body"]["model"]) == (
            "POST",
            "/v1/chat/completions",
            "gpt-5",
        )
        content = reviewer(RAISES)(Asked(request["body"]["messages"][0]["content"]))
        body = {
            "model": "gpt-5-2025",
            "choices": [{"message": {"content": content}, "finish_reason": "stop", **changes}],
        }
        lines.append({"custom_id": request["custom_id"], "response": {"status_code": 200, "body": body}, "error": None})
    space.write("out.jsonl", "".join(json.dumps(line) + "\n" for line in reversed(lines)))


def test_a_batch_goes_out_and_comes_back_through_the_validator(space):
    batch_results(space, finish_reason="length")
    assert "cut off" in space.cli("apply", "--batch", "out.jsonl").stderr
    assert "in.jsonl:1: not a result" in space.cli("apply", "--batch", "in.jsonl").stderr
    batch_results(space)
    assert space.cli("apply", "--batch", "out.jsonl").exit_code == 0
    assert space.messages() == {"Who is them?": "major", "Elsewhere.": "minor"}
    assert "gpt-5-2025" in space.read()


def test_batch_results_for_older_text_answer_nothing(space):
    batch_results(space)
    space.edit("02:00", "05:00")
    space.cli("plan")
    assert "the answer is missing" in space.cli("apply", "--batch", "out.jsonl").stderr


@pytest.mark.parametrize("between", [(), ("plan", "next.md")])
def test_viewpoints_may_be_applied_one_at_a_time(space, between):
    space.write("next.md", DOCUMENT)
    space.plan_and_answer(reviewer(RAISES), "doc.md")
    assert space.cli("apply", "--viewpoint", "clarity").exit_code == 0
    if between:
        space.cli(*between)
    assert space.cli("apply", "doc.md").exit_code == 0
    assert space.checked()["status"] == "current"
    assert space.messages() == {"Who is them?": "major", "Elsewhere.": "minor"}


def test_a_dismissal_does_not_cost_a_second_opinion_its_answers(space):
    space.run(Scripted(reviewer({"verifiability": [finding("as appropriate", "No limit.")]})))
    space.plan_and_answer(reviewer(RAISES))
    space.cli("dismiss", "doc.md", "F001", "--reason", "Fine")
    space.write("next.md", DOCUMENT)
    space.cli("plan", "next.md")
    assert space.cli("apply", "doc.md").exit_code == 0
    assert space.messages() == {"Who is them?": "major", "Elsewhere.": "minor"}


def test_a_run_of_one_viewpoint_keeps_the_answers_saved_for_others(space):
    space.run(Scripted(lambda asked: "No." if asked.viewpoint == "focus" else reviewer()(asked)))
    space.run(Scripted(), viewpoints=["clarity"])
    agent = Scripted()
    space.run(agent)
    assert agent.viewpoints == ["focus"]


def test_the_next_batch_holds_only_what_the_last_got_wrong(space):
    batch_results(space)
    first, *rest = space.read("out.jsonl").splitlines()
    failed = json.loads(first) | {"response": None, "error": {"message": "expired"}}
    space.write("out.jsonl", "\n".join(rest))
    space.write("errors.jsonl", json.dumps(failed))
    space.write("retry.jsonl", first)
    assert "expired" in space.cli("apply", "--batch", "out.jsonl", "--batch", "errors.jsonl").stderr
    space.cli("plan", "--batch", "in.jsonl", "--model", "gpt-5")
    assert [json.loads(line)["custom_id"] for line in space.read("in.jsonl").splitlines()] == [failed["custom_id"]]
    assert space.cli("apply", "--batch", "retry.jsonl", "--batch", "errors.jsonl").exit_code == 0


def test_a_batch_file_never_replaces_a_document(space):
    assert (space.cli("plan", "--batch", "doc.md", "--model", "gpt-5").exit_code, space.read()) == (2, DOCUMENT)
