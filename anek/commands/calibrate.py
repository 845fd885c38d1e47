"""What `anek calibrate` does: grades labelled conversations just as a run would, and compares."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from anek.analysis.calibration import Calibration, Case, calibrate
from anek.commands.judge import WITHOUT_A_JUDGE, refuse_unknown_steps, regrading, require_judge
from anek.commands.run_header import new_header, reopen
from anek.config.loading import load_settings
from anek.config.settings import Settings, Thresholds
from anek.engine.project import Project
from anek.engine.scheduler import Scheduler
from anek.engine.task import Task
from anek.errors import Problem, Refused, counted
from anek.inputs.text import shown
from anek.logs.labelled import Labelled, read_labelled
from anek.records import Action, Plan, Run, Scenario, Script, Step, Transcript, Trial
from anek.steps.registry import Registry
from anek.store import HEADER_FILE, LABELS_FILE, RunWriter, find_run, load_labels, load_run

_STEPS = {
    "goal": ("goal_achieved", "goal", "the goal should be achieved with"),
    "reply": ("response_satisfies", "criterion", "the response should satisfy"),
    "conversation": ("conversation_satisfies", "criterion", "the conversation should satisfy"),
}


class _Known(NamedTuple):
    """A step of a conversation, and its right verdict."""

    id: str
    scenario: Scenario
    transcript: Transcript
    step: int
    passed: bool


@dataclass
class Calibrating:
    scheduler: Scheduler
    known: Sequence[_Known]
    labels: str
    available: int
    seed: int | None
    notes: list[str] = field(default_factory=list)

    def result(self) -> Calibration:
        """Once the scheduler has been executed."""
        run, project = self.scheduler.run, self.scheduler.project
        trials = {trial.id: trial for trial in run.header.plan.trials}
        calibration = calibrate(
            [_case(known, run, trials[known.transcript.trial]) for known in self.known],
            judge=project.models.model("judge").name,
            labels=self.labels,
            available=self.available,
            seed=self.seed,
        )
        calibration.notes, calibration.spend = self.notes, run.spend
        calibration.interrupted = run.endings[-1].reason == "interrupted"
        return project.settings.secrets.scrub(calibration)


def prepare_calibration(
    reference: str, flags: Mapping[str, Any], *, sample: int | None = None, seed: int = 0
) -> Calibrating:
    """`reference` is a file of labelled conversations, or a run or its labels.jsonl."""
    settings = load_settings(**flags)
    path = _find_labels(reference, settings)
    notes: list[str] = []
    if path.name == LABELS_FILE and (path.parent / HEADER_FILE).is_file():
        run = load_run(path.parent)
        project = Project(reopen(run.header, flags, without=WITHOUT_A_JUDGE))
        known = _labels_of_run(run, path, project.registry, notes)
    else:
        # Only the labelled question is asked, whatever the config scores in a run.
        project = Project(settings.model_copy(update={"metrics": [], "thresholds": Thresholds()}))
        known = _labels_in_file(path)
    available = len(known)
    if sample is not None and sample < available:
        known = [known[i] for i in sorted(random.Random(seed).sample(range(available), sample))]

    scenarios = list({case.scenario.id: case.scenario for case in known}.values())
    tasks = [
        Task(
            Trial(id=trial, scenario_id=case.scenario.id, persona="", agent=""),
            case.scenario,
            transcript=case.transcript,
        )
        for trial, case in {case.transcript.trial: case for case in known}.items()
    ]
    plan = Plan(scenarios=scenarios, personas={}, agents=[], trials=[task.trial for task in tasks])
    require_judge(project, scenarios)
    header = new_header(project.settings, plan, models={})
    writer = RunWriter.create(None, header, project.settings.secrets)
    scheduler = Scheduler(project, writer, regrading(lambda: tasks))
    drawn_with = seed if len(known) < available else None
    return Calibrating(scheduler, known, shown(path), available, drawn_with, notes)


def _find_labels(reference: str, settings: Settings) -> Path:
    path = Path(reference)
    if path.suffix.lower() in (".jsonl", ".json", ".ndjson", ".csv") or path.is_file():
        return path
    return find_run(settings.results_dir, reference) / LABELS_FILE


def _labels_in_file(path: Path) -> list[_Known]:
    name = shown(path)
    return [_as_scenario(case, name) for case in read_labelled(path)]


def _as_scenario(case: Labelled, path: str) -> _Known:
    kind, argument, wording = _STEPS[case.kind]
    step = Step(
        keyword="Then",
        text=f'{wording} "{case.text}"',
        line=case.line,
        phase="then",
        kind=kind,
        args={argument: case.text},
        action=0,
    )
    talk = Action(kind="say_exactly", text="", max_turns=len(case.turns))
    scenario = Scenario(
        id=str(case.line),
        path=path,
        line=case.line,
        feature="",
        name=case.id,
        script=Script(actions=[talk], knowledge=case.knowledge),
        steps=[step],
    )
    transcript = Transcript(trial=scenario.id, turns=case.turns)
    return _Known(case.id, scenario, transcript, 0, case.passed)


def _labels_of_run(run: Run, path: Path, registry: Registry, notes: list[str]) -> list[_Known]:
    scenarios = {trial.id: run.scenarios[trial.scenario_id] for trial in run.header.plan.trials}
    labels, known = load_labels(path.parent), []
    for label in labels:
        grading = run.gradings.get(label.trial)
        verdict = dict(enumerate(grading.steps if grading else ())).get(label.step)
        if verdict and verdict.judged and verdict.status != "not_run":
            name, transcript = f"{label.trial} step {label.step + 1}", run.transcripts[label.trial]
            known.append(_Known(name, scenarios[label.trial], transcript, label.step, label.passed))
    if not known:
        hint = "Open the run with `anek ui`, and confirm or overrule the judge's verdicts."
        raise Refused(Problem("holds no label on a judged step", hint, shown(path)))
    refuse_unknown_steps([case.scenario for case in known], registry)
    if left_out := len(labels) - len(known):
        notes.append(f"Left out: {counted(left_out, 'label')} on steps that no judge decides.")
    notes.append(
        "These labels are on verdicts that someone picked. If they mostly overrule, "
        "the judge looks worse here than it is."
    )
    return known


def _case(known: _Known, run: Run, trial: Trial) -> Case:
    step, result = known.scenario.steps[known.step], run.result(trial)
    case = Case(
        id=known.id,
        place=f"{known.scenario.path}:{step.line}",
        check=step.text,
        label="passed" if known.passed else "failed",
        verdict="error",
        reason=result.fault.message if result.fault else "",
    )
    if result.steps:
        verdict = result.steps[known.step]
        if verdict.status == "passed" or verdict.status == "failed":
            case.verdict = verdict.status
        case.reason, case.confidence = verdict.message, verdict.confidence
        case.quote, case.quote_found = verdict.quote, verdict.quote_found
    return case
