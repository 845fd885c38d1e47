"""Calls a user's step or metric, sync or async."""

import asyncio
import inspect
from collections.abc import Callable
from typing import Any


async def call_off_the_loop(call: Callable[[], Any]) -> Any:
    """In a thread, because the loop is timing the agent."""
    try:
        result = await asyncio.to_thread(carrying_stops, call)
        return await result if inspect.isawaitable(result) else result
    except BaseException as error:
        if isinstance(error, Exception | SystemExit) or not is_a_crash(error):
            raise
        carrier = RuntimeError(f"{type(error).__name__}: {error}")
        raise carrier.with_traceback(error.__traceback__) from None


def is_a_crash(error: BaseException) -> bool:
    """Not every crash is an Exception: pytest.fail() raises none. Being stopped is no crash."""
    if isinstance(error, asyncio.CancelledError):
        task = asyncio.current_task()
        return not (task and task.cancelling())
    return not isinstance(error, KeyboardInterrupt | GeneratorExit)


def carrying_stops(call: Callable[[], Any]) -> Any:
    """An asyncio future cannot carry StopIteration, and would never finish."""
    try:
        return call()
    except StopIteration as stop:
        raise RuntimeError("StopIteration").with_traceback(stop.__traceback__) from None
