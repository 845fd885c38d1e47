"""A thread of its own for a user's blocking code."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


class Worker:
    """Unlike a pool, it caps nothing, keeps an object on the thread that made it, and lets the
    process end while a call hangs."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        threading.Thread(target=copy_context().run, args=(self._work,), daemon=True).start()

    def submit(self, job: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        self._jobs.put((job, future))
        return future

    async def run(self, job: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self.submit(job))

    def close(self) -> None:
        self._jobs.put(None)

    def _work(self) -> None:
        for job, future in iter(self._jobs.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except StopIteration as stop:  # An asyncio future cannot carry it.
                    carrier = RuntimeError("StopIteration")
                    future.set_exception(carrier.with_traceback(stop.__traceback__))
                except BaseException as error:
                    future.set_exception(error)
