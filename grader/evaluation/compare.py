"""`eval compare`: two configurations on the same documents, before a judge who can't tell whose review is whose."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from grader.agents.base import Agent, AgentError
from grader.errors import FileError, about
from grader.evaluation.configurations import (
    Choice,
    Configuration,
    configuration,
    name_of,
    open_seats,
    require_viewpoints,
)
from grader.evaluation.judging import fitted, question
from grader.evaluation.metrics import Data
from grader.evaluation.results import case_source, failure, finding_data, result
from grader.evaluation.statistics import ALPHA, sign_test
from grader.evaluation.suite import Case
from grader.evaluation.suite_file import CaseSpec
from grader.evaluation.trials import Bench, Trial, gather_handled
from grader.pipeline.loop import run_to_end
from grader.pipeline.replies import Shape
from grader.pipeline.run import Progress, RunOptions
from grader.pipeline.selection import Selection, select
from grader.pipeline.standing import Standing
from grader.pipeline.tasks import ShownReference, ShownReferences, references_of
from grader.project.project import Project
from grader.tracing.spans import recording, span

OUTCOMES = ("a", "tie", "b", "failed")
_PAIRS_ANALYSED = 24


class _Preference(Shape):
    reason: str
    better: Literal["1", "2", "tie"]


class _Analysis(Shape):
    why: str
    changes: list[str]


def compare(
    project: Project,
    words: tuple[str, str],
    paths: Sequence[str],
    options: RunOptions,
    judge: Choice,
    *,
    viewpoints: Sequence[str] = (),
    runs: int = 1,
    progress: Progress | None = None,
) -> Data:
    sides = [configuration(project, word, options) for word in words]
    if sides[0].name == sides[1].name:  # a configuration against itself shows how much is noise
        sides = [replace(side, name=f"{side.name} ({letter})") for side, letter in zip(sides, "AB", strict=True)]
    require_viewpoints(viewpoints, sorted({*sides[0].viewpoints, *sides[1].viewpoints}), "--viewpoint")
    cases, errors = [], []
    for path in select(project, Selection(paths)):
        try:
            only = tuple(viewpoints)
            cases.append(Case(CaseSpec(path, viewpoints=only), project.load(path)[0].document, only))
        except FileError as error:
            errors.append(about(path, error))

    async def work() -> Data:
        async with open_seats(project, options, sides, judge) as seats:
            bench = Bench(project, project, seats, progress)
            contest = _Contest(project, bench, seats[judge], sides)
            pairs = [pair for each in await gather_handled(contest.on(case, runs) for case in cases) for pair in each]
            tally = _tally(pairs)
            analysis = await contest.analysis(pairs, tally["winner"], viewpoints)
        return result("compare", bench.meter.usage, list(bench.notices), [*errors, *contest.errors]) | {
            "a": sides[0].describe(),
            "b": sides[1].describe(),
            "judge": name_of(judge),
            "runs": runs,
            **tally,
            "analysis": analysis,
            "pairs": pairs,
            "sources": list(map(case_source, cases)),
        }

    with recording(project.root, project.settings), span("run", {"grade.command": "eval compare"}):
        return run_to_end(work())


def _tally(pairs: Sequence[Data]) -> Data:
    """Wins and losses are A's. The test counts each document once, for the side that won more of its runs."""
    wins, ties, losses, failed = (sum(pair["outcome"] == outcome for pair in pairs) for outcome in OUTCOMES)
    leads: Counter[str] = Counter()
    for pair in pairs:
        leads[pair["document"]] += (pair["outcome"] == "a") - (pair["outcome"] == "b")
    for_a, for_b = sum(lead > 0 for lead in leads.values()), sum(lead < 0 for lead in leads.values())
    chance = sign_test(for_a, for_b)
    winner = None if for_a == for_b else "a" if for_a > for_b else "b"
    counts = {"wins": wins, "ties": ties, "losses": losses, "failed": failed}
    return counts | {"winner": winner, "p": chance, "significant": chance <= ALPHA}


