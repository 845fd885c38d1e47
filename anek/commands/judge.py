"""What `anek judge` does: grades a saved run's conversations again, as a new run."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from anek.commands.prepare import refuse_if_all_skipped
from anek.commands.reference import reference_for
from anek.commands.run_header import locate_run, new_header, new_run, refuse_gates_on_a_hunt, reopen
from anek.config.settings import Settings
from anek.engine.project import Project
from anek.engine.scheduler import Scheduler, Source
from anek.engine.task import Task
from anek.errors import Problem, Problems, Refused
from anek.inputs.text import shown
from anek.records import Begun, Grading, Run, Scenario, Shard, Transcript, digest, talk_digest
from anek.steps.registry import Registry
from anek.store import is_running, load_run

# A run that put off its judging must not put it off again here.
WITHOUT_A_JUDGE = ("skip_judged", "offline")
_RUN_AGAIN = "Undo that, or use `anek run`. Or pass --saved-steps, to ignore the feature files."


def rejudge(
    reference: str | None,
    flags: Mapping[str, Any],
    *,
    run_id: str | None = None,
    saved_steps: bool = False,
) -> tuple[Scheduler, list[str]]:
    """The work, ready to execute, and the feature files that are gone."""
    old = _open(locate_run(reference, flags))
    refuse_gates_on_a_hunt(old.header, flags)
    project = Project(settings := reopen(old.header, flags, without=WITHOUT_A_JUDGE))
    saved, registry = old.header.plan.scenarios, project.registry
    paths = [] if saved_steps else list(dict.fromkeys(scenario.path for scenario in saved))
    present = [path for path in paths if Path(path).is_file()]
    scenarios = _as_edited(saved, present, project)
    refuse_unknown_steps(scenarios, registry)
    refuse_if_all_skipped(settings, scenarios, registry)
    is_judged = require_judge(project, scenarios)
    problems = Problems(project.grader.run_problems(scenarios))
    problems.extend(problem for each in scenarios for problem in project.grader.problems(each))
    problems.refuse_if_any()

    models = {role: name for role, name in old.header.models.items() if role != "judge"}
    judge = project.models.model("judge").name
    header = new_header(
        settings,
        old.header.plan.model_copy(update={"scenarios": scenarios}),
        models=models | ({"judge": judge} if is_judged else {}),
        run_id=run_id,
        derived_from=[old.header.id],
        shard=old.header.shard and _regraded(old.header.shard, settings, judge),
    )
    header.confirmed, header.merged = old.header.confirmed, old.header.merged
    header.regraded, header.narrowed = True, old.header.narrowed
    header.hunt = old.header.hunt
    header.reference = None if header.hunt else reference_for(settings, header.plan)
    edited = {scenario.id: scenario for scenario in scenarios}

    def tasks() -> Iterator[Task]:
        for trial in old.header.plan.trials:
            if transcript := old.transcripts.get(trial.id):
                before, now = old.scenarios[trial.scenario_id], edited[trial.scenario_id]
                grading = old.gradings.get(trial.id) if transcript.redacted else None
                earlier = (
                    _carried_over(grading, before, now, registry)
                    if grading and grading.steps
                    else None
                )
                yield Task(
                    trial, now, transcript=_renumbered(transcript, before, now), earlier=earlier
                )

    scheduler = Scheduler(project, new_run(settings, header), regrading(tasks))
    for trial in sorted(old.begun):
        scheduler.save(Begun(trial=trial))
    return scheduler, [path for path in paths if path not in present]


def regrading(tasks: Callable[[], Iterable[Task]]) -> Source:
    """The source that grades conversations which exist already."""

    async def source(scheduler: Scheduler) -> None:
        # All transcripts go first, so that the new run stands alone even if it is cut short.
        for task in tasks():
            assert task.transcript
            scheduler.save(task.transcript)
        await scheduler.attempt_all(tasks())

    return source


def require_judge(project: Project, scenarios: Iterable[Scenario]) -> bool:
    """Whether these scenarios call the judge's model. Refused if they do and it cannot be had."""
    if not any(map(project.grader.judge_calls, scenarios)):
        return False
    if missing := project.models.unavailable(project.models.model("judge")):
        hints = (missing.hint, "Or choose another judge, as in --judge-model openai/MODEL.")
        raise Refused(replace(missing, hint="\n".join(filter(None, hints))))
    return True


