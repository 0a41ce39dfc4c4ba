"""SpecDojo's viewpoint catalogue as a source of viewpoints and rubrics."""

from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from grader.errors import FileError
from grader.grading.findings import Severity, one_line
from grader.grading.score import Rubric
from grader.grading.viewpoints import Reads, Viewpoint
from grader.project.validation import decode, line_of, load_yaml
from grader.prompts import render
from grader.storage.files import read_bytes

# The catalogue doesn't say what a viewpoint reads, but its ids do.
_READS: dict[str, tuple[Reads, ...]] = {
    "cross-document": ("links",),
    "omissions": ("template",),
    "conformance": ("template",),
    "done-criteria": ("template",),
    "language": ("glossary",),
}


class _Entry(BaseModel):
    id: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")
    category: str
    title: str = ""
    check: str
    evidence: str = ""
    default_severity: Severity | None = None
    evaluation: str = "agent"
    continuous: bool = False
    grade_targets: tuple[str, ...] = ()


class _Rubric(BaseModel):
    id: str
    pass_score: int = 70
    weights: dict[str, dict[str, int]] = Field(min_length=1)


class _File(BaseModel):
    viewpoints: list[_Entry]
    grade_rubric: _Rubric
    severity_levels: list[dict[str, Any]] = []


class Catalogue(NamedTuple):
    viewpoints: list[Viewpoint]
    rubrics: dict[str, Rubric]  # by target: the kind of document


def read_catalogue(root: Path, path: str) -> Catalogue:
    data = load_yaml(decode(read_bytes(root, path), path), path)
    try:
        file = _File.model_validate(data)
    except ValidationError as errors:
        error = errors.errors()[0]
        cause = f"not a viewpoint catalogue: {'.'.join(map(str, error['loc']))}: {error['msg']}"
        raise FileError(path, cause, line_of(data, error["loc"])) from None
    viewpoints = [
        Viewpoint(
            entry.id,
            entry.category,
            one_line(entry.title or entry.id),
            render("catalogue_viewpoint", entry=entry, severities=file.severity_levels),
            next((reads for word, reads in _READS.items() if word in entry.id), ()),
            targets=entry.grade_targets,
        )
        for entry in file.viewpoints
        if entry.continuous and entry.evaluation != "human"
    ]
    rubric = file.grade_rubric
    rubrics = {target: Rubric(rubric.id, rubric.pass_score, weights) for target, weights in rubric.weights.items()}
    return Catalogue(viewpoints, rubrics)
