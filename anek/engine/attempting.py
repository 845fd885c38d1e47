"""Takes one trial from its wording to its saved verdict, going on from what the run holds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from anek.engine.converse import Stage
from anek.engine.own_load import excuse_queueing
from anek.engine.project import Project
from anek.engine.task import Attempt, Task
from anek.records import Begun, Entry, Fault, Grading, Run, Scenario, Transcript

_MOST_EVENTS_SAVED = 20
_MAY_HAVE_BEEN_SENT = (
    "this @once trial was begun before, and is not sent again: it may have had effect"
)


@dataclass
class Attempter:
    project: Project
    stage: Stage | None
    run: Run
    save: Callable[[Entry], object]

    async def conversation(self, task: Task) -> Transcript:
        """The given or saved conversation if that stands, or else a new one, which is saved."""
        trial, scenario = task.trial, task.scenario
        if saved := task.transcript or await self._standing(task):
            return saved
        assert self.stage, "a source that holds conversations needs a stage"
        if scenario.once and trial.id in self.run.begun:
            fault, phases = Fault(source="anek", message=_MAY_HAVE_BEEN_SENT), scenario.steps
            first = next(index for index, step in enumerate(phases) if step.phase == "when")
            transcript = Transcript(trial=trial.id, fault=fault, fault_step=first)
        else:
            on_start = partial(self.save, Begun(trial=trial.id)) if scenario.once else None
            transcript = await self.stage.converse(task, on_start)
        if addition := self.run.addition(trial, scenario):
            self.save(addition)
        self.save(transcript if self._reads_raw(scenario) else _without_long_streams(transcript))
        return transcript

    async def grade(self, task: Task, transcript: Transcript) -> Attempt:
        saved = self.run.gradings.get(task.trial.id)
        earlier = task.earlier or (saved if transcript.redacted else None)
        grading = await self.project.grader.grade(task.scenario, transcript, earlier)
        await excuse_queueing(grading, task.scenario, transcript, self.project.registry)
        if saved and saved.status == "failed":
            grading = _with_failures_of(saved, grading)
        self.save(grading)
        return Attempt(transcript, grading)

    async def _standing(self, task: Task) -> Transcript | None:
        """The saved conversation, unless it broke off through no fault of the agent."""
        trial = task.trial.id
        saved = self.run.transcripts.get(trial)
        if not saved or not saved.fault or saved.fault.source == "agent" or trial in self.run.begun:
            return saved
        # A check may have failed before the break, and another try must not hide that.
        grader = self.project.grader
        grading = self.run.gradings.get(trial) or await grader.grade(task.scenario, saved)
        return saved if grading.status == "failed" else None

    def _reads_raw(self, scenario: Scenario) -> bool:
        """Whether a step may read a raw body. A user's own code may read anything."""
        needs = (self.project.registry[step.kind].needs for step in scenario.steps)
        return bool(self.project.settings.plugins) or any("raw" in each for each in needs)


def _with_failures_of(saved: Grading, grading: Grading) -> Grading:
    """A judge or a user's own step may answer otherwise a second time, and a failure stands."""
    if not grading.steps:
        return saved
    pairs = zip(saved.steps, grading.steps, strict=True)
    steps = [old if old.status == "failed" else new for old, new in pairs]
    return grading.model_copy(update={"status": "failed", "steps": steps})


def _without_long_streams(transcript: Transcript) -> Transcript:
    """A stream's events take hundreds of times the room of its text."""
    turns = [
        turn.model_copy(update={"raw": None})
        if isinstance(turn.raw, list) and len(turn.raw) > _MOST_EVENTS_SAVED
        else turn
        for turn in transcript.turns
    ]
    return transcript.model_copy(update={"turns": turns})
