import json
import re
import sys
from pathlib import Path

import pytest

from grader.agents.base import AgentUnusableError
from grader.errors import GradeError
from grader.evaluation.suite import read_suite
from grader.project.project import Project
from grader.project.viewpoint_files import default_viewpoints
from tests.evaluation.support import FALSE_ALARM, FLAW, RIGHT, agent, figures, run_suite, values, write_suite
from tests.support.server import ScriptedServer, completion
from tests.support.workspace import Scripted, answer, finding, reviewer

REPOSITORY = Path(__file__).parents[2]


def test_the_figures_are_those_worked_out_by_hand(space):
    write_suite(space, flawed=10, sound=5)

    def raises(number, run):
        found = number < (9, 6, 6)[run]
        return [RIGHT] * found + [{**FALSE_ALARM, "severity": "major"}] * (number == 12 and run == 0)

    result = run_suite(space, agent(raises))
    assert values(result) == pytest.approx(
        {
            "score": 42 / 52,
            "recall": 21 / 30,
            "precision": 21 / 22,
            "false_alarm_rate": 1 / 45,
            "serious_false_alarm_rate": 1 / 45,
            "false_alarms": 1 / 45,
            "verdict_stability": (14 + 1 / 3) / 15,
            "wrongly_dropped": None,
            "wrongly_kept": None,
            "failed": 0,
            "rejections": 0,
            "tokens": 110,
            "cost": 0.001,
            "seconds": values(result)["seconds"],
        }
    )
    recall = figures(result)["recall"]
    assert (recall["by_run"], recall["sd"]) == ([0.9, 0.6, 0.6], pytest.approx(0.03**0.5))
    assert recall["interval"] == pytest.approx([0.3968, 0.8922], abs=1e-4)  # Wilson's for 7 of 10 documents
    assert result["configurations"][0]["cases"][6]["metrics"]["recall"]["value"] == pytest.approx(1 / 3)
    assert (result["usage"]["scripted"]["requests"], result["exit_code"]) == (45, 0)


def test_flagging_everything_scores_badly(space):
    write_suite(space, flawed=2, sound=2)
    quotes = ["# Job", "The job uses", "## Recovery", FLAW, "then stop", "Tell finance"]
    result = run_suite(space, agent(lambda *_: [finding(quote, f"See {quote}.") for quote in quotes]))
    assert values(result)["score"] == pytest.approx(4 / 26)
    assert values(result)["false_alarm_rate"] == 1


@pytest.mark.parametrize(("quote", "recall"), [("then stop", 1), ("Tell finance", 0), ("## Recovery", 0)])
def test_the_right_place_is_the_paragraph(space, quote, recall):
    write_suite(space, flawed=1)
    assert values(run_suite(space, agent(lambda *_: [finding(quote, "No limit.")])))["recall"] == recall


def judge_by_word(asked):
    messages = re.findall(r"^   (.*)", asked.text.rpartition("## Findings")[2], re.MULTILINE)
    return json.dumps({"matches": [{"finding": n, "problem": int("retries" in m)} for n, m in enumerate(messages, 1)]})


def test_a_judge_turns_away_the_wrong_problem_at_the_right_place(space):
    write_suite(space, flawed=1)
    judge = Scripted(judge_by_word, "judge")
    result = run_suite(space, agent(lambda _, run: [RIGHT if run else finding(FLAW, "A dull verb.")]), judge=judge)
    assert (values(result)["recall"], values(result)["false_alarms"]) == pytest.approx((2 / 3, 1 / 3))
    assert len(judge.asked) == 1
    assert "scripted" not in judge.asked[0].text


def test_what_a_judge_fails_on_is_unscored_and_not_zero(space):
    write_suite(space, flawed=2)
    judge = Scripted(lambda asked: "no idea" if "d0.md" in asked.text else judge_by_word(asked), "judge")
    result = run_suite(space, agent(lambda *_: [RIGHT]), judge=judge)
    assert (figures(result)["recall"]["count"], figures(result)["recall"]["of"], result["exit_code"]) == (3, 3, 2)


