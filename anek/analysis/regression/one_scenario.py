"""The sequential test of whether one scenario has become worse.

Five passes prove little by themselves, but the rest of the suite shows how steady this agent is. So
pass rates are taken to be 0 or to follow a beta distribution, in a shape learnt from all scenarios.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import product
from math import exp, fsum, lgamma, log
from operator import mul
from statistics import fmean
from typing import Literal

from anek.analysis.regression.evidence import Evidence, Passes

MOST_TRIES = 30
Ruling = Literal["worse", "open", "level"]

# This test's part of the chance of a false alarm in the whole suite.
_ALPHA = 0.025
_FEWEST_FAILURES = 3
_MEANS = (0.05, 0.15, 0.3, 0.45, 0.6, 0.7, 0.8, 0.86, 0.91, 0.95, 0.98, 0.995)
# From an agent whose scenarios always pass or always fail, to one whose scenarios are all alike.
_CONCENTRATIONS = (0.0001, 0.001, 0.01, 0.03, 0.1, 0.3, 1, 2, 4, 8, 20, 60)
# The share of scenarios that never pass, such as a wording that the agent does not know.
_HOPELESS = (0, 0.1, 0.25, 0.5)
_SHAPES = [
    (mean * size, (1 - mean) * size, hopeless)
    for mean, size, hopeless in product(_MEANS, _CONCENTRATIONS, _HOPELESS)
]
# A scenario that has become worse passes this share as often as it did.
_WORSE_BY = (0, 0.2, 0.4)
# A scenario is cleared under this likelihood ratio. The bar rises with the tries, up to a share of
# what convicts, so that a flaky scenario is not tried up to the cap.
_CLEARED_AT_FIRST, _CLEARED_AT_THE_CAP = 0.9, 0.2


class ScenarioTest:
    """`suite` is the planned tries of each scenario. The error rate is shared among `tests`."""

    def __init__(self, suite: Iterable[Evidence], tests: int) -> None:
        samples = Counter(sample for each in suite for sample in _samples_of_steadiness(each))
        fits = [0.0] * len(_SHAPES)
        for sample, times in samples.items():
            fits = [fit + times * own for fit, own in zip(fits, _log_chances(sample), strict=True)]
        best = max(fits)
        self._weights = [exp(fit - best) for fit in fits]
        self._convicting = max(tests, 1) / _ALPHA
        self._chance = cache(self._chance_of)

    def ruling(self, evidence: Evidence, *, is_last_look: bool = False) -> Ruling:
        """An open scenario needs more tries, or has had MOST_TRIES."""
        before, now = evidence
        if not before.passed or now.passed * before.tries >= before.passed * now.tries:
            return "level"
        ratio = self._likelihood_ratio(before, now)
        if ratio > self._convicting and now.failed >= _FEWEST_FAILURES:
            return "worse"
        spent = 1 if is_last_look else min(now.tries / MOST_TRIES, 1)
        rise = _CLEARED_AT_THE_CAP * self._convicting / _CLEARED_AT_FIRST
        return "level" if now.passed and ratio < _CLEARED_AT_FIRST * rise**spent**2 else "open"

    def could_convict(self, before: Passes) -> bool:
        broken = Passes(0, MOST_TRIES)
        return bool(before.passed) and self._likelihood_ratio(before, broken) > self._convicting

    def likely_rate(self, before: Passes) -> float:
        return self._chance(Passes(before.passed + 1, before.tries + 1)) / self._chance(before)

    def _likelihood_ratio(self, before: Passes, now: Passes) -> float:
        """Of worse to level. However long we watch, luck takes it past N at most once in N."""
        if_level = self._chance(Passes.total([before, now])) / self._chance(before)
        rates = [share * self.likely_rate(before) for share in _WORSE_BY]
        return fmean(r**now.passed * (1 - r) ** now.failed for r in rates) / if_level

    def _chance_of(self, passes: Passes) -> float:
        return fsum(map(mul, self._weights, map(exp, _log_chances(passes)))) or 1e-300


def _samples_of_steadiness(evidence: Evidence) -> list[Passes]:
    """Tries of one scenario that no regression can have touched."""
    before, now = evidence
    if before.tries != 1 or now.tries != 1:
        return [before]
    # With no change, fail-then-pass is as likely as pass-then-fail, so it stands for both.
    both = Passes.total([before, now])
    return [both] * (1 + now.passed - before.passed)


@lru_cache(maxsize=512)
def _log_chances(passes: Passes) -> list[float]:
    return [_log_chance(shape, passes) for shape in _SHAPES]


def _log_chance(shape: tuple[float, float, float], passes: Passes) -> float:
    """Of one sequence with that many passes, if the pass rate is drawn from that shape."""
    a, b, hopeless = shape
    chance = log(1 - hopeless) + _log_beta(a + passes.passed, b + passes.failed) - _log_beta(a, b)
    return log(hopeless + exp(chance)) if hopeless and not passes.passed else chance


def _log_beta(a: float, b: float) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)
