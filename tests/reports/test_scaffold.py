import json

import jsonschema
import pytest
import yaml

from grader.errors import FileError
from grader.project.project import Project
from grader.project.scaffold import scaffold
from grader.project.scaffold_scripts import SCRIPTS, add_scripts
from tests.reports.trees import write_tree

PAGE = "# Title\n\nText.\n"
DOCUSAURUS_2 = '{"dependencies": {"@docusaurus/core": "^2.4.1"}}'


@pytest.mark.parametrize(
    ("files", "paths", "mdx", "sidecar"),
    [
        ({"README.md": PAGE}, [], [], []),
        ({"README.md": PAGE, "docs/a.md": PAGE, "doc/logo.png": ""}, ["docs"], [], []),
        ({"docusaurus.config.ts": "", "docs/a.md": PAGE, "blog/b.md": PAGE}, ["docs"], ["/blog/", "/docs/"], []),
        ({"website/docusaurus.config.js": "", "docs/api/a.md": PAGE}, ["docs"], ["/docs/"], []),
        ({"website/docusaurus.config.js": "", "website/docs/a.md": PAGE}, ["website/docs"], ["/website/docs/"], []),
        ({"docusaurus.config.js": "markdown: { format: 'detect' }", "docs/a.md": PAGE}, ["docs"], [], []),
        ({"docusaurus.config.js": "// format: 'detect'", "docs/a.md": PAGE}, ["docs"], ["/docs/"], []),
        ({"docusaurus.config.js": "", "package.json": DOCUSAURUS_2, "docs/a.md": PAGE}, ["docs"], [], ["/docs/"]),
        ({"mkdocs.yml": "site_name: x", "docs/a.md": PAGE}, ["docs"], [], ["/docs/"]),
        ({"mkdocs.yml": "docs_dir: '手引き: 2' # ours", "手引き: 2/a.md": PAGE}, ["手引き: 2"], [], ["/手引き: 2/"]),
        ({"mkdocs.yml": "docs_dir: ./true/", "true/a.md": PAGE}, ["true"], [], ["/true/"]),
        ({"docs/en/mkdocs.yml": "", "docs/en/a.md": PAGE, "docs/ja/a.md": PAGE}, ["docs"], [], ["/docs/"]),
        ({"book.toml": "[book]", "src/a.md": PAGE}, ["src"], [], ["/src/"]),
        ({".vitepress/config.ts": "srcDir: 'pages',", "pages/a.md": PAGE}, ["pages"], [], ["*"]),
        ({"docs/.vitepress/config.ts": "", "docs/a.md": PAGE}, ["docs"], [], ["/docs/"]),
        ({"_config.yml": "", "index.md": PAGE}, [], [], ["*"]),
        ({"hugo.toml": "", "content/en/a.md": PAGE}, ["content"], [], ["/content/"]),
        ({"manual/conf.py": "", "manual/a.md": PAGE, "README.md": PAGE}, [], [], ["/manual/"]),
    ],
)
def test_the_settings_fit_the_project(tmp_path, files, paths, mdx, sidecar):
    scaffold(write_tree(tmp_path, files))
    settings = Project.open(tmp_path).settings
    assert (list(settings.paths), list(settings.mdx), list(settings.sidecar)) == (paths, mdx, sidecar)
    assert not settings.agents
    assert not settings.default_agents


def test_the_commented_settings_work_once_uncommented(tmp_path):
    scaffold(write_tree(tmp_path, {"docs/a.md": PAGE}))
    file = tmp_path / "grade.yaml"
    lines = file.read_text().splitlines()
    keys = ("# agents:", "# default_agents:", "# viewpoints:", "#   ")
    file.write_text("\n".join(line[2:] if line.startswith(keys) else line for line in lines))
    settings = Project.open(tmp_path).settings
    assert (settings.default_agents, settings.viewpoints.only) == (("reviewer",), ("checks",))


def test_the_settings_point_editors_to_a_schema_that_they_meet(tmp_path):
    scaffold(write_tree(tmp_path, {"mkdocs.yml": "", "docs/a.md": PAGE}))
    text = (tmp_path / "grade.yaml").read_text()
    schema = json.loads((tmp_path / text.splitlines()[0].partition("$schema=")[2]).read_bytes())
    jsonschema.validate(yaml.safe_load(text), schema)
    assert "sidecar" in schema["properties"]
    (tmp_path / ".grade.schema").unlink()
    assert scaffold(tmp_path).created == [".grade.schema"]