class _Contest:
    def __init__(self, project: Project, bench: Bench, judge: Agent, sides: Sequence[Configuration]) -> None:
        self._project = project
        self._bench = bench
        self._judge = judge
        self._sides = sides
        self.errors: list[str] = []

    async def on(self, case: Case, runs: int) -> list[Data]:
        trials = await self._bench.trials(case, self._sides, runs)
        return await gather_handled(map(self._pair, trials[::2], trials[1::2]))

    async def _pair(self, a: Trial, b: Trial) -> Data:
        document = a.case.document
        reviews = [[finding_data(document, finding) for finding in trial.findings] for trial in (a, b)]
        pair: Data = {"document": document.path, "run": a.run, "a": reviews[0], "b": reviews[1], "judgements": []}
        if causes := [failure(trial, trial.error) for trial in (a, b) if trial.error]:
            self.errors += causes
            return pair | {"outcome": "failed"}
        if reviews[0] == reviews[1]:
            return pair | {"outcome": "tie"}
        lines = {finding.line for trial in (a, b) for finding in trial.findings}
        try:
            pair["judgements"] = await gather_handled(self._judged(a.case, pair, lines, each) for each in ("ab", "ba"))
        except (AgentError, FileError) as error:
            self.errors.append(f"{document.path}, run {a.run}: the judge failed: {error}")
            return pair | {"outcome": "failed"}
        first, second = (each["better"] for each in pair["judgements"])
        return pair | {"outcome": first if first == second else "tie"}

    async def _judged(self, case: Case, pair: Data, lines: set[int], order: str) -> Data:
        judge, document = self._judge, case.document
        references = self._references(case).within(await judge.prompt_limit() // 3)
        values = {"reviews": [pair[side] for side in order], "references": references}
        excerpt = await fitted(judge, "compare", document, lines, **values)
        request = await question(judge, "compare", _Preference, lambda _: [], excerpt=excerpt, **values)
        with span("document", {"grade.document": document.path}):
            answer = await self._bench.ask(judge, request)
        better = "tie" if answer.better == "tie" else order[int(answer.better) - 1]
        return {"first": order[0], "better": better, "reason": answer.reason}

    def _references(self, case: Case) -> ShownReferences:
        """What either side was shown, without which a finding against a reference would look invented."""
        shown: dict[ShownReference, None] = {}
        for side in self._sides:
            project = side.over(self._project, self._project)
            standing = Standing(project, self._project.summary(case.document.path))
            shown |= dict.fromkeys(references_of(project, standing, case.viewpoints or standing.references).shown)
        return ShownReferences(tuple(sorted(shown)))

    async def analysis(self, pairs: Sequence[Data], winner: str | None, only: Sequence[str]) -> Data | None:
        decided = [pair for pair in pairs if pair["outcome"] in ("a", "b")]
        if not decided:
            return None
        a, b = ({name: each.text for name, each in side.viewpoints.items()} for side in self._sides)
        raised = {finding["rule"] for pair in decided for finding in (*pair["a"], *pair["b"])}
        names = [
            name for name in sorted(a | b) if name in raised or (a.get(name) != b.get(name) and name in (only or a | b))
        ]
        values = {
            "sides": [side.describe() for side in self._sides],
            "winner": winner,
            "counts": Counter(pair["outcome"] for pair in pairs),
            "viewpoints": [(name, a.get(name), b.get(name)) for name in names],
            "pairs": decided[:: -(-len(decided) // _PAIRS_ANALYSED)],
        }
        try:
            request = await question(self._judge, "analysis", _Analysis, _empty_analysis, **values)
            return (await self._bench.ask(self._judge, request)).model_dump()
        except AgentError as error:
            self.errors.append(f"no analysis: {error}")
            return None


def _empty_analysis(answer: _Analysis) -> list[str]:
    return [] if answer.why.strip() else ["`why` is empty"]
