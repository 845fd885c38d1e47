"""Keeps a run within --max-cost, counting the calls that are still in flight."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from math import inf

from anek.errors import Unmeasured
from anek.records import Spend


class Budget:
    """A call leaves only if the limit would hold with every call in flight at its dearest.

    So a run can pass the limit by one call, and no more.
    """

    def __init__(self, limit: float | None) -> None:
        self.is_limited = limit is not None
        self.on_charge: Callable[[Spend], None] = lambda _: None
        self._limit = limit or inf
        self._spent = self._held = self._dearest = 0.0
        self._in_flight = 0
        self._queue = asyncio.Lock()
        self._settled = asyncio.Event()

    def deduct(self, spend: Spend) -> None:
        self._spent += _counted_cost(spend)

    def charge(self, call: Spend) -> None:
        self.deduct(call)
        self._dearest = max(self._dearest, _counted_cost(call))
        self.on_charge(call)

    @asynccontextmanager
    async def holding(self, at_most: float) -> AsyncIterator[None]:
        async with self._queue:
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


def _counted_cost(spend: Spend) -> float:
    return (spend.cost_usd or 0) + spend.uncounted_usd
