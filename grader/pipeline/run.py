"""`run`: plan, agents and apply in one go. What needs no agent is done here, without loading what does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from grader.agents.base import Agent
from grader.errors import FileError
from grader.pipeline.outcome import refresh
from grader.pipeline.renames import follow_renames
from grader.pipeline.results import GradedDocument, GradeResult
from grader.pipeline.selection import Selection, select
from grader.pipeline.standing import Standing
from grader.project.project import Project

DEFAULT_MAX_ROUNDS = 3
NO_AGENT_HINT = (
    "Only the built-in checks ran. For a full grade add --agent MODEL (such as openai/gpt-5), "
    "or put `viewpoints: {only: [checks]}` in grade.yaml to grade by the checks alone."
)
ALL_CURRENT_HINT = "No agent was asked, as nothing needs one. For another opinion on what is current, add --again."

# Is told how many documents are done, counting fractions, and how many there are.
Progress = Callable[[float, int], None]


@dataclass(frozen=True)
class RunOptions:
    agents: Sequence[str | Agent] = ()  # none means `default_agents`
    referee: str | Agent | Literal[False] | None = None  # None means that of the settings, else the last agent
    again: bool = False
    rounds: int = 1
    concurrency: int | None = None
    max_cost: float | None = None
    directory: Path | None = None  # for tasks and answers


def has_agents(project: Project, options: RunOptions) -> bool:
    return bool(options.agents or project.settings.default_agents)


def run(project: Project, selection: Selection, options: RunOptions, progress: Progress | None = None) -> GradeResult:
    only = project.lineup.choose(selection.viewpoints)
    result = GradeResult()
    pending = []
    paths = select(project, selection)
    moves = follow_renames(project, paths)
    for done, path in enumerate(paths):
        try:
            standing = Standing(project, project.summary(path))
            standing.require_intact()
            if standing.to_grade(only, changed_only=not options.again):
                if has_agents(project, options):
                    pending.append(path)
                    continue
                result.notices[:] = [NO_AGENT_HINT]
            elif only and standing.outdated(standing.review) and not has_agents(project, options):
                result.notices[:] = [NO_AGENT_HINT]
            result.documents.append(refresh(project, standing))
        except FileError as error:
            result.documents.append(GradedDocument(path, error=str(error)))
        if progress:
            progress(done + 1 - len(pending), len(paths))

    if not pending and options.agents and paths and not result.exit_code and not options.again:
        result.notices.append(ALL_CURRENT_HINT)
    result.notices += moves
    if pending:
        from grader.pipeline.session import grade_with_agents

        finished = len(result.documents)

        def advance(done: float) -> None:
            if progress:
                progress(finished + done, len(paths))

        grade_with_agents(project, pending, only, options, result, advance)
    result.documents.sort(key=lambda document: document.path)
    return result
