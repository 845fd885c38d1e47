"""`anek explain`: picks the failures of a saved run, and experiments on each."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from anek.analysis.explanation import Explanation, Finding, group_causes
from anek.commands.executing import started
from anek.commands.prepare import refuse_redacted
from anek.commands.resume import locate_run
from anek.commands.run_header import reopen
from anek.config.settings import DEFAULT_CONCURRENCY, Settings, Thresholds
from anek.drivers.choosing import choose_drivers
from anek.drivers.protocol import Driver
from anek.engine.converse import Stage
from anek.engine.grade import Grader
from anek.engine.slots import Slots
from anek.errors import Problem, Refused, did_you_mean
from anek.explain.case import Case
from anek.explain.experiment import Experiment
from anek.explain.pinning import Cause, Pinned, pin
from anek.features.loading import load_scenarios
from anek.llm.models import Models
from anek.personas import Persona
from anek.records import BASELINE, Run, Scenario, Trial
from anek.secrets import REDACTED
from anek.steps.registry import Registry, load_registry
from anek.store import load_run
from anek.voice.simulated_user import SimulatedUser
from anek.voice.voice import Voice


def find_failures(
    first: str | None, second: str | None, flags: Mapping[str, Any]
) -> tuple[Run, list[Trial]]:
    """A run and its failed trials, from RUN, TRIAL, both or neither."""
    try:
        run, wanted = load_run(locate_run(first, flags)), second
    except Refused:
        if not first or second:
            raise
        run, wanted = load_run(locate_run(None, flags)), first
        if not any(trial.id.startswith(first) for trial in run.header.plan.trials):
            raise
    failed = [trial for trial in run.header.plan.trials if run.result(trial).status == "failed"]
    if not wanted:
        # Where the baseline failed too, wording is the least likely cause, so those come last.
        plain = {(t.scenario_id, t.agent) for t in failed if t.persona == BASELINE}
        return run, sorted(failed, key=lambda trial: (trial.scenario_id, trial.agent) in plain)
    if chosen := [trial for trial in failed if trial.id.startswith(wanted)]:
        return run, chosen
    hint = did_you_mean(wanted, (trial.id for trial in failed)) if failed else None
    raise Refused(Problem(f'run {run.header.id} has no failed trial "{wanted}"', hint))


class Inquiry:
    """Building one finds every mistake, and sends nothing."""

    def __init__(self, run: Run, trials: Sequence[Trial], flags: Mapping[str, Any]) -> None:
        self._run = run
        # Only the failed step is checked again, so the run's scoring is left out.
        settings = reopen(run.header, flags, without=("skip_judged",))
        settings.metrics, settings.thresholds = [], Thresholds()
        refuse_redacted(settings)
        self.settings = settings
        self._models = Models(settings)
        self._registry = load_registry(settings)
        scenarios = _scenarios(run, trials, settings, self._registry)
        self.cases = [
            Case.of(t, scenarios[t.scenario_id], run.transcripts[t.id], run.gradings[t.id])
            for t in trials
        ]
        judge, voice = self._models.model("judge"), self._models.model("voice")
        self._grader = Grader(settings, self._registry, judge)
        missing = self._models.unavailable(judge)
        self._has_judge = not settings.offline and not missing
        if not self._has_judge and all(
            self._registry[c.scenario.steps[-1].kind].judged for c in self.cases
        ):
            offline = Problem(
                "these failures need a judge, and this run is offline", "Pass --online."
            )
            raise Refused(missing or offline)
        self._stage = Stage(
            # Every line is sent exactly, so a persona is needed only by name.
            {t.persona: Persona(name=t.persona, description=t.persona) for t in trials},
            _drivers(trials, choose_drivers(settings, self._models), moved="agent" in flags),
            Voice(settings, voice),
            SimulatedUser(settings, voice),
            Slots(settings.concurrency or DEFAULT_CONCURRENCY),
        )

    async def explain(
        self, *, budget: int, left_out: int, on_finding: Callable[[Finding], object]
    ) -> Explanation:
        is_timed = any(self._registry[case.scenario.steps[-1].kind].timing for case in self.cases)
        # Our own load must not be taken for a cause.
        at_once = asyncio.Semaphore(1 if is_timed else 2 * self._stage.slots.count)

        async def explain(case: Case) -> Finding:
            async with at_once:
                experiment = Experiment(case, self._stage, self._grader)
                finding = await experiment.explain(budget=budget, ask_meaning=self._has_judge)
            finding = self.settings.secrets.scrub(finding)
            on_finding(finding)
            return finding

        called = [self._models.model("judge")] if self._has_judge else []
        async with started(self._models, called, self._stage, self._grader):
            findings = await asyncio.gather(*map(explain, self.cases))
        return Explanation(
            run=self._run.header.id,
            budget=budget,
            causes=group_causes(findings),
            findings=findings,
            left_out=left_out,
            spend=self._models.spend(),
        )

    def pin(self, explanation: Explanation, path: Path) -> Pinned:
        """Adds a regression scenario for each fair cause."""
        pairs = zip(self.cases, explanation.findings, strict=True)
        scrub = self.settings.secrets.scrub
        fair = [
            Cause(
                finding,
                smallest=scrub(case.saying(finding.failing_lines)),
                readable=scrub(case.saying(finding.phrase_lines)),
            )
            for case, finding in pairs
            if finding.conclusion == "cause" and finding.same_meaning is not False
        ]

        def read(draft: Path) -> list[Scenario]:
            only = {"paths": [str(draft)], "tags": None, "name": []}
            return load_scenarios(self.settings.model_copy(update=only), self._registry, None)

        return pin(fair, path, read)


def _scenarios(
    run: Run, trials: Sequence[Trial], settings: Settings, registry: Registry
) -> dict[str, Scenario]:
    """As they were saved. One that lost a secret in saving is read from its file again."""
    scenarios = {trial.scenario_id: run.scenarios[trial.scenario_id] for trial in trials}
    kinds = {step.kind for scenario in scenarios.values() for step in scenario.steps}
    if unknown := sorted(kind for kind in kinds if kind not in registry):
        message = f"the run used a step that is no longer defined: {', '.join(unknown)}"
        raise Refused(Problem(message, "Name its file under plugins: in the config."))
    if lacking := {id for id, each in scenarios.items() if REDACTED in to_json(each).decode()}:
        read = load_scenarios(settings, registry, None)
        scenarios |= {scenario.id: scenario for scenario in read if scenario.id in lacking}
    return scenarios


def _drivers(
    trials: Sequence[Trial], drivers: Sequence[Driver], *, moved: bool
) -> dict[str, Driver]:
    by_name = {driver.agent.name: driver for driver in drivers}
    names = list(dict.fromkeys(trial.agent for trial in trials))
    if moved and len(names) == len(drivers) == 1:
        return {names[0]: drivers[0]}
    if unknown := [name for name in names if name not in by_name]:
        message = f"the run tested {', '.join(unknown)}, which is not among today's agents"
        raise Refused(Problem(message, "Say where it is now with --agent."))
    return {name: by_name[name] for name in names}
