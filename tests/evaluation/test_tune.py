import json
from itertools import count
from pathlib import Path

import pytest

from grader.evaluation import html, text
from grader.evaluation.split import split
from grader.evaluation.suite import read_suite
from grader.evaluation.tune import TuneOptions, tune
from grader.pipeline.run import RunOptions
from grader.project.project import Project
from tests.evaluation.support import FLAW, RIGHT, number_of, write_suite
from tests.support.workspace import Scripted, answer


def rewriter():
    rounds = count(1)
    return Scripted(lambda _: json.dumps({"reason": "Better.", "viewpoint": f"Version {next(rounds)}."}), "rewriter")


def tuned(space, finds, writer, **options):
    """`finds(document, version)` says whether the reviewer raises the flaw. The original is version 0."""

    def script(asked):
        version = next((number for number in range(1, 9) if f"Version {number}." in asked.text), 0)
        return answer([RIGHT] * finds(number_of(asked), version))

    with Project.open(space.root) as project:
        agents = RunOptions([Scripted(script)])
        return tune(project, "verifiability", Path("suite"), agents, TuneOptions(writer, **options))


def parts(space, seed=0):
    with Project.open(space.root) as project:
        cases = read_suite(project, Path("suite")).cases
    return [{int(case.spec.document[1:-3]) for case in part} for part in split(cases, seed)]


def test_the_split_is_seeded_balanced_and_by_document(space):
    write_suite(space, flawed=10, sound=5)
    suite = json.loads(space.read("suite/suite.yaml"))
    suite["cases"] += [{**case, "name": f"again {number}"} for number, case in enumerate(suite["cases"])]
    space.write("suite/suite.yaml", json.dumps(suite))
    splits = [parts(space, seed) for seed in (0, 0, 1, 2)]
    assert splits[0] == splits[1] != splits[2]
    for training, held_out in splits:
        assert not training & held_out
        assert [sum(number < 10 for number in part) for part in (training, held_out)] == [6, 4]
        assert (len(training), len(held_out)) == (9, 6)


def test_nothing_about_the_held_out_part_reaches_the_rewriter(space):
    write_suite(space, flawed=10)
    training, held_out = parts(space)
    prompts = []
    for best in (1, 3):
        writer = rewriter()
        result = tuned(space, lambda number, version, best=best: number in held_out and version == best, writer)
        assert (result["winner"], len(writer.asked)) == (best, 5)
        prompts.append([asked.text for asked in writer.asked])
    assert prompts[0] == prompts[1]
    for prompt in prompts[0]:
        assert {number for number in range(10) if f"queue-{number}" in prompt or f"d{number}.md" in prompt} == training
    assert result["file"] == ".grade/eval/verifiability.tuned-2.md"


def test_the_original_beats_a_rewrite_that_only_learnt_the_training_part(space):
    write_suite(space, flawed=10)
    training, _ = parts(space)
    result = tuned(space, lambda number, version: bool(version) and number in training, rewriter())
    assert (result["winner"], result["file"], len(result["candidates"])) == (0, None, 2)
    assert any("too small to tell" in notice for notice in result["notices"])


def test_the_winner_is_a_usable_viewpoint_file(space):
    write_suite(space, flawed=15, sound=10)
    result = tuned(space, lambda number, version: version == 2 and number < 15, rewriter())
    assert (result["winner"], result["p"]) == (2, pytest.approx(2 / 20**6))
    assert not any("too small" in notice or "noise" in notice for notice in result["notices"])
    assert "+Version 2." in "".join(text.lines(result))
    assert "+Version 2." in html.render(result)
    space.write("viewpoints/verifiability.md", space.read(result["file"]))
    viewpoint = Project.open(space.root).lineup.active["verifiability"]
    assert (viewpoint.text, viewpoint.category) == ("Version 2.", "quality")


def test_a_rewrite_that_copies_a_case_is_rejected(space):
    write_suite(space, flawed=5)
    copier = Scripted(lambda _: json.dumps({"reason": "", "viewpoint": f"Flag '{FLAW}'."}), "rewriter")
    result = tuned(space, lambda *_: False, copier)
    assert (result["exit_code"], result["winner"]) == (2, 0)
    assert "is copied from a document" in result["errors"][0]
