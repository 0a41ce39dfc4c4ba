"""Sharing work that needs only the processor among its cores."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_ITEMS_A_WORKER = 24  # fewer don't repay its start
_MOST_WORKERS = 8
_ITEMS_A_MESSAGE = 4
_work: Callable[[Any], Any]  # set in a worker


def in_workers(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """As `map`, for work without side effects. Where workers would not help, or fail, it is done here."""
    done = 0
    for result in _forked(work, items):
        done += 1
        yield result
    yield from map(work, items[done:])


def _forked(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    # Only a fork starts quickly and leaves the caller's main module alone, and only here is one safe.
    if sys.platform != "linux" or threading.active_count() > 1:
        return
    count = min(len(os.sched_getaffinity(0)), len(items) // _ITEMS_A_WORKER, _MOST_WORKERS)
    if count < 2:
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import current_process, get_context

    if current_process().daemon:  # which may have no children
        return
    yield work(items[0])  # here, so that the workers inherit what it imports
    with suppress(BrokenExecutor, OSError, NotImplementedError):
        pool = ProcessPoolExecutor(count, get_context("fork"), _begin, (work,))
        try:
            yield from pool.map(_do, items[1:], chunksize=_ITEMS_A_MESSAGE)
        finally:
            pool.shutdown(cancel_futures=True)


def _begin(work: Callable[[Any], Any]) -> None:
    from multiprocessing import parent_process

    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _do(item: Any) -> Any:
    return _work(item)
