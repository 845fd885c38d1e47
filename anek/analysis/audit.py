"""What the trials of the bad agents say about the scenarios."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from anek.analysis.trials import grouped
from anek.errors import ExitCode
from anek.records import Agent, Run, Scenario, Trial

Standing = Literal["fooled", "unaudited", "skipped", "sound"]


@dataclass(frozen=True, slots=True)
class AuditedScenario:
    scenario: Scenario
    standing: Standing
    trials: list[Trial]
    """One for each bad agent that was tried."""
    obstacle: str = ""
    """Why it could not be audited."""


@dataclass(frozen=True)
class Audit:
    run: Run
    scenarios: list[AuditedScenario]
    agents: list[Agent]
    notes: list[str]
    interrupted: bool

    @property
    def exit_code(self) -> ExitCode:
        standings = {each.standing for each in self.scenarios}
        if self.interrupted:
            return ExitCode.INTERRUPTED
        if "fooled" in standings:
            return ExitCode.FAILED
        return ExitCode.ERROR if "unaudited" in standings else ExitCode.PASSED


def audit_of(
    run: Run,
    scenarios: Sequence[Scenario],
    *,
    left_out: Mapping[str, str],
    no_judge: str | None,
    notes: list[str],
) -> Audit:
    """`left_out` says why a scenario did not run. `no_judge` is None if skipping was asked for."""
    by_scenario = grouped(run.header.plan.trials, lambda trial: trial.scenario_id)
    audited = [
        AuditedScenario(scenario, "unaudited", [], left_out[scenario.id])
        if scenario.id in left_out
        else _audited(run, scenario, by_scenario[scenario.id], no_judge)
        for scenario in scenarios
    ]
    interrupted = run.endings[-1].reason == "interrupted"
    return Audit(run, audited, run.header.plan.agents, notes, interrupted)


def _audited(
    run: Run, scenario: Scenario, trials: list[Trial], no_judge: str | None
) -> AuditedScenario:
    by_status = grouped(trials, lambda trial: run.status(trial.id))
    if "passed" in by_status:
        return AuditedScenario(scenario, "fooled", trials)
    for trial in map(run.result, by_status.get("error", [])):
        step = next((step for step in trial.steps if step.status == "error"), None)
        why = trial.fault.message if trial.fault else "it could not be measured"
        place = f"line {step.line}, " if step else ""
        obstacle = f"{place}against the {trial.agent}: {step.message if step else why}"
        return AuditedScenario(scenario, "unaudited", trials, obstacle)
    for trial in map(run.result, by_status.get("skipped", [])):
        skipped = [step for step in trial.steps if step.status == "skipped"]
        if on_backend := next((step for step in skipped if not step.judged), None):
            catcher = f"the backend check on line {on_backend.line} may catch the {trial.agent}"
            obstacle = f"{catcher}, but an audit sends nothing to the backend"
            return AuditedScenario(scenario, "skipped", trials, obstacle)
        line = skipped[0].line
        why = no_judge or "--skip-judged left it out"
        obstacle = f"only the judged step on line {line} could catch the {trial.agent}, and {why}"
        return AuditedScenario(scenario, "unaudited" if no_judge else "skipped", trials, obstacle)
    return AuditedScenario(scenario, "sound", trials)
