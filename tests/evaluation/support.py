"""A suite of numbered documents, and agents whose quality on it is known exactly."""

import json
import re
from collections import Counter
from pathlib import Path

from grader.evaluation.measure import measure
from grader.pipeline.run import RunOptions
from grader.project.project import Project
from tests.support.workspace import Scripted, answer, finding

FLAW, PROBLEM = "Retry as appropriate", "There is no limit on retries."
RIGHT = finding(FLAW, "Say how many retries are allowed.", "minor")
FALSE_ALARM = finding("Tell finance", "Finance is a dull word.", "minor")


def document(number):
    return f"# Job {number}\n\nThe job uses queue-{number}.\n\n## Recovery\n\n{FLAW},\nthen stop.\n\nTell finance.\n"


def write_suite(space, flawed, sound=0, **more):
    """Documents 0 to `flawed` - 1 expect one finding each."""
    cases = []
    for number in range(flawed + sound):
        space.write(f"suite/d{number}.md", document(number))
        expect = [{"quote": FLAW, "problem": PROBLEM}] if number < flawed else []
        cases.append({"document": f"d{number}.md", "viewpoints": ["verifiability"], "expect": expect, **more})
    space.write("suite/suite.yaml", json.dumps({"cases": cases}))
    space.configure(exclude=["suite/"])


def number_of(asked):
    return int(re.search(r"File: d(\d+)\.md", asked.text)[1])


def agent(raises, name="scripted"):
    """`raises(document, run)` gives the findings, or a reply as text. Both count from 0."""
    runs = Counter()

    def script(asked):
        number = number_of(asked)
        runs[number] += "Your last answer was rejected" not in asked.text
        result = raises(number, runs[number] - 1)
        return result if isinstance(result, str) else answer(result)

    return Scripted(script, name)


def run_suite(space, reviewer, *configurations, suite="suite", **options):
    with Project.open(space.root) as project:
        return measure(project, Path(suite), RunOptions([reviewer], referee=False), configurations, **options)


def figures(result):
    return result["configurations"][0]["metrics"]


def values(result):
    return {name: figure["value"] for name, figure in figures(result).items()}
