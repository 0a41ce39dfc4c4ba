import subprocess

import pytest

from tests.support.workspace import DOCUMENT, Scripted, Workspace, finding, reviewer


@pytest.mark.parametrize(
    ("severity", "arguments", "code"),
    [
        ("minor", [], 0),
        ("major", [], 1),
        ("minor", ["--fail-on", "minor"], 1),
        ("note", ["--fail-on", "minor"], 0),
        ("major", ["--fail-on", "blocker"], 0),
        ("blocker", ["--fail-on", "blocker"], 1),
        ("minor", ["--min-score", "99"], 0),
        ("minor", ["--min-score", "100"], 1),
    ],
)
def test_the_gate_can_be_set(space, severity, arguments, code):
    space.run(Scripted(reviewer({"clarity": [finding("call them", "Who?", severity)]})))
    result = space.cli("check", *arguments)
    assert result.exit_code == code
    assert ("grade fix doc.md" in result.stdout) == bool(code)


def test_check_changes_nothing_and_runs_no_command(space):
    space.configure(agents={"a": {"command": ["touch", str(space.root / "ran")]}}, default_agents=["a"])
    assert "to mend: grade run doc.md\n" in space.cli("check").stdout
    assert (space.read(), (space.root / "ran").exists()) == (DOCUMENT, False)


def test_a_gate_on_the_checks_alone_needs_no_stored_grade(space):
    assert space.cli("check", "--viewpoint", "checks").exit_code == 0
    assert space.cli("check", "--viewpoint", "checks", "--viewpoint", "focus").exit_code == 1
    space.edit("Then call them.", "See [this](lost.md).")
    assert space.cli("check", "--viewpoint", "checks", "--fail-on", "minor").exit_code == 1


def test_many_documents_that_want_grading_share_one_command(space):
    for number in range(4):
        space.write(f"文書 {number}.md", DOCUMENT)
    assert "5 documents: never graded\n  to mend: grade run --agent MODEL\n" in space.cli("check").stdout
    assert "to mend: grade run '文書 1.md' --agent MODEL\n" in space.cli("check", "-v").stdout


def git(root, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


@pytest.fixture
def repository(space):
    space.write("policy.md", "# Policy\n\nOne.\n")
    space.write("old.md", "# Old\n\nUntouched.\n")
    space.edit("Then call them.", "See the [policy](policy.md).")
    git(space.root, "init", "-b", "main")
    git(space.root, "add", ".")
    git(space.root, "commit", "-m", "Start")
    git(space.root, "checkout", "-b", "work")
    return space


def since_main(space):
    return [each["path"] for each in space.json("check", "--since", "main")["documents"]]


def test_since_selects_changed_and_new_documents_and_those_that_rest_on_them(repository):
    assert repository.cli("check", "--since", "main").exit_code == 0
    repository.edit("One.", "Two.", "policy.md")
    git(repository.root, "commit", "-am", "Edit")
    repository.write("新しい page.md", DOCUMENT)
    assert since_main(repository) == ["doc.md", "policy.md", "新しい page.md"]


def test_grading_a_reference_does_not_pull_in_what_links_to_it(repository):
    repository.run(Scripted(), paths=["policy.md"])
    assert since_main(repository) == ["policy.md"]


def test_since_selects_a_document_whose_link_target_was_deleted(repository):
    git(repository.root, "rm", "policy.md")
    assert since_main(repository) == ["doc.md"]


def test_since_leaves_out_what_changed_only_on_the_other_branch(repository):
    git(repository.root, "checkout", "main")
    repository.edit("Untouched.", "Changed on main.", "old.md")
    git(repository.root, "commit", "-am", "Edit")
    git(repository.root, "checkout", "work")
    assert since_main(repository) == []


def test_a_shallow_clone_without_the_ref_says_so_and_does_not_pass(repository):
    git(repository.root, "commit", "--allow-empty", "-m", "More")
    git(repository.root.parent, "clone", "--depth", "1", repository.root.as_uri(), "shallow")
    result = Workspace(repository.root.parent / "shallow").cli("check", "--since", "origin/main")
    assert (result.exit_code, "shallow clone" in result.stderr) == (2, True)
    assert repository.cli("check", "--since", "--output=x").exit_code == 2
