"""`run --dry-run`: what a run would ask and cost, before anything is spent."""

from collections import defaultdict
from dataclasses import dataclass, field

from grader.agents.base import Agent, Usage
from grader.errors import FileError
from grader.grading.tokens import estimate_tokens
from grader.pipeline.asking import stem_of
from grader.pipeline.loop import run_to_end
from grader.pipeline.plan_files import ANSWER_SUFFIX, Plans
from grader.pipeline.relay import occasion, request_for
from grader.pipeline.run import NO_AGENT_HINT, RunOptions, has_agents
from grader.pipeline.selection import Selection, select
from grader.pipeline.session import RUN_FOLDER, open_panel
from grader.pipeline.standing import Standing
from grader.pipeline.tasks import Task, build_tasks
from grader.project.project import Project

OUTPUT_TOKENS_PER_REQUEST = 300


@dataclass
class Estimate:
    """Of one round. Retries, second looks and a model's reasoning come on top."""

    documents: int = 0  # that need an agent
    usage: dict[str, Usage] = field(default_factory=dict)  # by agent
    second_looks: int = 0  # at most
    rounds: int = 1  # at most
    notices: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        return 2 if self.errors else 0


def estimate(project: Project, selection: Selection, options: RunOptions) -> Estimate:
    paths = select(project, selection)
    if not has_agents(project, options):
        return Estimate(notices=[NO_AGENT_HINT.replace("ran.", "would run.")])
    return run_to_end(_estimate(project, paths, project.lineup.choose(selection.viewpoints), options))


async def _estimate(project: Project, paths: list[str], only: frozenset[str], options: RunOptions) -> Estimate:
    result = Estimate(rounds=options.rounds)
    usage: defaultdict[str, Usage] = defaultdict(Usage)
    plans = Plans(project, options.directory)
    async with open_panel(project, options) as panel:
        for path in paths:
            try:
                standing = Standing(project, project.summary(path))
                standing.require_intact()
                names = standing.to_grade(only, changed_only=not options.again)
                if not names:
                    continue
                document, folder = project.load(path)[0].document, plans.of(path).subfolder(RUN_FOLDER)
                for position, agent in enumerate(panel.agents):
                    tasks = build_tasks(project, standing, document, standing.review, names, await agent.prompt_limit())
                    stems = [stem_of(task.name, request_for(task), agent, occasion(1, position)) for task in tasks]
                    unanswered = [
                        task
                        for task, stem in zip(tasks, stems, strict=True)
                        if options.again or not folder.file(stem + ANSWER_SUFFIX).exists()
                    ]
                    usage[agent.name] += _usage(agent, unanswered)
            except FileError as error:
                result.errors.append(str(error))
            else:
                result.documents += 1
        result.second_looks = result.documents if panel.referee else 0
    result.usage = dict(usage)
    return result


def _usage(agent: Agent, tasks: list[Task]) -> Usage:
    shared = sum(estimate_tokens(task.shared) for task in tasks)
    sent = shared + sum(estimate_tokens(task.own) for task in tasks)
    cached = shared - sum(map(estimate_tokens, {task.shared for task in tasks})) if agent.caches_prefix else 0
    output = len(tasks) * OUTPUT_TOKENS_PER_REQUEST
    price = agent.price()
    cost = None if price is None else price.of(sent, cached, output)
    return Usage(len(tasks), sent, cached, output, cost)
