import json
import os
import shutil
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2]
MANIFEST = ".pre-commit-hooks.yaml"


@pytest.fixture
def install(repository, second_repository):
    """Installs a hook with real pre-commit. GRADE_TEST_INSTALL=1 lets it build its own environment, as it does for
    users, which takes minutes and a package index; otherwise the hook runs the `grade` that is under test."""
    hooks = second_repository
    if os.environ.get("GRADE_TEST_INSTALL"):
        for name in ("grader", "viewpoints"):
            shutil.copytree(SOURCE / name, hooks.root / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in (MANIFEST, "pyproject.toml", "README.md"):
            shutil.copy(SOURCE / name, hooks.root)
    else:
        hooks.write(MANIFEST, (SOURCE / MANIFEST).read_text().replace("language: python", "language: system"))
    hooks.commit()

    def install_hook(name):
        entry = {"repo": str(hooks.root), "rev": hooks.run("git", "rev-parse", "HEAD").strip(), "hooks": [{"id": name}]}
        repository.write(".pre-commit-config.yaml", json.dumps({"repos": [entry]}))
        repository.write("grade.yaml", "paths: [docs]\nexclude: [drafts/]\n")
        repository.run("pre-commit", "install")

    return install_hook


def test_the_gate_stops_a_commit_until_the_document_passes(repository, install):
    install("grade-check")
    repository.name_an_agent()
    repository.write("docs/手順 1.md", "# Export\n\nRetry three times.\n")
    assert "grade run 'docs/手順 1.md'" in repository.commit(exits=1)
    repository.run("grade", "run")
    assert "Passed" in repository.commit()

    repository.write("README.md", "# Not listed\n")
    repository.write("docs/drafts/a.md", "# Excluded\n")
    assert "Passed" in repository.commit()


def test_the_built_in_checks_need_no_grade(repository, install):
    install("grade-built-in")
    repository.write("docs/a.md", "# A\n\nSee [the steps](steps.md).\n")
    assert "steps.md" in repository.commit(exits=1)
    repository.write("docs/steps.md", "# Steps\n\nStart the job.\n")
    assert "Passed" in repository.commit()
