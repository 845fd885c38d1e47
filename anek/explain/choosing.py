"""Which failures of a run are explained, and in what order."""

from anek.records import BASELINE, Run, Status, Trial


def failures_to_explain(run: Run) -> list[Trial]:
    """Those whose wording is most likely the cause come first."""
    failed = [t for t in run.header.plan.trials if not t.of and run.status(t.id) == "failed"]
    plain = baseline_statuses(run)

    def rank(trial: Trial) -> tuple[bool, bool]:
        cannot_be_tried = trial.persona == BASELINE or run.scenarios[trial.scenario_id].once
        return cannot_be_tried, plain.get((trial.scenario_id, trial.agent)) == "failed"

    return sorted(failed, key=rank)


def baseline_statuses(run: Run) -> dict[tuple[str, str], Status]:
    """By scenario and agent. One failure stands for all repetitions."""
    statuses: dict[tuple[str, str], Status] = {}
    for trial in run.header.plan.trials:
        place = trial.scenario_id, trial.agent
        if trial.persona == BASELINE and not trial.of and statuses.get(place) != "failed":
            statuses[place] = run.status(trial.id)
    return statuses
