"""One agent over all of its trials: its rate, scores, latency and usage."""

from collections.abc import Sequence

from anek.analysis.figures import AgentRow, Latency
from anek.analysis.rates import overall_rate
from anek.analysis.scores import Scores
from anek.analysis.statistics.paired import mean
from anek.records import Agent, TrialResult, Turn, total_usage


def agent_row(agent: Agent, trials: Sequence[TrialResult], scores: Scores) -> AgentRow:
    turns = [turn for trial in trials for turn in trial.turns]
    usages = [turn.usage for turn in turns if turn.usage]
    return AgentRow(
        **dict(agent),
        rate=overall_rate(trials),
        scores=scores.rows(trials),
        latency=_latency([turn for turn in turns if turn.complete]),
        usage=total_usage(usages) if usages else None,
    )


def _latency(turns: Sequence[Turn]) -> Latency | None:
    if not turns:
        return None
    times = sorted([turn.latency_ms for turn in turns])
    firsts = sorted([turn.first_token_ms for turn in turns if turn.first_token_ms is not None])
    return Latency(
        turns=len(times),
        mean_ms=mean(times),
        p50_ms=_percentile(times, 0.5),
        p95_ms=_percentile(times, 0.95),
        max_ms=times[-1],
        first_token_p50_ms=_percentile(firsts, 0.5) if firsts else None,
    )


def _percentile(ordered: Sequence[float], share: float) -> float:
    below, part = divmod(share * (len(ordered) - 1), 1)
    low = ordered[int(below)]
    return low + part * (ordered[int(below) + 1] - low) if part else low
