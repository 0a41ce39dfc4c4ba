import pytest

from tests.support.workspace import DOCUMENT, Scripted, finding, reviewer


def tasks_holding(space, text):
    return [task["viewpoint"] for task in space.json("plan", "doc.md")["tasks"] if text in space.read(task["task"])]


@pytest.fixture
def linked(space):
    space.write("policy.md", "# Policy\n\nJobs start at 01:00. See [more](far.md).\n")
    space.write("far.md", "# Far\n\nTwo steps away.\n")
    space.edit("Then call them.", "See the [policy](policy.md#policy).")
    return space


def test_consistency_alone_reads_linked_files_one_step_away(linked):
    assert tasks_holding(linked, "Jobs start at 01:00") == ["consistency"]
    assert tasks_holding(linked, "Two steps away") == []


def test_a_contradiction_may_quote_a_reference(linked):
    raises = {"consistency": [finding("at 02:00", "The policy differs.", against="start at 01:00")]}
    assert linked.run(Scripted(reviewer(raises)), paths=["doc.md"]).exit_code == 0
    assert linked.messages() == {"The policy differs.": "major"}

    linked.edit("01:00", "02:00", "policy.md")
    linked.run(Scripted(reviewer(rule={"The policy differs.": "resolved"})), paths=["doc.md"])
    assert linked.messages() == {}


def test_a_changed_reference_is_named_and_only_its_readers_are_graded_again(linked):
    linked.run(Scripted())
    assert linked.cli("check").exit_code == 0  # grading the reference changed its file, not its content
    linked.edit("01:00", "02:00", "policy.md")
    assert linked.checked()["outdated"] == {"consistency": "reference policy.md changed"}
    assert "reference policy.md changed (consistency)" in linked.cli("check").stdout
    agent = Scripted()
    linked.run(agent, paths=["doc.md"])
    assert agent.viewpoints == ["consistency"]


def test_a_changed_viewpoint_is_named_and_alone_graded_again(space):
    space.run(Scripted())
    space.write("viewpoints/clarity.md", "---\nid: clarity\ncategory: usability\n---\nIs it plain?\n")
    assert space.checked()["outdated"] == {"clarity": "the viewpoint changed"}
    agent = Scripted()
    space.run(agent)
    assert agent.viewpoints == ["clarity"]
    assert "Is it plain?" in agent.asked[0].text


@pytest.mark.parametrize(
    "naming", ["based_on: [plan-7]", "specdojo:\n  based_on:\n    - plan-7", "source: sub/plan.md"]
)
def test_frontmatter_names_a_reference_by_id_or_path(space, naming):
    space.write("sub/plan.md", "---\nspecdojo:\n  id: plan-7\n---\n# Plan\n\nThe seventh plan.\n")
    space.edit("title: Nightly export", naming)
    assert tasks_holding(space, "The seventh plan.") == ["consistency"]


def test_conformance_applies_only_where_a_standard_is_named(space):
    space.write("form.md", "# Form\n\nEvery runbook has a rollback.\n")
    for naming, applies in [
        ("template: splash", 0),
        ("rulebook: none", 0),
        ("done_criteria: [x]", 1),
        ("template: form.md", 1),
    ]:
        space.write("doc.md", DOCUMENT.replace("title: Nightly export", naming))
        assert tasks_holding(space, "Your viewpoint: conformance") == ["conformance"] * applies
    assert tasks_holding(space, "Every runbook has a rollback.") == ["conformance"]


def test_terminology_reads_the_glossary(space):
    space.write("docs/Glossary.md", "# Glossary\n\nFound by name.\n")
    assert tasks_holding(space, "Found by name.") == ["terminology"]
    space.write("terms.md", "# Terms\n\nNamed in the settings.\n")
    space.configure(glossary=["terms.md"])
    assert (tasks_holding(space, "Named in the settings."), tasks_holding(space, "Found by name.")) == (
        ["terminology"],
        [],
    )


def test_what_the_budget_leaves_out_is_said(linked):
    linked.configure(reference_budget=2)
    assert "consistency does not read policy.md (past reference_budget)" in linked.cli("plan", "doc.md").stderr
    assert tasks_holding(linked, "policy.md (past reference_budget)") == ["consistency"]
    assert tasks_holding(linked, "Jobs start at 01:00") == []


def test_nothing_private_is_read_into_a_task(space):
    secret = "# Secret\n\nhunter2\n"
    (space.root.parent / "outside.md").write_text(secret)
    for path in ("ignored.md", "private/excluded.md", "notes.txt"):
        space.write(path, secret)
    space.write(".gitignore", "ignored.md\n")
    space.configure(exclude=["private/"])
    for name, target in [("out.md", "../outside.md"), ("in.md", "ignored.md"), ("text.md", "notes.txt")]:
        (space.root / name).symlink_to(target)
    targets = ["../outside.md", "ignored.md", "private/excluded.md", "notes.txt", "out.md", "in.md", "text.md"]
    targets.append(str(space.root.parent / "outside.md"))
    space.edit("Then call them.", " ".join(f"[x]({target})" for target in targets))
    space.edit("title: Nightly export", f"based_on: {targets}\ntemplate: ../outside.md")
    tasks = space.json("plan")["tasks"]
    assert {task["document"] for task in tasks} == {"doc.md"}
    assert not any("hunter2" in space.read(task["task"]) for task in tasks)
