"""The one queue in front of a provider: how many calls are in flight, and when the next leaves."""

import asyncio
import heapq
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count

from anek.llm.failures import CallFailed, Trouble
from anek.llm.pace import Pace

FIRST_LIMIT = 64
# Each call holds a socket, and macOS gives a process 256 files by default.
MOST_IN_FLIGHT = 160
_STRAINED = (Trouble.BUSY, Trouble.TIMEOUT, Trouble.UNREACHABLE)


class Throttle:
    def __init__(self, most: int | None, patience: float) -> None:
        self._limit = most or FIRST_LIMIT
        self._most = most or MOST_IN_FLIGHT
        self._patience = patience
        self._pace = Pace()
        self._waiting: list[tuple[int, asyncio.Future[None]]] = []
        self._wake: asyncio.Handle | None = None
        self._in_flight = 0
        self._last_answer = self._last_cut = 0.0
        self.tickets = count()
        """A call keeps its ticket over its retries, and so goes back to the front."""
        self.answers = 0

    @asynccontextmanager
    async def turn(self, ticket: int) -> AsyncIterator[None]:
        """Holds one attempt, and learns from the CallFailed that it may raise."""
        loop = asyncio.get_running_loop()
        await self._admission(ticket)
        sent_at = loop.time()
        self._pace.sent(sent_at)
        try:
            async with self._watched():
                yield
        except CallFailed as failure:
            self._learn(failure, sent_at, loop.time())
            raise
        else:
            self._pace.answered(loop.time())
            self.answers, self._last_answer = self.answers + 1, loop.time()
            if self._waiting and self._in_flight >= self._limit:
                self._limit = min(self._limit + 1, self._most)
        finally:
            self._in_flight -= 1
            self._admit_soon()

    async def _admission(self, ticket: int) -> None:
        place: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (ticket, place))
        self._admit_soon()
        try:
            await place
        except asyncio.CancelledError:
            if not place.cancelled() and not place.exception():
                self._in_flight -= 1
                self._admit_soon()
            raise

    def _admit_soon(self) -> None:
        if self._waiting and not self._wake:
            self._wake = asyncio.get_running_loop().call_soon(self._admit)

    def _admit(self) -> None:
        """One call for each pass of the loop, so that a burst never holds up an agent's reply."""
        self._wake = None
        while self._waiting and self._waiting[0][1].done():
            heapq.heappop(self._waiting)
        if not self._waiting or self._in_flight >= self._limit:
            return
        loop = asyncio.get_running_loop()
        if delay := self._pace.delay(loop.time()):
            self._wake = loop.call_later(delay, self._admit)
            return
        self._in_flight += 1
        heapq.heappop(self._waiting)[1].set_result(None)
        self._admit_soon()

    def _learn(self, failure: CallFailed, sent_at: float, now: float) -> None:
        # Calls that left together fail together, and count as one sign.
        if failure.cause in _STRAINED and sent_at >= self._last_cut:
            self._limit, self._last_cut = max(1, self._limit // 2), now
        # From a server that does take other calls, a 503 means "not so many".
        if failure.cause is Trouble.BUSY and (self.answers or self._in_flight > 1):
            failure.cause = Trouble.RATE
        if failure.cause is not Trouble.RATE:
            return
        if self._pace.turned_away(sent_at, now, failure.wait, alone=self._in_flight == 1):
            return
        failure.cause = Trouble.GIVEN_UP
        while self._waiting:
            if not (place := self._waiting.pop()[1]).done():
                place.set_exception(CallFailed(Trouble.GIVEN_UP, str(failure)))

    @asynccontextmanager
    async def _watched(self) -> AsyncIterator[None]:
        """A call may wait in the server's own queue for as long as that queue is seen to move."""
        loop = asyncio.get_running_loop()
        # Once this many others are answered, the call is not queued but lost.
        overtaken_at = self.answers + 4 * self._most

        timer: asyncio.TimerHandle

        def look() -> None:
            nonlocal timer
            due = self._last_answer + self._patience
            if due > loop.time() and self.answers < overtaken_at:
                timer = loop.call_at(due, look)
            else:
                deadline.reschedule(loop.time())

        timer = loop.call_later(self._patience, look)
        try:
            async with asyncio.timeout(None) as deadline:
                yield
        except TimeoutError:
            if not deadline.expired():
                raise
            raise CallFailed(Trouble.TIMEOUT, f"did not answer in {self._patience:g} s") from None
        finally:
            timer.cancel()
