"""Each scenario on each agent, persona by persona."""

from collections.abc import Sequence

from anek.analysis.blame import Evidence, blame
from anek.analysis.rates import repetitions_rate, tally
from anek.analysis.results import Cell, ScenarioRow
from anek.analysis.scores import Scores
from anek.analysis.trials import grouped, held
from anek.analysis.wording import title
from anek.records import TrialResult


def scenario_rows(trials: Sequence[TrialResult], scores: Scores) -> list[ScenarioRow]:
    rows = grouped(trials, lambda trial: (trial.scenario_id, trial.agent))
    return [_row(own, scores) for own in rows.values()]


def _row(trials: Sequence[TrialResult], scores: Scores) -> ScenarioRow:
    personas = grouped(trials, lambda trial: trial.persona)
    first, status = trials[0], tally(trials).worst
    return ScenarioRow(
        scenario_id=first.scenario_id,
        feature=first.feature,
        title=title(first),
        path=first.path,
        line=first.line,
        row=first.row,
        agent=first.agent,
        status=status,
        cells=[_cell(own, scores) for own in personas.values()],
        blame=blame(tuple(map(_evidence, personas.values()))) if status == "failed" else None,
    )


def _cell(trials: Sequence[TrialResult], scores: Scores) -> Cell:
    counts = tally(trials)
    return Cell(
        persona=trials[0].persona,
        status=counts.worst,
        flaky=bool(counts.failed) and any(map(held, trials)),
        rate=repetitions_rate(counts),
        scores=scores.spreads(trials) if len(trials) > 1 else {},
        trials=[trial.id for trial in trials],
    )


def _evidence(trials: Sequence[TrialResult]) -> Evidence:
    outcomes = [held(trial) for trial in trials]
    return Evidence(trials[0].persona, outcomes.count(False), len(outcomes) - outcomes.count(None))
