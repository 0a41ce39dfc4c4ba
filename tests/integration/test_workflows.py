"""The Action and the example workflows: linted, and their scripts run in bash as a runner would."""

import json
import shutil
import sys
from pathlib import Path

import pytest
import yaml

SOURCE = Path(__file__).parents[2]
ACTION = yaml.safe_load((SOURCE / "action.yml").read_text())
EXAMPLES = {file.name: file.read_text() for file in (SOURCE / "examples/workflows").iterdir()}
NIGHTLY = yaml.safe_load(EXAMPLES["grade-nightly.yml"])["jobs"]
BASH = ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c")
VAGUE = "# Export\n\nRetry as appropriate.\n"


def script(steps, name):
    return next(step["run"] for step in steps if step.get("name", "").startswith(name))


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_them(repository):
    shutil.copy(SOURCE / "action.yml", repository.root)
    for name, text in EXAMPLES.items():
        repository.write(f".github/workflows/{name}", text.replace("uses: OWNER/grade@main", "uses: ./"))
    # actionlint reads an action's inputs but not its steps, so those are given to it as a workflow.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    repository.write(".github/workflows/steps.yml", yaml.safe_dump(workflow))
    repository.run("actionlint")


def test_no_expression_is_pasted_into_a_script():
    jobs = [ACTION["runs"], *(job for text in EXAMPLES.values() for job in yaml.safe_load(text)["jobs"].values())]
    scripts = [step["run"] for job in jobs for step in job["steps"] if "run" in step]
    assert scripts
    assert not [text for text in scripts if "${{" in text]


def test_the_action_annotates_the_right_line_of_what_changed(repository, tmp_path):
    (tmp_path / "grade").mkdir()
    (tmp_path / "grade/bin").symlink_to(Path(sys.executable).parent)
    summary = tmp_path / "summary.md"
    env = dict.fromkeys(ACTION["runs"]["steps"][-1]["env"], "")
    env |= {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(summary)}

    def action(exits, **inputs):
        return repository.run(
            *BASH, script(ACTION["runs"]["steps"], "Check"), folder="site", exits=exits, **env | inputs
        )

    repository.write("site/grade.yaml", "")
    repository.name_an_agent("site/grade.yaml")
    repository.write("site/old.md", "# Old and ungraded\n")
    repository.commit()
    repository.write("site/new $page.md", VAGUE)
    repository.run("grade", "run", "new $page.md", folder="site")
    repository.commit()

    output = action(1, SINCE="HEAD~1", SARIF_FILE="out/grade.sarif")
    line = repository.read("site/new $page.md").splitlines().index("Retry as appropriate.") + 1
    assert f"::error file=site/new $page.md,line={line}," in output
    assert "old.md" not in output
    assert "sets no limit" in summary.read_text()
    assert len(json.loads(repository.read("site/out/grade.sarif"))["runs"][0]["results"]) == 1

    assert "file=site/old.md" in action(1)
    action(0, PATHS="new $page.md\n\n", FAIL_ON="blocker")
    assert "gate/score" in action(1, PATHS="new $page.md", FAIL_ON="blocker", MIN_SCORE="100")
    assert "no-such-ref" in action(2, SINCE="no-such-ref")


def test_the_nightly_shards_add_up_to_one_pull_request(repository, second_repository, tmp_path):
    repository.write("grade.yaml", "sidecar: [b*]\n")
    repository.name_an_agent()
    for name in "abcdef":
        repository.write(f"{name}.md", VAGUE.replace("\n", "\r\n"))
    repository.commit()
    repository.run("git", "remote", "add", "origin", str(second_repository.root))
    (tmp_path / "patches").mkdir()
    (tmp_path / "gh").write_text('#!/bin/sh\nif [ "$2" = list ]; then echo 0; else echo "gh $*"; fi\n')
    (tmp_path / "gh").chmod(0o755)

    def night():
        for shard in "12":
            env = {"AGENT": "scripted", "SHARD": shard, "SHARDS": "2", "RUNNER_TEMP": str(tmp_path / "patches")}
            repository.run(*BASH, script(NIGHTLY["grade"]["steps"], "Grade"), **env)
            repository.run(*BASH, script(NIGHTLY["grade"]["steps"], "Keep"), **env)
            repository.run("git", "reset", "--hard")
        env = {"RUNNER_TEMP": str(tmp_path), "BRANCH": "grade/nightly", "PATH": f"{tmp_path}:{repository.env['PATH']}"}
        return repository.run(*BASH, script(NIGHTLY["propose"]["steps"], "Open"), **env)

    assert "gh pr create" in night()
    second_repository.run("git", "switch", "grade/nightly")
    documents = json.loads(second_repository.run("grade", "check", "--format", "json", exits=1))["documents"]
    assert [each["status"] for each in documents] == ["current"] * 6
    assert "gh pr create" not in night()
