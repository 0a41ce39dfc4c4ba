"""SARIF 2.1.0, for code scanning and editors."""

from importlib.metadata import version
from os import fsencode
from pathlib import Path
from urllib.parse import quote

from grader.pipeline.results import CheckResult
from grader.reports.json_output import dumps
from grader.reports.problems import GATE_RULES, Problem, problems, repository_folder

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"

# In a SARIF message, {0} is a placeholder and [text](target) is a link.
_LITERAL = str.maketrans({"{": "{{", "}": "}}", "[": "\\[", "]": "\\]", "\\": "\\\\"})


def render(result: CheckResult, root: Path) -> str:
    folder = repository_folder(root)
    found = problems(result.documents)
    rules = {rule: index for index, rule in enumerate(sorted({problem.rule for problem in found}))}
    descriptions = result.rules | GATE_RULES
    run = {
        "tool": {
            "driver": {
                "name": "grade",
                "version": version("grade-docs"),
                "rules": [_rule(rule, descriptions.get(rule) or rule) for rule in rules],
            }
        },
        "invocations": [{"executionSuccessful": result.exit_code != 2}],
        "results": [_result(problem, rules[problem.rule], folder) for problem in found],
    }
    return dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, ensure_ascii=True)


def _rule(rule: str, description: str) -> dict[str, object]:
    text = {"text": description.translate(_LITERAL)}
    return {"id": rule, "shortDescription": text, "fullDescription": text, "help": text}


def _result(problem: Problem, rule_index: int, folder: str) -> dict[str, object]:
    place = {
        "artifactLocation": {"uri": quote(fsencode(folder + problem.path)), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": problem.line},
    }
    return {
        "ruleId": problem.rule,
        "ruleIndex": rule_index,
        "level": problem.level,
        "message": {"text": problem.message.translate(_LITERAL)},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"gradeProblem/v1": problem.fingerprint},
        "properties": {"severity": problem.severity, "title": problem.title},
    }
