"""From trials to counts: what each run of each case got right and wrong."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.agents.base import AgentError
from grader.errors import FileError
from grader.evaluation.configurations import Choice, Configuration
from grader.evaluation.matching import Match, by_judge, by_place, match
from grader.evaluation.suite import Case, Label, Previous
from grader.evaluation.trials import Bench, Trial, gather_handled
from grader.grading.findings import is_serious


@dataclass(frozen=True)
class Scored:
    trial: Trial
    matches: Sequence[Match] = field(default_factory=list)
    unscored: str = ""  # why the judge couldn't say; such a run counts neither way

    @property
    def missed(self) -> list[Label]:
        """A failed run misses everything."""
        found = {each.label for each in self.matches if each.outcome == "found"}
        labels = enumerate(self.trial.case.labels)
        return [label for index, label in labels if label.role == "expect" and index not in found]

    @property
    def false_alarms(self) -> list[Match]:
        return [each for each in self.matches if each.outcome == "false alarm"]

    @property
    def wrongly_carried(self) -> list[Previous]:
        held = {finding.key for finding in self.trial.findings}
        previous = () if self.trial.error else self.trial.case.previous
        return [each for each in previous if (each.finding.key in held) != each.keep]

    def counts(self) -> dict[str, int]:
        case, failed = self.trial.case, bool(self.trial.error)
        if self.unscored:
            return dict.fromkeys(Scored(self.trial).counts(), 0) | {"unscored": 1}
        to_keep = sum(each.keep for each in case.previous)
        dropped = sum(each.keep for each in self.wrongly_carried)
        counts = {
            "completed": int(not failed),
            "failed": int(failed),
            "unscored": 0,
            "expected": len(case.expected),
            "found": len(case.expected) - len(self.missed),
            "missed": len(self.missed),
            "false_alarms": len(self.false_alarms),
            "serious_false_alarms": sum(is_serious(each.finding.severity) for each in self.false_alarms),
            "to_keep": 0 if failed else to_keep,
            "wrongly_dropped": dropped,
            "to_drop": 0 if failed else len(case.previous) - to_keep,
            "wrongly_kept": len(self.wrongly_carried) - dropped,
        }
        mistakes = len(self.missed) + len(self.false_alarms) + len(self.wrongly_carried)
        # Failing must not be a way to avoid false alarms.
        mistakes = max(mistakes + len(case.previous), 1) if failed else mistakes
        return counts | {"hits": counts["found"] + counts["to_keep"] - dropped, "mistakes": mistakes}


async def score_cases(
    bench: Bench, cases: Sequence[Case], configurations: Sequence[Configuration], runs: int, judge: Choice | None
) -> list[Scored]:
    """Every case goes ahead by itself, and is judged as soon as its own trials are in."""

    async def score(case: Case) -> list[Scored]:
        trials = await bench.trials(case, configurations, runs)
        about = by_place(case, trials)
        if judge is not None:
            try:
                about = await by_judge(bench, bench.seats[judge], case, about)
            except (AgentError, FileError) as error:
                # All of them: to keep those that had nothing to judge would count only the misses.
                return [Scored(each, unscored="" if each.error else f"the judge failed: {error}") for each in trials]
        return [Scored(trial, match(trial, about)) for trial in trials]

    return [scored for group in await gather_handled(map(score, cases)) for scored in group]
