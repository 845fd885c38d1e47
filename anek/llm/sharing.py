"""Lets equal requests in flight share one call."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass
class _Call(Generic[T]):
    task: asyncio.Future[T]
    waiters: int = 0


class SharedCalls(Generic[T]):
    """A call lives while anyone waits for it. Nothing is kept once it ends."""

    def __init__(self) -> None:
        self._calls: dict[Hashable, _Call[T]] = {}

    async def get(self, key: Hashable, make: Callable[[], Awaitable[T]]) -> T:
        if key not in self._calls:
            self._calls[key] = _Call(asyncio.ensure_future(make()))
        call = self._calls[key]
        call.waiters += 1
        try:
            return await asyncio.shield(call.task)
        finally:
            call.waiters -= 1
            if not call.waiters:
                del self._calls[key]
                call.task.cancel()
