"""Carry-over: how a valid answer changes the findings that a document has."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Literal, NamedTuple

from grader.grading.findings import Carried, Finding, Severity, is_serious, rank
from grader.grading.similarity import restates

Fate = Literal["unresolved", "resolved", "mistaken"]
_PASSAGE_REACH = 2  # lines on either side, for a sentence that is wrapped


class Ruling(NamedTuple):
    """An agent's word on a finding that it was shown."""

    finding: Carried
    status: Fate
    line: int | None
    reason: str
    severity: Severity | None = None  # only a referee gives one


class Judgement(NamedTuple):
    """A validated answer."""

    rulings: tuple[Ruling, ...]
    raised: tuple[Finding, ...]


@dataclass
class Turn:
    """The findings after one agent's answers, and what it did to them."""

    findings: list[Finding] = field(default_factory=list)
    added: list[Finding] = field(default_factory=list)
    kept: list[Finding] = field(default_factory=list)
    dropped: list[tuple[Finding, Fate]] = field(default_factory=list)
    disputed: list[Finding] = field(default_factory=list)  # called mistaken, but too serious for one agent to drop


def numbered(findings: Iterable[Finding], taken: Iterable[Finding] = ()) -> list[Finding]:
    """Gives an id to each finding that lacks one of its own, from above the highest in use."""
    findings = list(findings)
    used = [int(match[1]) for other in (*findings, *taken) if (match := re.fullmatch(r"F([0-9]{1,9})", other.id))]
    fresh = count(max(used, default=0) + 1)
    seen = {""}
    result = []
    for finding in findings:
        result.append(finding._replace(id=f"F{next(fresh):03}") if finding.id in seen else finding)
        seen.add(finding.id)
    return result


def without_copies(findings: Iterable[Finding]) -> list[Finding]:
    """Keeping both sides of a merge conflict repeats a comment, id and all. That is still one finding."""
    first: dict[Finding, Finding] = {}
    for finding in findings:
        first.setdefault(finding._replace(line=0) if finding.id else finding, finding)
    return list(first.values())


def near(first: Finding, second: Finding) -> bool:
    return first.rule == second.rule and abs(first.line - second.line) <= 1


def _is_accepted(new: Finding, dismissed: Iterable[Finding], lines: Sequence[str]) -> bool:
    passage = " ".join(lines[max(new.line - 1 - _PASSAGE_REACH, 0) : new.line + _PASSAGE_REACH])
    return any(
        old.key == new.key or (near(old, new) and restates(old.message, new.message, passage)) for old in dismissed
    )


def carry_over(
    findings: Sequence[Finding], judgements: Sequence[Judgement], lines: Sequence[str], unmoved: Collection[str] = ()
) -> Turn:
    """Applies one agent's answers. Findings of the rules in `unmoved` keep their line, as their text is unchanged."""
    rulings: dict[Carried, list[Ruling]] = {}
    for judgement in judgements:
        for ruling in judgement.rulings:
            rulings.setdefault(ruling.finding, []).append(ruling)
    raised = sorted((new for judgement in judgements for new in judgement.raised), key=lambda new: rank(new.severity))
    # Worst first, so a message that an answer repeats keeps its highest severity.
    again = {new.key: new for new in reversed(raised)}

    turn = Turn()
    for finding in findings:
        if finding.dismissed or not rulings.get(finding.carried):
            turn.findings.append(finding)
            continue
        ruling = rulings[finding.carried].pop(0)
        line = ruling.line
        if repeat := again.get(finding.key):
            finding = finding._replace(severity=min(finding.severity, repeat.severity, key=rank))
            line = line or repeat.line
        elif ruling.status == "mistaken" and is_serious(finding.severity):
            turn.disputed.append(finding)
        elif ruling.status != "unresolved":
            turn.dropped.append((finding, ruling.status))
            continue
        if line and finding.rule not in unmoved:
            finding = finding._replace(line=line)
        turn.kept.append(finding)
        turn.findings.append(finding)

    known = {finding.key for finding in turn.findings}
    dismissed = [finding for finding in findings if finding.dismissed]
    distinct = {(new.line, new.rule, new.message): new for new in reversed(raised)}
    turn.added = [
        new for _, new in sorted(distinct.items()) if new.key not in known and not _is_accepted(new, dismissed, lines)
    ]
    turn.findings += turn.added
    return turn


def recomputed(stored: Sequence[Finding], fresh: Iterable[Finding]) -> list[Finding]:
    """The built-in checks' findings, each with the id and any dismissal that it was stored with."""
    earlier: dict[tuple[str, str], list[Finding]] = {}
    for finding in stored:
        earlier.setdefault(finding.key, []).append(finding)
    result = []
    for finding in fresh:
        if twins := earlier.get(finding.key):
            twin = twins.pop(0)
            finding = finding._replace(id=twin.id, dismissed=twin.dismissed)
        result.append(finding)
    # A dismissal outlives its finding: a link that works on this machine may still be broken on the next.
    return result + [finding for twins in earlier.values() for finding in twins if finding.dismissed]
