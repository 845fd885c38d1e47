"""Totals, pass rates and pass^k."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest
from math import fsum
from statistics import fmean
from typing import NamedTuple

from anek.analysis.figures import Interval, Rate
from anek.analysis.statistics.proportions import pass_k, wilson
from anek.analysis.trials import TrialFacts, grouped
from anek.records import Status


class StatusCounts(NamedTuple):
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


def tally(trials: Iterable[TrialFacts]) -> StatusCounts:
    count = [trial.status for trial in trials].count
    return StatusCounts(count("passed"), count("failed"), count("error"), count("skipped"))


@lru_cache(maxsize=1024)
def repetitions_rate(counts: StatusCounts) -> Rate:
    """Of one scenario for one persona. Large runs have few distinct tallies, hence the cache."""
    interval = wilson(counts.passed, counts.counted) if counts.counted else None
    return _rate(counts, interval, [counts])


def overall_rate(trials: Sequence[TrialFacts]) -> Rate:
    """Over many scenarios on one agent."""
    total, interval = tally(trials), None
    if total.counted:
        effect = _design_effect(trials, total)
        interval = wilson(total.passed / effect, total.counted / effect)
    repeated = any(trial.repetition > 1 for trial in trials)
    cells = grouped(trials if repeated else (), lambda trial: (trial.scenario.id, trial.persona))
    return _rate(total, interval, [tally(cell) for cell in cells.values()])


def _rate(counts: StatusCounts, interval: Interval | None, cells: Sequence[StatusCounts]) -> Rate:
    return Rate(
        total=sum(counts),
        **counts._asdict(),
        pass_rate=counts.passed / counts.counted if counts.counted else None,
        interval=interval,
        pass_k=_pass_k_curve(cells),
    )


def _pass_k_curve(cells: Sequence[StatusCounts]) -> list[float]:
    """For each k, the mean over the cells that have that many repetitions."""
    curves = [pass_k(counts.passed, counts.counted) for counts in cells]
    means = [fmean(v for v in column if v is not None) for column in zip_longest(*curves)]
    return means if len(means) > 1 else []


def _design_effect(trials: Sequence[TrialFacts], total: StatusCounts) -> float:
    """How many times more the rate varies than it would if its trials were independent."""
    share = total.passed / total.counted
    sizes = Counter([trial.scenario.id for trial in trials if trial.status != "skipped"])
    if share in (0, 1) or len(sizes) in (1, total.counted):
        return 1
    passes = Counter([trial.scenario.id for trial in trials if trial.status == "passed"])
    squares = fsum([(passes[scenario] - share * size) ** 2 for scenario, size in sizes.items()])
    clustered = squares * len(sizes) / (len(sizes) - 1)
    return max(1, clustered / (total.counted * share * (1 - share)))
