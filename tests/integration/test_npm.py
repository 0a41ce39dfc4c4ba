import json
import shutil

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")


@pytest.mark.parametrize(
    ("scripts", "generator"),
    [({}, None), ({"check": "echo their own check"}, "mkdocs.yml"), ({}, "docusaurus.config.js")],
)
def test_npm_run_check_gates_on_grades(repository, scripts, generator):
    repository.write("package.json", json.dumps({"private": True, "scripts": scripts}, indent=2))
    repository.write("docs/export.md", "# Nightly export\n\nThe job starts at 02:00.\n\nRetry as appropriate.\n")
    if generator:
        repository.write(generator, "")
    assert "npm run check" in repository.run("grade", "init")
    repository.name_an_agent()
    repository.commit()

    repository.run("npm", "run", "grade")
    graded = repository.read("docs/export.md")
    assert ("specdojo" in graded) == (generator != "mkdocs.yml")
    assert ("{/* specdojo:finding" in graded) == (generator == "docusaurus.config.js")
    output = repository.run("npm", "run", "check", exits=1)
    assert "sets no limit" in output
    assert f"docs/export.md:{graded.splitlines().index('Retry as appropriate.') + 1}" in output

    repository.write("docs/export.md", graded.replace("Retry as appropriate.", "Retry three times."))
    assert "stale" in repository.run("npm", "run", "check", exits=1)

    repository.run("npm", "run", "grade")
    assert ("their own check" in repository.run("npm", "run", "check")) == bool(scripts)
    repository.run("npm", "run", "grade:report")
    assert "Retry three times." in repository.read(".grade/report.html")


def test_a_failing_check_of_their_own_still_fails(repository):
    repository.write("package.json", '{"scripts": {"check": "exit 7"}}')
    repository.run("grade", "init")
    repository.run("npm", "run", "check", exits=7)
