import pytest

from grader.checks.catalog import CHECKS
from tests.checks import manual


@pytest.mark.parametrize("rule", CHECKS)
def test_examples_fail_and_pass_as_they_say(rule):
    examples = manual.EXAMPLE.findall(manual.description(rule))
    assert {outcome for outcome, _ in examples} == {"Fails", "Passes"}
    for outcome, text in examples:
        problems = manual.problems_of(text)
        assert {problem.rule for problem in problems} == ({rule} if outcome == "Fails" else set()), text
        assert all(problem.message.endswith("。") != text.isascii() for problem in problems)


def test_the_page_is_up_to_date():
    assert manual.PAGE.read_text(encoding="utf-8") == manual.page(), "run: python -m tests.checks.manual"
