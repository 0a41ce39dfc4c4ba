"""Real runs of the command that are killed, interrupted or doubled. GRADE_KILLS=100 gives the long version."""

import json
import os
import random
import re
import signal
import subprocess
import sys
import time

import pytest

from tests.markdown.support import TESTS

DOCUMENTS = 12
ANSWER = {"previous": [], "findings": [{"quote": "seems fine", "message": "Say when.", "severity": "minor"}]}
SETTINGS = """
sidecar: ["docs/kept-*.md"]
viewpoints: {only: [clarity, checks]}
agents:
  scripted: {command: [sh, ./agent.sh], concurrency: 2}
"""


class Site:
    def __init__(self, root):
        self.root = root
        (root / "docs").mkdir(parents=True)
        (root / "grade.yaml").write_text(SETTINGS)
        script = f"cat >/dev/null; echo >>'{root}/asked'; sleep 0.02; echo '{json.dumps(ANSWER)}'\n"
        (root / "agent.sh").write_text(script)
        for number in range(DOCUMENTS):
            name = f"{'kept' if number % 3 == 0 else 'page'}-{number}.md"
            (root / "docs" / name).write_text(f"# Page {number}\n\nRetry when it seems fine.\n")

    def start(self, *words):
        return subprocess.Popen(
            [sys.executable, "-m", "grader", "-C", self.root, *(words or ["run", "--agent", "scripted"])],
            cwd=TESTS.parent,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
        )

    def run(self, *words):
        return finish(self.start(*words))

    def asked(self):
        return len((self.root / "asked").read_text()) if (self.root / "asked").exists() else 0

    def wait_until_asked(self, process, count):
        while self.asked() < count and process.poll() is None:
            time.sleep(0.001)

    def files(self, pattern="*"):
        paths = [path for folder in ("docs", ".grades") for path in (self.root / folder).rglob(pattern)]
        return {
            str(path.relative_to(self.root)): re.sub(rb"graded_at: .*", b"", path.read_bytes())
            for path in paths
            if path.is_file()
        }


def finish(process):
    errors = process.communicate(timeout=60)[1].decode()
    assert "Traceback" not in errors
    return process.returncode


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """The files before and after an undisturbed run."""
    site = Site(tmp_path_factory.mktemp("whole"))
    old = site.files()
    assert site.run() == 0
    assert sum(b"Say when." in data for data in site.files().values()) == site.asked() == DOCUMENTS
    return old, site.files()


def test_a_killed_run_leaves_each_file_old_or_new_and_the_next_one_finishes(tmp_path, whole):
    old, new = whole
    chance = random.Random(3)
    kills, halfway = int(os.environ.get("GRADE_KILLS", "3")), 0
    for number in range(kills):
        site = Site(tmp_path / str(number))
        process = site.start()
        site.wait_until_asked(process, chance.randrange(1, DOCUMENTS))
        time.sleep(chance.uniform(0, 0.03))
        process.kill()
        finish(process)
        found = site.files("*.md") | site.files("*.yaml")
        assert old.keys() <= found.keys()
        assert all(data in (old.get(path), new[path]) for path, data in found.items())
        halfway += found not in (old, new)
        assert site.run() == 0
        assert site.files() == new
    print(f"{halfway} of {kills} kills fell between the first write and the last")
    assert halfway


def test_ctrl_c_is_prompt_and_only_missing_answers_are_asked_again(tmp_path, whole):
    site = Site(tmp_path)
    process = site.start()
    site.wait_until_asked(process, DOCUMENTS // 2)
    process.send_signal(signal.SIGINT)
    sent = time.monotonic()
    assert finish(process) != 0
    assert time.monotonic() - sent < 3
    assert site.run() == 0
    assert site.files() == whole[1]
    assert site.asked() <= DOCUMENTS + 2  # the two that were under way


def test_two_runs_at_once(tmp_path, whole):
    for number in range(max(1, int(os.environ.get("GRADE_KILLS", "0")) // 5)):
        site = Site(tmp_path / str(number))
        assert {finish(process) for process in [site.start(), site.start()]} <= {0, 2}
        assert site.files() == whole[1]
        assert site.run("check") == 0


def test_a_read_only_document_stops_no_other(tmp_path, whole):
    site = Site(tmp_path)
    (tmp_path / "docs" / "page-1.md").chmod(0o444)
    assert site.run() == 2
    assert site.files() == whole[1] | {"docs/page-1.md": whole[0]["docs/page-1.md"]}
