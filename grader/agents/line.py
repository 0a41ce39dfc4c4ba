"""Waiting for something scarce, lowest priority first."""

import asyncio
import heapq
import itertools
from collections.abc import Callable


class Line:
    def __init__(self) -> None:
        self._waiting: list[tuple[int, int, Callable[[], bool], asyncio.Future[None]]] = []
        self._arrivals = itertools.count()

    async def wait(self, priority: int, take: Callable[[], bool]) -> None:
        """Returns once `take`, which is tried only at the head of the line, has returned true.

        A cancelled caller may have taken its share already, so give it back in a `finally`.
        """
        turn = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (priority, next(self._arrivals), take, turn))
        self.advance()
        await turn

    def advance(self) -> None:
        while self._waiting:
            *_, take, turn = self._waiting[0]
            if not turn.cancelled():
                if not take():
                    return
                turn.set_result(None)
            heapq.heappop(self._waiting)
