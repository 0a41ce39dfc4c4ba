"""`grade init`: adds what a project lacks, and overwrites nothing."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from grader.checks.files import Files, ancestors, join
from grader.project.project import Project
from grader.project.scaffold_scripts import Spliced, add_scripts
from grader.project.scaffold_survey import Survey, survey
from grader.project.settings import FILE_NAME
from grader.project.tree import Tree
from grader.storage.files import check_writable, read_bytes, write_bytes

# Without ".json", so that the project's formatter and site generator pass it over.
SCHEMA_NAME = ".grade.schema"
PACKAGE_NAME = "package.json"

_HERE = Path(__file__).parent
_PLAIN_IN_YAML = re.compile(r"(?!(?:null|true|false)$)[a-z/][\w./-]*", re.IGNORECASE)


@dataclass(frozen=True)
class Scaffold:
    """What `init` found and did. Paths start from `root`."""

    root: Path
    created: list[str]
    found: Survey | None  # None if the settings were already there
    package: str | None = None
    scripts: dict[str, str] = field(default_factory=dict)  # those added
    gated: bool = False  # whether `npm run check` runs the gate


def scaffold(start: Path | None = None) -> Scaffold:
    project = _project(Project.open(start))
    root, files = project.root, Files(project.root)
    found = survey(project.tree)

    new: dict[str, bytes] = {}
    if not os.path.lexists(root / FILE_NAME):
        new[FILE_NAME] = _settings_text(found).encode()
    wants_schema = bool(new) or SCHEMA_NAME in files.text(FILE_NAME)
    if wants_schema and not os.path.lexists(root / SCHEMA_NAME):
        new[SCHEMA_NAME] = (_HERE / "grade.schema.json").read_bytes()

    here = "/".join(project.start.relative_to(root).parts)
    packages = (join(folder, PACKAGE_NAME) for folder in (*ancestors(here), *found.homes))
    package = next(filter(files.find, packages), None)
    spliced = Spliced("", {}, gated=False)
    if package:
        # Whatever can be wrong with it comes out before anything is written.
        text = read_bytes(root, package).decode(errors="surrogateescape")
        spliced = add_scripts(text, package, _runs_hooks(files, package))
        if spliced.added:
            check_writable(root, package)

    for path, data in new.items():
        write_bytes(root, path, data)
    if package and spliced.added:
        write_bytes(root, package, spliced.text.encode(errors="surrogateescape"))
    return Scaffold(root, list(new), found if FILE_NAME in new else None, package, spliced.added, spliced.gated)


def _project(project: Project) -> Project:
    """In a repository of several packages, one that has folders of documents becomes a project of its own."""
    start = project.start
    if start == project.root or (project.root / FILE_NAME).exists() or not (start / PACKAGE_NAME).exists():
        return project
    if survey(Tree(start, (), ())).paths:
        return Project(start, project.settings)
    return project


def _runs_hooks(files: Files, package: str) -> bool:
    """Yarn 2 and later never run pre and post scripts, and npm and pnpm can be told not to."""
    switched_off = re.compile(r"(?m)^\s*(?:ignore-scripts\s*=\s*true|enable-pre-post-scripts\s*=\s*false)")
    return not re.search(r'"packageManager"\s*:\s*"yarn@(?!1\.)', files.text(package)) and not any(
        files.find(join(folder, ".yarnrc.yml")) or switched_off.search(files.text(join(folder, ".npmrc")))
        for folder in ancestors(package.rpartition("/")[0])
    )


def _settings_text(found: Survey) -> str:
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters["scalar"] = _scalar
    template = environment.from_string((_HERE / "scaffold.yaml.jinja").read_text(encoding="utf-8"))
    return template.render(found._asdict(), schema=SCHEMA_NAME)


def _scalar(text: str) -> str:
    return text if _PLAIN_IN_YAML.fullmatch(text) else json.dumps(text, ensure_ascii=False)
