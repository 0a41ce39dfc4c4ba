"""Running many requests at once, and ending them all when the run must stop."""

import asyncio
import signal
from collections.abc import Awaitable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from typing import Any, TypeVar

from grader.agents.base import AgentError
from grader.errors import FileError

T = TypeVar("T")


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run`, also for callers that are inside an event loop already, such as a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(copy_context().run, asyncio.run, work).result()
    try:
        return asyncio.run(_ended_by_signals(work))
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


async def _ended_by_signals(work: Awaitable[T]) -> T:
    """A cancelled CI job or a closed terminal ends the agents' processes too, as Ctrl-C does."""
    task = asyncio.current_task()
    for name in ("SIGTERM", "SIGHUP"):
        with suppress(AttributeError, NotImplementedError, RuntimeError):  # Windows, or not the main thread
            if task and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
                asyncio.get_running_loop().add_signal_handler(getattr(signal, name), task.cancel)
    return await work


async def gather_all(work: Iterable[Awaitable[T]]) -> list[T | AgentError | FileError]:
    """Lets the rest finish when one fails, so that their answers are saved. Anything graver cancels them all."""

    async def caught(each: Awaitable[T]) -> T | AgentError | FileError:
        try:
            return await each
        except (AgentError, FileError) as error:
            return error

    tasks = [asyncio.ensure_future(caught(each)) for each in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
