"""Whether a result is worse than a saved one by more than runs differ among themselves."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, NonNegativeInt, ValidationError

from grader.errors import FileError
from grader.evaluation.inputs import read_text
from grader.evaluation.metrics import Data
from grader.evaluation.statistics import ALPHA, chance_of_increase

FAULTS = ("missed", "false_alarms", "wrongly_dropped", "wrongly_kept", "failed")


class _Run(BaseModel):
    missed: NonNegativeInt
    false_alarms: NonNegativeInt
    wrongly_dropped: NonNegativeInt
    wrongly_kept: NonNegativeInt
    failed: NonNegativeInt
    unscored: NonNegativeInt


class _Case(BaseModel):
    name: str
    fingerprint: str
    runs: list[_Run]


class _Configuration(BaseModel):
    name: str
    cases: list[_Case]


class _Saved(BaseModel):
    command: Literal["run"]
    format: Literal[1]
    judge: str | None
    configurations: list[_Configuration]


class Baseline:
    """Read and checked before any request is made."""

    def __init__(self, start: Path, file: str, names: Sequence[str], cases: Collection[tuple[str, str]], judged: bool):
        try:
            saved = _Saved.model_validate_json(read_text(start, file))
        except ValidationError:
            raise FileError(file, "not a result that `grade eval run --save` wrote") from None
        if judged != (saved.judge is not None):
            raise FileError(file, f"it was scored {'without' if judged else 'with'} --judge, so this run must be too")
        by_name = {each.name: each for each in saved.configurations}
        self._against = {}
        for name in names:
            against = saved.configurations[0] if len(by_name) == 1 else by_name.get(name)
            if against is None:
                raise FileError(file, f"it has no configuration `{name}`, only {', '.join(by_name)}")
            if not any((case.name, case.fingerprint) in cases for case in against.cases):
                raise FileError(file, "none of its cases is in this suite unchanged; save a new baseline")
            self._against[name] = against

    def compare(self, measured: Mapping[str, Any]) -> Data:
        against = self._against[measured["name"]]
        earlier = {(case.name, case.fingerprint): [run.model_dump() for run in case.runs] for case in against.cases}
        later = {(case["name"], case["fingerprint"]): case["runs"] for case in measured["cases"]}
        pairs = [(earlier[key], runs) for key, runs in later.items() if key in earlier]
        faults = {name: _test(name, pairs) for name in FAULTS}
        # A count that is the same in every run of each case can't raise an alarm, so it takes no share of the risk.
        threshold = ALPHA / max(sum(each["varies"] for each in faults.values()), 1)
        for each in faults.values():
            each["regressed"] = each["p"] <= threshold + 1e-12
        return {
            "configuration": against.name,
            "cases": len(pairs),
            "not_compared": sorted({name for name, _ in earlier.keys() ^ later.keys()}),
            "threshold": threshold,
            "faults": faults,
            "regressed": any(each["regressed"] for each in faults.values()),
        }


def _test(fault: str, pairs: Sequence[tuple[Sequence[Data], Sequence[Data]]]) -> Data:
    def counts(runs: Sequence[Data]) -> list[int]:
        return [run[fault] for run in runs if not run["unscored"] and (fault == "failed" or not run["failed"])]

    cases = [(before, after) for earlier, later in pairs if (before := counts(earlier)) and (after := counts(later))]
    return {
        # Each is the mean for one run of the whole suite.
        "before": sum(sum(before) / len(before) for before, _ in cases),
        "after": sum(sum(after) / len(after) for _, after in cases),
        "p": chance_of_increase(cases),
        "varies": any(len({*before, *after}) > 1 for before, after in cases),
    }
