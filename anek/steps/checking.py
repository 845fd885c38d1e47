"""Runs one literal or custom Then step."""

import asyncio
import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any

from anek.errors import Unmeasured
from anek.inputs.python_file import describe_crash
from anek.records import Step
from anek.steps.context import Context, Outcome
from anek.steps.registry import Definition
from anek.steps.remembering import fill


async def run_check(
    definition: Definition, step: Step, context: Context, remembered: Mapping[str, str]
) -> Outcome:
    """Raises Unmeasured when the step could not say whether the agent did right."""
    args = fill(step.args, remembered)
    for name in definition.regex_arguments & args.keys():
        literal = {key: re.escape(value) for key, value in remembered.items()}
        args = args | {name: fill(step.args[name], literal)}
    if definition.custom:
        return await _run_custom(definition, context, args)
    check: Callable[..., Outcome] = definition.function
    if definition.regex_arguments:
        return await asyncio.to_thread(check, context, **args)
    return check(context, **args)


async def _run_custom(definition: Definition, context: Context, args: dict[str, Any]) -> Outcome:
    try:
        # In a thread, because the loop is timing the agent.
        result = await asyncio.to_thread(_call, definition, context, args)
        if inspect.isawaitable(result):
            result = await result
    except AssertionError as error:
        return Outcome(False, str(error) or describe_crash(error).replace(":  (", " ("))
    except (Exception, SystemExit) as error:
        raise _crashed(definition, error) from None
    if isinstance(result, Outcome):
        return result
    if result is None or isinstance(result, bool):
        passed = result is not False
        return Outcome(passed, "" if passed else f"{definition.name} returned False")
    raise Unmeasured(
        "setup",
        f"the step {definition.name} returned a {type(result).__name__}."
        " Return True, False or an Outcome, or use assert",
    )


def _call(definition: Definition, context: Context, args: dict[str, Any]) -> Any:
    try:
        return definition.function(context, **args)
    except StopIteration as error:
        # A future cannot carry this one, and would never finish.
        raise RuntimeError(describe_crash(error)) from None


def _crashed(definition: Definition, error: BaseException) -> Unmeasured:
    return Unmeasured("setup", f"the step {definition.name} crashed: {describe_crash(error)}")
