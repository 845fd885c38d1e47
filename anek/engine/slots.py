"""Bounds the load on the agent."""

import asyncio


class Halted(Exception):
    """The run is stopping, so this conversation does not start."""


class Slots:
    def __init__(self, count: int) -> None:
        self.count = count
        self.halted = False
        self.free = asyncio.Semaphore(count)
        self.holders: set[Slot] = set()


class Slot:
    """One conversation's place at the agent. It can be given up and taken again."""

    def __init__(self, slots: Slots) -> None:
        self._slots = slots
        self._started = False
        self.crowded = False

    async def take(self) -> None:
        slots = self._slots
        if self in slots.holders:
            return
        await slots.free.acquire()
        if slots.halted and not self._started:
            slots.free.release()
            raise Halted
        self._started = True
        # With two or more holders, all of them are marked already.
        if len(slots.holders) == 1:
            next(iter(slots.holders)).crowded = True
        self.crowded |= bool(slots.holders)
        slots.holders.add(self)

    def give_up(self) -> None:
        if self in self._slots.holders:
            self._slots.holders.remove(self)
            self._slots.free.release()
