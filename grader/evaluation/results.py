"""Results as plain data. The JSON output, the terminal, the page and a baseline are all this one form."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime

from grader.agents.base import Usage
from grader.evaluation.metrics import Data, roll_up
from grader.evaluation.places import quote_at
from grader.evaluation.scoring import Scored
from grader.evaluation.suite import Case
from grader.evaluation.trials import Trial
from grader.grading.findings import Finding
from grader.markdown.document import Document

FOLDER = ".grade/eval"
FORMAT = 1


def result(
    command: str, usage: Mapping[str, Usage], notices: Sequence[str], errors: Sequence[str], met: bool = True
) -> Data:
    """What every result has. Work left undone outranks a gate that is not met, as it may be the cause."""
    return {
        "command": command,
        "format": FORMAT,
        "created": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "exit_code": 2 if errors else 0 if met else 1,
        "errors": list(dict.fromkeys(errors)),
        "notices": list(dict.fromkeys(notices)),
        "usage": {name: asdict(used) for name, used in usage.items()},
    }


def finding_data(document: Document, finding: Finding) -> Data:
    quote, occurrence = quote_at(document, finding.line)
    place = {"line": document.disk_line(finding.line), "quote": quote, "occurrence": occurrence}
    return {"rule": finding.rule, "severity": finding.severity, "message": finding.message, **place}


def failure(trial: Trial, cause: str) -> str:
    return f"{trial.case.name}, {trial.configuration.name}, run {trial.run}: {cause}"


def failures(scored: Sequence[Scored]) -> list[str]:
    return [failure(each.trial, cause) for each in scored if (cause := each.trial.error or each.unscored)]


def _run_data(scored: Scored) -> Data:
    trial, usage = scored.trial, scored.trial.usage
    document = trial.case.document
    tokens = usage.input_tokens + usage.output_tokens
    return {
        "run": trial.run,
        "verdict": trial.verdict,
        "error": trial.error or scored.unscored,
        **scored.counts(),
        "rejections": trial.rejections,
        "requests": usage.requests,
        "tokens": None if usage.requests and not tokens else tokens,  # a command doesn't report them
        "cost": usage.cost,
        "seconds": round(trial.seconds, 3),
        "findings": [
            finding_data(document, each.finding) | {"outcome": each.outcome, "label": each.label}
            for each in scored.matches
        ],
        "missed_problems": [] if scored.unscored else [label.spec.problem for label in scored.missed],
        "carried_wrongly": [
            {"message": each.finding.message, "should": "keep" if each.keep else "drop"}
            for each in scored.wrongly_carried
        ],
    }


def case_source(case: Case) -> Data:
    """What the page needs to show a case, and to write it out again with marks."""
    return {"name": case.name, "text": case.document.text, "spec": asdict(case.spec)}


def measurement(scored: Sequence[Scored]) -> Data:
    """One configuration's runs, rolled up to each case, to each viewpoint that has cases of its own, and to all."""
    by_case: dict[str, list[Scored]] = {}
    for each in scored:
        by_case.setdefault(each.trial.case.name, []).append(each)
    cases: list[Data] = []
    for name, runs in by_case.items():
        case = runs[0].trial.case
        data: Data = {"name": name, "document": case.document.path, "viewpoints": list(case.viewpoints)}
        data |= {"fingerprint": case.fingerprint, "runs": list(map(_run_data, runs))}
        figures = roll_up([data])
        cases.append(data | {"metrics": {key: {"value": f["value"], "sd": f["sd"]} for key, f in figures.items()}})
    alone = sorted({case["viewpoints"][0] for case in cases if len(case["viewpoints"]) == 1})
    by_viewpoint = {name: roll_up([case for case in cases if case["viewpoints"] == [name]]) for name in alone}
    return {"metrics": roll_up(cases), "by_viewpoint": by_viewpoint, "cases": cases}
