"""A scratch project, and agents that answer from a script."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from click.testing import CliRunner

from grader import api
from grader.agents.base import Price, Reply, Usage
from grader.cli import grade

DOCUMENT = """\
---
title: Nightly export
---

# Nightly export

The job starts at 02:00.

## Recovery

Retry as appropriate.

Wait a while first.

Since the job starts at 03:00, tell finance.

Then call them.
"""


def finding(quote, message, severity="major", **more):
    return {"quote": quote, "message": message, "severity": severity, **more}


def answer(findings=(), previous=()):
    return json.dumps({"previous": list(previous), "findings": list(findings)})


@dataclass
class Asked:
    """A prompt, read as an agent would read it."""

    text: str

    @property
    def viewpoint(self):
        if self.text.startswith("# Second look"):
            return "referee"
        return "fix" if self.text.startswith("# Mending") else re.findall(r"## Your viewpoint: (\S+)", self.text)[-1]

    @property
    def previous(self):
        """The messages, in order."""
        return re.findall(r"^\d+\. \[\w+\] \S+: (.*)$", self.text.rpartition("## Previous findings")[2], re.MULTILINE)


def reviewer(raises=None, *, rule=None, referee=None, quote="# "):
    """A script that raises `raises[viewpoint]`, and rules on previous findings by message: unresolved unless told."""

    def script(asked):
        rulings = (referee or rule) if asked.viewpoint == "referee" else rule
        previous = []
        for number, message in enumerate(asked.previous, 1):
            ruling = (rulings or {}).get(message, "unresolved")
            ruling = ruling if isinstance(ruling, dict) else {"status": ruling}
            if asked.viewpoint == "referee" and ruling["status"] != "unresolved":
                ruling = {"severity": "note", **ruling}
            previous.append({"number": number, "quote": quote, "reason": "Because.", **ruling})
        return answer((raises or {}).get(asked.viewpoint, ()), previous)

    return script


@dataclass
class Scripted:
    script: object = field(default_factory=reviewer)
    name: str = "scripted"
    limit: int = 100_000
    caches_prefix: bool = False
    asked: list = field(default_factory=list)

    @property
    def identity(self):
        return self.name

    @property
    def viewpoints(self):
        return sorted(asked.viewpoint for asked in self.asked)

    async def prompt_limit(self):
        return self.limit

    def price(self):
        return Price(1e-6, 1e-7, 4e-6)

    async def ask(self, request):
        self.asked.append(Asked(request.text))
        return Reply(self.script(self.asked[-1]), Usage(1, 100, 0, 10, 0.001))

    async def close(self):
        pass


class Workspace:
    def __init__(self, root: Path):
        self.root = root

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(text.encode())

    def read(self, path="doc.md"):
        return (self.root / path).read_bytes().decode()

    def edit(self, old, new, path="doc.md"):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def delete_comment(self, holding, path="doc.md"):
        text, count = re.subn(rf"<!-- specdojo:.*{re.escape(holding)}.*-->\n\n?", "", self.read(path))
        assert count == 1
        self.write(path, text)

    def configure(self, **settings):
        self.write("grade.yaml", json.dumps(settings))

    def cli(self, *arguments):
        return CliRunner().invoke(grade, ["-C", str(self.root), *map(str, arguments)], catch_exceptions=False)

    def json(self, *arguments):
        return json.loads(self.cli(*arguments, "--format", "json").stdout)

    def run(self, *agents, paths=(), **options):
        return api.run(*paths, cwd=self.root, agents=agents, **options)

    def checked(self, path="doc.md"):
        return self.json("check", path)["documents"][0]

    def messages(self, path="doc.md"):
        return {each["message"]: each["severity"] for each in self.checked(path)["findings"]}

    def plan_and_answer(self, script, *arguments):
        tasks = self.json("plan", *arguments)["tasks"]
        for task in tasks:
            self.write(task["answer"], script(Asked(self.read(task["task"]))))
        return tasks
