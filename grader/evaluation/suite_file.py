"""A suite as its YAML file states it."""

from dataclasses import dataclass
from typing import Literal

from grader.grading.findings import Severity


@dataclass(frozen=True)
class LabelSpec:
    quote: str
    problem: str
    viewpoint: str = ""  # the only one whose finding counts; by default any of the case's
    occurrence: int | None = None  # needed if the quote stands more than once
    also: tuple[str, ...] = ()  # other right places, such as the other side of a contradiction


@dataclass(frozen=True)
class PreviousSpec:
    message: str
    should: Literal["keep", "drop"]
    viewpoint: str = ""  # by default the case's only one
    severity: Severity = "major"
    quote: str = ""  # where its comment stood, which matters in a document that is graded in parts


@dataclass(frozen=True)
class CaseSpec:
    document: str
    name: str = ""
    viewpoints: tuple[str, ...] = ()
    expect: tuple[LabelSpec, ...] = ()
    allow: tuple[LabelSpec, ...] = ()  # neither required nor a false alarm
    reject: tuple[LabelSpec, ...] = ()  # tempting, and known not to be a problem
    previous: tuple[PreviousSpec, ...] = ()


@dataclass(frozen=True)
class SuiteSpec:
    cases: tuple[CaseSpec, ...]
    labels: str = ""  # who or what labelled it
