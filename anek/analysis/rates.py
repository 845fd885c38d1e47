"""Totals, pass rates and pass^k."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import fsum
from typing import NamedTuple

from anek.analysis.figures import Interval, Rate, Summary
from anek.analysis.proportions import pass_k, wilson
from anek.analysis.trials import grouped
from anek.records import Status, TrialResult


class Tally(NamedTuple):
    passed: int
    failed: int
    errored: int
    skipped: int

    @property
    def counted(self) -> int:
        return self.passed + self.failed + self.errored

    @property
    def worst(self) -> Status:
        if self.failed:
            return "failed"
        return "error" if self.errored else "skipped" if self.skipped else "passed"


def tally(trials: Iterable[TrialResult]) -> Tally:
    count = [trial.status for trial in trials].count
    return Tally(count("passed"), count("failed"), count("error"), count("skipped"))


def summarise(counts: Tally) -> Summary:
    return Summary(total=sum(counts), **counts._asdict())


@lru_cache(maxsize=1024)
def repetitions_rate(counts: Tally) -> Rate:
    """Of one scenario for one persona. Large runs have few distinct tallies, hence the cache."""
    interval = wilson(counts.passed, counts.counted) if counts.counted else None
    return _rate(counts, interval, Counter([counts]))


def overall_rate(cells: Sequence[tuple[str, Tally]]) -> Rate:
    """Over many scenarios, from the scenario id and the tally of each of their cells."""
    kinds = Counter(counts for _, counts in cells)
    total = Tally(*(sum(counts[i] * times for counts, times in kinds.items()) for i in range(4)))
    interval = None
    if total.counted:
        effect = _design_effect(cells, total)
        interval = wilson(total.passed / effect, total.counted / effect)
    return _rate(total, interval, kinds)


def _rate(counts: Tally, interval: Interval | None, cells: Counter[Tally]) -> Rate:
    return Rate(
        total=sum(counts),
        **counts._asdict(),
        pass_rate=counts.passed / counts.counted if counts.counted else None,
        interval=interval,
        pass_k=_pass_k_curve(cells),
    )


def _pass_k_curve(cells: Counter[Tally]) -> list[float]:
    """For each k, the mean over the cells that have that many repetitions."""
    most = max((counts.counted for counts in cells), default=0)
    curve = []
    for k in range(1, most + 1 if most > 1 else 0):
        enough = [(counts, times) for counts, times in cells.items() if counts.counted >= k]
        chances = fsum(pass_k(c.passed, c.counted, k) * times for c, times in enough)
        curve.append(chances / sum(times for _, times in enough))
    return curve


def _design_effect(cells: Sequence[tuple[str, Tally]], total: Tally) -> float:
    """How many times more the rate varies than it would if its trials were independent."""
    share = total.passed / total.counted
    scenarios = grouped((cell for cell in cells if cell[1].counted), lambda cell: cell[0])
    if share in (0, 1) or len(scenarios) in (1, total.counted):
        return 1
    squares = fsum(
        fsum([counts.passed - share * counts.counted for _, counts in own]) ** 2
        for own in scenarios.values()
    )
    clustered = squares * len(scenarios) / (len(scenarios) - 1)
    return max(1, clustered / (total.counted * share * (1 - share)))
