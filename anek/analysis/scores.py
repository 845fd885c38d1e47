"""Means and spreads of scores. Each trial counts once, however many turns it has."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import fsum, sqrt
from typing import NamedTuple

from anek.analysis.figures import ScoreRow, Spread
from anek.analysis.statistics.paired import mean
from anek.records import TrialResult


class Metric(NamedTuple):
    rubric: str | None
    metric: str
    low: float
    high: float

    @property
    def qualified(self) -> str:
        return self.metric if self.rubric in (None, self.metric) else f"{self.rubric}.{self.metric}"

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low) if self.high > self.low else 1


class Scores:
    """The scores of a run's trials."""

    def __init__(self, trials: Iterable[TrialResult]) -> None:
        self._values: dict[str, dict[Metric, float]] = {}
        self._labels: dict[str, list[tuple[Metric, str]]] = {}
        self._metrics: dict[tuple[str | None, str, float, float], Metric] = {}
        for trial in trials:
            if trial.scores:
                self._read(trial)
        metrics = sorted(
            self._metrics.values(),
            key=lambda m: (m.rubric or m.metric, m.metric != m.rubric, m[1:]),
        )
        uses = Counter(metric.metric for metric in metrics)
        self.names = {m: m.metric if uses[m.metric] == 1 else m.qualified for m in metrics}

    def of(self, trial: TrialResult) -> dict[Metric, float]:
        return self._values.get(trial.id, {})

    def spreads(self, trials: Sequence[TrialResult]) -> dict[str, Spread]:
        return {
            self.names[metric]: Spread(
                trials=len(values), mean=mean(values), deviation=_deviation(values)
            )
            for metric, values in self._gather(trials).items()
        }

    def rows(self, trials: Sequence[TrialResult]) -> list[ScoreRow]:
        if not self.names:
            return []
        numbers = self._gather(trials)
        labels = Counter(pair for trial in trials for pair in self._labels.get(trial.id, ()))
        labelled = Counter(
            metric for trial in trials for metric in dict(self._labels.get(trial.id, ()))
        )
        commonest = sorted(labels.items(), key=lambda item: (-item[1], item[0][1]))
        return [
            ScoreRow(
                name=name,
                **metric._asdict(),
                trials=len(values) or labelled[metric],
                mean=mean(values) if values else None,
                deviation=_deviation(values),
                share=metric.share(mean(values)) if values else None,
                labels={label: times for (own, label), times in commonest if own == metric},
            )
            for metric, name in self.names.items()
            if (values := numbers.get(metric, [])) or labelled[metric]
        ]

    def _read(self, trial: TrialResult) -> None:
        turns: dict[Metric, list[float]] = {}
        for score in trial.scores:
            key = (score.rubric, score.metric, score.low, score.high)
            metric = self._metrics.get(key) or self._metrics.setdefault(key, Metric(*key))
            if score.value is not None:
                turns.setdefault(metric, []).append(score.value)
            if score.label is not None:
                self._labels.setdefault(trial.id, []).append((metric, score.label))
        self._values[trial.id] = {metric: mean(values) for metric, values in turns.items()}

    def _gather(self, trials: Sequence[TrialResult]) -> dict[Metric, list[float]]:
        numbers: dict[Metric, list[float]] = {}
        for trial in trials:
            for metric, value in self.of(trial).items():
                numbers.setdefault(metric, []).append(value)
        return numbers


def _deviation(values: Sequence[float]) -> float | None:
    if len(values) < 2:
        return None
    centre = mean(values)
    return sqrt(fsum([(value - centre) ** 2 for value in values]) / (len(values) - 1))
