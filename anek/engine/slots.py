"""Bounds the load on the agents."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter

from anek.engine.pace import WIDTHS, Pace
from anek.errors import AgentFault


class Halted(Exception):
    """The run is stopping, so this conversation does not start."""


class _AgentSlots:
    """A semaphore whose size follows the agent's pace."""

    def __init__(self, pace: Pace) -> None:
        self.pace = pace
        self.free = asyncio.Semaphore(pace.width)
        self.waiting = 0
        self._size = pace.width

    def release(self) -> None:
        if self._size > self.pace.width:
            self._size -= 1
        else:
            self.free.release()

    def grow(self) -> None:
        while self._size < self.pace.width:
            self._size += 1
            self.free.release()


class Slots:
    """`concurrency` fixes the load. Without it, each agent gets what it takes within `limit_ms`."""

    def __init__(self, concurrency: int | None, limit_ms: float) -> None:
        self.count = concurrency or WIDTHS[-1]
        self.halted = False
        self.free = asyncio.Semaphore(self.count)
        self.paced = (
            None
            if concurrency
            else defaultdict[str, _AgentSlots](lambda: _AgentSlots(Pace(limit_ms)))
        )


@dataclass
class Queued:
    ms: float = 0


class Slot:
    """One conversation's place at its agent. It can be given up and taken again."""

    def __init__(self, slots: Slots, agent: str) -> None:
        self._slots = slots
        self._own = None if slots.paced is None else slots.paced[agent]
        self._started = self._held = False

    async def take(self) -> None:
        if self._held:
            return
        if own := self._own:
            own.waiting += 1
            await own.free.acquire()
            own.waiting -= 1
        await self._slots.free.acquire()
        self._held = True
        if self._slots.halted and not self._started:
            self.give_up()
            raise Halted
        self._started = True

    def give_up(self) -> None:
        if self._held:
            self._held = False
            self._slots.free.release()
            if self._own:
                self._own.release()

    @contextmanager
    def requesting(self) -> Iterator[Queued]:
        """Wraps one request. Afterwards, says how long it waited behind our other requests."""
        queued, own, timed_out = Queued(), self._own, False
        if not own:
            yield queued
            return
        sending = own.pace.send(perf_counter() * 1000)
        try:
            yield queued
        except AgentFault as fault:
            timed_out = fault.timed_out
            raise
        finally:
            now, busy = perf_counter() * 1000, bool(own.waiting)
            queued.ms = round(own.pace.finish(sending, now, busy=busy, timed_out=timed_out), 1)
            own.grow()
