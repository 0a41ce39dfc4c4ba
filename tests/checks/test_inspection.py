import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.checks.inspection import inspect
from grader.checks.problem import MOST_PER_CHECK, Inspection
from grader.markdown.document import parse
from tests.checks.helpers import all_problems, found, inspection_of

FLAWED = "# Guide\n\n## 1. One\n\nTODO: write\n\n## 3. Three\n\nSend an email or e-mail to the the [team](team.md).\n"


def test_an_inspection_survives_the_cache():
    inspection = inspection_of(FLAWED)
    assert inspection.problems and inspection.links and inspection.anchors
    assert Inspection.from_data(json.loads(json.dumps(inspection.to_data()))) == inspection


def test_messages_outlive_edits_elsewhere(tmp_path):
    before = all_problems(tmp_path, FLAWED)
    edited = FLAWED.replace("# Guide\n", "# Guide\n\nAn e-mail, and one more e-mail.\n")
    assert len({problem.rule for problem in before}) == 5
    assert {problem.message for problem in all_problems(tmp_path, edited)} == {problem.message for problem in before}


@pytest.mark.parametrize(
    ("text", "setting", "language"),
    [
        ("Restart the server.", None, "en"),
        ("サーバーを再起動します。", None, "ja"),
        ("`kubectl rollout restart` で Deployment を再起動します。", None, "ja"),
        ("The button reads はい when the interface is shown in Japanese, and Yes otherwise.", None, "en"),
        ("重新启动服务器。", None, "en"),
        ("Restart the server.", "Japanese", "ja"),
        ("Restart the server.", "ja-JP", "ja"),
        ("Restart the server.", "日本語", "ja"),
        ("Restart the server.", "Javanese", "en"),
        ("サーバーを再起動します。", "English", "en"),
    ],
)
def test_language_of_messages(text, setting, language):
    assert inspection_of(text, language=setting).language == language


def test_the_cap_keeps_the_worst():
    text = "# Plan\n\n" + "".join(f"TODO: task {number}\n\n" for number in range(50)) + "## Last\n\nTBD\n"
    problems = found(text, "placeholders")
    assert len(problems) == MOST_PER_CHECK
    assert problems[-1].severity == "major"


PARTS = [
    "a",
    "`a\nb`",
    "`` a\n``",
    "[a\nb](\nhttp://a\n'a\nb')",
    "<b\nid='a'>",
    "![a\nb](\nhttp://a)",
    "&amp; a",
    "*a*",
    "\na",
]


@settings(deadline=None)
@given(st.lists(st.sampled_from([*PARTS, "<http://a>", "[*a*](http://a)", "a\\\nb", "\\*"]), max_size=8), st.booleans())
def test_lines_are_exact_inside_a_paragraph(parts, in_list):
    text = " ".join(["a", *parts, "(TODO: x) [x](x.md) `a\nb`"])
    if in_list:
        text = "- " + text.replace("\n", "\n  ")
    inspection = inspection_of(text)
    line = text.count("\n")
    assert [link.line for link in inspection.links] == [line]
    assert [problem.line for problem in inspection.problems if problem.rule == "placeholders"] == [line]


@settings(deadline=None)
@given(
    st.lists(
        st.sampled_from([*PARTS, *"#|-`>[]()\n\n :{}", "# ", "```", "TBD", "1.", "|-|\n", "[^a]", "をを"]), max_size=40
    )
)
def test_any_text_gives_problems_on_its_own_lines(parts):
    document = parse(("Text\n\n" + "".join(parts)).encode(), "guide.md")
    for problem in inspect(document, None).problems:
        assert 1 <= problem.line <= len(document.lines)
        assert "\n" not in problem.message


@pytest.mark.parametrize(
    "unit",
    [
        *("TODO: ", "| TBD ", "[^a] ", "[ab][cd] ", "`a\nb` &amp; ", "<a ", "<h1>", "id=", "{ ", "{% highlight ", "a-"),
        *("ア", "the ", "e-mail email ", "# 1. a\n", "- same\n", "It is said again and again here. ", " ", "$", "."),
    ],
)
@pytest.mark.parametrize("start", ["# ", "<div>\n", "| a |\n|---|\n| "])
def test_time_is_linear(start, unit):
    def seconds(size):
        document = parse((start + unit * (size // len(unit)) + "x\n").encode(), "guide.md")
        began = time.process_time()
        inspect(document, None)
        return time.process_time() - began

    assert seconds(24_000) < 24 * seconds(3_000) + 0.05


def test_following_links_needs_no_parser():
    code = "import sys, grader.checks.links, grader.checks.catalog; assert 'markdown_it' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])


@pytest.mark.skipif("GRADE_SHARED" not in os.environ, reason="needs the real defects")
@pytest.mark.parametrize(
    ("case", "rule", "line"),
    [("cloudevents-02", "structure", 374), ("imagespec-03", "links", 80), ("pagerduty-01", "repetition", 46)],
)
def test_real_defects_are_found_until_fixed(tmp_path, case, rule, line):
    folder = Path(os.environ["GRADE_SHARED"], "real-defects")
    flawed, fixed = (
        all_problems(tmp_path, (folder / state / f"{case}.md").read_text(encoding="utf-8"))
        for state in ("docs", "fixed")
    )
    remaining = {problem.message for problem in fixed}
    assert [(problem.rule, problem.line) for problem in flawed if problem.message not in remaining] == [(rule, line)]
    assert remaining < {problem.message for problem in flawed}