def test_a_failed_run_is_a_miss_and_never_a_clean_review(space):
    write_suite(space, flawed=1, sound=1)
    result = run_suite(space, agent(lambda number, run: "garbage" if run == 0 else [RIGHT] * (number == 0)))
    expected = {"failed": 1 / 3, "recall": 2 / 3, "rejections": 1, "verdict_stability": 1 / 3, "score": 4 / 6}
    assert {name: values(result)[name] for name in expected} == pytest.approx(expected)
    assert (figures(result)["false_alarm_rate"]["of"], result["exit_code"], len(result["errors"])) == (4, 2, 2)


def test_an_agent_that_breaks_down_loses_no_results(space):
    write_suite(space, flawed=2)

    def raises(number, run, good=1):
        if number >= good:
            raise AgentUnusableError("out of credit")
        return [RIGHT]

    result = run_suite(space, agent(raises))
    assert (values(result)["recall"], values(result)["failed"], result["exit_code"]) == (0.5, 0.5, 2)
    with pytest.raises(AgentUnusableError):
        run_suite(space, agent(lambda number, run: raises(number, run, good=0)))


def test_one_budget_covers_every_configuration(space):
    write_suite(space, flawed=4)
    with ScriptedServer(lambda _: completion(answer([RIGHT]), tokens=(2000, 10))) as server:
        model = {"model": "openai/scripted", "api_base": server.api_base, "price": {"input": 0, "output": 1000}}
        space.configure(exclude=["suite/"], agents={"a": model, "b": model})
        result = space.json("eval", "run", "suite", "--config", "a", "--config", "b", "--max-cost", 1.1)
    # Each reply costs a cent, and none is sent without $1.024 in hand.
    assert (len(server.requests), result["exit_code"], len(result["errors"])) == (8, 2, 16)


def test_carried_findings(space):
    previous = [{"message": f"{should} {n}", "should": should} for should in ("keep", "drop") for n in range(4)]
    write_suite(space, flawed=0, sound=1, previous=previous)
    rulings = dict.fromkeys(["keep 0", "drop 0", "drop 1"], "resolved")
    result = values(run_suite(space, Scripted(reviewer(rule=rulings))))
    assert (result["wrongly_dropped"], result["wrongly_kept"], result["false_alarms"]) == (1 / 4, 2 / 4, 0)


def test_stored_findings_stay_out_and_nothing_in_the_suite_changes(space):
    write_suite(space, flawed=1)
    space.configure()
    space.run(Scripted(reviewer({"verifiability": [finding(FLAW, "Stored earlier.")]})), paths=["suite"])
    space.configure(exclude=["suite/"])
    assert "Stored earlier." in space.read("suite/d0.md")
    before = {file: file.read_bytes() for file in (space.root / "suite").iterdir()}
    silent = Scripted()
    assert values(run_suite(space, silent))["recall"] == 0
    assert len(silent.asked) == 3
    assert not any("Stored earlier" in asked.text or "verdict" in asked.text for asked in silent.asked)
    assert {file: file.read_bytes() for file in (space.root / "suite").iterdir()} == before


def test_configurations_differ_in_their_viewpoints(space):
    write_suite(space, flawed=2)
    space.write("try/strict.md", "---\nid: verifiability\ncategory: quality\n---\nBe strict.\n")
    space.write("try/other.yaml", "viewpoints: [clarity]")
    obedient = Scripted(lambda asked: answer([RIGHT] * ("Be strict." in asked.text)))
    result = run_suite(space, obedient, "current", "try/strict.md", "try/other.yaml")
    recalls = {each["name"]: each["metrics"]["recall"]["value"] for each in result["configurations"]}
    assert recalls == {"scripted": 0, "strict": 1, "other": 0}


@pytest.mark.parametrize(
    ("later", "exit_code"),
    [
        (lambda number, run: [RIGHT] * (number < 6 and (number, run) != (3, 1)), 0),
        (lambda number, run: [RIGHT] * (number < 4), 1),
        (lambda number, run: [RIGHT] * (number < 6) + [FALSE_ALARM] * (number > 5), 1),
    ],
)
def test_only_a_regression_beyond_the_noise_exits_1(space, later, exit_code):
    write_suite(space, flawed=6, sound=2)
    space.write("base.json", json.dumps(run_suite(space, agent(lambda number, _: [RIGHT] * (number < 6)))))
    assert run_suite(space, agent(later, "another"), baseline="base.json")["exit_code"] == exit_code


