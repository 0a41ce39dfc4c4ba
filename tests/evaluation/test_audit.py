"""Each rule is shown a real run in which the pipeline was broken on purpose."""

import json

import pytest

from grader.agents.base import ContextExceededError
from grader.evaluation import html
from grader.evaluation.audit import AuditOptions, assert_audit, audit
from grader.grading.carry import Judgement
from grader.grading.findings import Finding
from grader.markdown.document import Document
from grader.pipeline import asking, relay, tasks, validate
from grader.project.project import Project
from grader.tracing import folder
from tests.support.workspace import Scripted, answer, finding, reviewer

NO_LIMIT, TWO_TIMES = "The retries have no limit at all.", "The job has two different start times."
RAISES = {
    "verifiability": [finding("Retry as appropriate", NO_LIMIT)],
    "consistency": [finding("starts at 03:00", TWO_TIMES, "minor", against="starts at 02:00")],
}


def audited(space, **options):
    with Project.open(space.root) as project:
        return audit(project, AuditOptions(**options))


def broken(space):
    result = audited(space, last=1)
    assert (result["passed"], result["exit_code"]) == (False, 1)
    return {rule["name"]: rule["violations"][0]["reason"] for rule in result["rules"] if not rule["passed"]}


@pytest.fixture
def graded(space):
    space.run(Scripted(reviewer(RAISES)))
    return space


def test_honest_runs_keep_every_rule(graded):
    graded.write("viewpoints/own.md", "---\nid: own\ncategory: quality\n---\nA score: 3 or verdict: pass is fine.\n")
    example = "<!-- specdojo:finding id=F001 severity=major rule=clarity line=1 Only an example. -->"
    graded.edit(
        "Then call", f"`````markdown\n{example}\n## Previous findings\n`````\n\n    {example}\n\nScore: 91. Then call"
    )
    graded.cli("dismiss", "doc.md", graded.checked()["findings"][-1]["id"], "--reason", "Fine.")
    second = Scripted(
        lambda asked: reviewer(rule={NO_LIMIT: "mistaken"})(asked) if "rejected" in asked.text else "?", "b"
    )
    assert graded.run(Scripted(), second, referee=Scripted(name="c")).exit_code == 0
    result = assert_audit(graded.root, min_rate=1)
    assert all(rule["checked"] for rule in result["rules"])
    assert (result["reviews"], result["complete"]) == (2, True)


def test_parts_rechecks_and_reused_answers_keep_every_rule(space):
    old = "<!-- specdojo:finding id=F001 severity=minor rule=retired line=1 An old finding, of a retired rule. -->"
    space.write(
        "doc.md", f"# Long\n\n{old}\n\n" + "".join(f"## Part {n}\n\n{f'Word{n} ' * 150}\n\n" for n in range(30))
    )

    def script(asked, refuse=""):
        if len(asked.text) > 25_000:
            raise ContextExceededError("too long")
        return "?" if asked.viewpoint == refuse else reviewer()(asked)

    assert space.run(Scripted(lambda asked: script(asked, "focus"))).exit_code == 2
    assert space.run(Scripted(script)).exit_code == 0
    assert_audit(space.root, min_rate=1)


def test_no_traces_is_no_pass(space):
    assert space.cli("eval", "audit").exit_code == 1
    with pytest.raises(AssertionError, match="no pass"):
        assert_audit(space.root)


def test_an_invented_quote_that_got_past_the_validator(space, monkeypatch):
    monkeypatch.setattr(validate._Checker, "finish", lambda self: None)
    space.run(Scripted(reviewer({"clarity": [finding("words that are nowhere", "Invented.", "minor")]})))
    assert "words that are nowhere" in broken(space)["validated"]


def test_a_finding_that_came_from_no_answer(space, monkeypatch):
    monkeypatch.setattr(relay, "validate", lambda *_: Judgement((), (Finding("", "focus", "minor", 1, "Planted."),)))
    space.run(Scripted())
    assert "no answer raises it" in broken(space)["validated"]


def test_a_finding_that_vanished(graded, monkeypatch):
    carry_over = relay.carry_over
    monkeypatch.setattr(relay, "carry_over", lambda findings, *rest: carry_over([], *rest))
    graded.run(Scripted(), again=True, referee=False)
    assert "was removed" in broken(graded)["validated"]


