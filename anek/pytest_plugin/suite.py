"""The one run behind all of a session's feature tests."""

from collections.abc import Sequence
from pathlib import Path

from anek.analysis.analyse import analyse
from anek.analysis.results import Results
from anek.cli.watching import watch
from anek.commands.outputs import write_reports
from anek.commands.prepare import Job, prepare, refuse_if_all_skipped
from anek.config.settings import Settings
from anek.engine.plan import chosen_personas, make_plan, narrow
from anek.engine.project import Project
from anek.errors import Problem, Refused, Unmeasured
from anek.inputs.text import shown
from anek.records import Gates, Run, Scenario, Trial, TrialResult


class Suite:
    """Lists each file's trials, then runs the ones that pytest selected, all at once."""

    def __init__(self, settings: Settings, outputs: dict[str, Path], run_id: str | None) -> None:
        self.settings = settings
        self._outputs = outputs
        self._run_id = run_id
        self._project = Project(settings)
        self._personas = self._project.personas
        self._chosen = set(chosen_personas(settings, self._personas))
        self.agents = [driver.agent for driver in self._project.drivers().values()]
        self._listed: dict[str, tuple[Scenario, Trial]] = {}
        self._selected: set[str] = set()
        self._planned: set[str] = set()
        self._job: Job | None = None
        self._run: Run | None = None
        self.allowed_failures: set[str] = set()
        self.results: Results | None = None
        self.notes: list[str] = []
        self.has_refused_a_file = False
        self.breakdown: str | None = None
        """Why there are no results."""
        self.trouble: str | None = None
        """What went wrong with the run as a whole, until a test has reported it."""

    def trials_in(self, file: Path) -> list[tuple[Scenario, Trial]]:
        try:
            scenarios = {
                scenario.id: scenario
                for scenario in self._project.scenarios(self._personas, paths=[shown(file)])
                if not (self._chosen and scenario.personas) or self._chosen & {*scenario.personas}
            }
            if not scenarios:
                return []
            plan = make_plan(self.settings, list(scenarios.values()), self._personas, self.agents)
        except Refused:
            self.has_refused_a_file = True
            raise
        listed = {trial.id: (scenarios[trial.scenario_id], trial) for trial in plan.trials}
        self._listed |= listed
        return list(listed.values())

    def select(self, trials: Sequence[Trial]) -> None:
        """Finds every mistake that is left, such as a missing key. Nothing is sent."""
        ids, scenario_ids = {t.id for t in trials}, {t.scenario_id for t in trials}
        settings, self._selected = self.settings, ids
        settings.paths = list(dict.fromkeys(self._listed[t.id][0].path for t in trials))
        # Saved with the run, so that `anek run --resume` and `--failed` find the same files.
        settings.flags["paths"] = settings.paths
        if settings.update_reference:
            self._refuse_part_of_the_tries(trials)
        if sum(trial.scenario_id in scenario_ids for _, trial in self._listed.values()) > len(ids):
            asked = settings.gates
            settings.drop_comparing_gates()
            if settings.gates != asked:
                self.notes.append(
                    "Only some trials of a scenario were selected, "
                    "so the gates that compare personas or agents were not applied."
                )
        self._job = prepare(self._project, revise=lambda plan: narrow(plan, lambda t: t.id in ids))
        self._planned = {trial.id for trial in self._job.plan.trials}
        refuse_if_all_skipped(settings, self._job.plan.scenarios, self._project.registry)

    def _refuse_part_of_the_tries(self, trials: Sequence[Trial]) -> None:
        cells = {(trial.scenario_id, trial.persona) for trial in trials}
        if len(trials) < len(cells) * self.settings.repeat:
            message = "--update-reference would record only part of a scenario's tries"
            raise Refused(Problem(message, "Select all of its repetitions."))

    @property
    def has_gates(self) -> bool:
        scenarios = self._job.plan.scenarios if self._job else []
        return self.settings.gates != Gates() or any(s.pass_rate is not None for s in scenarios)

    @property
    def has_begun(self) -> bool:
        return bool(self.results or self.breakdown)

    def run(self) -> None:
        assert self._job
        # Stands if anything cuts the run short, so that no later test starts it again.
        self.breakdown = "the run broke off: see the first of its tests"
        try:
            scheduler = self._job.schedule(self._job.new_run(self._run_id))
            watch(scheduler)
        except (Refused, Unmeasured) as error:
            self.breakdown = str(error)
            return
        self.results, self.breakdown = (results := analyse(scheduler.run)), None
        self._run = scheduler.run
        self.allowed_failures = set(results.allowed_failures)
        self.notes = [results.headline, *results.notes, *self.notes]
        if results.drafts and not results.summary.total:
            self.trouble = results.headline
        if results.fault:
            self.trouble = f"The run stopped: {results.fault.message}"
        try:
            write_reports(results, scheduler.folder, self._outputs)
        except Unmeasured as error:
            self.trouble = str(error)
        else:
            if scheduler.folder:
                self.notes.append(f"Report: {shown(scheduler.folder / 'report.html')}")

    def is_unmatched(self, trial: Trial) -> bool:
        """Whether it left the plan, since no real message matches its scenario."""
        plan = self._job.plan if self._job else None
        return bool(plan and trial.persona in plan.pooled and trial.id not in self._planned)

    def has_passed(self, trial: Trial) -> bool:
        """Known without reading the trial from disk."""
        return bool(self._run and self._run.statuses.get(trial.id) == "passed")

    def result(self, trial: Trial) -> TrialResult | None:
        return self._run.result(trial) if self._run and trial.id in self._selected else None
