import re
import shutil

import pytest
import yaml

from tests.support.workspace import Scripted, reviewer

CATALOGUE = """\
grade_rubric:
  id: their-rubric
  weights:
    kata: {quality: 10, usability: 90}
    deliverable: {quality: 50, usability: 50}
viewpoints:
  - {id: vp-sound, category: quality, check: "Is it {{ sound }}?", evaluation: agent, continuous: true}
  - {id: vp-plain, category: usability, check: "Plain?", evaluation: agent, continuous: true}
  - {id: vp-kata, category: quality, check: "A kata?", continuous: true, grade_targets: [kata]}
  - {id: vp-human, category: purpose, check: "Wanted?", evaluation: human, continuous: true}
  - {id: vp-once, category: purpose, check: "Ready?", evaluation: agent, continuous: false}
"""


@pytest.mark.parametrize(
    ("kind", "viewpoints", "score"),
    [("design", ["vp-plain", "vp-sound"], 75), ("rulebook", ["vp-kata", "vp-plain", "vp-sound"], 98)],
)
def test_a_catalogue_supplies_viewpoints_and_weights_by_target(space, kind, viewpoints, score):
    space.write("catalogue.yaml", CATALOGUE)
    space.configure(viewpoints={"catalogue": "catalogue.yaml"})
    space.edit("title: Nightly export", f"specdojo:\n  type: {kind}")
    space.edit("Retry as", "<!-- specdojo:finding id=F001 severity=major rule=vp-sound Unsound. -->\n\nRetry as")
    agent = Scripted()
    space.run(agent)
    assert agent.viewpoints == viewpoints
    assert space.checked()["score"] == score
    assert "rubric: their-rubric" in space.read()


@pytest.fixture
def theirs(space, shared_material):
    (space.root / "doc.md").unlink()
    shutil.copytree(shared_material / "specdojo/graded", space.root / "graded", copy_function=shutil.copyfile)
    shutil.copyfile(shared_material / "specdojo/pm-review-viewpoints.yaml", space.root / "catalogue.yaml")
    return {f"graded/{file.name}": file.read_text("utf-8") for file in (space.root / "graded").iterdir()}


def test_all_findings_of_specdojos_documents_are_carried(space, theirs):
    tasks = space.json("plan")["tasks"]
    assert len(theirs) == 10
    for path, text in theirs.items():
        written = re.findall(r"specdojo:finding id=\S+ severity=(\S+) rule=(\S+) (?:line=\d+ )?(.*) -->", text)
        carried = [each for task in tasks if task["document"] == path for each in task["previous"]]
        assert sorted((each["severity"], each["rule"], each["message"]) for each in carried) == sorted(written) != []


def test_its_catalogue_gives_the_grades_that_specdojo_stored(space, theirs):
    space.configure(viewpoints={"catalogue": "catalogue.yaml"})
    assert space.run(Scripted(reviewer(quote="#"))).exit_code == 0
    for path, text in theirs.items():
        before, after = (
            yaml.safe_load(each.split("\n---\n")[0])["specdojo"]["grade"] for each in (text, space.read(path))
        )
        assert after["graded_by"] == "scripted"
        for key in ("rubric", "target", "verdict", "score", "categories", "findings"):
            assert after[key] == before[key], (path, key)
