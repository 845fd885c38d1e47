"""The few facts of each trial that all figures come from, read in one pass over a run."""

import sys
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from itertools import groupby
from typing import TypeVar

from anek.analysis.scores import read_scores
from anek.analysis.troubles import is_unanswered, trouble_of
from anek.records import (
    AS_WRITTEN,
    BASELINE,
    BROKE_DOWN,
    Run,
    Scenario,
    Script,
    Trial,
    TrialResult,
    content_digest,
    digest,
    is_partly_graded,
    talk_digest,
)

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

_NO_SCRIPT = Script()
# The steps that can pass with no tool call.
_TOOL_CHECKS = {
    *("avoids_tool", "uses_no_tools", "uses_tools", "uses_some_tools"),
    *("call_count", "call_order", "tool_succeeds"),
}


class TrialFacts:
    # Without slots, each of a large run's trials would take a kilobyte more.
    __slots__ = (
        "agent", "called_tool", "content_digest", "failed_checks", "failed_negatives",
        "failed_steps", "failures", "faulted", "finished", "follow_ups", "has_judged_step", "held",
        "id", "incomplete", "judged", "labelled_turns", "of", "opening", "passed_tool_check",
        "persona", "purpose", "repetition", "rerun_alone", "scenario", "score_labels", "scores",
        "status", "talk_digest", "times", "trouble", "unanswered", "usages", "voices", "words",
    )  # fmt: skip

    def __init__(self, trial: TrialResult, scenario: Scenario, digests: tuple[str, str]) -> None:
        turns, steps = trial.turns, trial.steps
        self.id = trial.id
        self.scenario = scenario
        """Less its steps and script, so that a comparison need not hold two whole plans."""
        self.content_digest, self.talk_digest = digests
        self.persona = trial.persona
        self.agent = trial.agent
        self.repetition = trial.repetition
        self.purpose, self.of = trial.purpose, trial.of
        self.follow_ups: tuple[TrialFacts, ...] = ()
        self.words = _words(trial)
        """Tells this trial's wording from those of the persona's other repetitions."""
        self.status = trial.status
        self.finished = trial.finished
        self.held = _held(trial)
        """Whether the agent passed the checks that ran; None if the trial says nothing about it."""
        self.incomplete = incomplete(trial)
        self.faulted = bool(trial.fault)
        self.unanswered = is_unanswered(trial)
        self.judged = any(step.judged and step.status in ("passed", "failed") for step in steps)
        self.rerun_alone = trial.under_load is not None
        self.trouble = trouble_of(trial)
        self.failed_steps = sum(step.status == "failed" for step in steps)
        checks = list(enumerate((step for step in steps if step.phase == "then"), 1))
        failed = [(place, step) for place, step in checks if step.status == "failed"]
        broke_down = (BROKE_DOWN,) if trial.fault and trial.fault.source == "agent" else ()
        self.failed_checks = (*broke_down, *(place for place, _ in failed))
        """Their places among the Then steps."""
        self.failed_negatives = tuple(place for place, step in failed if step.negative)
        self.has_judged_step = any(step.judged for step in steps)
        self.voices = tuple(turn.voice for turn in turns)
        self.times = tuple((t.latency_ms, t.first_token_ms) for t in turns if t.complete)
        usages = (turn.usage for turn in turns if turn.usage)
        self.usages = tuple((own.input_tokens, own.output_tokens, own.cost_usd) for own in usages)
        scripted = turns and turns[0].voice != "simulated"
        self.opening = (hash(turns[0].intent), hash(turns[0].sent)) if scripted else None
        self.called_tool = any(turn.tool_calls for turn in turns)
        self.passed_tool_check = bool(turns and turns[0].sees_tools) and any(
            step.kind in _TOOL_CHECKS and step.status == "passed" for step in steps
        )
        self.scores, self.score_labels = read_scores(trial.scores)
        self.failures = tuple((sys.intern(own.label), own.severity) for own in trial.failures)
        self.labelled_turns = trial.labelled_turns

    def follow_up(self, tried: TrialResult) -> "TrialFacts":
        """Takes in one more try of this trial, and returns its facts."""
        facts = TrialFacts(tried, self.scenario, (self.content_digest, self.talk_digest))
        self.follow_ups += (facts,)
        return facts

    @property
    def cell(self) -> tuple[str, str]:
        """Its scenario and persona, which its other repetitions share."""
        return self.scenario.id, self.persona

    @property
    def unknown(self) -> bool:
        """It should have passed or failed, and did neither."""
        return self.status == "error" or not self.finished


def personas_of(run: Run) -> dict[str, str]:
    """The personas that have trials, with their descriptions, the baseline first."""
    plan = run.header.plan
    used = {trial.persona for trial in plan.trials}
    names = dict.fromkeys([BASELINE, *plan.personas, *sorted(used)])
    return {name: plan.personas.get(name, "") for name in names if name in used}


def ordered_trials(run: Run) -> list[Trial]:
    """By scenario, persona, agent and repetition, however the run was scheduled or merged."""
    plan = run.header.plan
    scenarios = _places(run.scenarios)
    personas = _places(personas_of(run))
    agents = _places(agent.name for agent in plan.agents)
    return sorted(
        plan.trials,
        key=lambda t: (
            scenarios[t.scenario_id],
            personas[t.persona],
            agents[t.agent],
            t.repetition,
        ),
    )


def read_facts(run: Run, *, consuming: bool = False) -> list[TrialFacts]:
    """Of each trial but the follow-up tries, which stand under the trial that they repeat.

    `consuming` frees the run's steps as it goes, for a caller that has no more use for the run.
    """
    facts = []
    firsts = (trial for trial in ordered_trials(run) if not trial.of)
    for id, trials in groupby(firsts, lambda trial: trial.scenario_id):
        scenario = run.scenarios[id]
        digests = content_digest(scenario), talk_digest(scenario)
        heading = replace(scenario, steps=[], script=_NO_SCRIPT)
        facts += [TrialFacts(run.result(trial), heading, digests) for trial in trials]
        if consuming:
            scenario.steps, scenario.script = heading.steps, heading.script
    follow_ups = grouped((trial for trial in run.header.plan.trials if trial.of), lambda t: t.of)
    for first in facts:
        for trial in follow_ups.get(first.id, ()):
            first.follow_up(run.result(trial))
    return facts


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def by_cell(trials: Iterable[TrialFacts]) -> dict[tuple[str, str], list[TrialFacts]]:
    return grouped(trials, lambda trial: trial.cell)


def incomplete(trial: TrialResult) -> bool:
    return not trial.finished or is_partly_graded(trial)


def _words(trial: TrialResult) -> str:
    if all(turn.voice == "simulated" or turn.sent == turn.intent for turn in trial.turns):
        return AS_WRITTEN
    # The first line alone: a conversation may break off, or echo what the agent said.
    return f"{trial.repetition}:{digest(trial.turns[0].sent)[:6]}"


def _held(trial: TrialResult) -> bool | None:
    # Under --skip-judged a trial ends as failed or as skipped. Leaving the skipped ones out would
    # keep only the scenarios that fail on both sides, and so hide every gap.
    if trial.status == "skipped":
        return any(s.phase == "then" and s.status == "passed" for s in trial.steps) or None
    return None if trial.status == "error" else trial.status == "passed"


def _places(names: Iterable[str]) -> dict[str, int]:
    return {name: place for place, name in enumerate(names)}
