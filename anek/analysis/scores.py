"""A trial's scores: one value for each metric, however many turns it has."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from anek.records import Score


class ScoreScale(NamedTuple):
    rubric: str | None
    metric: str
    low: float
    high: float

    @property
    def qualified(self) -> str:
        return self.metric if self.rubric in (None, self.metric) else f"{self.rubric}.{self.metric}"

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low) if self.high > self.low else 1


_shared_scale = lru_cache(maxsize=1024)(ScoreScale)


def read_scores(
    scores: Sequence[Score],
) -> tuple[dict[ScoreScale, float], tuple[tuple[ScoreScale, str], ...]]:
    """The mean of each metric over the turns, and every label."""
    turns: dict[ScoreScale, list[float]] = {}
    labels = []
    for score in scores:
        scale = _shared_scale(score.rubric, score.metric, score.low, score.high)
        if score.value is not None:
            turns.setdefault(scale, []).append(score.value)
        if score.label is not None:
            labels.append((scale, score.label))
    return {scale: fmean(values) for scale, values in turns.items()}, tuple(labels)
