"""One document through the agents: each takes a turn with the findings so far, then the referee, round by round."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from grader.agents.base import Agent, AgentError, BudgetSpentError, ContextExceededError, Request
from grader.errors import FileError
from grader.grading.carry import Judgement, Turn, carry_over
from grader.grading.findings import counted, is_serious
from grader.grading.tokens import estimate_tokens
from grader.markdown.document import Document
from grader.pipeline.asking import Ask, Asker
from grader.pipeline.loop import gather_all
from grader.pipeline.outcome import advanced
from grader.pipeline.referee import cases_of, referee_request, settle
from grader.pipeline.replies import schema_of
from grader.pipeline.results import Contribution, RefereeRuling
from grader.pipeline.standing import Review, Standing
from grader.pipeline.tasks import Task, build_tasks, evidence_for, left_out_notices
from grader.pipeline.validate import Answer, Evidence, Question, validate, validate_referee
from grader.project.project import Project
from grader.tracing.spans import Value

_MOST_SHRINKS = 4


@dataclass(frozen=True)
class Panel:
    agents: Sequence[Agent]
    referee: Agent | None
    rounds: int = 1  # at most; they end with the first that adds no major or blocker
    referee_named: bool = False  # by the user, so no other agent may stand in

    @property
    def name(self) -> str:
        return ", ".join(dict.fromkeys(agent.name for agent in self.agents))

    @property
    def confirms_new(self) -> bool:
        """A lone agent confirms nearly all that it raises (docs/quality.md), so it isn't paid to, unless named."""
        return self.referee_named or len({agent.identity for agent in self.agents}) > 1

    async def require_known(self) -> None:
        """Stops at a misspelt name before any agent is paid. It loads litellm, so call it only if requests follow."""
        for agent in filter(None, (*self.agents, self.referee)):
            await agent.prompt_limit()


def request_for(task: Task, priority: int = 0) -> Request:
    return Request(task.shared, task.own, schema_of(Answer), priority)


def occasion(round_number: int, position: int) -> str:
    return f"{round_number}.{position}"