def test_a_changelog_is_not_graded(tmp_path):
    scaffold(write_tree(tmp_path, {"CHANGELOG.md": PAGE, "guide.md": PAGE}))
    assert Project.open(tmp_path).tree.documents == ["guide.md"]


def test_nothing_is_overwritten_and_a_second_run_does_nothing(tmp_path):
    files = {"grade.yaml": "paths: [docs] # mine\n", "package.json": '{"scripts": {"grade": "mine"}}'}
    assert scaffold(write_tree(tmp_path, files)).created == []
    once = (tmp_path / "package.json").read_bytes()
    again = scaffold(tmp_path)
    assert (again.scripts, again.gated, (tmp_path / "package.json").read_bytes()) == ({}, True, once)
    assert json.loads(once)["scripts"]["grade"] == "mine"
    assert (tmp_path / "grade.yaml").read_text() == files["grade.yaml"]


def test_the_sites_own_package_gets_the_scripts(tmp_path):
    files = {"website/docusaurus.config.js": "", "website/package.json": "{}", "docs/a.md": PAGE}
    write_tree(tmp_path, files)
    for start in (tmp_path / "website", tmp_path):
        done = scaffold(start)
        assert (done.root, done.package) == (tmp_path, "website/package.json")


def test_one_package_of_many_becomes_its_own_project(tmp_path):
    write_tree(tmp_path, {"packages/a/package.json": "{}", "packages/a/docs/a.md": PAGE, "package.json": "{}"})
    assert scaffold(tmp_path / "packages/a").root == tmp_path / "packages/a"
    assert (tmp_path / "package.json").read_text() == "{}"


@pytest.mark.parametrize("text", ['{"name": "x",}', "[]", '{"scripts": []}', ""])
def test_a_broken_package_stops_everything(tmp_path, text):
    with pytest.raises(FileError, match=r"package\.json"):
        scaffold(write_tree(tmp_path, {"package.json": text}))
    assert not (tmp_path / "grade.yaml").exists()


@pytest.mark.parametrize("files", [{".npmrc": "ignore-scripts=true\n"}, {".yarnrc.yml": ""}])
def test_no_gate_is_claimed_where_postcheck_would_never_run(tmp_path, files):
    done = scaffold(write_tree(tmp_path, files | {"package.json": '{"scripts": {"check": "tsc"}}'}))
    assert (done.gated, done.scripts) == (False, SCRIPTS)


@pytest.mark.parametrize(
    ("scripts", "place", "gated"),
    [
        ({}, "check", True),
        ({"check": "tsc"}, "postcheck", True),
        ({"check": "tsc", "postcheck": "x"}, "precheck", True),
        ({"check": "tsc", "postcheck": "x", "precheck": "y"}, None, False),
        ({"check": "tsc && npm run grade:check"}, None, True),
    ],
)
def test_the_gate_takes_the_first_free_place(scripts, place, gated):
    spliced = add_scripts(json.dumps({"scripts": scripts}), "package.json", runs_hooks=True)
    assert json.loads(spliced.text)["scripts"] == scripts | SCRIPTS | ({place: "grade check"} if place else {})
    assert spliced.gated == gated


@pytest.mark.parametrize(
    "package", [{"name": "é"}, {"scripts": {}, "a": [1]}, {"x": {"scripts": {}}, "scripts": {"a": '"}'}, "z": 1}]
)
@pytest.mark.parametrize("style", [{"indent": 2}, {"indent": 4}, {"indent": "\t"}, {"separators": (",", ":")}])
@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_scripts_are_added_in_the_files_own_style(package, style, bom, newline):
    def saved(data):
        return bom + (json.dumps(data, **style) + "\n").replace("\n", newline)

    expected = package | {"scripts": package.get("scripts", {}) | SCRIPTS | {"check": "grade check"}}
    assert add_scripts(saved(package), "package.json", runs_hooks=True).text == saved(expected)


def test_irregular_layout_is_left_as_it_is():
    before, after = '{ "n":1.50,  "files": ["a","b"],\n"scripts": { "a": "\\u00e9"', "  }\n\n}"
    text = add_scripts(before + after, "package.json", runs_hooks=True).text
    assert text.startswith(before)
    assert text.endswith(after)
