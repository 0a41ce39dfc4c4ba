"""Installing and starting what is measured: `grade` as users get it, and its peers from their registries."""

import os
import socket
import subprocess
from collections.abc import Collection, Sequence
from pathlib import Path

from benchmarks.measure import Timing, require, timed

CHECKOUT = Path(__file__).parents[1]
_FROM_CONDA = ("nodejs=22", "vale=3.13")
_FROM_NPM = ("promptfoo@0.126", "markdownlint-cli2@0.24")
_FROM_PYPI = ("rumdl==0.3.*",)
_BINARIES = ("grade/bin", "conda/bin", "npm/node_modules/.bin", "pypi/bin")
_SOME_TEST_FAILED = 100  # promptfoo's exit code


def has_only_loopback() -> bool:
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def isolated(command: Sequence[str]) -> list[str]:
    """The command, in a network namespace of its own."""
    return ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *command]


class Programs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._path = os.pathsep.join(str(folder / each) for each in _BINARIES)
        # Nothing of the user's: no key, no proxy, no settings of Python or of a peer.
        self._environment = {
            "PATH": f"{self._path}{os.pathsep}{os.defpath}",
            "HOME": str(folder / "home"),
            "LANG": "C.UTF-8",
        }

    def install_grade(self) -> None:
        """The checkout as a wheel, with the locked libraries and bytecode."""
        options = ["--frozen", "--no-dev", "--no-editable", "--compile-bytecode", "--reinstall-package=grade-docs"]
        self._install(["uv", "sync", "--quiet", *options], UV_PROJECT_ENVIRONMENT=str(self._folder / "grade"))

    def install_peers(self) -> None:
        if not (self._folder / "conda/bin/vale").exists():
            self._install(
                ["micromamba", "create", "-qy", "-p", f"{self._folder}/conda", "-c", "conda-forge", *_FROM_CONDA]
            )
        self._install(["uv", "pip", "install", "--quiet", "--target", f"{self._folder}/pypi", *_FROM_PYPI])
        if not (self._folder / "npm/node_modules/.bin/promptfoo").exists():
            # Without scripts, so that none of promptfoo runs while there is a network.
            npm = ["npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--prefix", f"{self._folder}/npm"]
            self._install([*npm, *_FROM_NPM], PATH=f"{self._path}{os.pathsep}{os.environ['PATH']}")

    def grade(self, folder: Path, *arguments: str, exits: Collection[int] = (0, 1)) -> Timing:
        """Exit code 1 is a gate that is not met; 2 is work left undone."""
        return timed(["grade", *arguments], folder, self._environment, exits)

    def linter(self, folder: Path, *command: str) -> Timing:
        return timed(command, folder, self._environment, (0, 1))

    def promptfoo(self, folder: Path, *arguments: str) -> Timing:
        require(
            has_only_loopback(),
            "promptfoo reports home even with telemetry off, so it runs only where loopback is the only network",
        )
        settings = {
            "PROMPTFOO_CONFIG_DIR": str(folder / ".promptfoo"),
            "PROMPTFOO_DISABLE_TELEMETRY": "1",
            "PROMPTFOO_DISABLE_UPDATE": "1",
            "OPENAI_API_KEY": "none",
        }
        return timed(["promptfoo", *arguments], folder, self._environment | settings, (0, _SOME_TEST_FAILED))

    @staticmethod
    def _install(command: Sequence[str], **settings: str) -> None:
        done = subprocess.run(command, cwd=CHECKOUT, env=os.environ | settings)
        require(done.returncode == 0, f"`{' '.join(command)}` failed")
