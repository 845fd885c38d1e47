"""`anek explain`: picks the failures of a saved run, and experiments on each."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from anek.analysis.analyse import analyse
from anek.analysis.explanation import Explanation, proven_causes
from anek.commands.judge import refuse_unknown_steps
from anek.commands.outputs import write_reports
from anek.commands.prepare import refuse_redacted
from anek.commands.run_header import locate_run, new_header, reopen
from anek.config.settings import Thresholds
from anek.drivers.protocol import Driver
from anek.engine.project import Project
from anek.engine.scheduler import Scheduler
from anek.errors import Problem, Refused, did_you_mean
from anek.explain.case import FailedCase
from anek.explain.experiment import Experiment
from anek.explain.pinning import Cause, Pinned, pin
from anek.records import BASELINE, Finding, Run, Scenario, Trial
from anek.secrets import REDACTED
from anek.store import TRIES_FOLDER, RunWriter, load_labels, load_run


def find_failures(
    first: str | None, second: str | None, flags: Mapping[str, Any]
) -> tuple[Path, Run, list[Trial]]:
    """A run with its folder and its failed trials, from RUN, TRIAL, both or neither."""
    try:
        run, wanted = load_run(folder := locate_run(first, flags)), second
    except Refused:
        if not first or second:
            raise
        run, wanted = load_run(folder := locate_run(None, flags)), first
        if not any(trial.id.startswith(first) for trial in run.header.plan.trials):
            raise
    failed = [trial for trial in run.header.plan.trials if run.status(trial.id) == "failed"]
    if not wanted:
        # Where the baseline failed too, wording is the least likely cause, so those come last.
        plain = {(t.scenario_id, t.agent) for t in failed if t.persona == BASELINE}
        return folder, run, sorted(failed, key=lambda t: (t.scenario_id, t.agent) in plain)
    if chosen := [trial for trial in failed if trial.id.startswith(wanted)]:
        return folder, run, chosen
    hint = did_you_mean(wanted, (trial.id for trial in failed)) if failed else None
    raise Refused(Problem(f'run {run.header.id} has no failed trial "{wanted}"', hint))


class Inquiry:
    """Building one finds every mistake, and sends nothing. Execute `scheduler`, then conclude."""

    def __init__(
        self,
        folder: Path | None,
        run: Run,
        trials: Sequence[Trial],
        flags: Mapping[str, Any],
        budget: int,
    ) -> None:
        self._folder, self._run, self._budget = folder, run, budget
        # Only the failed step is checked again, so the run's scoring is left out.
        settings = reopen(run.header, flags, without=("skip_judged",))
        settings.metrics, settings.thresholds = [], Thresholds()
        refuse_redacted(settings)
        self._project = project = Project(settings)
        scenarios = _scenarios(run, trials, project)
        self.cases = [
            FailedCase.of(t, scenarios[t.scenario_id], run.transcripts[t.id], run.gradings[t.id])
            for t in trials
        ]
        self._findings: dict[str, Finding] = {}
        failed_steps = [project.registry[case.scenario.steps[-1].kind] for case in self.cases]
        judge = project.models.model("judge")
        missing = project.models.unavailable(judge)
        self._has_judge = not settings.offline and not missing
        if not self._has_judge and all(step.judged for step in failed_steps):
            offline = Problem(
                "these failures need a judge, and this run is offline", "Pass --online."
            )
            raise Refused(missing or offline)
        drivers = _drivers(trials, project.drivers(), moved="agent" in flags)
        stage = project.stage(drivers, (case.scenario for case in self.cases))
        # Our own load must not be taken for a cause.
        self._at_once = 1 if any(step.timing for step in failed_steps) else 2 * stage.slots.count
        plan = run.header.plan.model_copy(update={"scenarios": [], "trials": []})
        header = new_header(settings, plan, models={}, derived_from=[run.header.id])
        tries = folder / TRIES_FOLDER if folder and os.access(folder, os.W_OK) else None
        writer = RunWriter.create(tries, header, settings.secrets)
        called = [judge] if self._has_judge else []
        self.scheduler = Scheduler(project, writer, self._source, models=called, stage=stage)

    async def _source(self, scheduler: Scheduler) -> None:
        waiting = iter(self.cases)

        async def work() -> None:
            for case in waiting:
                self._findings[case.trial.id] = await Experiment(case, scheduler).explain(
                    budget=self._budget, ask_meaning=self._has_judge
                )

        async with asyncio.TaskGroup() as group:
            for _ in range(self._at_once):
                group.create_task(work())

    def conclude(self, left_out: int = 0) -> Explanation:
        if len(self._findings) < len(self.cases):
            raise self.scheduler.stop or KeyboardInterrupt
        scrub = self._project.settings.secrets.scrub
        findings = scrub([self._findings[case.trial.id] for case in self.cases])
        if self._folder:
            with closing(RunWriter.reopen(self._folder)) as writer:
                for finding in findings:
                    writer.append(finding)
            write_reports(analyse(writer.run), self._folder, {}, load_labels(self._folder))
        return Explanation(
            run=self._run.header.id,
            budget=self._budget,
            **dict(proven_causes(findings, left_out)),
            spend=self.scheduler.run.spend,
        )

    def pin(self, explanation: Explanation, path: Path) -> Pinned:
        """Adds a regression scenario for each fair cause."""
        pairs = zip(self.cases, explanation.findings, strict=True)
        scrub = self._project.settings.secrets.scrub
        fair = [
            Cause(
                finding,
                smallest=scrub(case.saying(finding.failing_lines)),
                readable=scrub(case.saying(finding.failing_lines)),
            )
            for case, finding in pairs
            if finding.conclusion == "cause" and finding.same_meaning is not False
        ]
        return pin(fair, path, self._project.read_feature)


def _scenarios(run: Run, trials: Sequence[Trial], project: Project) -> dict[str, Scenario]:
    """As they were saved. One that lost a secret in saving is read from its file again."""
    scenarios = {trial.scenario_id: run.scenarios[trial.scenario_id] for trial in trials}
    refuse_unknown_steps(list(scenarios.values()), project.registry)
    if lacking := {id for id, each in scenarios.items() if REDACTED in to_json(each).decode()}:
        read = project.scenarios()
        scenarios |= {scenario.id: scenario for scenario in read if scenario.id in lacking}
    return scenarios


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
