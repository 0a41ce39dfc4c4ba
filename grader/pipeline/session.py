"""Many documents through the agents at once, each written as soon as its own answers are in."""

from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

from grader.agents.base import Agent, AgentError, AgentUnusableError, BudgetSpentError
from grader.agents.budget import Budget
from grader.agents.registry import open_agent
from grader.errors import FileError, about
from grader.pipeline.asking import Asker, Meter
from grader.pipeline.loop import gather_all, run_to_end
from grader.pipeline.outcome import commit, with_notices
from grader.pipeline.plan_files import Plans
from grader.pipeline.relay import Panel, Relay
from grader.pipeline.results import GradedDocument, GradeResult
from grader.pipeline.run import RunOptions
from grader.pipeline.standing import Standing
from grader.project.project import Project
from grader.storage.files import check_writable
from grader.storage.store import sidecar_path
from grader.tracing.spans import recording, span

RUN_FOLDER = "run"
_DOCUMENTS_AT_ONCE = 64
_DOCUMENTS_AT_ONCE_ON_A_BUDGET = 8  # so that the money finishes some documents, rather than begins many


@asynccontextmanager
async def open_panel(project: Project, options: RunOptions) -> AsyncIterator[Panel]:
    """Agents that are given by name are opened once each and closed again; those given as objects are the caller's."""
    settings = project.settings
    opened: dict[str, Agent] = {}
    budget = None if options.max_cost is None else Budget(options.max_cost)

    def seat(choice: str | Agent) -> Agent:
        if isinstance(choice, str) and choice not in opened:
            opened[choice] = open_agent(choice, settings.agents, root=project.root, concurrency=options.concurrency)
        agent = opened[choice] if isinstance(choice, str) else choice
        return budget.guard(agent) if budget else agent

    try:
        agents = [seat(choice) for choice in options.agents or settings.default_agents]
        named = settings.referee if options.referee is None else options.referee
        referee = None if named is False else agents[-1] if named is None else seat(named)
        yield Panel(agents, referee, options.rounds, referee_named=bool(named))
    finally:
        for agent in opened.values():
            await agent.close()


def grade_with_agents(
    project: Project,
    paths: Sequence[str],
    only: Collection[str],
    options: RunOptions,
    result: GradeResult,
    progress: Callable[[float], None],
) -> None:
    """Adds to `result` as it goes."""
    session = _Session(project, only, options, result, progress)
    with recording(project.root, project.settings), span("run", {"grade.documents": len(paths)}):
        try:
            run_to_end(session.grade_all(paths))
        except AgentUnusableError as error:
            result.stopped = str(error)
    result.usage = dict(session.meter.usage)


class _Session:
    def __init__(
        self,
        project: Project,
        only: Collection[str],
        options: RunOptions,
        result: GradeResult,
        progress: Callable[[float], None],
    ) -> None:
        self._project = project
        self._only = only
        self._options = options
        self._result = result
        self._progress = progress
        self._plans = Plans(project, options.directory)
        self._finished = 0
        self._under_way: dict[str, float] = {}
        self._budget_spent = ""
        self.meter = Meter()

    async def grade_all(self, paths: Sequence[str]) -> None:
        queue = iter(enumerate(paths))

        async def work(panel: Panel) -> None:
            for priority, path in queue:
                if self._budget_spent:
                    return
                try:
                    self._result.documents.append(await self._grade(panel, path, priority))
                except BudgetSpentError as error:
                    self._budget_spent = str(error)
                    return
                except (FileError, AgentError) as error:
                    self._result.documents.append(GradedDocument(path, error=about(path, error)))
                self._finished += 1
                self._under_way.pop(path, None)
                self._report()

        at_once = _DOCUMENTS_AT_ONCE if self._options.max_cost is None else _DOCUMENTS_AT_ONCE_ON_A_BUDGET
        async with open_panel(self._project, self._options) as panel:
            await panel.require_known()
            await gather_all(work(panel) for _ in range(min(len(paths), max(at_once, self._options.concurrency or 0))))
        if self._budget_spent:
            advice = "the answers so far are saved, so run again to go on"
            if self._options.again:
                advice = "--again reuses no answer, so name those documents, or raise the limit"
            self._result.stopped = (
                f"{self._budget_spent.rstrip('.')}. {len(paths) - self._finished} of {len(paths)} documents are left "
                f"as they were; {advice}"
            )

    async def _grade(self, panel: Panel, path: str, priority: int) -> GradedDocument:
        project, again = self._project, self._options.again
        with span("document", {"grade.document": path}):
            stored, summary = project.load(path)
            standing = Standing(project, summary)
            standing.require_intact()
            viewpoints = standing.to_grade(self._only, changed_only=not again)
            if not viewpoints:  # another run has graded it meanwhile
                return commit(project, stored, standing, standing.review)

            # Better to learn now than after paying for the answers.
            check_writable(project.root, sidecar_path(path) if project.store.uses_sidecar(stored.document) else path)

            def on_answer(share: float) -> None:
                self._under_way[path] = min(self._under_way.get(path, 0) + share * 0.9, 0.95)
                self._report()

            folder = self._plans.of(path).subfolder(RUN_FOLDER)
            asker = Asker(self.meter, folder, reuse=not again)
            relay = Relay(project, standing, stored.document, viewpoints, panel, asker, priority, on_answer)
            review = await relay.run()
            document = commit(project, stored, standing, review, graded_by=panel.name, turns=relay.turns)
            # Answers that an earlier run saved for viewpoints still to be graded have been paid for.
            waiting = tuple(f"{name}." for name in standing.to_grade((), changed_only=True) if name not in viewpoints)
            folder.clear(keep=lambda name: name.startswith(waiting))
        document = replace(document, contributions=tuple(relay.contributions), second_look=tuple(relay.second_look))
        return with_notices(document, relay.notices)

    def _report(self) -> None:
        self._progress(self._finished + sum(self._under_way.values()))
