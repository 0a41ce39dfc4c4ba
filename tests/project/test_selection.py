import json
import subprocess
import sys

import pytest

from grader import api
from tests.support.workspace import DOCUMENT, Scripted, finding, reviewer


def selected(space, *arguments):
    return [each["path"] for each in space.json("check", *arguments)["documents"]]


@pytest.fixture
def tree(space):
    names = "docs/a.md docs/B.MD docs/c.mdx docs/deep/d.markdown docs/[id].md build/x.md docs/tmp/x.md docs/tmp.md"
    for path in [*names.split(), "docs/deep/keep.gen.md", "docs/x.gen.md", "node_modules/p/x.md", ".github/x.md"]:
        space.write(path, DOCUMENT)
    space.write(".gitignore", "build/\n*.gen.md\n")
    space.write("docs/deep/.gitignore", "!keep.gen.md\r\n")
    space.configure(exclude=["docs/tmp*"])
    return space


def test_folders_honour_gitignore_and_exclude(tree):
    in_docs = ["docs/B.MD", "docs/[id].md", "docs/a.md", "docs/c.mdx", "docs/deep/d.markdown", "docs/deep/keep.gen.md"]
    assert selected(tree) == ["doc.md", *in_docs]
    assert selected(tree, "docs") == in_docs


def test_files_and_globs(tree):
    assert selected(tree, "docs/[id].md", "./doc.md", "doc.md") == ["doc.md", "docs/[id].md"]
    assert selected(tree, "**/*.gen.md") == ["docs/deep/keep.gen.md"]
    assert selected(tree, ".github") == [".github/x.md"]


def test_the_settings_paths_are_the_default(tree):
    tree.configure(paths=["docs/deep", "*.md"])
    assert selected(tree) == ["doc.md", "docs/deep/d.markdown", "docs/deep/keep.gen.md"]
    assert selected(tree, "docs/a.md") == ["docs/a.md"]
    assert tree.cli("check", "docs/a.md", "--skip-unlisted").exit_code == 0


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("nowhere.md", "no such file"),
        ("*.txt", "no Markdown document"),
        ("build/x.md", "ignored by git, or excluded"),
        ("grade.yaml", "not a Markdown document"),
        ("..", "outside the project root"),
    ],
)
def test_selecting_nothing_is_an_error(tree, argument, cause):
    result = tree.cli("check", argument)
    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_a_glob_that_matches_nothing_is_an_error_among_other_arguments_too(tree):
    result = tree.cli("check", "doc.md", "dcos/*.md")
    assert (result.exit_code, "dcos/*.md" in result.stderr) == (2, True)


def test_filters_may_select_nothing(space):
    space.write("sound.md", DOCUMENT)
    space.run(Scripted(reviewer({"clarity": [finding("call them", "Who?")]})), paths=["doc.md"])
    assert selected(space, "--changed-only") == ["sound.md"]
    assert selected(space, "--verdict", "needs-work") == ["doc.md"]
    assert space.cli("run", "--verdict", "fail").exit_code == 0
    assert "did you mean `clarity`" in space.cli("run", "--viewpoint", "clarty").stderr


def test_shards_cover_each_document_once(tree):
    shards = [selected(tree, "--shard", f"{index}/3") for index in (1, 2, 3)]
    assert sorted(path for shard in shards for path in shard) == selected(tree)
    assert max(map(len, shards)) < len(selected(tree))
    assert tree.cli("check", "--shard", "4/3").exit_code == 2


def test_a_symlinked_document_is_graded_once(space):
    (space.root / "alias.md").symlink_to("doc.md")
    assert selected(space) == ["doc.md"]
    space.run(Scripted(), paths=["alias.md"])
    assert (space.root / "alias.md").is_symlink()
    assert space.checked()["status"] == "current"


def test_from_a_subfolder_in_an_ascii_locale(space):
    space.write("文書/手 順.md", "# 手順\n\nTODO\n\n## 次\n\n[次](次.md)\n")
    space.write("文書/次.md", "# 次\n\n本文。\n")
    environment = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def grade(*arguments):
        command = [sys.executable, "-m", "grader", *arguments]
        return subprocess.run(command, cwd=space.root / "文書", env=environment, capture_output=True, check=True).stdout

    assert "\n手 順.md:" in "\n" + grade("run", ".").decode()
    assert "rule=links" not in space.read("文書/手 順.md")
    task = json.loads(grade("plan", ".", "--format", "json"))["tasks"][0]
    assert "File: 文書/手 順.md" in space.read(f"文書/{task['task']}")


def test_wildcards_pass_over_packages_and_links_that_lead_out(tree):
    tree.write("../outside/x.md", DOCUMENT)
    (tree.root / "linked").symlink_to(tree.root.parent / "outside")
    assert selected(tree, "**/*.md") == [path for path in selected(tree) if path.endswith(".md")]
    assert selected(tree, "node_modules/**/*.md") == ["node_modules/p/x.md"]


@pytest.mark.parametrize("where", [{"shard": (0, 2)}, {"shard": (3, 2)}, {"verdicts": ["failed"]}])
def test_a_filter_that_can_match_nothing_does_not_meet_the_gate(space, where):
    with pytest.raises(api.GradeError):
        api.check(cwd=space.root, **where)


def test_one_string_is_one_value(space):
    assert [task.viewpoint for task in api.plan(cwd=space.root, viewpoints="clarity").tasks] == ["clarity"]


def test_since_selects_a_document_that_links_to_a_deleted_folder(space):
    space.write("examples/deep/one.txt", "1")
    space.edit("call them.", "see [them](examples/).")
    for command in ("init", "add .", "-c user.name=a -c user.email=a@example.com commit -m a", "rm -r examples"):
        subprocess.run(["git", *command.split()], cwd=space.root, capture_output=True, check=True)
    assert selected(space, "--since", "HEAD") == ["doc.md"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_json_is_utf8_whatever_a_file_is_called(space):
    space.write("caf\udce9.md", DOCUMENT)
    command = [sys.executable, "-m", "grader", "check", "--format", "json"]
    output = subprocess.run(command, cwd=space.root, capture_output=True, check=False).stdout
    assert json.loads(output.decode())["documents"][0]["path"] == "caf\udce9.md"