@dataclass
class Relay:
    """Works in memory and writes no document. If any agent fails, there is no result."""

    project: Project
    standing: Standing
    document: Document
    viewpoints: Sequence[str]
    panel: Panel
    asker: Asker
    priority: int = 0
    on_answer: Callable[[float], None] = lambda share: None  # with that answer's share of one round's work

    turns: list[Turn] = field(default_factory=list)
    contributions: list[Contribution] = field(default_factory=list)
    second_look: list[RefereeRuling] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    async def run(self) -> Review:
        review = self.standing.review
        for round_number in range(1, self.panel.rounds + 1):
            before = review
            for position, agent in enumerate(self.panel.agents):
                review = await self._turn(agent, review, round_number, position)
            if self.panel.referee:
                review = await self._refereed(self.panel.referee, before, review, round_number)
            if not _serious(review) - _serious(before):
                break
        else:
            if self.panel.rounds > 1:
                self.notices.append(f"not stable: round {self.panel.rounds}, the last, still added a major or blocker")
        return review

    async def _turn(self, agent: Agent, review: Review, round_number: int, position: int) -> Review:
        judgements = await self._judgements(agent, review, round_number, position)
        turn = carry_over(review.findings, judgements, self.document.lines, self.standing.same_text(review))
        self.turns.append(turn)
        counts = len(turn.added), len(turn.kept), len(turn.dropped)
        self.contributions.append(Contribution(agent.name, round_number, *counts))
        rules = [rule for name in self.viewpoints for rule in self.standing.rules_of(name)]
        return advanced(self.standing, review, turn, rules)

    async def _judgements(self, agent: Agent, review: Review, round_number: int, position: int) -> list[Judgement]:
        limit, waiting = await agent.prompt_limit(), list(self.viewpoints)
        judgements: list[Judgement] = []
        for shrinks in range(_MOST_SHRINKS + 1):
            tasks = build_tasks(self.project, self.standing, self.document, review, waiting, limit)
            ask = partial(self._ask, agent, review, round_number, position, 1 / len(tasks) / len(self.panel.agents))
            results = list(zip(tasks, await gather_all(map(ask, tasks)), strict=True))
            too_long = [task for task, result in results if isinstance(result, ContextExceededError)]
            if shrinks == _MOST_SHRINKS:
                too_long = []
            waiting = list(dict.fromkeys(task.question.viewpoint for task in too_long))
            done = [(task, result) for task, result in results if task.question.viewpoint not in waiting]
            self._raise_failures(agent, [(task, result) for task, result in done if isinstance(result, Exception)])
            judgements += [result for _, result in done if isinstance(result, Judgement)]
            self.notices += left_out_notices(task for task, _ in done)
            if not waiting:
                break
            # The server counts tokens differently from our estimate, or has less context than it said.
            limit = min(estimate_tokens(task.shared + task.own) for task in too_long) * 2 // 3
        return judgements

    def _ask(
        self, agent: Agent, review: Review, round_number: int, position: int, share: float, task: Task
    ) -> Awaitable[Judgement]:
        question = task.question
        evidence = evidence_for(self.project, self.standing, self.document, review, question.viewpoint)

        def accept(reply: str) -> Judgement:
            judgement = validate(reply, question, evidence)
            self.on_answer(share)
            return judgement

        attributes: dict[str, Value] = {"grade.viewpoint": question.viewpoint, "grade.round": round_number}
        request = request_for(task, self.priority)
        ask = Ask(task.name, request, accept, occasion=occasion(round_number, position), attributes=attributes)
        return self.asker.ask(agent, ask)

    def _raise_failures(self, agent: Agent, failures: Sequence[tuple[Task, Exception]]) -> None:
        names_by_cause: dict[str, list[str]] = {}
        for task, error in failures:
            if isinstance(error, BudgetSpentError):
                raise error
            names_by_cause.setdefault(str(error).removeprefix(f"{agent.name}: "), []).append(task.name)
        if names_by_cause:
            causes = [f"{agent.name} on {', '.join(names)}: {cause}" for cause, names in names_by_cause.items()]
            raise FileError(self.standing.path, "\n  ".join(["left as it was", *causes]))

    async def _refereed(self, referee: Agent, before: Review, after: Review, round_number: int) -> Review:
        turns = self.turns[-len(self.panel.agents) :]
        disputed = {each.key for turn in turns for each in turn.disputed}
        cases = cases_of(before.findings, after.findings, disputed, confirm_new=self.panel.confirms_new)
        if not cases:
            return after
        referee = self._impartial(referee, turns)
        question = Question("referee", tuple(case.finding.carried for case in cases))
        accept = partial(validate_referee, question=question, evidence=Evidence(self.document))
        try:
            limit = await referee.prompt_limit()
            request = referee_request(self.project, self.standing, self.document, cases, limit, self.priority)
            attributes = {"grade.round": round_number}
            ask = Ask("referee", request, accept, attempts=1, occasion=str(round_number), attributes=attributes)
            rulings = await self.asker.ask(referee, ask)
        except BudgetSpentError:
            raise
        except (AgentError, FileError) as error:
            # Findings that stand unconfirmed keep the gate closed, which is safe. One that leaves unconfirmed is not.
            if any(case.after is None for case in cases):
                cause = f"left as it was\n  the referee, {referee.name}, did not confirm what was resolved: {error}"
                raise FileError(self.standing.path, cause) from None
            self.notices.append(f"no second look, so the findings stand as raised ({referee.name}: {error})")
            return after
        findings, report = settle(after.findings, cases, rulings)
        self.second_look += report
        return after._replace(findings=tuple(findings))

    def _impartial(self, referee: Agent, turns: Sequence[Turn]) -> Agent:
        """An agent that wants a major or blocker gone doesn't rule on that, if the relay has one that doesn't."""
        claimants = {
            agent.identity
            for agent, turn in zip(self.panel.agents, turns, strict=True)
            if turn.disputed or any(is_serious(finding.severity) for finding, _ in turn.dropped)
        }
        candidates = (referee,) if self.panel.referee_named else (referee, *reversed(self.panel.agents))
        return next((agent for agent in candidates if agent.identity not in claimants), referee)


def _serious(review: Review) -> set[tuple[str, str]]:
    return {finding.key for finding in counted(review.findings) if is_serious(finding.severity)}
