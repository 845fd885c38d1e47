"""Calls a user's step or metric, sync or async."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import Any

from anek.inputs.worker import Worker

MAX_SECONDS = 120


async def call_off_the_loop(call: Callable[[], Any]) -> Any:
    """In a thread, because the loop is timing the agent."""
    over = threading.Event()
    try:
        result = await asyncio.to_thread(_call_in_time, call, over)
        return await _await_in_time(result) if inspect.isawaitable(result) else result
    except BaseException as error:
        if isinstance(error, Exception | SystemExit) or not is_a_crash(error):
            raise
        carrier = RuntimeError(f"{type(error).__name__}: {error}")
        raise carrier.with_traceback(error.__traceback__) from None
    finally:
        over.set()  # After Ctrl-C, nothing waits for a call that hangs.


def _call_in_time(call: Callable[[], Any], over: threading.Event) -> Any:
    """The pool bounds how many run at once. A daemon makes the call, since one that hangs can only
    be left behind."""
    with closing(Worker()) as worker:
        outcome = worker.submit(call)
    outcome.add_done_callback(lambda _: over.set())
    over.wait(MAX_SECONDS)
    if not outcome.done():
        raise _too_slow()
    return outcome.result()


async def _await_in_time(result: Awaitable[Any]) -> Any:
    try:
        async with asyncio.timeout(MAX_SECONDS) as limit:
            return await result
    except TimeoutError:
        if limit.expired():
            raise _too_slow() from None
        raise


def _too_slow() -> RuntimeError:
    return RuntimeError(f"it ran past the limit of {MAX_SECONDS} seconds")


def is_a_crash(error: BaseException) -> bool:
    """Not every crash is an Exception: pytest.fail() raises none. Being stopped is no crash."""
    if isinstance(error, asyncio.CancelledError):
        task = asyncio.current_task()
        return not (task and task.cancelling())
    return not isinstance(error, KeyboardInterrupt | GeneratorExit)
