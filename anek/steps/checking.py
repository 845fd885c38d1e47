"""Runs one literal or custom Then step."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from anek.errors import Unmeasured
from anek.inputs.python_file import describe_crash
from anek.inputs.user_code import call_off_the_loop
from anek.records import Step
from anek.steps.context import Context, Outcome
from anek.steps.registry import EVERY_TURN, Definition
from anek.steps.remembering import fill

_LONG_REPLY = 20_000


async def run_check(definition: Definition, step: Step, context: Context) -> Outcome:
    """Raises Unmeasured when the step could not say whether the agent did right."""
    if EVERY_TURN in step.args:
        return await _run_on_every_turn(definition, step, context)
    args = fill(step.args, context.values)
    for name in definition.regex_arguments & args.keys():
        literal = {key: re.escape(value) for key, value in context.values.items()}
        args = args | {name: fill(step.args[name], literal)}
    if definition.custom:
        return await _run_custom(definition, context, args)
    check: Callable[..., Outcome] = definition.function
    # In a thread, or a slow check would count as the time of other trials' agents.
    if definition.regex_arguments or (context.turns and len(context.reply) > _LONG_REPLY):
        return await asyncio.to_thread(check, context, **args)
    return check(context, **args)


async def _run_on_every_turn(definition: Definition, step: Step, context: Context) -> Outcome:
    """A failure on any turn outweighs a turn on which the check could not tell."""
    args = {name: value for name, value in step.args.items() if name != EVERY_TURN}
    once, doubts = replace(step, args=args), []
    for earlier in context.at_each_turn():
        try:
            outcome = await run_check(definition, once, earlier)
        except Unmeasured as doubt:
            doubts.append(doubt)
            continue
        if not outcome.passed:
            is_placed = outcome.message.startswith("turn ")
            place = "" if is_placed else f"turn {earlier.turn_number}: "
            return replace(outcome, message=place + outcome.message)
    if doubts:
        raise doubts[0]
    return Outcome(True)


async def _run_custom(definition: Definition, context: Context, args: dict[str, Any]) -> Outcome:
    try:
        result = await call_off_the_loop(lambda: definition.function(context, **args))
    except AssertionError as error:
        return Outcome(False, str(error) or describe_crash(error).replace(":  (", " ("))
    except (Exception, SystemExit) as error:
        message = f"the step {definition.name} crashed: {describe_crash(error)}"
        raise Unmeasured("setup", message) from None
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
