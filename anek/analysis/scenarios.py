"""Each scenario on each agent, persona by persona."""

from collections.abc import Sequence, Set

from anek.analysis.blame import PersonaTries, blame, proven_blame
from anek.analysis.rates import repetitions_rate, tally
from anek.analysis.results import Blame, Cell, ScenarioRow
from anek.analysis.score_table import ScoreTable
from anek.analysis.trials import TrialFacts, grouped


def scenario_rows(
    trials: Sequence[TrialFacts], scores: ScoreTable, traced: Set[str]
) -> list[ScenarioRow]:
    """`traced` holds the failed trials that `anek explain` put down to a fair wording."""
    rows = grouped(trials, lambda trial: (trial.scenario.id, trial.agent))
    # With several agents, "everyone" would be taken to mean them too.
    everyone = "every persona" if len({agent for _, agent in rows}) > 1 else "everyone"
    return [_row(own, scores, everyone, traced) for own in rows.values()]


def _row(
    trials: Sequence[TrialFacts], scores: ScoreTable, everyone: str, traced: Set[str]
) -> ScenarioRow:
    personas = grouped(trials, lambda trial: trial.persona)
    first, status = trials[0].scenario, tally(trials).worst
    found = blame_of(trials, everyone) if status == "failed" else None
    if found and found.kind in ("unclear", "flaky"):
        failures = (trial.id for trial in trials if trial.status == "failed")
        found = proven_blame(found.personas) if all(id in traced for id in failures) else found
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
        blame=found,
    )


def blame_of(trials: Sequence[TrialFacts], everyone: str = "everyone") -> Blame | None:
    """Of one scenario on one agent. Follow-up tries are evidence too."""
    personas = grouped(trials, lambda trial: trial.persona)
    return blame(tuple(map(_evidence, personas.values())), everyone, once=trials[0].scenario.once)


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
    outcomes = [each.held for trial in trials for each in (trial, *trial.follow_ups)]
    return PersonaTries(
        trials[0].persona, outcomes.count(False), len(outcomes) - outcomes.count(None)
    )
