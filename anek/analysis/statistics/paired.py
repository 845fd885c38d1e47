"""Differences between two sides, with the scenario as the unit.

Trials of one scenario pass and fail together, so counting each as evidence names false winners.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import fsum, sqrt
from random import Random
from statistics import NormalDist, fmean

from anek.analysis.figures import Finding, Interval, PairedDifference
from anek.analysis.statistics.proportions import ALPHA, TOLERANCE
from anek.analysis.statistics.student import t_critical

RESAMPLES = 5000
FEW_SCENARIOS = 10
# Past this many scenarios, the bootstrap and t give the same interval.
_MOST_RESAMPLED = 50

_CONCLUSIONS: dict[Finding, str] = {
    "better": "Better",
    "worse": "Worse",
    "no_difference": "No detectable difference",
    "no_data": "Not measured on both sides",
}


def paired_difference(
    name: str,
    pairs: Sequence[tuple[float, float]],
    *,
    tests: int = 1,
    scale: float | None = None,
    sizes: Sequence[int] | None = None,
) -> PairedDifference:
    """`pairs` holds (reference, value) for each scenario: pass rates, or scores of that scale.

    With `sizes`, the number of trials behind each pair, each trial counts once in the means.
    """
    reference = value = difference = interval = None
    figure = "n/a"
    if pairs:
        reference, value = (fmean(side, sizes) for side in zip(*pairs, strict=True))
        differences = [second - first for first, second in pairs]
        difference = fmean(differences, sizes)
        if sizes:
            # A ratio estimate: a scenario moves the mean in proportion to its size.
            usual = fmean(sizes)
            weighed = zip(differences, sizes, strict=True)
            differences = [difference + (own - difference) * size / usual for own, size in weighed]
        # Scores seldom swing from end to end, so the largest swing seen stands in for that.
        swing = 1 if scale is None else max(scale / 4, *map(abs, differences))
        low, high = _t_interval(differences, swing, ALPHA / tests)
        bound = 1 if scale is None else scale
        interval = _around(difference, max(low, -bound), min(high, bound))
        figure = _figure(difference, interval, points=scale is None)
    finding = finding_of(interval, level=0)
    few = finding == "no_difference" and len(pairs) < FEW_SCENARIOS
    return PairedDifference(
        name=name,
        unit="rate" if scale is None else "score",
        scenarios=len(pairs),
        reference=reference,
        value=value,
        difference=difference,
        interval=interval,
        finding=finding,
        figure=figure,
        conclusion=_CONCLUSIONS[finding] + (" (few scenarios)" if few else ""),
    )


def bootstrap_win_rate(shares: Sequence[float], *, tests: int = 1) -> Interval:
    """`shares` holds each scenario's win rate."""
    if len(shares) > _MOST_RESAMPLED:
        low, high = _t_interval([share - 0.5 for share in shares], 0.5, ALPHA / tests)
        return _around(fmean(shares), max(0, low + 0.5), min(1, high + 0.5))
    return _around(fmean(shares), *_resampled(tuple(sorted(shares)), ALPHA / tests))


@lru_cache(maxsize=256)
def _resampled(shares: tuple[float, ...], alpha: float) -> tuple[float, float]:
    # Each scenario stands twice, so that the made-up ones of `_t_interval` can count half.
    pool, size, random = [*shares, *shares, 0, 0.5, 0.5, 1], len(shares) + 2, Random(0)
    totals = sorted(sum(random.choices(pool, k=size)) for _ in range(RESAMPLES))
    # Plain percentiles are too narrow for few scenarios, so they are widened to match t.
    tail = NormalDist().cdf(-sqrt(size / (size - 1)) * t_critical(alpha, size - 1))
    cut = int(tail * RESAMPLES)
    return totals[cut] / size, totals[-1 - cut] / size


def finding_of(interval: Interval | None, *, level: float) -> Finding:
    if interval is None:
        return "no_data"
    if interval.low > level + TOLERANCE:
        return "better"
    return "worse" if interval.high < level - TOLERANCE else "no_difference"


def _t_interval(values: Sequence[float], swing: float, alpha: float) -> tuple[float, float]:
    # Two made-up scenarios: one level, and half of one each way. Without them, a few scenarios
    # that happen to agree would give an interval of no width.
    weights = [*Counter(values).items(), (-swing, 0.5), (0, 1), (swing, 0.5)]
    size = len(values) + 2
    centre = fsum(value * weight for value, weight in weights) / size
    variance = fsum((value - centre) ** 2 * weight for value, weight in weights) / (size - 1)
    half = t_critical(alpha, size - 1) * sqrt(variance / size)
    return centre - half, centre + half


def _around(estimate: float, low: float, high: float) -> Interval:
    return Interval(low=min(low, estimate), high=max(high, estimate))


def _figure(difference: float, interval: Interval, *, points: bool) -> str:
    def signed(value: float) -> str:
        if abs(value) < TOLERANCE:
            return "0"
        if points:
            return f"{value * 100:+.{0 if abs(value) >= 0.015 else 1}f}"
        return f"{value:+.2f}"

    unit = " points" if points else ""
    return f"{signed(difference)}{unit} ({signed(interval.low)} to {signed(interval.high)})"