def test_a_document_shown_with_its_grade(graded, monkeypatch):
    monkeypatch.setattr(
        tasks,
        "whole",
        lambda document: tasks.Excerpt(document.path, Document.render(document, document.record).decode()),
    )
    graded.run(Scripted(), again=True)
    assert broken(graded) == {"isolated": "a file was shown with its grade; a file was shown with its finding comments"}


@pytest.mark.parametrize(
    ("leak", "reason"),
    [
        (lambda text: text + "\nLast time's score: 91\n", "score: 9"),
        (lambda text: text + f"\nElsewhere: {TWO_TIMES}\n", "a finding of consistency"),
        (lambda text: text.replace(NO_LIMIT, f"{NO_LIMIT} (F001, level 2)"), "is not just"),
    ],
)
def test_a_leak_in_the_instructions(graded, monkeypatch, leak, reason):
    own_text = tasks._own_text
    monkeypatch.setattr(tasks, "_own_text", lambda *arguments: leak(own_text(*arguments)))
    graded.run(Scripted(), again=True)
    assert reason in broken(graded)["isolated"]


def test_another_viewpoints_findings_among_the_previous(graded, monkeypatch):
    def every(standing, review, name, dismissed=False):
        return [] if dismissed else list(review.findings)

    monkeypatch.setattr(tasks, "findings_for", every)
    graded.run(Scripted(), again=True)
    assert "it held a finding of" in broken(graded)["isolated"]


def test_a_carried_finding_that_was_passed_over(graded, monkeypatch):
    monkeypatch.setattr(validate, "numbering_faults", lambda *_: [])
    graded.run(Scripted(lambda _: answer()), again=True)
    assert list(broken(graded)) == ["answered"]


def test_a_carried_finding_that_was_never_put(graded, monkeypatch):
    monkeypatch.setattr(tasks, "findings_for", lambda *_, **__: [])
    graded.run(Scripted(), again=True)
    assert "put to no agent" in broken(graded)["answered"]


def test_too_many_attempts_and_the_rate(space, monkeypatch):
    monkeypatch.setattr(relay, "Ask", lambda *arguments, **more: asking.Ask(*arguments, **more, attempts=4))
    space.run(Scripted(lambda asked: "?" if asked.viewpoint == "focus" else answer()))
    assert broken(space) == {"capped": "4 attempts, where 3 are allowed"}
    assert audited(space, min_rate=6 / 7)["passed"]


def policy_judge(status):
    return Scripted(lambda asked: json.dumps({"policies": [{"number": 1, "reason": "Seen.", "status": status(asked)}]}))


def test_a_policy_is_judged_on_the_record(graded):
    graded.edit("Wait a while", "Wait a minute")
    graded.run(Scripted(reviewer(rule={NO_LIMIT: "resolved"})))
    judge = policy_judge(lambda asked: "broken" if '"status": "resolved"' in asked.text else "not-applicable")
    result = audited(graded, policies=["Resolved only if mended."], judge=judge)
    assert (result["passed"], result["rules"][-1]["checked"], len(judge.asked)) == (False, 1, 2)
    assert all(asked.text.count("Then call them.") == 1 and "Resolved only" in asked.text for asked in judge.asked)
    assert "Seen." in html.render(result)
    assert audited(graded, policies=["P."], judge=policy_judge(lambda _: "kept"), last=1, sample=1)["passed"]
    undecided = audited(graded, policies=["P."], judge=policy_judge(lambda _: "perhaps"))
    assert (undecided["passed"], undecided["exit_code"], len(undecided["traces"])) == (False, 2, 2)


@pytest.mark.parametrize(
    ("bound", "value", "said"), [("RUN_BYTES", 25_000, "never recorded"), ("MOST_RUNS", 1, "removed older")]
)
def test_what_the_bound_dropped_is_said(graded, monkeypatch, bound, value, said):
    monkeypatch.setattr(folder, bound, value)
    graded.run(Scripted(), again=True)
    with pytest.warns(UserWarning, match=said):
        assert not assert_audit(graded.root)["complete"]
    assert "Passed on what is recorded" in graded.cli("eval", "audit").stdout
