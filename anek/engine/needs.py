"""What a plan will ask of the agent and the models, known before anything is sent."""

from collections import Counter
from dataclasses import dataclass, field

from anek.drivers.protocol import Driver
from anek.engine.converse import Stage, spoken_lines
from anek.engine.grade import Grader
from anek.errors import Problem, Problems, Refused
from anek.records import Plan, Scenario
from anek.steps.registry import Registry

_CANNOT = {
    "tools": "anek cannot see the tool calls of",
    "context": "anek cannot see the retrieved context of",
    "first_token": "anek cannot time the first token of",
    "whole_reply": "anek cannot tell where a reply ends for",
    "raw": "anek cannot see the raw reply of",
    "headers": "anek cannot send a header to",
    "fields": "anek cannot send a body field to",
    "health": "anek cannot ask for the health of",
    "handoff": "anek cannot see a hand-off by",
    "greeting": "anek cannot hear a greeting from",
    "history": "anek cannot give earlier messages to",
    "restart": "anek cannot start a new conversation as the same user with",
}


@dataclass
class Needs:
    """Counts of calls, before retries. A simulated user or a cached verdict may need fewer."""

    agent_calls: int = 0
    voice_calls: int = 0
    meaning_calls: int = 0
    user_calls: int = 0
    judge_calls: int = 0
    voices: Counter[str] = field(default_factory=Counter)
    """Trials by the source of their wording."""


def count_needs(plan: Plan, stage: Stage, grader: Grader, *, offline: bool) -> Needs:
    """Refuses what cannot be worded or judged under the flags given."""
    needs = Needs()
    problems = Problems()
    trials_of = Counter(trial.scenario_id for trial in plan.trials)
    for scenario in plan.scenarios:
        trials, actions = trials_of[scenario.id], scenario.script.actions
        free_turns = sum(action.max_turns for action in actions if action.kind == "pursue")
        needs.agent_calls += trials * sum(action.turns for action in actions)
        needs.user_calls += trials * free_turns
        needs.judge_calls += 0 if offline else trials * grader.judge_calls(scenario)
        problems.extend(grader.problems(scenario))
        if offline and free_turns:
            problems.append(_needs_a_user(scenario))

    lines = {scenario.id: spoken_lines(scenario) for scenario in plan.scenarios}
    wordings = Counter((t.persona, lines[t.scenario_id], t.repetition) for t in plan.trials)
    checked = set()
    for (persona, spoken, repetition), trials in wordings.items():
        try:
            if spoken:
                source = stage.voice.expect(stage.personas[persona], spoken, repetition)
                needs.voices[source] += trials
                if source == "model":
                    needs.voice_calls += 1
                    checked.add((spoken, repetition))
        except Refused as refusal:
            problems.extend(refusal.problems)
    problems.refuse_if_any()
    needs.meaning_calls = len(checked)
    return needs


def unseen_steps(scenarios: list[Scenario], registry: Registry, driver: Driver) -> list[Problem]:
    """Steps that this agent's driver cannot carry out. They are refused, never passed."""
    found: dict[tuple[str, int], Problem] = {}
    for scenario in scenarios:
        for step in scenario.steps:
            place = scenario.path, step.line
            for ability in registry[step.kind].abilities(step.args):
                if place not in found and (hint := driver.lacks(ability)):
                    message = f"{_CANNOT[ability]} {driver.agent.name}"
                    source = f"{step.keyword.strip()} {step.text}"
                    found[place] = Problem(message, hint, *place, source)
    return list(found.values())


def _needs_a_user(scenario: Scenario) -> Problem:
    actions = scenario.script.actions
    step = next(
        s for s in scenario.steps if s.phase == "when" and actions[s.action].kind == "pursue"
    )
    message = "a user with a goal needs a model, and this run is offline"
    hint = "Run with a model (--online), or leave this scenario out with --tags."
    return Problem(message, hint, scenario.path, step.line)
