"""Keeps a run within --max-cost, counting the calls that are still in flight."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from anek.errors import Unmeasured


class Budget:
    """A call leaves only if the limit would hold with every call in flight at its dearest.

    So a run can pass the limit by one call, and no more.
    """

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._spent = self._held = self._dearest = 0.0
        self._in_flight = 0
        self._line = asyncio.Lock()
        self._settled = asyncio.Event()

    def charge(self, cost: float) -> None:
        self._spent += cost
        self._dearest = max(self._dearest, cost)

    @asynccontextmanager
    async def holding(self, at_most: float) -> AsyncIterator[None]:
        async with self._line:
            while self._in_flight and self._spent + self._held >= self._limit:
                self._settled.clear()
                await self._settled.wait()
            if self._spent >= self._limit:
                message = f"model calls reached the --max-cost of ${self._limit:g}"
                raise Unmeasured("budget", message, stops_run=True)
        held = max(at_most, self._dearest)
        self._held += held
        self._in_flight += 1
        try:
            yield
        finally:
            self._held -= held
            self._in_flight -= 1
            self._settled.set()
