import json

import pytest

from grader.evaluation import html, text
from grader.evaluation.compare import compare
from grader.pipeline.run import RunOptions
from grader.project.project import Project
from tests.evaluation.support import FALSE_ALARM, RIGHT, document, number_of
from tests.support.workspace import Scripted, answer


def judge(choose):
    def script(asked):
        if asked.text.startswith("# Explaining"):
            return json.dumps({"why": "It finds the limit.", "changes": ["Ask about limits."]})
        first, second = asked.text.rpartition("## Review 1")[2].split("## Review 2")
        return json.dumps({"reason": "Because.", "better": choose(first, second)})

    return Scripted(script, "judge")


def fair(first, second):
    return "1" if RIGHT["message"] in first else "2"


@pytest.fixture
def contest(space):
    for number in range(8):
        space.write(f"d{number}.md", document(number))
    space.write("try/challenger.md", "---\nid: verifiability\ncategory: quality\n---\nBe strict.\n")

    def contest(judge, raises):
        def script(asked):
            result = raises(number_of(asked), "Be strict." in asked.text)
            return result if isinstance(result, str) else answer(result)

        with Project.open(space.root) as project:
            sides, options = ("current", "try/challenger.md"), RunOptions([Scripted(script, "incumbent")])
            return compare(project, sides, ["d?.md"], options, judge, viewpoints=["verifiability"])

    return contest


def tally(result):
    return tuple(result[key] for key in ("wins", "ties", "losses", "failed"))


def test_a_judge_that_always_picks_the_first_gives_ties(contest):
    biased = judge(lambda *_: "1")
    result = contest(biased, lambda _, strict: [RIGHT if strict else FALSE_ALARM])
    assert (tally(result), result["winner"], result["analysis"], len(biased.asked)) == ((0, 8, 0, 0), None, None, 16)


def test_the_better_side_wins_before_a_blind_judge(contest, space):
    blind = judge(fair)
    result = contest(blind, lambda number, strict: [RIGHT if strict or number == 0 else FALSE_ALARM])
    assert (tally(result), result["winner"], result["p"]) == ((0, 1, 7, 0), "b", 2 / 128)
    *comparisons, analysis = (asked.text for asked in blind.asked)
    assert len(comparisons) == 14  # equal reviews tie unasked
    assert not any(word in each for each in comparisons for word in ("incumbent", "challenger", "Be strict"))
    assert "why B won" in analysis
    assert "Be strict." in analysis
    assert "Ask about limits." in "".join(text.lines(result))
    assert "challenger is ahead" in html.render(result)
    assert space.read("d1.md") == document(1)


def test_a_failure_is_neither_a_win_nor_a_tie(contest):
    result = contest(judge(fair), lambda number, strict: "garbage" if strict and number < 3 else [])
    assert (tally(result), result["exit_code"]) == ((0, 5, 0, 3), 2)
    assert tally(contest(judge(lambda *_: "both"), lambda _, strict: [RIGHT] * strict)) == (0, 0, 0, 8)