def test_a_baseline_that_cannot_be_compared_is_refused_before_any_request(space):
    write_suite(space, flawed=1)
    space.write("base.json", json.dumps(run_suite(space, Scripted())))
    idle = Scripted()
    with pytest.raises(GradeError, match="scored without --judge"):
        run_suite(space, idle, baseline="base.json", judge=idle)
    space.edit("finance", "sales", "suite/d0.md")
    with pytest.raises(GradeError, match="none of its cases"):
        run_suite(space, idle, baseline="base.json")
    with pytest.raises(GradeError, match="not a result"):
        run_suite(space, idle, baseline="grade.yaml")
    assert not idle.asked


@pytest.mark.parametrize(
    ("case", "error"),
    [
        ("{document: gone.md}", "suite.yaml:3: gone.md: no such file"),
        ("{document: d0.md}", "suite.yaml:3: there is already a case"),
        ("{document: d0.md, name: x, expect: [{quote: nowhere, problem: p}]}", '"nowhere" is not in'),
        ("{document: d0.md, name: x, expect: [{quote: e, problem: p}]}", "set `occurrence`"),
        ("{document: d0.md, name: x, expects: []}", "suite.yaml:3: unknown key `expects`; did you mean `expect`"),
        ("{document: d0.md, name: x, expect: [{quote: a, problems: p}]}", "did you mean `problem`"),
        ("{document: d0.md, name: x, viewpoints: [clarty]}", "did you mean `clarity`"),
        ("{document: d0.md, name: x, previous: [{message: m, should: keep}]}", "needs a `viewpoint`"),
        ("{document: d0.md", "not valid YAML"),
    ],
)
def test_a_faulty_suite_is_explained(space, case, error):
    write_suite(space, flawed=1)
    space.write("suite/suite.yaml", f"cases:\n- document: d0.md\n- {case}\n")
    result = space.cli("eval", "run", "suite", "--agent", "openai/never-asked")
    assert (result.exit_code, error in result.stderr) == (2, True), result.stderr


def test_the_command_keeps_its_result_and_never_writes_over_a_document(space):
    write_suite(space, flawed=1)
    space.configure(
        exclude=["suite/"], agents={"a": {"command": [sys.executable, "-c", f"print({answer([RIGHT])!r})"]}}
    )
    assert "must end in .html" in space.cli("eval", "run", "suite", "--agent", "a", "--html", "doc.md").stderr
    printed = space.json("eval", "run", "suite", "--agent", "a", "--runs", 1, "--save", "base.json")
    assert printed == json.loads(space.read("base.json")) == json.loads(space.read(".grade/eval/run.json"))
    result = space.cli("eval", "run", "suite", "--config", "a", "--runs", 1, "--baseline", "base.json")
    assert (result.exit_code, "no regression" in result.stdout) == (0, True)
    assert re.search(r"Recall +100%", result.stdout)


def test_the_shipped_suite_covers_every_default_viewpoint_in_both_languages(space):
    with Project.open(space.root) as project:
        suite = read_suite(project, REPOSITORY / "samples/suite")
    covered = {(*case.viewpoints, case.spec.document[:2], bool(case.expected)) for case in suite.cases}
    wanted = {
        (each.id, tongue, flawed) for each in default_viewpoints() for tongue in ("en", "ja") for flawed in (0, 1)
    }
    assert (covered, suite.labels) == (wanted, "model-labelled")


def test_the_shipped_suite_shows_its_references(space):
    silent = Scripted()
    result = run_suite(space, silent, suite=REPOSITORY / "samples/suite", runs=1)
    assert (len(silent.asked), len(result["notices"])) == (len(result["sources"]), 1)
    assert any("upload-client.md" in asked.text and "48 hours" in asked.text for asked in silent.asked)
