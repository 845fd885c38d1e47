"""Totals, pass rates and pass^k."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest
from math import fsum
from statistics import fmean
from typing import NamedTuple

from anek.analysis.figures import Interval, Rate
from anek.analysis.statistics.proportions import pass_k, wilson
from anek.analysis.trials import TrialFacts, by_cell, grouped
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
    def measured(self) -> int:
        return self.passed + self.failed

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
    return _rate([counts], [counts])


def overall_rate(trials: Sequence[TrialFacts]) -> Rate:
    """Over many scenarios on one agent. Each trial counts once."""
    scenarios = grouped(trials, lambda trial: trial.scenario.id).values()
    repeated = any(trial.repetition > 1 for trial in trials)
    cells = by_cell(trials if repeated else ())
    return _rate([*map(tally, scenarios)], [*map(tally, cells.values())])


def _rate(scenarios: Sequence[StatusCounts], cells: Sequence[StatusCounts]) -> Rate:
    counts = StatusCounts(*map(sum, zip(*scenarios, strict=True)))
    pass_rate, interval = _share([(own.passed, own.counted) for own in scenarios])
    measured_rate, measured_interval = _share([(own.passed, own.measured) for own in scenarios])
    return Rate(
        total=sum(counts),
        **counts._asdict(),
        pass_rate=pass_rate,
        interval=interval,
        measured_rate=measured_rate,
        measured_interval=measured_interval,
        pass_k=_pass_k_curve(cells),
    )


def _pass_k_curve(cells: Sequence[StatusCounts]) -> list[float]:
    """For each k, the mean over the cells that have that many repetitions."""
    curves = [pass_k(counts.passed, counts.measured) for counts in cells]
    means = [fmean(v for v in column if v is not None) for column in zip_longest(*curves)]
    return means if len(means) > 1 else []


def _share(scenarios: Sequence[tuple[int, int]]) -> tuple[float | None, Interval | None]:
    """From each scenario's passes and trials. Trials that fail together are worth fewer."""
    scenarios = [own for own in scenarios if own[1]]
    if not scenarios:
        return None, None
    passes, total = map(sum, zip(*scenarios, strict=True))
    share, design_effect = passes / total, 1.0
    if 0 < share < 1 and 1 < len(scenarios) < total:
        squares = fsum((passed - share * size) ** 2 for passed, size in scenarios)
        clustered = squares * len(scenarios) / (len(scenarios) - 1)
        design_effect = max(1, clustered / (total * share * (1 - share)))
    return share, wilson(passes / design_effect, total / design_effect)
