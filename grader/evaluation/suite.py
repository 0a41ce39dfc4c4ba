"""A suite: documents, what should be found in them, and what should become of earlier findings."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from grader.errors import FileError, GradeError
from grader.evaluation.inputs import read_yaml
from grader.evaluation.places import place_of
from grader.evaluation.suite_file import CaseSpec, LabelSpec, PreviousSpec, SuiteSpec
from grader.grading.basis import digest
from grader.grading.findings import Finding, one_line
from grader.markdown import quotes
from grader.markdown.document import Document
from grader.pipeline.validate import excerpt
from grader.project.project import Project
from grader.project.settings import ViewpointSettings
from grader.project.validation import line_of, validated

FILE_NAME = "suite.yaml"
Role = Literal["expect", "allow", "reject"]
ROLES: tuple[Role, ...] = ("expect", "allow", "reject")


class Label(NamedTuple):
    role: Role
    spec: LabelSpec
    lines: frozenset[int]  # a finding on any of these is at the right place


class Previous(NamedTuple):
    finding: Finding
    keep: bool


@dataclass(frozen=True)
class Case:
    spec: CaseSpec
    document: Document
    viewpoints: tuple[str, ...] = ()  # none means all that apply
    labels: tuple[Label, ...] = ()
    previous: tuple[Previous, ...] = ()

    @property
    def name(self) -> str:
        return self.spec.name or self.spec.document

    @property
    def expected(self) -> list[Label]:
        return [label for label in self.labels if label.role == "expect"]

    @property
    def fingerprint(self) -> str:
        """Results are comparable while this stays the same."""
        labels = [(label.role, label.spec) for label in self.labels]
        return digest(self.document.content_hash, repr((sorted(self.viewpoints), labels, self.previous)))[:16]

    def narrowed(self, only: Collection[str]) -> "Case | None":
        """The case as far as it concerns these viewpoints."""
        names = tuple(name for name in self.viewpoints or sorted(only) if name in only)
        if not names:
            return None

        def demanded(label: Label) -> bool:
            # Without a viewpoint of its own, it may be one that is left out that should find it.
            return label.spec.viewpoint in names or (not label.spec.viewpoint and names == self.viewpoints)

        labels = (
            each._replace(role="allow") if each.role == "expect" and not demanded(each) else each
            for each in self.labels
        )
        previous = tuple(each for each in self.previous if each.finding.rule in names)
        return replace(self, viewpoints=names, labels=tuple(labels), previous=previous)


@dataclass(frozen=True)
class Suite:
    file: str
    project: Project  # where the documents and their references are read
    cases: tuple[Case, ...]
    labels: str = ""

    def narrowed(self, only: Collection[str]) -> "Suite":
        cases = tuple(filter(None, (case.narrowed(only) for case in self.cases)))
        if not cases:
            raise FileError(self.file, f"no case is about {', '.join(sorted(only))}")
        return replace(self, cases=cases)


def read_suite(home: Project, location: Path) -> Suite:
    file = home.start / location
    name = str(location / FILE_NAME if file.is_dir() else location)
    file = (home.start / name).resolve()
    data = read_yaml(home.start, name)
    spec = validated(SuiteSpec, data, name)
    if not spec.cases:
        raise FileError(name, "it has no cases")
    project = _project_for(home, file.parent, spec)
    cases: dict[str, Case] = {}
    for index, each in enumerate(spec.cases):
        try:
            case = _case(project, file.parent, each)
            if cases.setdefault(case.name, case) is not case:
                raise GradeError(f"there is already a case `{case.name}`; give this one a `name`")
        except GradeError as error:
            raise FileError(name, str(error), line_of(data, ["cases", index])) from None
    return Suite(name, project, tuple(cases.values()), spec.labels)


def _from_root(root: Path, folder: Path, document: str) -> str:
    return Path(os.path.relpath(folder / document, root)).as_posix()


def _project_for(home: Project, folder: Path, spec: SuiteSpec) -> Project:
    """Documents that the project grades are read as it reads them. Any other suite's folder is a root of its own."""
    paths = (_from_root(home.root, folder, case.document) for case in spec.cases)
    if folder == home.root or any(not path.startswith("../") and home.tree.admits(path) for path in paths):
        return home
    return _SuiteFolder(folder, home)


class _SuiteFolder(Project):
    def __init__(self, folder: Path, home: Project) -> None:
        neutral = ViewpointSettings(folders=())
        super().__init__(folder, replace(home.settings, paths=(), exclude=(), glossary=None, viewpoints=neutral))
        self._cache = home._cache  # so that nothing is written in the suite's folder


def _case(project: Project, folder: Path, spec: CaseSpec) -> Case:
    path = _from_root(project.root, folder, spec.document)
    document = project.store.load(path).document
    if not project.tree.admits(path):
        raise FileError(spec.document, "it is ignored by git, excluded or not Markdown, so no agent may see it")
    labels = tuple(_label(document, role, each) for role in ROLES for each in getattr(spec, role))
    previous = tuple(_previous(document, spec, each) for each in spec.previous)
    if len({each.finding.key for each in previous}) < len(previous):
        raise GradeError("a previous finding is listed twice")
    named = {label.spec.viewpoint for label in labels if label.role == "expect"} | {p.finding.rule for p in previous}
    if spec.viewpoints and (strays := named - {"", *spec.viewpoints}):
        raise GradeError(f"`{min(strays)}` is not among this case's `viewpoints`")
    return Case(spec, document, tuple(dict.fromkeys(spec.viewpoints)), labels, previous)


def _line(document: Document, quote: str, occurrence: int | None) -> int:
    times = quotes.count(document, quote)
    line = quotes.locate(document, quote, 1 if occurrence is None else occurrence)
    if not times:
        raise GradeError(f"{excerpt(quote)} is not in {document.path}")
    if line is None or (times > 1 and occurrence is None):
        raise GradeError(f"{excerpt(quote)} stands {times} time(s) in {document.path}; quote more, or set `occurrence`")
    return line


def _label(document: Document, role: Role, spec: LabelSpec) -> Label:
    starts = [_line(document, spec.quote, spec.occurrence), *(_line(document, quote, None) for quote in spec.also)]
    return Label(role, spec, frozenset(line for start in starts for line in place_of(document, start)))


def _previous(document: Document, case: CaseSpec, spec: PreviousSpec) -> Previous:
    if not spec.viewpoint and len(case.viewpoints) != 1:
        raise GradeError("a previous finding needs a `viewpoint`, unless its case has only one")
    line = _line(document, spec.quote, 1) if spec.quote else 1
    finding = Finding("", spec.viewpoint or case.viewpoints[0], spec.severity, line, one_line(spec.message))
    return Previous(finding, spec.should == "keep")
