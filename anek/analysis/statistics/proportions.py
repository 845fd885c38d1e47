"""Formulas on counts of passes and failures."""

from itertools import accumulate
from math import exp, fsum, lgamma, log, sqrt
from operator import mul

from anek.analysis.figures import Interval

ALPHA = 0.05
"""The chance of a false alarm that every interval and test is built for."""

TOLERANCE = 1e-9
"""A figure this close to a limit has reached it: 0.9 - 0.8 is not quite 0.1 in binary."""

_Z = 1.959963984540054


def wilson(successes: float, total: float) -> Interval:
    """The 95% score interval of a proportion. The total is above 0."""
    share, padding = successes / total, _Z * _Z / total
    centre = (share + padding / 2) / (1 + padding)
    half = _Z * sqrt((share * (1 - share) + padding / 4) / total) / (1 + padding)
    return Interval(low=centre - half if share else 0, high=centre + half if share < 1 else 1)


def pass_k(passes: int, trials: int) -> list[float]:
    """C(passes, k) / C(trials, k) for k from 1: the chance that k of these trials all passed."""
    return list(accumulate((max(0, passes - k) / (trials - k) for k in range(trials)), mul))


def fisher(failures: int, trials: int, other_failures: int, other_trials: int) -> float:
    """The chance of the first group getting at least that many of the failures by luck."""
    failed = failures + other_failures
    ways = _log_comb(trials + other_trials, failed)
    return fsum(
        exp(_log_comb(trials, own) + _log_comb(other_trials, failed - own) - ways)
        for own in range(failures, min(trials, failed) + 1)
    )


def sign_test(losses: int, wins: int) -> float:
    """The chance of at least that many losses, if each pair were decided by a coin."""
    pairs = losses + wins
    return fsum(exp(_log_comb(pairs, own) - pairs * log(2)) for own in range(losses, pairs + 1))


def _log_comb(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
