"""The sequential test of whether a suite as a whole passes less often."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import comb, exp, fsum, log, sinh, sqrt
from statistics import NormalDist

from anek.analysis.regression.evidence import Evidence, Passes
from anek.analysis.regression.one_scenario import Ruling

# After each round of the plan, another follows if the chance of the drop by luck is under this.
_GO_ON = (0.15, 0.1, 0.05, 0.025)
MOST_ROUNDS = len(_GO_ON) + 1
# At each round. Over all of them it comes to twice that: this test's part of the false alarms.
_ALPHA = 0.01
# One failure too many is a matter for the test of that scenario.
_FEWEST_EXTRA_FAILURES = 2
_POWER = 0.8
_NORMAL = NormalDist()


def suite_ruling(suite: Sequence[Evidence], rounds: int, *, only_look: bool = False) -> Ruling:
    chance = _chance_by_luck(suite)
    if chance <= (2 * _ALPHA if only_look else _ALPHA):
        return "worse"
    extra = fsum(now.tries * b.passed / b.tries - now.passed for b, now in suite) / rounds
    goes_on = rounds < MOST_ROUNDS and chance <= _GO_ON[rounds - 1]
    return "open" if goes_on and extra >= _FEWEST_EXTRA_FAILURES - 1e-9 else "level"


def smallest_drop(
    planned: Sequence[Evidence], likely_rate: Callable[[Passes], float], rounds: int
) -> float | None:
    """The drop in pass rate that would be caught four times in five. None if none would be."""
    kinds = Counter((likely_rate(before), before.tries, now.tries) for before, now in planned)
    tries = sum(now.tries for _, now in planned)
    passes = fsum(count * n * rate for (rate, _, n), count in kinds.items())

    def stands_out(lost: float, rounds: int, chance: float) -> bool:
        if_level = if_worse = 0.0
        for (rate, before, n), count in kinds.items():
            worse, now = rate * (1 - lost), n * rounds
            pooled = (rate * before + worse * now) / (before + now)
            if_level += count * n * n * pooled * (1 - pooled) * (1 / before + 1 / now)
            if_worse += count * n * n * (rate * (1 - rate) / before + worse * (1 - worse) / now)
        bar = max(_NORMAL.inv_cdf(1 - chance) * sqrt(if_level), _FEWEST_EXTRA_FAILURES - 1)
        return lost * passes >= bar + 0.5 + _NORMAL.inv_cdf((1 + _POWER) / 2) * sqrt(if_worse)

    for lost in (percent / 100 for percent in range(1, 101) if passes):
        if stands_out(lost, 1, _GO_ON[0]) and stands_out(lost, rounds, _ALPHA):
            return lost * passes / tries
    return None


def _chance_by_luck(suite: Sequence[Evidence]) -> float:
    """Of this many failures now, had each scenario's failures been dealt out to all its tries.

    This is the Mantel-Haenszel test. The normal curve errs on a few rare failures, so the tail
    comes from the saddlepoint approximation, with a continuity correction.
    """
    mixed = Counter(
        e for e in suite if 0 < e.before.failed + e.now.failed < e.before.tries + e.now.tries
    )
    observed = sum(count * each.now.failed for each, count in mixed.items()) - 0.5
    deals = [(count, _deals(each)) for each, count in mixed.items()]

    def tilted(tilt: float) -> tuple[float, float, float]:
        """The cumulant function, and its first two derivatives."""
        cumulant = mean = variance = 0.0
        for count, chances in deals:
            top = max(chance + tilt * failed for failed, chance in chances)
            weights = [(failed, exp(chance + tilt * failed - top)) for failed, chance in chances]
            total = fsum(weight for _, weight in weights)
            centre = fsum(failed * weight for failed, weight in weights) / total
            cumulant, mean = cumulant + count * (top + log(total)), mean + count * centre
            variance += count * fsum((f - centre) ** 2 * weight for f, weight in weights) / total
        return cumulant, mean, variance

    if observed <= tilted(0)[1] + 0.01:
        return 0.5
    low, high = 0.0, 30.0
    for _ in range(25):
        tilt = (low + high) / 2
        cumulant, mean, variance = tilted(tilt)
        low, high = (tilt, high) if mean < observed else (low, tilt)
    root = sqrt(2 * (tilt * observed - cumulant))
    return 1 - _NORMAL.cdf(root + log(2 * sinh(tilt / 2) * sqrt(variance) / root) / root)


def _deals(evidence: Evidence) -> list[tuple[int, float]]:
    """Each number of failures that could have fallen to the tries of now, with its log chance."""
    before, now = evidence
    failed = before.failed + now.failed
    ways = log(comb(before.tries + now.tries, failed))
    return [
        (own, log(comb(now.tries, own) * comb(before.tries, failed - own)) - ways)
        for own in range(max(0, failed - before.tries), min(failed, now.tries) + 1)
    ]
