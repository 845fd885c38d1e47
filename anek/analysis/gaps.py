"""Each persona on one agent, and its gap to the baseline."""

from collections.abc import Callable, Sequence

from anek.analysis.figures import Difference
from anek.analysis.rates import overall_rate, tally
from anek.analysis.results import PersonaRow
from anek.analysis.scores import Scores
from anek.analysis.statistics.paired import paired_difference
from anek.analysis.trials import grouped, held, unknown
from anek.records import BASELINE, TrialResult

Outcome = Callable[[TrialResult], bool | None]


def persona_rows(
    trials: Sequence[TrialResult], personas: Sequence[str], scores: Scores
) -> list[PersonaRow]:
    """From the trials of one agent."""
    by_persona = grouped(trials, lambda trial: trial.persona)
    gaps = persona_gaps(trials)
    return [
        _row(by_persona[persona], scores, gaps.get(persona))
        for persona in personas
        if persona in by_persona
    ]


def persona_gaps(trials: Sequence[TrialResult]) -> dict[str, Difference]:
    return _gaps(trials, of_baseline=held, of_persona=held)


def kindest_gaps(trials: Sequence[TrialResult]) -> dict[str, Difference]:
    """The gaps if every error had gone the persona's way."""
    return _gaps(
        trials,
        of_baseline=lambda trial: False if unknown(trial) else held(trial),
        of_persona=lambda trial: True if unknown(trial) else held(trial),
    )


def _row(trials: Sequence[TrialResult], scores: Scores, gap: Difference | None) -> PersonaRow:
    failed = [trial for trial in trials if trial.status == "failed"]
    return PersonaRow(
        persona=trials[0].persona,
        agent=trials[0].agent,
        status=tally(trials).worst,
        rate=overall_rate(trials),
        turns=sum([len(trial.turns) for trial in trials]),
        failed_steps=sum(step.status == "failed" for trial in failed for step in trial.steps),
        scores=scores.rows(trials),
        gap=gap,
    )


def _gaps(
    trials: Sequence[TrialResult], *, of_baseline: Outcome, of_persona: Outcome
) -> dict[str, Difference]:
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


def _scenario_rates(trials: Sequence[TrialResult], outcome: Outcome) -> dict[str, float]:
    outcomes: dict[str, list[bool]] = {}
    for trial in trials:
        if (passed := outcome(trial)) is not None:
            outcomes.setdefault(trial.scenario_id, []).append(passed)
    return {scenario: sum(own) / len(own) for scenario, own in outcomes.items()}
