"""Which failures of a run are explained, and in what order."""

from anek.analysis.explanation import open_to_explain
from anek.errors import Problem, Refused, did_you_mean
from anek.records import BASELINE, Run, Status, Trial


def failures_to_explain(run: Run) -> list[Trial]:
    """Those whose wording is most likely the cause come first."""
    plain = baseline_statuses(run)

    def rank(trial: Trial) -> tuple[bool, bool]:
        cannot_be_tried = trial.persona == BASELINE or run.scenarios[trial.scenario_id].once
        return cannot_be_tried, plain.get((trial.scenario_id, trial.agent)) == "failed"

    return sorted(open_to_explain(run), key=rank)


def named_failures(run: Run, start_of_id: str) -> list[Trial]:
    """A follow-up try stands for the trial that it repeats."""
    failed = [trial for trial in run.header.plan.trials if run.status(trial.id) == "failed"]
    named = {trial.of or trial.id for trial in failed if trial.id.startswith(start_of_id)}
    exact = [trial for trial in failed if trial.id == start_of_id and not trial.of]
    if chosen := exact or [trial for trial in failed if trial.id in named]:
        return chosen
    hint = did_you_mean(start_of_id, (t.id for t in failed if not t.of)) if failed else None
    raise Refused(Problem(f'run {run.header.id} has no failed trial "{start_of_id}"', hint))


def baseline_statuses(run: Run) -> dict[tuple[str, str], Status]:
    """By scenario and agent. One failure stands for all repetitions."""
    statuses: dict[tuple[str, str], Status] = {}
    for trial in run.header.plan.trials:
        place = trial.scenario_id, trial.agent
        if trial.persona == BASELINE and not trial.of and statuses.get(place) != "failed":
            statuses[place] = run.status(trial.id)
    return statuses
