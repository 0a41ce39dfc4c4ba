"""The files that ship beside the code stay true to it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from tests.support.workspace import Workspace
from tools.generate import generated

ROOT = Path(__file__).parents[1]


@pytest.fixture
def clone(tmp_path):
    """The samples as they are committed, even if they have been graded in this checkout since."""
    for name in ("samples", "plans"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "grade.yaml", tmp_path)
    space = Workspace(tmp_path)
    space.cli("strip")
    return space


def test_generated_files_are_up_to_date():
    assert [file.name for file, text in generated().items() if file.read_text("utf-8") != text] == []


def test_the_schema_takes_the_documented_settings_and_refuses_a_misspelt_key():
    schema = json.loads((ROOT / "grader/project/grade.schema.json").read_text("utf-8"))
    example = yaml.safe_load((ROOT / "docs/configuration.md").read_text("utf-8").split("```")[1].removeprefix("yaml"))
    jsonschema.validate(example, schema)
    with pytest.raises(jsonschema.ValidationError, match="modle"):
        jsonschema.validate({"agents": {"a": {"modle": "x"}}}, schema)


def test_the_worked_example_applies_without_a_key(clone):
    assert clone.cli("apply", "--plans", "plans").exit_code == 0
    checked = {each["path"]: (each["status"], each["verdict"]) for each in clone.json("check")["documents"]}
    assert checked["samples/nightly-export.md"] == checked["samples/ja/expense-claims.md"] == ("current", "needs-work")
    assert checked["samples/retention-policy.md"] == checked["samples/ja/meeting-rooms.md"] == ("current", "pass")


def test_the_worked_examples_answers_are_to_todays_tasks(clone):
    for task in clone.json("plan", "--plans", "fresh")["tasks"]:
        assert clone.read(task["task"]) == clone.read(task["task"].replace("fresh", "plans", 1))


def test_no_command_uses_the_worked_example_unasked(clone):
    assert clone.cli("apply").exit_code == 2
    clone.cli("run")
    assert {each["status"] for each in clone.json("check")["documents"]} == {"ungraded"}


def test_the_documented_python_example_runs(clone):
    code = (ROOT / "docs/python-api.md").read_text("utf-8").split("```")[1].removeprefix("python")
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", code], cwd=clone.root, capture_output=True, check=True)
    assert b"samples/nightly-export.md:" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], ["litellm", "pydantic", "markdown_it", "jinja2", "rich", "asyncio"]),
        (["check"], ["litellm", "asyncio", "opentelemetry"]),
        (["run"], ["litellm", "asyncio", "opentelemetry"]),
        (["plan"], ["litellm", "opentelemetry"]),
    ],
)
def test_commands_that_call_no_model_do_not_load_one(space, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "grader", *arguments]
    log = subprocess.run(command, cwd=space.root, capture_output=True, text=True, check=False).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported.intersection(unwanted)


def test_shell_completion_offers_commands_and_viewpoints(space):
    def complete(*words):
        variables = {
            "_GRADE_COMPLETE": "bash_complete",
            "COMP_WORDS": " ".join(words),
            "COMP_CWORD": str(len(words) - 1),
        }
        return subprocess.run(
            [sys.executable, "-m", "grader"], cwd=space.root, env=variables, capture_output=True, text=True, check=False
        ).stdout.split()

    assert complete("grade", "di") == ["plain,dismiss"]
    assert complete("grade", "run", "--viewpoint", "cl") == ["plain,clarity"]


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
def test_the_wheel_grades_a_folder_outside_the_checkout(space, tmp_path):
    subprocess.run(["uv", "build", "--wheel", "--quiet", "--out-dir", tmp_path / "dist", ROOT], check=True)
    [wheel] = (tmp_path / "dist").glob("*.whl")
    shutil.unpack_archive(wheel, tmp_path / "site", "zip")
    code = f"import sys; sys.path.insert(0, {str(tmp_path / 'site')!r}); import grader.api as api; print(api.__file__)"
    code += "; print(len(api.plan().tasks), api.run().exit_code, api.report().name)"
    done = subprocess.run([sys.executable, "-c", code], cwd=space.root, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == [str(tmp_path / "site/grader/api.py"), "7 0 report.html"]
