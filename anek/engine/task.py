"""What a source of trials hands to the scheduler, and what it gets back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from anek.drivers.protocol import Driver
from anek.records import Grading, Plan, Scenario, Transcript, Trial
from anek.voice.voice import Wording


@dataclass(frozen=True)
class Task:
    """One trial to attempt. If the run's plan lacks it, it is added to the run."""

    trial: Trial
    scenario: Scenario
    """With its secrets, which the run's own copy has lost."""
    wordings: Sequence[Wording] | None = None
    """What to type for each line that the voice would reword."""
    driver: Driver | None = None
    """Stands in for the trial's agent."""
    transcript: Transcript | None = None
    """A conversation that the run holds already. It is graded, and nothing is sent."""
    earlier: Grading | None = None
    """Verdicts on that conversation from before its secrets were taken out."""


@dataclass(frozen=True)
class Attempt:
    transcript: Transcript
    grading: Grading


def planned_tasks(plan: Plan) -> Iterator[Task]:
    scenarios = {scenario.id: scenario for scenario in plan.scenarios}
    return (Task(trial, scenarios[trial.scenario_id]) for trial in plan.trials)
