"""Loads features as a run does, and tries one check on made-up replies."""

import asyncio

import pytest

from anek.config.loading import load_settings
from anek.errors import Refused
from anek.features.loading import load_scenarios
from anek.records import Turn, plain_reply
from anek.steps.checking import run_check
from anek.steps.context import Context
from anek.steps.registry import load_registry

PERSONAS = ["neutral_baseline", "ana", "gen_z_user"]
SAY = 'When the user says "hi"'
CHECK = 'Then the response should contain "x"'


def load(*paths, **flags):
    settings = load_settings(paths=list(map(str, paths)), **flags)
    return load_scenarios(settings, load_registry(settings), dict.fromkeys(PERSONAS, True))


def refusal(*paths, **flags):
    with pytest.raises(Refused) as refused:
        load(*paths, **flags)
    return refused.value


def only_problem(*paths, **flags):
    [problem] = refusal(*paths, **flags).problems
    return problem


def turn(reply="ok", action=0, latency_ms=10, tool_calls=None, **more):
    said = {"intent": "hi", "sent": "hi", "voice": "as_written"}
    return Turn(
        action=action, **plain_reply(reply, tool_calls), latency_ms=latency_ms, **said, **more
    )


def outcome(project, then, *turns, remembered=None):
    """`turns` are replies, or whole turns."""
    project.scenario(SAY, *f"Then {then}".split("\n"))
    [scenario] = load()
    step = scenario.steps[-1]
    turns = [turn(each, at) if isinstance(each, str) else each for at, each in enumerate(turns)]
    definition = load_registry(load_settings())[step.kind]
    context = Context(turns, scenario.script, remembered or {})
    return asyncio.run(run_check(definition, step, context))
