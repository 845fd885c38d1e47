"""`anek run --failed`: tries what the latest run did not pass, as a new run."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from anek.commands.prepare import prepare, refuse_if_all_skipped
from anek.commands.run_header import locate_run, reopen, without_lines
from anek.engine.plan import narrow
from anek.engine.project import Project
from anek.engine.scheduler import Scheduler
from anek.errors import Problem, Refused, counted
from anek.flags import FLAGS
from anek.inputs.text import shown
from anek.records import Begun, Plan, Scenario, Trial, content_digest, talk_digest
from anek.store import is_running, load_run


def rerun_failures(flags: Mapping[str, Any], run_id: str | None) -> Scheduler:
    folder = locate_run(None, flags)
    if is_running(folder):
        raise Refused(Problem("this run is still going", "Wait for it to end.", shown(folder)))
    earlier = load_run(folder)
    header = earlier.header
    if header.hunt:
        hint = "Keep its findings as scenarios with: anek explain --pin FILE"
        raise Refused(Problem(f"the latest run, {header.id}, is a hunt", hint))
    # A trial that --fail-fast left out has no status, and has not passed either.
    failed = [
        trial
        for trial in header.plan.trials
        if trial.purpose == "plan" and earlier.statuses.get(trial.id) not in ("passed", "skipped")
    ]
    if not failed:
        raise Refused(Problem(f"nothing failed in the latest run, {header.id}"))
    kept = {"paths": without_lines(header), "max_cost": header.flags.get("max_cost")}
    settings = reopen(header, {**kept, **flags}, without=("shard", "trial"))
    settings.drop_comparing_gates()
    is_narrowed = any(FLAGS[name].group in ("selection", "plan") for name in flags)
    agents = {agent.name for agent in header.plan.agents}
    begun: list[Begun] = []

    def failures(plan: Plan) -> Plan:
        today = _Scenarios(settings.secrets.scrub(plan.scenarios))
        alike: dict[tuple[str, str, int], list[Trial]] = defaultdict(list)
        for trial in plan.trials:
            alike[trial.scenario_id, trial.persona, trial.repetition].append(trial)
        chosen: set[str] = set()
        gone = []
        once = {scenario.id for scenario in plan.scenarios if scenario.once}
        for old in failed:
            was = earlier.scenarios[old.scenario_id]
            same = [t for id in today.same_as(was) for t in alike[id, old.persona, old.repetition]]
            # An agent that the earlier run did not know is tried on the failures of all.
            again = [t for t in same if t.agent == old.agent or t.agent not in agents]
            chosen.update(t.id for t in again)
            begun.extend(
                Begun(trial=t.id)
                for t in again
                if t.scenario_id in once and earlier.was_sent(old.id)
            )
            gone += [] if same else [was]
        if not chosen or (gone and not is_narrowed):
            count = counted(len(gone or failed), "failed trial")
            first = f'"{gone[0].title}" in {gone[0].path} is gone or changed. ' if gone else ""
            message = f"the plan no longer holds {count} of the latest run"
            raise Refused(Problem(message, f"{first}Run without --failed."))
        return narrow(plan, lambda trial: trial.id in chosen)

    job = prepare(Project(settings), revise=failures)
    refuse_if_all_skipped(settings, job.plan.scenarios, job.project.registry)
    scheduler = job.schedule(job.new_run(run_id, [header.id]))
    for record in begun:
        scheduler.save(record)
    return scheduler


class _Scenarios:
    """Finds a saved scenario among today's, though it was moved, renamed or mended."""

    def __init__(self, scenarios: Sequence[Scenario]) -> None:
        self._by_id = {scenario.id: scenario for scenario in scenarios}
        self._by_content: dict[str, list[str]] = defaultdict(list)
        self._rows_by_talk: dict[tuple[str, str, str], list[str]] = defaultdict(list)
        for each in scenarios:
            self._by_content[content_digest(each)].append(each.id)
            if each.row:
                self._rows_by_talk[each.path, each.name, talk_digest(each)].append(each.id)

    def same_as(self, saved: Scenario) -> list[str]:
        content, in_its_place = content_digest(saved), self._by_id.get(saved.id)
        if in_its_place and content_digest(in_its_place) == content:
            return [saved.id]
        moved = self._by_content[content]
        if saved.row:  # A row's place says nothing, since rows come and go above it.
            return moved or self._rows_by_talk[saved.path, saved.name, talk_digest(saved)]
        return moved + ([saved.id] if in_its_place else [])
