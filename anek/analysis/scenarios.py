"""Each scenario on each agent, persona by persona."""

from collections.abc import Sequence

from anek.analysis.blame import PersonaTries, blame
from anek.analysis.rates import repetitions_rate, tally
from anek.analysis.results import Cell, ScenarioRow
from anek.analysis.score_table import ScoreTable
from anek.analysis.trials import TrialFacts, grouped


def scenario_rows(trials: Sequence[TrialFacts], scores: ScoreTable) -> list[ScenarioRow]:
    rows = grouped(trials, lambda trial: (trial.scenario.id, trial.agent))
    # With several agents, "everyone" would be taken to mean them too.
    everyone = "every persona" if len({agent for _, agent in rows}) > 1 else "everyone"
    return [_row(own, scores, everyone) for own in rows.values()]


def _row(trials: Sequence[TrialFacts], scores: ScoreTable, everyone: str) -> ScenarioRow:
    personas = grouped(trials, lambda trial: trial.persona)
    first, status = trials[0].scenario, tally(trials).worst
    return ScenarioRow(
        scenario_id=first.id,
        feature=first.feature,
        title=first.title,
        path=first.path,
        line=first.row_line or first.line,
        row=first.row,
        agent=trials[0].agent,
        status=status,
        cells=[_cell(own, scores) for own in personas.values()],
        blame=blame(tuple(map(_evidence, personas.values())), everyone)
        if status == "failed"
        else None,
    )


def _cell(trials: Sequence[TrialFacts], scores: ScoreTable) -> Cell:
    counts = tally(trials)
    return Cell(
        persona=trials[0].persona,
        status=counts.worst,
        flaky=bool(counts.failed) and any(trial.held for trial in trials),
        rate=repetitions_rate(counts),
        scores=scores.spreads(trials) if len(trials) > 1 else {},
        trials=[trial.id for trial in trials],
    )


def _evidence(trials: Sequence[TrialFacts]) -> PersonaTries:
    outcomes = [trial.held for trial in trials]
    return PersonaTries(
        trials[0].persona, outcomes.count(False), len(outcomes) - outcomes.count(None)
    )
