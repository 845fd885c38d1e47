"""Keeps a time failure that anek's own queue explains from being blamed on the agent."""

from collections.abc import Iterable

from anek.config.settings import Settings
from anek.records import Fault, Grading, Scenario, Transcript, Turn
from anek.steps.checking import run_check
from anek.steps.context import Context
from anek.steps.registry import Registry

OWN_QUEUE = (
    "the agent was too slow only while it queued anek's other requests. "
    "Pass --concurrency 1 to time it alone, or --concurrency N to hold it to that load"
)


def tightest_limit_ms(
    settings: Settings, registry: Registry, scenarios: Iterable[Scenario]
) -> float:
    """0 where a user's own step may hold a limit that anek cannot see."""
    timeouts = [settings.timeout, *(agent.timeout for agent in settings.agents.values())]
    limits = {1000 * seconds for seconds in timeouts if seconds}
    for step in (step for scenario in scenarios for step in scenario.steps):
        definition = registry[step.kind]
        if step.phase == "then" and (definition.timing or definition.custom):
            limits.add(0 if definition.custom else step.args["limit_ms"])
    return min(limits)


async def excuse_queueing(
    grading: Grading, scenario: Scenario, transcript: Transcript, registry: Registry
) -> None:
    """Makes an error of each failed time check that holds once the queueing is taken off."""
    if grading.status != "failed" or not any(turn.queued_ms for turn in transcript.turns):
        return
    unqueued = [_unqueued(turn) for turn in transcript.turns if turn.complete]
    for step, verdict in zip(scenario.steps, grading.steps, strict=True):
        if verdict.timing and verdict.status == "failed":
            context = Context([t for t in unqueued if t.action <= step.action], scenario.script)
            if (await run_check(registry[step.kind], step, context)).passed:
                verdict.status, verdict.message = "error", f"{verdict.message}: {OWN_QUEUE}"
                grading.fault = grading.fault or Fault(source="setup", message=OWN_QUEUE)
    is_agents_fault = grading.fault and grading.fault.source == "agent"
    if not is_agents_fault and all(verdict.status != "failed" for verdict in grading.steps):
        grading.status = "error"


def _unqueued(turn: Turn) -> Turn:
    first = turn.first_token_ms and turn.first_token_ms - turn.queued_ms
    times = {"latency_ms": turn.latency_ms - turn.queued_ms, "first_token_ms": first}
    return turn.model_copy(update=times)
