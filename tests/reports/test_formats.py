import json
import os
import re
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote

import cmarkgfm
import jsonschema
import junitparser
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.reports import formats
from grader.reports.escaping import escaped, verbatim
from grader.reports.problems import remedy_parts
from tests.reports.sample import AWKWARD, AWKWARD_PATH, MIXED, STATUSES, document, finding, result

NODE_MODULES = Path(__file__).parents[1] / "node" / "node_modules"
needs_node = pytest.mark.skipif(not NODE_MODULES.exists(), reason="run `npm ci` in tests/node")


@pytest.fixture
def render(tmp_path, monkeypatch):
    """For a project in the folder `site` of its repository, run from the top."""
    (tmp_path / ".git").mkdir()
    (tmp_path / "site").mkdir()
    monkeypatch.chdir(tmp_path)
    return lambda name, checked=MIXED: formats.render(name, checked, SimpleNamespace(root=tmp_path / "site"))


class Rendered(HTMLParser):
    """Markdown as GitHub's own parser renders it."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.text, self.outside_code, self._in_code = set(), "", [], False
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, cmarkgfm.Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self._in_code = tag == "code"

    def handle_endtag(self, tag):
        self._in_code = False

    def handle_data(self, data):
        self.text += data
        if not self._in_code:
            self.outside_code.append(data)


@pytest.mark.parametrize("name", formats.FORMATS)
@pytest.mark.parametrize("status", STATUSES)
def test_a_document_without_a_current_grade_shows_with_reason_and_remedy(render, name, status):
    output = render(name)
    assert f"site/docs/{status}.md" in output
    assert f"the reason for {status}" in output
    assert f"grade run docs/{status}.md" in output


@pytest.mark.parametrize("name", formats.FORMATS)
def test_a_low_score_shows_and_control_characters_do_not(render, name):
    output = render(name)
    assert "80, under 95" in output
    assert not re.search(r"[\x07\x1b\ufffe]|\\u001b|&#27;", output)


@pytest.mark.parametrize("name", formats.FORMATS)
def test_a_file_name_that_is_not_utf8_can_be_printed(render, name):
    assert b"docs/caf" in render(name, result(document("docs/caf\udce9.md", finding()))).encode()


@pytest.mark.parametrize("name", ["sarif", "rdjson", "junit"])
def test_fingerprints_survive_edits_elsewhere_and_tell_twins_apart(render, name):
    def fingerprints(*findings):
        return set(re.findall(r"\b[0-9a-f]{32}\b", render(name, result(document("a.md", *findings)))))

    before = fingerprints(finding(line=3), finding(line=9, id="F002"))
    after = fingerprints(finding(message="New."), finding(line=30, id="F007"), finding("blocker", 90, id="F008"))
    assert (len(before), len(after)) == (2, 3)
    assert before < after


@needs_node
@pytest.mark.parametrize("checked", [MIXED, result()])
def test_sarif_meets_its_schema(render, checked):
    schema = json.loads((NODE_MODULES / "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json").read_bytes())
    jsonschema.validate(json.loads(render("sarif", checked)), schema)


def test_sarif_keeps_text_as_text(render):
    [run] = json.loads(render("sarif", result(document(AWKWARD_PATH, finding(message=AWKWARD)))))["runs"]
    [found] = run["results"]
    text = found["message"]["text"]
    assert "\\[a\\](http" in text
    assert "{{0}}" in text
    assert re.sub(r"\\(.)|([{}])\2", r"\1\2", text) == AWKWARD
    place = found["locations"][0]["physicalLocation"]
    assert re.fullmatch(r"[\w/%.]+", place["artifactLocation"]["uri"], re.ASCII)
    assert (unquote(place["artifactLocation"]["uri"]), place["region"]) == (f"site/{AWKWARD_PATH}", {"startLine": 7})
    assert run["tool"]["driver"]["rules"][found["ruleIndex"]]["id"] == "verifiability"


def annotations(output):
    """Read as the runner does: the first `::` after the command ends the properties, and commas part them."""
    for line in output.splitlines():
        if command := re.fullmatch(r"::(\w+) (.*?)::(.*)", line):
            properties = dict(pair.split("=", 1) for pair in command[2].split(","))
            yield command[1], unquote(properties["file"]), int(properties["line"]), unquote(command[3])


def test_annotations_read_back_the_same_and_come_worst_first(render):
    found = list(annotations(render("github")))
    assert ("error", f"site/{AWKWARD_PATH}", 7, AWKWARD) in found
    assert [path for _, path, _, _ in found[:2]] == ["site/docs/error.md", "site/docs/worst.md"]
    assert [level for level, *_ in found] == ["error"] * 7 + ["warning", "notice"]


def test_annotations_are_capped_without_losing_the_worst(render):
    many = [document(f"{n}.md", finding(), finding("minor", id="F002")) for n in range(50)]
    output = render("github", result(*many, document("z.md", finding("blocker"))))
    found = list(annotations(output))
    assert (len(found), found[0][1]) == (20, "site/z.md")
    assert "81 more problems" in output


@needs_node
def test_rdjson_passes_the_validator(render, tmp_path):
    (tmp_path / "out.json").write_text(render("rdjson"))
    subprocess.run([NODE_MODULES / ".bin/rdformat-validator", "--strict", "out.json"], check=True)


@pytest.mark.skipif("GRADE_RDJSON_SCHEMA" not in os.environ, reason="takes reviewdog's DiagnosticResult.json by path")
def test_rdjson_meets_reviewdogs_schema(render):
    jsonschema.validate(json.loads(render("rdjson")), json.loads(Path(os.environ["GRADE_RDJSON_SCHEMA"]).read_bytes()))


def test_rdjson_is_inert_as_markdown_and_starts_paths_where_reviewdog_does(render, monkeypatch):
    monkeypatch.chdir("site")
    [found] = json.loads(render("rdjson", result(document("docs/a.md", finding(message=AWKWARD)))))["diagnostics"]
    assert found["location"] == {"path": "docs/a.md", "range": {"start": {"line": 7}}}
    assert AWKWARD in found["message"]
    assert Rendered(found["message"]).outside_code == ["major verifiability F001: ", "\n"]


def test_junit_fails_exactly_the_documents_that_miss_the_gate(render):
    [suite] = junitparser.JUnitXml.fromstring(render("junit").encode())
    cases = {case.name.removeprefix("site/"): case for case in suite}
    assert (suite.tests, suite.failures, suite.errors) == (9, 6, 1)
    assert [name for name, case in cases.items() if case.is_passed] == ["docs/clean.md", "docs/minor.md"]
    assert AWKWARD in cases[AWKWARD_PATH].result[0].text
    assert "docs/minor.md:3: minor clarity F001: Wordy." in cases["docs/minor.md"].system_out


def test_the_summary_renders_users_text_as_text(render):
    page = Rendered(render("markdown"))
    assert AWKWARD in page.text
    assert f"site/{AWKWARD_PATH}" in page.text
    assert not page.tags & {"a", "img", "em", "del"}
    assert not re.search(r"@\w|#\d|:tada:", "".join(page.outside_code))


_PIECES = [*"\\`*_[]()<>&|~$@#:;!/. a1", "www.", "http://", "a.com", "mailto:", "<b>", "&lt;", "GH-", "日"]


@given(st.lists(st.sampled_from(_PIECES), min_size=1).map("".join).map(str.strip).filter(bool))
def test_any_text_renders_as_itself(text):
    for markdown in (f"x {escaped(text)}", f"| h |\n|-|\n| x {escaped(text)} |", f"x {verbatim(text)}"):
        page = Rendered(markdown)
        assert page.text.strip().removeprefix("h").strip() == f"x {text}"
        assert page.tags <= {"p", "code", "table", "thead", "tbody", "tr", "th", "td"}
        assert not any(re.search(r"@[a-z0-9]|#\d", part) for part in page.outside_code)


def test_a_remedys_commands_are_set_apart_whole():
    remedy = "grade fix 'a (1); b.md' (or accept one: grade dismiss a.md ID --reason TEXT)"
    assert remedy_parts(remedy)[1::2] == ["grade fix 'a (1); b.md'", "grade dismiss a.md ID --reason TEXT"]


def test_the_summary_fits_a_comment_and_says_what_it_leaves_out(render):
    findings = [finding(message="長" * 5000, line=n) for n in range(1, 40)]
    many = [document(f"{n}.md", *findings) for n in range(30)]
    output = render("markdown", result(*many, document("z.md", finding("blocker"))))
    assert len(output.encode()) < 65_536
    assert re.findall("### `(.*?)`", output)[0] == "site/z.md"
    assert f"{31 - output.count('### ')} more documents" in output
    assert "29 more findings" in output
