"""The few facts of each trial that all figures come from, read in one pass over a run."""

import sys
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from anek.analysis.scores import ScoreScale, read_scores
from anek.analysis.troubles import trouble_of
from anek.records import (
    BASELINE,
    Run,
    Scenario,
    Severity,
    Status,
    Trial,
    TrialResult,
    VoiceKind,
)

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

_TOOL_CHECKS = ("avoids_tool", "uses_no_tools", "uses_tools")


@dataclass(slots=True)
class ScenarioFacts:
    """A scenario less its steps, so that a comparison need not hold two plans."""

    id: str
    feature: str
    name: str
    title: str
    path: str
    line: int
    outline_line: int
    row: int | None
    pass_rate: float | None
    steps_hash: int
    lines_hash: int
    """Of what the user says."""


@dataclass(slots=True)
class TrialFacts:
    id: str
    scenario: ScenarioFacts
    persona: str
    agent: str
    repetition: int
    status: Status
    finished: bool
    held: bool | None
    """Whether the agent passed the checks that ran; None if the trial says nothing about it."""
    incomplete: bool
    faulted: bool
    judged: bool
    rerun_alone: bool
    trouble: tuple[Hashable, str] | None
    """If it failed or errored: what it shares with trials that did so alike, and its own words."""
    failed_steps: int
    voices: tuple[VoiceKind, ...]
    """One for each turn."""
    times: tuple[tuple[float, float | None], ...]
    """The latency and time to first token of each complete turn."""
    usages: tuple[tuple[int, int, float | None], ...]
    """Tokens in, tokens out and cost of each turn that shows them."""
    opening: tuple[int, int] | None
    """Hashes of the first plain line, and of how it was worded."""
    called_tool: bool
    passed_tool_check: bool
    scores: dict[ScoreScale, float]
    score_labels: tuple[tuple[ScoreScale, str], ...]
    failures: tuple[tuple[str, Severity], ...]
    labelled_turns: int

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


def read_facts(run: Run) -> list[TrialFacts]:
    scenarios = {id: _scenario_facts(scenario) for id, scenario in run.scenarios.items()}
    return [_facts(run.result(t), scenarios[t.scenario_id]) for t in ordered_trials(run)]


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def incomplete(trial: TrialResult) -> bool:
    """Some of it was not measured. A failed trial can have lost its judge as well."""
    if trial.status != "failed":
        return trial.status == "error" or not trial.finished
    if trial.fault and trial.fault.source != "agent":
        return True
    return any(step.status == "error" for step in trial.steps)


def _scenario_facts(scenario: Scenario) -> ScenarioFacts:
    return ScenarioFacts(
        id=scenario.id,
        feature=scenario.feature,
        name=scenario.name,
        title=scenario.title,
        path=scenario.path,
        line=scenario.row_line or scenario.line,
        outline_line=scenario.line,
        row=scenario.row,
        pass_rate=scenario.pass_rate,
        steps_hash=hash(tuple((step.text, step.attachment) for step in scenario.steps)),
        lines_hash=hash(tuple(action.text for action in scenario.script.actions)),
    )


def _facts(trial: TrialResult, scenario: ScenarioFacts) -> TrialFacts:
    turns, steps = trial.turns, trial.steps
    usages = [turn.usage for turn in turns if turn.usage]
    scripted = turns and turns[0].voice != "simulated"
    scores, score_labels = read_scores(trial.scores)
    return TrialFacts(
        id=trial.id,
        scenario=scenario,
        persona=trial.persona,
        agent=trial.agent,
        repetition=trial.repetition,
        status=trial.status,
        finished=trial.finished,
        held=_held(trial),
        incomplete=incomplete(trial),
        faulted=bool(trial.fault),
        judged=any(step.judged and step.status in ("passed", "failed") for step in steps),
        rerun_alone=trial.under_load is not None,
        trouble=trouble_of(trial),
        failed_steps=sum(step.status == "failed" for step in steps),
        voices=tuple(turn.voice for turn in turns),
        times=tuple((turn.latency_ms, turn.first_token_ms) for turn in turns if turn.complete),
        usages=tuple((own.input_tokens, own.output_tokens, own.cost_usd) for own in usages),
        opening=(hash(turns[0].intent), hash(turns[0].sent)) if scripted else None,
        called_tool=any(turn.tool_calls for turn in turns),
        passed_tool_check=bool(turns and turns[0].sees_tools)
        and any(step.kind in _TOOL_CHECKS and step.status == "passed" for step in steps),
        scores=scores,
        score_labels=score_labels,
        failures=tuple((sys.intern(own.label), own.severity) for own in trial.failures),
        labelled_turns=trial.labelled_turns,
    )


def _held(trial: TrialResult) -> bool | None:
    # Under --skip-judged a trial ends as failed or as skipped. Leaving the skipped ones out would
    # keep only the scenarios that fail on both sides, and so hide every gap.
    if trial.status == "skipped":
        return any(s.phase == "then" and s.status == "passed" for s in trial.steps) or None
    return None if trial.status == "error" else trial.status == "passed"


def _places(names: Iterable[str]) -> dict[str, int]:
    return {name: place for place, name in enumerate(names)}
