"""`eval tune`: rewrites of one viewpoint, learnt from one part of a suite and chosen on the other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import unified_diff
from itertools import count
from pathlib import Path

import frontmatter

from grader.agents.base import AgentError, AgentUnusableError
from grader.errors import FileError
from grader.evaluation.configurations import CURRENT, Choice, configuration, name_of, open_seats, require_viewpoints
from grader.evaluation.measure import DEFAULT_RUNS
from grader.evaluation.metrics import Data
from grader.evaluation.results import FOLDER, case_source, failures, measurement, result
from grader.evaluation.rewriting import failing, rewrite
from grader.evaluation.scoring import Scored, score_cases
from grader.evaluation.split import split
from grader.evaluation.statistics import ALPHA, chance_of_increase
from grader.evaluation.suite import Case, read_suite
from grader.evaluation.trials import Bench
from grader.grading.viewpoints import Viewpoint
from grader.pipeline.loop import run_to_end
from grader.pipeline.run import Progress, RunOptions
from grader.pipeline.selection import from_start
from grader.project.project import Project
from grader.storage.files import work_dir, write_bytes
from grader.tracing.spans import recording, span

DEFAULT_ROUNDS = 5
_ENOUGH_DOCUMENTS = 10


@dataclass(frozen=True)
class TuneOptions:
    rewriter: Choice | None = None  # by default the judge, else the last agent
    judge: Choice | None = None
    rounds: int = DEFAULT_ROUNDS
    runs: int = DEFAULT_RUNS
    seed: int = 0


@dataclass(frozen=True)
class _Candidate:
    viewpoint: Viewpoint
    reason: str
    training: Sequence[Scored]
    held_out: Sequence[Scored]


def _merit(scored: Sequence[Scored]) -> tuple[float, int]:
    """The score, and where that is equal, as when nothing is there to find, the fewer mistakes."""
    hits, mistakes = (sum(each.counts()[key] for each in scored) for key in ("hits", "mistakes"))
    return 2 * hits / (2 * hits + mistakes) if mistakes else 1.0, -mistakes


def tune(
    project: Project,
    name: str,
    suite_path: Path,
    options: RunOptions,
    wanted: TuneOptions,
    progress: Progress | None = None,
) -> Data:
    current = configuration(project, CURRENT, options)
    require_viewpoints([name], list(current.viewpoints), "VIEWPOINT")
    suite = read_suite(project, suite_path).narrowed([name])
    training, held_out = split(suite.cases, wanted.seed)
    if not held_out:
        raise FileError(suite.file, f"tuning needs at least two documents with cases about {name}")
    rewriter = wanted.rewriter or wanted.judge or current.agents[-1]
    candidates: list[_Candidate] = []
    errors: list[str] = []
    learns = {case.name for case in training}

    async def try_out(bench: Bench, viewpoint: Viewpoint, reason: str) -> None:
        title = f"round {len(candidates)}" if candidates else "original"
        trying = replace(current, name=title, viewpoints={name: viewpoint})
        scored = await score_cases(bench, suite.cases, [trying], wanted.runs, wanted.judge)
        errors.extend(failures(scored))
        parts = ([each for each in scored if (each.trial.case.name in learns) == side] for side in (True, False))
        candidates.append(_Candidate(viewpoint, reason, *parts))

    async def work() -> Bench:
        async with open_seats(project, options, [current], wanted.judge, rewriter) as seats:
            bench = Bench(project, suite.project, seats, progress)
            await try_out(bench, current.viewpoints[name], "")
            for _ in range(wanted.rounds):
                # By training results alone: to build on the held-out best would let that part steer the rewrites.
                base = max(_fully_scored(candidates), key=lambda each: _merit(each.training))
                if not failing(base.training):
                    if not errors:
                        bench.notices["stopped early: no training case fails, so there is no more to learn"] = None
                    break
                try:
                    tried = [each.viewpoint for each in candidates]
                    answer = await rewrite(bench, seats[rewriter], base.viewpoint, base.training, tried, wanted.runs)
                    await try_out(bench, replace(base.viewpoint, text=answer.viewpoint.strip()), answer.reason)
                except (AgentError, AgentUnusableError, FileError) as error:
                    errors.append(f"round {len(candidates)} could not be done: {error}")
                    break
            return bench

    with recording(project.root, project.settings), span("run", {"grade.command": "eval tune"}):
        bench = run_to_end(work())

    original = candidates[0]
    comparable = not any(each.unscored for each in original.held_out)
    winner = max(_fully_scored(candidates), key=lambda each: _merit(each.held_out)) if comparable else original
    chance = None if winner is original else _chance_of_gain(original, winner, len(candidates) - 1)
    notices = [*bench.notices, *_warnings(name, held_out, chance)]
    return result("tune", bench.meter.usage, notices, errors) | {
        "suite": suite.file,
        "labels": suite.labels,
        "viewpoint": name,
        "agents": current.describe()["agents"],
        "rewriter": name_of(rewriter),
        "judge": wanted.judge and name_of(wanted.judge),
        "runs": wanted.runs,
        "seed": wanted.seed,
        "training": [case.name for case in training],
        "held_out": [case.name for case in held_out],
        "candidates": list(map(_candidate_data, candidates)),
        "winner": candidates.index(winner),
        "p": chance,
        **({"file": None, "diff": ""} if winner is original else _save(project, original.viewpoint, winner.viewpoint)),
        "sources": list(map(case_source, suite.cases)),
    }


def _fully_scored(candidates: Sequence[_Candidate]) -> list[_Candidate]:
    """With the original first, so that it wins a tie."""
    rewrites = (each for each in candidates[1:] if not any(one.unscored for one in (*each.training, *each.held_out)))
    return [candidates[0], *rewrites]


def _chance_of_gain(original: _Candidate, winner: _Candidate, rewrites: int) -> float:
    """The best of several rewrites has had as many chances to be lucky."""
    mistakes: dict[str, tuple[list[int], list[int]]] = {}
    for side, candidate in enumerate((winner, original)):
        for each in candidate.held_out:
            mistakes.setdefault(each.trial.case.name, ([], []))[side].append(each.counts()["mistakes"])
    return min(chance_of_increase(list(mistakes.values())) * rewrites, 1.0)


def _warnings(name: str, held_out: Sequence[Case], chance: float | None) -> list[str]:
    documents = len({case.document.content_hash for case in held_out})
    warnings = {
        f"the suite is too small to tell: {documents} document(s) about {name} are held out, where "
        f"{_ENOUGH_DOCUMENTS} or more are needed": documents < _ENOUGH_DOCUMENTS,
        "no held-out case expects a finding, so a viewpoint that finds nothing would win": not any(
            case.expected for case in held_out
        ),
        "every held-out case expects a finding; add sound documents": all(case.expected for case in held_out),
        "the winner's lead on the held-out part is within the noise between runs": (chance or 0) > ALPHA,
    }
    return [text for text, applies in warnings.items() if applies]


def _candidate_data(candidate: _Candidate) -> Data:
    return {
        "name": candidate.training[0].trial.configuration.name,
        "text": candidate.viewpoint.text,
        "reason": candidate.reason,
        "training": measurement(candidate.training),
        "held_out": measurement(candidate.held_out),
    }


def _save(project: Project, original: Viewpoint, winner: Viewpoint) -> Data:
    """Under `.grade/`, where it is neither graded as a document nor taken for a second definition of its id."""
    header = {"id": winner.id, "category": winner.category, "summary": winner.summary}
    more = {"reads": list(winner.reads), "paths": list(winner.paths), "needs_template": winner.needs_template}
    post = frontmatter.Post(winner.text)
    post.metadata = {**header, **{key: value for key, value in more.items() if value}}
    work_dir(project.root)
    names = (f"{FOLDER}/{winner.id}.tuned{f'-{number}' if number > 1 else ''}.md" for number in count(1))
    path = next(each for each in names if not (project.root / each).exists())
    write_bytes(project.root, path, f"{frontmatter.dumps(post, sort_keys=False, width=1000)}\n".encode())
    file = from_start(project, path)
    diff = unified_diff(original.text.split("\n"), winner.text.split("\n"), original.id, file, lineterm="")
    return {"file": file, "diff": "\n".join(diff)}
