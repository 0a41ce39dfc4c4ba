import json
import subprocess
import sys

import pytest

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
