"""What becomes of a grade when its document is renamed, reflowed or stripped."""

import re

import pytest

from tests.support.workspace import DOCUMENT, Scripted, finding, reviewer

RAISES = {"clarity": [finding("call them", "Who?")], "focus": [finding("a while", "Elsewhere.")]}


@pytest.fixture
def renamed(space):
    space.configure(sidecar=["*.md"])
    space.run(Scripted(reviewer(RAISES)))
    space.cli("dismiss", "doc.md", "F001", "--reason", "Fine")
    (space.root / "doc.md").rename(space.root / "new.md")
    return space


@pytest.mark.parametrize("command", ["run", "plan"])
def test_a_sidecar_follows_its_renamed_document(renamed, command):
    assert "took over the findings of doc.md" in renamed.cli(command).stderr
    checked = renamed.checked("new.md")
    assert (checked["status"], len(checked["dismissed"])) == ("current", 1)
    assert renamed.messages("new.md") == {"Who?": "major"}
    assert [file.name for file in (renamed.root / ".grades").iterdir()] == ["new.md.yaml"]


def test_a_sidecar_of_other_text_is_named_and_only_a_whole_strip_removes_it(renamed):
    renamed.edit("02:00", "05:00", "new.md")
    assert ".grades/doc.md.yaml has no document" in renamed.cli("run").stderr
    assert renamed.messages("new.md") == {}
    renamed.cli("strip", "new.md")
    renamed.cli("strip", "--dry-run")
    assert (renamed.root / ".grades/doc.md.yaml").exists()
    renamed.cli("strip")
    assert not (renamed.root / ".grades").exists()


def test_strip_does_not_remove_everything_when_one_viewpoint_is_named(space):
    space.run(Scripted(reviewer(RAISES)))
    graded = space.read()
    assert (space.cli("strip", "--viewpoint", "focus").exit_code, space.read()) == (2, graded)


def test_reflowed_text_keeps_the_time_of_its_grade(space):
    space.write("doc.md", DOCUMENT + "\nSee [it](nowhere.md).\n")
    space.run(Scripted())
    space.write("doc.md", re.sub(r"graded_at: .*", 'graded_at: "2020-01-01T00:00:00Z"', space.read()))
    space.edit("See [it]", "See\n[it]")
    assert space.run().documents[0].written
    assert "2020-01-01" in space.read()


def test_a_named_agent_that_is_not_needed_is_told_of(space):
    space.run(Scripted())
    assert "--again" in space.run(Scripted(name="another")).notices[0]


def test_a_document_can_be_stripped_after_it_is_excluded(space):
    space.run(Scripted(reviewer(RAISES)))
    space.configure(exclude=["doc.md"])
    assert (space.cli("strip", "doc.md").exit_code, space.read()) == (0, DOCUMENT)


def test_a_comment_that_a_merge_repeats_is_one_finding(space):
    space.run(Scripted(reviewer(RAISES)))
    space.write("doc.md", re.sub(r"<!--.*Who.*-->\n\n", r"\g<0>\g<0>", space.read()))
    space.run(Scripted())
    assert (space.read().count("Who?"), space.checked()["status"]) == (1, "current")
