"""Trials: one case through one configuration once, by the pipeline of `grade run`, in memory and reusing nothing."""

import asyncio
import time
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from grader.agents.base import Agent, AgentError, AgentUnusableError, Reply, Request, Usage
from grader.errors import FileError
from grader.evaluation.configurations import Configuration, Seats
from grader.evaluation.suite import Case
from grader.grading.findings import Finding, Record
from grader.pipeline.asking import Ask, Asker, Meter
from grader.pipeline.loop import gather_all
from grader.pipeline.outcome import trace_findings
from grader.pipeline.relay import Relay
from grader.pipeline.run import Progress
from grader.pipeline.standing import Standing
from grader.project.project import Project
from grader.tracing.spans import span

_TRIALS_AT_ONCE = 512  # bounds memory; the agents limit their own requests
T = TypeVar("T")


@dataclass
class Trial:
    case: Case
    configuration: Configuration
    run: int  # from 1
    findings: Sequence[Finding] = ()
    verdict: str = "failed"
    error: str = ""
    rejections: int = 0
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0

    @property
    def raised(self) -> list[Finding]:
        """The findings that it wasn't given."""
        given = {each.finding.key for each in self.case.previous}
        return [finding for finding in self.findings if finding.key not in given]


class _CountingAsker(Asker):
    replies = accepted = 0

    async def ask(self, agent: Agent, ask: Ask[T]) -> T:
        value = await super().ask(agent, ask)
        self.accepted += 1
        return value

    async def _send(self, agent: Agent, request: Request) -> Reply:
        reply = await super()._send(agent, request)
        self.replies += 1
        return reply


async def gather_handled(work: Iterable[Awaitable[T]]) -> list[T]:
    """`gather_all`, for work that deals with its own failures."""
    results = []
    for result in await gather_all(work):
        if isinstance(result, AgentError | FileError):
            raise result
        results.append(result)
    return results


class Bench:
    """Runs trials and asks judges, and keeps the account of both."""

    def __init__(self, home: Project, documents: Project, seats: Seats, progress: Progress | None = None) -> None:
        self.seats = seats
        self.meter = Meter()
        self.notices: dict[str, None] = {}
        self._home = home
        self._documents = documents
        self._progress = progress
        self._room = asyncio.Semaphore(_TRIALS_AT_ONCE)
        self._begun = self._finished = 0

    async def trials(self, case: Case, configurations: Sequence[Configuration], runs: int) -> list[Trial]:
        """By run, then by configuration, so that none is always the first in the queue."""
        trials = [Trial(case, each, run) for run in range(1, runs + 1) for each in configurations]
        self._begun += len(trials)
        await gather_handled(map(self._run, trials))
        return trials

    async def ask(self, agent: Agent, ask: Ask[T]) -> T:
        """An agent that is unusable from the start stops the command. One that breaks down later loses no results."""
        try:
            return await Asker(self.meter).ask(agent, ask)
        except AgentUnusableError as error:
            if agent.name not in self.meter.usage:
                raise
            raise AgentError(str(error)) from None

    async def _run(self, trial: Trial) -> None:
        meter, path = Meter(), trial.case.document.path
        asker = _CountingAsker(meter)
        attributes = {"grade.document": path, "grade.configuration": trial.configuration.name}
        async with self._room:
            start = time.monotonic()
            try:
                with span("document", {**attributes, "grade.run": trial.run}):
                    await self._review(trial, asker)
            except FileError as error:
                trial.error = error.cause.removeprefix("left as it was\n  ")
            except (AgentError, AgentUnusableError) as error:
                if isinstance(error, AgentUnusableError) and not self.meter.usage:
                    raise
                trial.error = str(error)
            finally:
                for name, used in meter.usage.items():
                    self.meter.usage[name] += used
            trial.seconds = time.monotonic() - start
        trial.usage = sum(meter.usage.values(), Usage())
        trial.rejections = asker.replies - asker.accepted
        self._finished += 1
        if self._progress:
            self._progress(self._finished, self._begun)

    async def _review(self, trial: Trial, asker: Asker) -> None:
        case, project = trial.case, trial.configuration.over(self._documents, self._home)
        # What the document has stored is left behind here: the only findings so far are those of the case.
        given = tuple(each.finding for each in case.previous)
        summary = self._documents.summary(case.document.path)._replace(record=Record(None, given))
        standing = Standing(project, summary)
        viewpoints = [name for name in standing.viewpoints if not case.viewpoints or name in case.viewpoints]
        for name in case.viewpoints:
            if name in project.lineup.active and name not in viewpoints:
                self.notices[f"{case.name}: {name} doesn't apply to this document, so nobody was asked"] = None
        review = standing.review
        if viewpoints:
            relay = Relay(project, standing, case.document, viewpoints, self.seats.panel(trial.configuration), asker)
            review = await relay.run()
            self.notices |= dict.fromkeys(f"{case.name}: {notice}" for notice in relay.notices)
        with span("apply", {"grade.written": False}) as current:
            trace_findings(current, standing.review.findings, review.findings)
        trial.findings = sorted(review.findings, key=lambda finding: (finding.line, finding.key))
        trial.verdict = standing.grade(review, viewpoints or case.viewpoints).verdict
