"""Each shortcut gives what the long way gives."""

import os
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from grader.project.settings import Settings
from grader.project.shapes import exactly
from grader.project.validation import load_yaml
from grader.project.workers import in_workers

SETTINGS = """
paths: [docs]
language: ja
referee: false
reference_budget: 100
viewpoints: {only: [clarity], catalogue: null}
rubric: {weights: {quality: 3}}
agents:
  local: {model: openai/x, timeout: 60, prefix_cache: true, price: {input: 1, output: 2.5}, options: {a: [1, {b: c}]}}
  script: {command: [run, it]}
"""


def by_pydantic(data):
    return TypeAdapter(Settings).validate_python(data, extra="forbid")


def places(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from places(value)


def test_ordinary_settings_need_no_pydantic():
    data = load_yaml(SETTINGS, "grade.yaml")
    assert repr(exactly(Settings, data)) == repr(by_pydantic(data))


@given(st.data(), st.sampled_from([None, True, False, 0, 1, -1, 1.0, 10**400, "", "1", "no", [], ["a"], [1], {1: 1}]))
def test_whatever_is_taken_without_pydantic_is_what_pydantic_gives(draw, value):
    data = load_yaml(SETTINGS, "grade.yaml")
    holder, key = draw.draw(st.sampled_from(list(places(data))))
    holder[key] = value
    try:
        settings = exactly(Settings, data)
    except (TypeError, ValueError):
        return
    assert repr(settings) == repr(by_pydantic(data))


@pytest.fixture
def two_cores(monkeypatch):
    if not hasattr(os, "sched_getaffinity"):
        pytest.skip("workers are used on Linux only")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})
    monkeypatch.setattr(threading, "active_count", lambda: 1)


def test_workers_answer_in_order_and_a_dead_one_loses_nothing(two_cores):
    numbers, processes = zip(*in_workers(lambda number: (number, os.getpid()), range(100)), strict=True)
    assert numbers == tuple(range(100)) and len(set(processes)) > 1
    parent = os.getpid()
    answered = in_workers(lambda number: os._exit(1) if number == 50 and os.getpid() != parent else number, range(100))
    assert list(answered) == list(range(100))


def test_reading_ahead_changes_no_outcome(space, two_cores, monkeypatch):
    for number in range(60):
        space.write(f"page-{number}.md", f"# Page\n\n## Part {number}\n\nSee [this](page-{number + 1}.md#part-3).\n")
    space.write("page-7.md", "---\ntitle: [broken\n---\n")
    with_workers = space.json("check")
    (space.root / ".grade/cache.sqlite").unlink()
    monkeypatch.setattr("grader.project.project.Project.read_ahead", lambda *_: None)
    assert space.json("check") == with_workers
    assert {"error", "ungraded"} == {document["status"] for document in with_workers["documents"]}
