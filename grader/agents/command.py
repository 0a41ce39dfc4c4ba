"""An agent that is a program: the task on stdin, the answer on stdout."""

import asyncio
import hashlib
import json
import os
import shutil
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from grader.agents.base import AgentError, AgentUnusableError, Reply, Request, Usage
from grader.agents.gate import Gate
from grader.agents.quoting import quotable
from grader.agents.sizes import UNKNOWN_CONTEXT, prompt_room
from grader.agents.spec import AgentSpec

_CONCURRENCY = 4  # a coding agent takes hundreds of megabytes
_MOST_OUTPUT = 2_000_000  # bytes
_STDERR = 2


class CommandAgent:
    caches_prefix = False

    def __init__(self, name: str, command: list[str], spec: AgentSpec, root: Path) -> None:
        self.name = name
        self._spec = spec
        self._gate = Gate(name, spec.concurrency or _CONCURRENCY)
        self._command = [_from_root(word, root) for word in command]
        self._program = command[0]
        # An edited script is another agent. Files named after it may be its logs, which change with every call.
        scripts = [Path(word) for word in self._command if os.path.isfile(word) and Path(word).is_relative_to(root)]  # noqa: PTH113
        self.identity = json.dumps([command, [_digest(script) for script in scripts[:1]]])

    async def prompt_limit(self) -> int:
        return prompt_room(self._spec.context or UNKNOWN_CONTEXT)

    def price(self) -> None:
        return None

    async def close(self) -> None:
        """Nothing outlives a call."""

    async def ask(self, request: Request) -> Reply:
        async with self._gate.slot(request.priority):
            with tempfile.TemporaryDirectory(prefix="grade-", ignore_cleanup_errors=True) as folder:
                try:
                    output = await self._run(request.text, folder)
                except AgentError as error:
                    raise self._gate.failed(error) from None
        self._gate.answered()
        usage = Usage(requests=1, cost=None)
        try:
            text = output.decode("utf-8-sig")
        except UnicodeDecodeError:
            return Reply("", usage, "the reply is not UTF-8 text")
        return Reply(text, usage, "" if text.strip() else "the reply is empty")

    async def _run(self, task: str, folder: str) -> bytes:
        program = shutil.which(self._command[0])
        if program is None:
            raise AgentUnusableError(
                f"{self.name}: {self._program} was not found or is not executable; install it, or correct the command"
            )
        try:
            transport, child = await asyncio.get_running_loop().subprocess_exec(
                _Child,
                Path(program).absolute(),
                *self._command[1:],
                cwd=folder,
                env={**os.environ, "PWD": folder},
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise AgentUnusableError(f"{self.name}: can't start {self._program}: {error}") from None
        try:
            stdin = transport.get_pipe_transport(0)
            assert isinstance(stdin, asyncio.WriteTransport)
            stdin.write(task.encode())
            stdin.write_eof()
            await asyncio.wait_for(child.done.wait(), self._spec.timeout)
        except TimeoutError:
            raise AgentError(
                f"no answer within {self._spec.timeout:g} s; raise the agent's timeout if it needs longer"
            ) from None
        finally:
            _kill_family(transport)
            try:
                with suppress(TimeoutError):  # a daemon that it left behind may hold the pipes open
                    await asyncio.wait_for(child.drained.wait(), 1)
            finally:
                transport.close()
        if len(child.stdout) > _MOST_OUTPUT:
            raise AgentError(f"{self._program} printed more than {_MOST_OUTPUT // 1_000_000} MB, and was stopped")
        if status := transport.get_returncode():
            ending = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
            said = quotable((child.stderr.strip() or child.stdout).decode(errors="replace"), tail=True)
            raise AgentError(f"{self._program} {ending}" + (f": {said}" if said else ""))
        return bytes(child.stdout)


class _Child(asyncio.SubprocessProtocol):
    """Tells the program's exit from the end of its output, which its children can put off."""

    def __init__(self) -> None:
        self.stdout, self.stderr = bytearray(), bytearray()
        self.done, self.drained = asyncio.Event(), asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == _STDERR:
            self.stderr = (self.stderr + data)[-_MOST_OUTPUT // 100 :]
        elif len(self.stdout) <= _MOST_OUTPUT:
            self.stdout += data
        if len(self.stdout) > _MOST_OUTPUT:
            self.done.set()

    def process_exited(self) -> None:
        self.done.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()


def _kill_family(transport: asyncio.SubprocessTransport) -> None:
    """Descendants can leave the process group, and the group can outlive its leader, so both are ended."""
    family: list[psutil.Process] = []
    if transport.get_returncode() is None:
        with suppress(psutil.Error):
            leader = psutil.Process(transport.get_pid())
            family = [leader, *leader.children(recursive=True)]
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(transport.get_pid(), signal.SIGKILL)
    for process in family:
        with suppress(psutil.Error):
            process.kill()


def _from_root(word: str, root: Path) -> str:
    """The command runs elsewhere, so a path into the project is made absolute. Links stay: a virtualenv needs them."""
    looks_like_a_path = "/" in word or os.sep in word or "." in word.strip(".")
    # Unlike Path's, os.path's tests accept any word, however long.
    return str(root / word) if looks_like_a_path and os.path.exists(root / word) else word  # noqa: PTH110


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""  # running it will say what is wrong
