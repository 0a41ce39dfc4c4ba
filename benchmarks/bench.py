"""What every scenario works with."""

import json
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import yaml

from benchmarks import answers, corpus
from benchmarks.measure import Timing, require, typical
from benchmarks.programs import Programs
from benchmarks.provider import Provider

LATENCY = 0.5
AGENT = ("--agent", "local")
_LONG_ENOUGH = 20  # seconds, after which a command is not repeated


@dataclass(frozen=True)
class Bench:
    programs: Programs
    scratch: Path
    real: Path  # the real documents, unpacked
    documents: tuple[Path, ...]  # more of them, to review
    trees: tuple[Path, ...]
    runs: int
    size: int  # of the large generated project

    def project(self, source: Path | None = None) -> Path:
        folder = Path(mkdtemp(dir=self.scratch))
        if source:
            shutil.copytree(source, folder, symlinks=True, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
        (folder / ".git").mkdir()  # marks the root
        return folder

    def generated(self, count: int) -> Path:
        corpus.generate(folder := self.project(), count)
        return folder

    @property
    def twenty(self) -> list[str]:
        """Twenty of the real documents, evenly spread."""
        names = corpus.markdown_files(self.real)
        return names[:: max(len(names) // 20, 1)][:20]

    def twenty_alone(self) -> Path:
        corpus.copy(self.real, self.twenty, folder := self.project())
        return folder

    def repeated(self, measure: Callable[[], Timing]) -> Timing:
        timings = [measure()]
        while len(timings) < self.runs and sum(timing.seconds for timing in timings) < _LONG_ENOUGH:
            timings.append(measure())
        return typical(timings)

    def uncached(self, folder: Path, *arguments: str) -> Timing:
        shutil.rmtree(folder / ".grade", ignore_errors=True)
        return self.programs.grade(folder, *arguments)

    def plan_and_apply(self, folder: Path) -> tuple[Timing, Timing]:
        """Grades every document, from scripted answer files."""
        planned = self.uncached(folder, "plan", "--format", "json")
        for task in json.loads(planned.output)["tasks"]:
            reply = answers.to_grade((folder / task["task"]).read_text(encoding="utf-8"))
            (folder / task["answer"]).write_text(reply, encoding="utf-8")
        return planned, self.programs.grade(folder, "apply")

    def require_current(self, folder: Path, *paths: str) -> None:
        documents = json.loads(self.programs.grade(folder, "check", "--format", "json", *paths).output)["documents"]
        require(all(each["status"] == "current" for each in documents), f"not every grade in {folder} is current")


def configure(folder: Path, provider: Provider, **settings: Any) -> None:
    agents = {AGENT[1]: {"model": "openai/scripted", "api_base": provider.api_base}}
    (folder / "grade.yaml").write_text(yaml.safe_dump({"agents": agents, **settings}), encoding="utf-8")


def write_viewpoints(folder: Path, rules: Mapping[str, str]) -> None:
    (folder / "viewpoints").mkdir(exist_ok=True)
    for name, rule in rules.items():
        text = f"---\nid: {name}\ncategory: quality\n---\n\n{rule}\n"
        (folder / f"viewpoints/{name}.md").write_text(text, encoding="utf-8")
