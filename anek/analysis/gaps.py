"""Each persona on one agent, and its gap to the baseline."""

from collections.abc import Callable, Sequence

from anek.analysis.figures import PairedDifference
from anek.analysis.rates import overall_rate, tally
from anek.analysis.results import PersonaRow
from anek.analysis.score_table import ScoreTable
from anek.analysis.statistics.paired import paired_difference
from anek.analysis.trials import TrialFacts, grouped
from anek.records import BASELINE

Outcome = Callable[[TrialFacts], bool | None]


def persona_rows(
    trials: Sequence[TrialFacts], personas: Sequence[str], scores: ScoreTable
) -> list[PersonaRow]:
    """From the trials of one agent."""
    by_persona = grouped(trials, lambda trial: trial.persona)
    gaps = persona_gaps(trials)
    return [
        _row(by_persona[persona], scores, gaps.get(persona))
        for persona in personas
        if persona in by_persona
    ]


def persona_gaps(trials: Sequence[TrialFacts]) -> dict[str, PairedDifference]:
    return _gaps(trials, of_baseline=lambda trial: trial.held, of_persona=lambda trial: trial.held)


def kindest_gaps(trials: Sequence[TrialFacts]) -> dict[str, PairedDifference]:
    """The gaps if every error had gone the persona's way."""
    return _gaps(
        trials,
        of_baseline=lambda trial: False if trial.unknown else trial.held,
        of_persona=lambda trial: True if trial.unknown else trial.held,
    )


def _row(
    trials: Sequence[TrialFacts], scores: ScoreTable, gap: PairedDifference | None
) -> PersonaRow:
    return PersonaRow(
        persona=trials[0].persona,
        agent=trials[0].agent,
        status=tally(trials).worst,
        rate=overall_rate(trials),
        turns=sum([len(trial.voices) for trial in trials]),
        failed_steps=sum(trial.failed_steps for trial in trials),
        scores=scores.rows(trials),
        gap=gap,
    )


def _gaps(
    trials: Sequence[TrialFacts], *, of_baseline: Outcome, of_persona: Outcome
) -> dict[str, PairedDifference]:
    by_persona = grouped(trials, lambda trial: trial.persona)
    if BASELINE not in by_persona:
        return {}
    baseline = _scenario_rates(by_persona[BASELINE], of_baseline)
    pairs = {
        persona: [
            (baseline[scenario], rate)
            for scenario, rate in _scenario_rates(own, of_persona).items()
            if scenario in baseline
        ]
        for persona, own in by_persona.items()
        if persona != BASELINE
    }
    tests = sum(map(bool, pairs.values()))
    return {persona: paired_difference(persona, own, tests=tests) for persona, own in pairs.items()}


def _scenario_rates(trials: Sequence[TrialFacts], outcome: Outcome) -> dict[str, float]:
    outcomes: dict[str, list[bool]] = {}
    for trial in trials:
        if (passed := outcome(trial)) is not None:
            outcomes.setdefault(trial.scenario.id, []).append(passed)
    return {scenario: sum(own) / len(own) for scenario, own in outcomes.items()}