def refuse_unknown_steps(scenarios: Sequence[Scenario], registry: Registry) -> None:
    hint = "List the file that defines it under plugins:, in the config."
    if problems := [
        Problem(f'the saved step "{step.kind}" is no longer defined', hint, s.path, step.line)
        for s in scenarios
        for step in s.steps
        if step.kind not in registry
    ]:
        raise Refused(*problems)


def _open(folder: Path) -> Run:
    if is_running(folder):
        raise Refused(Problem("this run is still going", "Wait for it to end.", shown(folder)))
    run = load_run(folder)
    if not run.transcripts:
        hint = "Finish it first: anek run --resume"
        raise Refused(Problem("this run holds no conversation to judge", hint, shown(folder)))
    return run


def _as_edited(saved: Sequence[Scenario], paths: list[str], project: Project) -> list[Scenario]:
    """Each saved scenario as its file has it now, where the conversation would be the same."""
    if not paths:
        return list(saved)
    settings = project.settings
    current = {each.id: each for each in project.scenarios(paths=paths, tags=None, name=[])}
    saved_ids = {scenario.id for scenario in saved}
    renamed: dict[tuple[str, str], list[Scenario]] = {}
    for scenario in current.values():
        if scenario.id not in saved_ids:
            renamed.setdefault((scenario.path, _talk(scenario, settings)), []).append(scenario)

    problems, scenarios = Problems(), []
    for old in saved:
        talk = _talk(old, settings)
        matches = [current[old.id]] if old.id in current else renamed.get((old.path, talk), [])
        if old.path not in paths:
            scenarios.append(old)
        elif len(matches) != 1:
            message = f'"{old.name}", or a row of it, is no longer in this file'
            problems.append(Problem(message, _RUN_AGAIN, old.path))
        elif _talk(matches[0], settings) != talk:
            message = (
                f'the When steps or set-up of "{old.name}" have changed, '
                "so its saved conversations no longer fit"
            )
            problems.append(Problem(message, _RUN_AGAIN, old.path, matches[0].line))
        else:
            # The trials keep their ids, so that the two runs can be compared.
            edited = replace(matches[0], id=old.id)
            scenarios.append(old if edited == old else edited)  # A large plan is held once.
    problems.refuse_if_any()
    return scenarios


def _talk(scenario: Scenario, settings: Settings) -> str:
    return talk_digest(settings.secrets.scrub(scenario))


def _talking_steps(scenario: Scenario) -> list[int]:
    steps = enumerate(scenario.steps)
    return [index for index, step in steps if step.phase == "when" or step.kind == "available"]


def _renumbered(transcript: Transcript, old: Scenario, new: Scenario) -> Transcript:
    """Added or removed Then steps move the step at which a conversation broke off."""
    if transcript.fault_step is None:
        return transcript
    moved = dict(zip(_talking_steps(old), _talking_steps(new), strict=True))
    return transcript.model_copy(update={"fault_step": moved.get(transcript.fault_step, 0)})


def _carried_over(grading: Grading, old: Scenario, new: Scenario, registry: Registry) -> Grading:
    """The old verdicts in the order of the new steps. A step that has changed has none."""
    verdicts = {
        repr((step.kind, step.args, step.action)): verdict
        for step, verdict in zip(old.steps, grading.steps, strict=True)
        # A custom step's code may have changed, so its pass proves nothing now.
        if verdict.status == "failed" or (step.kind in registry and not registry[step.kind].custom)
    }
    none = grading.steps[0].model_copy(update={"status": "not_run"})
    steps = [verdicts.get(repr((step.kind, step.args, step.action)), none) for step in new.steps]
    return grading.model_copy(update={"steps": steps})


def _regraded(shard: Shard, settings: Settings, judge: str) -> Shard:
    """Shards that are judged again merge with each other, and not with those that were not."""
    how = digest(shard.plan_digest, judge, sorted(settings.metrics), settings.skip_judged)
    return shard.model_copy(update={"plan_digest": how})
