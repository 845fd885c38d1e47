"""`anek run --resume`: finishes a run in its own folder, if nothing has changed under it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from anek.commands.hunt import prepare_hunt
from anek.commands.prepare import Job, prepare
from anek.commands.run_header import locate_run, reopen, without_lines
from anek.config.settings import Settings
from anek.engine.plan import narrow
from anek.engine.project import Project
from anek.engine.scheduler import Scheduler
from anek.errors import Problem, Refused
from anek.flags import FLAGS
from anek.records import CostLimit, Header, Plan, differences
from anek.store import RunWriter, list_runs, load_header, was_cut_short, without_secrets

_MOST_CHANGES_NAMED = 10


def resume_hunt(reference: str, flags: Mapping[str, Any], budget: int | None) -> Scheduler:
    if not (header := load_header(locate_run(reference, flags))).hunt:
        hint = f"Name a hunt's run, or finish this one with: anek run --resume {header.id}"
        raise Refused(Problem(f"run {header.id} is not a hunt", hint))
    return resume(reference, flags, budget)


def resume(reference: str, flags: Mapping[str, Any], budget: int | None = None) -> Scheduler:
    """`budget` raises that of a hunt."""
    folder = locate_run(reference, flags)
    writer = RunWriter.reopen(folder)
    try:
        run, header = writer.run, writer.run.header
        if reference == "latest" and run.is_complete and not budget:
            _refuse_if_another_is_meant(folder)
        _refuse_changed_flags(header.flags, flags)
        kept = {name: header.flags.get(name) for name in FLAGS if FLAGS[name].lasts == "resumed"}
        given = {**kept, "paths": without_lines(header), **flags}
        settings = reopen(header, given)
        writer.secrets = settings.secrets

        def unsettled(plan: Plan) -> Plan:
            _refuse_changes(header, list(_changes(header, plan, settings)))
            # A settled trial may yet be followed up.
            follows_up = header.gates.reference or settings.confirm or header.hunt
            left = {t.id for t in header.plan.trials if follows_up or not run.is_settled(t.id)}
            return narrow(plan, lambda trial: trial.id in left)

        project = Project(settings)
        job: Job = (
            prepare_hunt(project, budget, earlier=header.hunt, revise=unsettled)
            if header.hunt
            else prepare(project, revise=unsettled)
        )
        _refuse_changes(
            header,
            [
                f"the {role} model was {header.models[role]}, and is {name}"
                for role, name in job.model_names.items()
                if header.models.get(role, name) != name
            ],
        )
        scheduler = job.schedule(writer)
        if "max_cost" in flags and settings.max_cost:
            scheduler.save(CostLimit(usd=settings.max_cost))
        return scheduler
    except BaseException:
        writer.close()
        raise


def _refuse_if_another_is_meant(latest: Path) -> None:
    for folder in reversed(list_runs(latest.parent)):
        if folder != latest and was_cut_short(folder):
            message = f"the latest run, {latest.name}, is complete, so there is nothing to resume"
            hint = f"Run {folder.name} is unfinished: anek run --resume {folder.name}"
            raise Refused(Problem(message, hint))


def _changes(header: Header, plan: Plan, settings: Settings) -> Iterator[str]:
    saved = header.plan
    now = without_secrets(header.model_copy(update={"plan": plan}), settings.secrets).plan
    if header.metrics is not None and header.metrics != sorted(settings.metrics):
        yield "the metrics have changed"
    if (names := [a.name for a in now.agents]) != (before := [a.name for a in saved.agents]):
        yield f"the run tested {', '.join(before)}, and this would test {', '.join(names)}"
        return
    yield from differences(saved, now)
    # A run of chosen trials never held the others, so they are not new.
    is_whole = not (header.narrowed or header.derived_from or without_lines(header))
    for one, other, word in [(saved, now, "gone"), *([(now, saved, "new")] if is_whole else [])]:
        yield from (f"{name} is {word}" for name in _only_in(one, other))


def _only_in(one: Plan, other: Plan) -> Iterator[str]:
    trials, shared = {t.id for t in other.trials}, {s.id for s in other.scenarios}
    scenarios = {s.id: s for s in one.scenarios}
    for trial in one.trials:
        if trial.purpose == "plan" and trial.id not in trials:
            scenario = scenarios[trial.scenario_id]
            part = f"a trial as {trial.persona} of " if scenario.id in shared else ""
            yield f'{part}"{scenario.title}" in {scenario.path}'


def _refuse_changes(header: Header, changes: list[str]) -> None:
    if named := list(dict.fromkeys(changes))[:_MOST_CHANGES_NAMED]:
        message = f"the features, personas or agents have changed since run {header.id}"
        hint = "Undo the change, or start a new run. `anek judge` applies edited checks."
        raise Refused(Problem(message, "\n".join([*(f"- {each}" for each in named), hint])))


def _refuse_changed_flags(saved: Mapping[str, Any], given: Mapping[str, Any]) -> None:
    fixed = [flag.name for flag in FLAGS.values() if flag.lasts == "fixed"]
    fixed += ["save", "update_reference"]
    if changed := [name for name in fixed if name in given and given[name] != saved.get(name)]:
        names = ", ".join(name.replace("_", "-") for name in changed)
        hint = "A resumed run keeps its plan, models and gates. To change them, start a new run."
        raise Refused(Problem(f"--resume cannot change: {names}", hint))
