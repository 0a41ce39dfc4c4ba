"""Which findings are the ones that a case expects. Each label is met once, so flagging everything scores badly."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from pydantic import Field

from grader.agents.base import Agent
from grader.evaluation.judging import fitted, question
from grader.evaluation.places import quote_at
from grader.evaluation.suite import Case
from grader.evaluation.trials import Bench, Trial, gather_handled
from grader.grading.findings import Finding
from grader.pipeline.replies import Shape
from grader.pipeline.validate import numbering_faults
from grader.tracing.spans import span

_FINDINGS_A_REQUEST = 20
Claim = tuple[int, str]  # a finding's line and message: all that decides what it is about
About = Mapping[Claim, Collection[int]]  # the labels, by index, that each may stand for


class Match(NamedTuple):
    finding: Finding
    outcome: Literal["found", "allowed", "false alarm"]
    label: int | None = None


class _Entry(Shape):
    finding: int = Field(strict=True)
    reason: str = ""
    problem: int = Field(strict=True)


class _Matches(Shape):
    matches: list[_Entry]


def _claim(finding: Finding) -> Claim:
    return finding.line, finding.message


def by_place(case: Case, trials: Sequence[Trial]) -> About:
    claims = sorted({_claim(finding) for trial in trials for finding in trial.raised})
    wanted = [(index, label) for index, label in enumerate(case.labels) if label.role != "reject"]
    return {claim: [index for index, label in wanted if claim[0] in label.lines] for claim in claims}


async def by_judge(bench: Bench, judge: Agent, case: Case, placed: About) -> About:
    """Narrows `placed` to the right problem. The judge sees each finding once, and never whose it is."""

    def faults(answer: _Matches, count: int) -> list[str]:
        unknown = [each.problem for each in answer.matches if not 0 <= each.problem <= len(case.labels)]
        numbering = numbering_faults((each.finding for each in answer.matches), count, "finding")
        return [*numbering, *(f"there is no problem {number}" for number in unknown)]

    async def ask(claims: Sequence[Claim]) -> dict[Claim, list[int]]:
        findings = [(quote_at(case.document, line)[0], message) for line, message in claims]
        values = {"labels": case.labels, "findings": findings}
        excerpt = await fitted(judge, "match", case.document, {line for line, _ in claims}, **values)
        request = await question(judge, "match", _Matches, lambda a: faults(a, len(claims)), excerpt=excerpt, **values)
        with span("document", {"grade.document": case.document.path}):
            answer = await bench.ask(judge, request)
        said = {claims[each.finding - 1]: each.problem - 1 for each in answer.matches}
        return {claim: [index] if index in placed[claim] else [] for claim, index in said.items()}

    claims = [claim for claim, labels in placed.items() if labels]
    batches = (claims[at : at + _FINDINGS_A_REQUEST] for at in range(0, len(claims), _FINDINGS_A_REQUEST))
    judged = await gather_handled(map(ask, batches))
    return {**placed, **{claim: labels for batch in judged for claim, labels in batch.items()}}


def match(trial: Trial, about: About) -> list[Match]:
    """As many expected findings as can be paired off. Each other viewpoint may then report a problem once more."""
    labels, findings = trial.case.labels, trial.raised
    finder: dict[int, int] = {}

    def pair_off(position: int, tried: set[int]) -> bool:
        finding = findings[position]
        for index in about[_claim(finding)]:
            label = labels[index]
            if label.role == "expect" and label.spec.viewpoint in ("", finding.rule) and index not in tried:
                tried.add(index)
                if index not in finder or pair_off(finder[index], tried):
                    finder[index] = position
                    return True
        return False

    for position in range(len(findings)):
        pair_off(position, set())
    found = {position: index for index, position in finder.items()}
    used = {(index, findings[position].rule) for index, position in finder.items()}
    matches = []
    for position, finding in enumerate(findings):
        spare = [index for index in about[_claim(finding)] if (index, finding.rule) not in used]
        if position in found:
            matches.append(Match(finding, "found", found[position]))
        elif spare:
            used.add((spare[0], finding.rule))
            matches.append(Match(finding, "allowed", spare[0]))
        else:
            matches.append(Match(finding, "false alarm"))
    return matches
