"""One agent over all of its trials: its rate, scores, latency and usage."""

from collections.abc import Sequence
from statistics import fmean, median, quantiles

from anek.analysis.figures import AgentRow, Latency
from anek.analysis.rates import overall_rate
from anek.analysis.score_table import ScoreTable
from anek.analysis.trials import TrialFacts
from anek.records import Agent, Usage, total_usage


def agent_row(agent: Agent, trials: Sequence[TrialFacts], scores: ScoreTable) -> AgentRow:
    used = [usage for trial in trials for usage in trial.usages]
    usages = (Usage(input_tokens=own[0], output_tokens=own[1], cost_usd=own[2]) for own in used)
    return AgentRow(
        **dict(agent),
        rate=overall_rate(trials),
        scores=scores.rows(trials),
        latency=_latency([turn for trial in trials for turn in trial.times]),
        usage=total_usage(usages) if used else None,
    )


def _latency(turns: Sequence[tuple[float, float | None]]) -> Latency | None:
    if not turns:
        return None
    times = [latency for latency, _ in turns]
    firsts = [first for _, first in turns if first is not None]
    return Latency(
        turns=len(times),
        mean_ms=fmean(times),
        p50_ms=median(times),
        p95_ms=quantiles(times, n=20, method="inclusive")[-1] if times[1:] else times[0],
        max_ms=max(times),
        first_token_p50_ms=median(firsts) if firsts else None,
    )
