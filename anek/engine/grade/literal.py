"""Runs a check that needs no judge, on what the agent really said, and shows no secret."""

from dataclasses import replace
from typing import Any, cast

from anek.errors import Unmeasured
from anek.records import Step, Turn
from anek.secrets import REDACTED, Secrets
from anek.steps.checking import run_check
from anek.steps.context import Context, Outcome
from anek.steps.registry import Definition

_HIDDEN = "the details are hidden, because they would show a secret"


async def check_privately(
    definition: Definition, step: Step, context: Context, secrets: Secrets
) -> Outcome:
    """The real conversation decides. The message comes from a scrubbed copy of it.

    Scrubbing the message would not do: it may hold an excerpt that cuts a secret in two.
    """
    real = await _attempt(definition, step, context)
    if isinstance(real, Outcome) and real.passed and not real.message:
        return real
    inputs = [step, list(context.turns), dict(context.remembered), list(context.backend)]
    shown = real
    if (clean := secrets.scrub(inputs)) is not inputs:
        clean_step, turns, values, answers = cast(list[Any], clean)
        clean_context = Context(turns, context.script, values, backend=answers)
        shown = await _attempt(definition, clean_step, clean_context)
    if isinstance(real, Unmeasured):
        raise shown if isinstance(shown, Unmeasured) else Unmeasured(real.source, _HIDDEN)
    if isinstance(shown, Outcome) and shown.passed == real.passed:
        return shown
    return Outcome(real.passed, "" if real.passed else _HIDDEN)


async def check_redacted(definition: Definition, step: Step, context: Context) -> Outcome:
    """Checks a copy saved without secrets. A pass that a secret could undo is an error."""
    outcome = await run_check(definition, step, context)
    if not outcome.passed or definition.timing:
        return outcome
    hidden = [turn for turn in context.turns if REDACTED in turn.model_dump_json(exclude={"sent"})]
    if definition.on_backend(step.args):
        if REDACTED not in context.backend[-1].model_dump_json(include={"body"}):
            return outcome
    elif not hidden:
        return outcome
    elif not any(map(_said_a_secret, hidden)):
        # Only the raw body lost something, so a check that passes without it did not read it.
        bare = replace(context, turns=[t.model_copy(update={"raw": None}) for t in context.turns])
        retried = await _attempt(definition, step, bare)
        if isinstance(retried, Outcome) and retried.passed:
            return outcome
    message = "a secret was taken out of this saved reply, so only a new run can check this step"
    raise Unmeasured("setup", message)


def _said_a_secret(turn: Turn) -> bool:
    return REDACTED in turn.model_dump_json(include={"messages", "context"})


async def _attempt(definition: Definition, step: Step, context: Context) -> Outcome | Unmeasured:
    try:
        return await run_check(definition, step, context)
    except Unmeasured as fault:
        return fault
