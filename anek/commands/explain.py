"""`anek explain` and `anek run --explain`: picks a run's failures, and experiments on each."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from anek.analysis.analyse import analyse
from anek.analysis.explanation import Explanation, proven_causes
from anek.analysis.trials import grouped
from anek.commands.judge import refuse_unknown_steps
from anek.commands.outputs import write_reports
from anek.commands.prepare import refuse_redacted
from anek.commands.run_header import locate_run, new_header, reopen
from anek.config.settings import Settings, Thresholds
from anek.drivers.protocol import Driver
from anek.engine.project import Project
from anek.engine.scheduler import OwnProgress, Scheduler
from anek.errors import Problem, Refused, Unmeasured, counted
from anek.explain import BUDGET, LIMIT
from anek.explain.case import FailedCase
from anek.explain.choosing import baseline_statuses, failures_to_explain, named_failures
from anek.explain.experiment import Experiment
from anek.explain.parting import difference_of
from anek.explain.pinning import Pinned, pin
from anek.explain.trying import AgentHealth, Tries, is_down
from anek.records import Finding, Run, Scenario, Trial, talk_digest
from anek.secrets import REDACTED
from anek.store import TRIES_FOLDER, RunWriter, load_labels, load_run

NOT_EXPLAINED = "Not every failure was explained"
# Only the failed step is checked again, in words that are given, and a failure is what is sought.
_LEFT_OUT = {"metrics": [], "fresh": False, "fail_fast": False, "skip_judged": False}


def inquiry_into(
    first: str | None, second: str | None, flags: Mapping[str, Any], *, budget: int, limit: int
) -> "Inquiry":
    """Into a saved run. The user has named RUN, TRIAL, both or neither."""
    try:
        run, wanted = load_run(folder := locate_run(first, flags)), second
    except Refused:
        if not first or second:
            raise
        run, wanted = load_run(folder := locate_run(None, flags)), first
        if not any(trial.id.startswith(first) for trial in run.header.plan.trials):
            raise
    chosen = named_failures(run, wanted) if wanted else failures_to_explain(run)
    if not chosen:
        none = "nothing was found" if run.header.hunt else "no trial failed"
        raise Refused(Problem(f"{none} in run {run.header.id}: nothing to explain"))
    project = _project(reopen(run.header, flags))
    drivers = _drivers(chosen[:limit], project.drivers(), moved="agent" in flags)
    return Inquiry(folder, run, chosen, project, drivers, budget=budget, limit=limit)


def inquiry_after(finished: Scheduler, agents: Sequence[object] = ()) -> "Inquiry | None":
    """What --explain asks for, if the run has ended in failures. `agents` are Python objects."""
    run, settings = finished.run, finished.project.settings
    if not settings.explain or run.endings[-1].reason in ("interrupted", "stopped"):
        return None
    if not (failed := [t for t in failures_to_explain(run) if t.id not in run.findings]):
        return None
    project = _project(settings)
    project.models.track_spend(run.spend, lambda _: None)  # Both steps share --max-cost.
    drivers = _drivers(failed[:LIMIT], project.drivers(agents), moved=False)
    inquiry = Inquiry(finished.folder, run, failed, project, drivers, budget=BUDGET, limit=LIMIT)
    inquiry.scheduler.billed_to = finished
    return inquiry


class Inquiry:
    """Building one finds every mistake, and sends nothing. Execute `scheduler`, then `save`."""

    def __init__(
        self,
        folder: Path | None,
        run: Run,
        failures: Sequence[Trial],
        project: Project,
        drivers: Mapping[str, Driver],
        *,
        budget: int,
        limit: int,
    ) -> None:
        self._folder, self._run, self._project, self._budget = folder, run, project, budget
        self._left_out = len(failures[limit:])
        self._cases = _cases(run, failures[:limit], project)
        self._findings: dict[str, Finding] = {}
        self._health: dict[str, AgentHealth] = defaultdict(AgentHealth)
        self._never_answered: list[Finding] = []
        settings, models = project.settings, project.models
        steps = [project.registry[case.scenario.steps[-1].kind] for case in self._cases]
        judge, checker = models.model("judge"), project.voice.meaning.model
        usable = [m for m in (judge, checker) if not (settings.offline or models.unavailable(m))]
        if judge not in usable and all(step.judged for step in steps):
            offline = "these failures need a judge, and this run is offline"
            raise Refused(models.unavailable(judge) or Problem(offline, "Pass --online."))
        self._meaning = project.voice.meaning if checker in usable else None
        stage = project.stage(drivers, (case.scenario for case in self._cases))
        # Our own load must not be taken for a cause.
        self._at_once = 1 if any(step.timing for step in steps) else 2 * stage.slots.count
        plan = run.header.plan.model_copy(update={"scenarios": [], "trials": []})
        header = new_header(settings, plan, models={}, derived_from=[run.header.id])
        tries = folder / TRIES_FOLDER if folder and os.access(folder, os.W_OK) else None
        writer = RunWriter.create(tries, header, settings.secrets)
        called = list(dict.fromkeys(usable))
        self.scheduler = Scheduler(project, writer, self._source, models=called, stage=stage)

    @property
    def announcement(self) -> str:
        most = [tries for case in self._cases if (tries := case.most_tries(self._budget))]
        if not most:
            return "No failure has a wording that can be tried again, so nothing is sent."
        conversations = counted(sum(most), "conversation")
        return f"Trying {counted(len(most), 'failure')} again, in at most {conversations}…"

    @property
    def was_interrupted(self) -> bool:
        return self.scheduler.run.endings[-1].reason == "interrupted"

    def explanation(self) -> Explanation:
        found = proven_causes(self._scrubbed_findings(), self._left_out)
        spend = self.scheduler.run.spend
        return Explanation(**dict(found), run=self._run.header.id, budget=self._budget, spend=spend)

    def require_measured(self) -> None:
        downs = (health.down for health in self._health.values() if health.down)
        errors = (f.message for f in self._findings.values() if f.conclusion == "error")
        if message := next(downs, None) or self.scheduler.stop or next(errors, None):
            raise Unmeasured("agent", self._project.settings.secrets.scrub(str(message)))

    def save(self) -> None:
        """Adds what was found to the run. An error found nothing, so it is left out."""
        records = [f for f in self._scrubbed_findings() if f.conclusion != "error"]
        for record in records:
            self._run.add(record)
        if self._folder and records:
            with closing(RunWriter.reopen(self._folder)) as writer:
                for record in records:
                    writer.append(record)

    def rewrite_reports(self) -> None:
        if self._folder:
            write_reports(analyse(self._run), self._folder, {}, load_labels(self._folder))

    def pin(self, path: Path) -> Pinned:
        """Adds a regression scenario for each fair cause."""
        scrub = self._project.settings.secrets.scrub
        fair = [
            (scrub(finding), scrub(case.saying(finding.failing_lines)))
            for case in self._cases
            if (finding := self._findings.get(case.trial.id))
            and finding.conclusion == "cause"
            and not finding.unfair
        ]
        return pin(fair, path, self._project.read_feature)

    def _scrubbed_findings(self) -> list[Finding]:
        found = [self._findings[c.trial.id] for c in self._cases if c.trial.id in self._findings]
        return self._project.settings.secrets.scrub(found)

    async def _source(self, scheduler: Scheduler) -> None:
        waiting = iter(self._cases)

        async def work() -> None:
            for case in waiting:
                experiment = self._experiment(case, scheduler)
                self._findings[case.trial.id] = finding = await experiment.explain(self._budget)
                self._show_progress()
                if experiment.never_answered:
                    self._never_answered.append(finding)

        self._show_progress()
        async with asyncio.TaskGroup() as group:
            for _ in range(self._at_once):
                group.create_task(work())
        self._tell_broken_scenarios_from_outages()

    def _show_progress(self) -> None:
        done, total = len(self._findings), len(self._cases)
        self.scheduler.own_progress = OwnProgress(done, total, "failures", "looked into")

    def _experiment(self, case: FailedCase, scheduler: Scheduler) -> Experiment:
        project, trial = self._project, case.trial
        persona = project.personas.get(trial.persona)
        rules = project.voice.rule_voice(persona) if persona and persona.rules else None
        return Experiment(
            case,
            difference_of(case, rules, checked=bool(self._meaning)),
            Tries(case, scheduler, self._health[trial.agent], case.most_tries(self._budget)),
            self._meaning,
            vouched=bool(self._run.header.hunt),
        )

    def _tell_broken_scenarios_from_outages(self) -> None:
        for finding in self._never_answered:
            health = self._health[finding.agent]
            if health.answers and not health.down:
                finding.conclusion = "plain_fails"
                finding.message = f"the plain words get no reply either: {finding.message}"
            else:
                finding.message = health.down = health.down or is_down(finding.message)


def _project(settings: Settings) -> Project:
    refuse_redacted(settings)
    return Project(settings.model_copy(update=_LEFT_OUT | {"thresholds": Thresholds()}))


def _cases(run: Run, trials: Sequence[Trial], project: Project) -> list[FailedCase]:
    scenarios, plain = _scenarios(run, trials, project), baseline_statuses(run)
    return [
        FailedCase.of(
            run,
            trial,
            scenarios[trial.scenario_id],
            project.settings.secrets,
            plain_passed=plain.get((trial.scenario_id, trial.agent)) == "passed",
        )
        for trial in trials
    ]


def _scenarios(run: Run, trials: Sequence[Trial], project: Project) -> dict[str, Scenario]:
    """As saved, but with any secret that saving took out, and a @once that was added since."""
    saved = {trial.scenario_id: run.scenarios[trial.scenario_id] for trial in trials}
    refuse_unknown_steps(list(saved.values()), project.registry)
    for path, own in grouped(saved.values(), lambda scenario: scenario.path).items():
        lacking = {each.id for each in own if REDACTED in to_json(each).decode()}
        by_talk = grouped(own, talk_digest)
        with nullcontext() if lacking else suppress(Refused):
            for today in project.scenarios(paths=[path], tags=None, name=[]):
                if today.id in lacking:
                    saved[today.id] = today
                elif today.once:  # It may have been renamed or edited too.
                    same = [today.id, *(each.id for each in by_talk.get(talk_digest(today), ()))]
                    saved |= {id: replace(saved[id], tags=today.tags) for id in same if id in saved}
    return saved


def _drivers(
    trials: Sequence[Trial], by_name: Mapping[str, Driver], *, moved: bool
) -> dict[str, Driver]:
    names = list(dict.fromkeys(trial.agent for trial in trials))
    if moved and len(names) == len(by_name) == 1:
        return dict(zip(names, by_name.values(), strict=True))
    if unknown := [name for name in names if name not in by_name]:
        message = f"the run tested {', '.join(unknown)}, which is not among today's agents"
        raise Refused(Problem(message, "Say where it is now with --agent."))
    return {name: by_name[name] for name in names}
