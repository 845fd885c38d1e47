"""One failed trial, cut down to what it takes to fail again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from anek.engine.task import Task
from anek.records import Action, Grading, Scenario, Transcript, Trial
from anek.voice.voice import Wording


@dataclass(frozen=True)
class FailedCase:
    trial: Trial
    scenario: Scenario
    """Its set-up and When steps up to the first failed step, which is its last."""
    plain: list[str]
    worded: list[str]

    @classmethod
    def of(
        cls, trial: Trial, scenario: Scenario, transcript: Transcript, grading: Grading
    ) -> "FailedCase":
        statuses = [verdict.status for verdict in grading.steps]
        last = statuses.index("failed") if "failed" in statuses else len(scenario.steps) - 1
        target = scenario.steps[last]
        steps = [step for step in scenario.steps[:last] if step.phase != "then"]
        actions = scenario.script.actions[: target.action + 1]
        reworded = [replace(a, kind="say") if _is_a_line(a) else a for a in actions]
        script = replace(scenario.script, actions=reworded)
        sent = {turn.action: turn.sent for turn in transcript.turns}
        spoken = [(i, action) for i, action in enumerate(actions) if _is_a_line(action)]
        return cls(
            trial,
            replace(scenario, id=trial.id, steps=[*steps, target], script=script),
            plain=[action.text for _, action in spoken],
            worded=[
                _unfilled(sent.get(i, action.text), action, transcript) for i, action in spoken
            ],
        )

    @property
    def has_goal(self) -> bool:
        return any(action.kind == "pursue" for action in self.scenario.script.actions)

    def task(self, lines: Sequence[str], number: int) -> Task:
        """The case's try of that number, with exactly those lines."""
        name = f"{self.trial.id}-{number}"
        trial = replace(
            self.trial, id=name, scenario_id=self.scenario.id, repetition=number, purpose="explain"
        )
        return Task(trial, self.scenario, [Wording(line, "as_written") for line in lines])

    def saying(self, lines: Sequence[str]) -> Scenario:
        """The scenario with exactly those lines."""
        upcoming = iter(lines)
        actions = [
            replace(action, kind="say_exactly", text=next(upcoming))
            if _is_a_line(action)
            else action
            for action in self.scenario.script.actions
        ]
        script = replace(self.scenario.script, actions=actions)
        return replace(self.scenario, script=script)


def _is_a_line(action: Action) -> bool:
    return action.kind in ("say", "say_exactly")


def _unfilled(sent: str, action: Action, transcript: Transcript) -> str:
    """A remembered value belongs to its conversation, so each try needs the placeholder back."""
    for name, value in transcript.remembered.items():
        if value and (placeholder := f"{{{{{name}}}}}") in action.text:
            sent = sent.replace(value, placeholder)
    return sent
