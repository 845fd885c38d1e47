"""Calls a user's step or metric, sync or async."""

import asyncio
import inspect
from collections.abc import Callable
from typing import Any


async def call_off_the_loop(call: Callable[[], Any]) -> Any:
    """In a thread, because the loop is timing the agent."""
    result = await asyncio.to_thread(carrying_stops, call)
    return await result if inspect.isawaitable(result) else result


def carrying_stops(call: Callable[[], Any]) -> Any:
    """An asyncio future cannot carry StopIteration, and would never finish."""
    try:
        return call()
    except StopIteration as stop:
        raise RuntimeError("StopIteration").with_traceback(stop.__traceback__) from None
