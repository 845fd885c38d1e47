"""What a trial shows, and the ways that trials are put in order and grouped."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from anek.records import BASELINE, Run, TrialResult

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


def personas_of(run: Run) -> dict[str, str]:
    """The personas that have trials, with their descriptions, the baseline first."""
    plan = run.header.plan
    used = {trial.persona for trial in plan.trials}
    names = dict.fromkeys([BASELINE, *plan.personas, *sorted(used)])
    return {name: plan.personas.get(name, "") for name in names if name in used}


def ordered_results(run: Run) -> list[TrialResult]:
    """By scenario, persona, agent and repetition, however the run was scheduled or merged."""
    plan = run.header.plan
    scenarios = _places(run.scenarios)
    personas = _places(personas_of(run))
    agents = _places(agent.name for agent in plan.agents)
    trials = sorted(
        plan.trials,
        key=lambda t: (
            scenarios[t.scenario_id],
            personas[t.persona],
            agents[t.agent],
            t.repetition,
        ),
    )
    return [run.result(trial) for trial in trials]


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def held(trial: TrialResult) -> bool | None:
    """Whether the agent passed the checks that ran; None if the trial says nothing about it.

    Under --skip-judged a trial ends as failed or as skipped. Leaving the skipped ones out would
    keep only the scenarios that fail on both sides, and so hide every gap.
    """
    if trial.status == "skipped":
        return any(s.phase == "then" and s.status == "passed" for s in trial.steps) or None
    return None if trial.status == "error" else trial.status == "passed"


def unknown(trial: TrialResult) -> bool:
    """It should have passed or failed, and did neither."""
    return trial.status == "error" or not trial.finished


def incomplete(trial: TrialResult) -> bool:
    """Some of it was not measured. A failed trial can have lost its judge as well."""
    if trial.status != "failed":
        return unknown(trial)
    if trial.fault and trial.fault.source != "agent":
        return True
    return any(step.status == "error" for step in trial.steps)


def _places(names: Iterable[str]) -> dict[str, int]:
    return {name: place for place, name in enumerate(names)}
