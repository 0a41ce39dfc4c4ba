import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

REVIEWER = f"""
agents:
  scripted:
    command: {json.dumps([sys.executable, str(Path(__file__).with_name("agent.py"))])}
default_agents: [scripted]
referee: false
viewpoints:
  only: [verifiability, checks]
"""


class Repository:
    """A scratch git repository, in which `grade` is the installed command."""

    def __init__(self, root):
        self.root = root
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "GITHUB_"))} | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "PRE_COMMIT_HOME": str(root.parent / "pre-commit"),
            "npm_config_update_notifier": "false",
        }
        root.mkdir()
        self.run("git", "init", "--initial-branch=main")
        self.run("git", "config", "user.name", "Test")
        self.run("git", "config", "user.email", "test@example.com")

    def run(self, *command, exits=0, folder=".", **env):
        done = subprocess.run(command, cwd=self.root / folder, env=self.env | env, capture_output=True, text=True)
        assert done.returncode == exits, done.stdout + done.stderr
        return done.stdout + done.stderr

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, encoding="utf-8")

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def name_an_agent(self, settings="grade.yaml"):
        self.write(settings, self.read(settings) + REVIEWER)

    def commit(self, exits=0):
        self.run("git", "add", "--all")
        return self.run("git", "commit", "--message", "Change", exits=exits)


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "repository")


@pytest.fixture
def second_repository(tmp_path):
    return Repository(tmp_path / "second")
