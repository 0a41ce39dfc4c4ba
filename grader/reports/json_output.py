"""Results as JSON. Keys may be added, but those that are here keep their meaning."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from io import StringIO
from typing import TYPE_CHECKING, Any

from grader.agents.base import Usage
from grader.grading.score import Grade
from grader.pipeline.results import CheckResult, GradeResult, PlanResult, ShownFinding
from grader.pipeline.selection import from_start
from grader.project.project import Project

if TYPE_CHECKING:
    from grader.pipeline.estimate import Estimate
    from grader.pipeline.fix import FixResult

Data = dict[str, Any]


def dumps(data: Data, *, ensure_ascii: bool = False) -> str:
    text = StringIO()  # `json.dumps` would first list every piece, at several times the size of the whole
    json.dump(data, text, ensure_ascii=ensure_ascii, indent=2)
    return text.getvalue().encode(errors="backslashreplace").decode()  # a file's name need not be Unicode


def _finding(finding: ShownFinding) -> Data:
    data = finding._asdict()
    reason = data.pop("dismissed")
    return data | {"reason": reason} if reason else data


def _grade(grade: Grade | None) -> Data:
    return vars(grade) if grade else {"verdict": None, "score": None, "categories": {}, "levels": {}}


def _usage(usage: Mapping[str, Usage]) -> Data:
    return asdict(sum(usage.values(), Usage())) | {"agents": {name: asdict(used) for name, used in usage.items()}}


def check(result: CheckResult) -> Data:
    documents = [
        {
            "path": document.path,
            "status": document.status,
            **_grade(document.grade),
            "findings": list(map(_finding, document.findings)),
            "dismissed": list(map(_finding, document.dismissed)),
            "outdated": document.outdated,
            "failures": [failure._asdict() for failure in document.failures],
        }
        for document in result.documents
    ]
    return {"passed": result.exit_code == 0, "documents": documents}


def plan(project: Project, result: PlanResult) -> Data:
    tasks = [
        {
            "document": task.document,
            "viewpoint": task.viewpoint,
            "task": from_start(project, str(task.task)),
            "answer": from_start(project, str(task.answer)),
            "previous": [finding._asdict() for finding in task.previous],
        }
        for task in result.tasks
    ]
    return {"tasks": tasks, "notices": result.notices, "errors": result.errors}


def grades(result: GradeResult) -> Data:
    documents = [
        {
            "path": document.path,
            **_grade(document.grade),
            "written": document.written,
            "findings": [_finding(finding) | {"new": finding.id in document.new} for finding in document.findings],
            "resolved": [finding._asdict() for finding in document.resolved],
            "withdrawn": [finding._asdict() for finding in document.withdrawn],
            "agents": [contribution._asdict() for contribution in document.contributions],
            "second_look": [
                {**ruling.finding._asdict(), "outcome": ruling.outcome, "reason": ruling.reason}
                for ruling in document.second_look
            ],
            "notices": document.notices,
            "error": document.error or None,
        }
        for document in result.documents
    ]
    return {
        "documents": documents,
        "usage": _usage(result.usage),
        "notices": result.notices,
        "stopped": result.stopped or None,
        "dry_run": result.dry_run,
    }


def estimate(result: "Estimate") -> Data:
    return asdict(result) | {"usage": _usage(result.usage)}


def fix(result: "FixResult") -> Data:
    documents = [
        {
            "path": document.path,
            "diff": document.diff,
            "mended": list(map(_finding, document.mended)),
            "questions": [_finding(finding) | {"question": question} for finding, question in document.questions],
            "written": document.written,
            "error": document.error or None,
        }
        for document in result.documents
    ]
    return {
        "documents": documents,
        "regrade": result.regrade and grades(result.regrade),
        "usage": _usage(result.usage),
        "stopped": result.stopped or None,
    }
