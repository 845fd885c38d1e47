"""Means and spreads of scores over many trials."""

from collections import Counter
from collections.abc import Sequence
from math import fsum, sqrt
from statistics import fmean

from anek.analysis.figures import ScoreRow, Spread
from anek.analysis.scores import ScoreScale
from anek.analysis.trials import TrialFacts


class ScoreTable:
    """Names the metrics of a run, and sums them up over any of its trials."""

    def __init__(self, trials: Sequence[TrialFacts]) -> None:
        metrics = sorted(
            {metric for trial in trials for metric in (*trial.scores, *dict(trial.score_labels))},
            key=lambda m: (m.rubric or m.metric, m.metric != m.rubric, m[1:]),
        )
        uses = Counter(metric.metric for metric in metrics)
        self.names = {m: m.metric if uses[m.metric] == 1 else m.qualified for m in metrics}

    def spreads(self, trials: Sequence[TrialFacts]) -> dict[str, Spread]:
        return {
            self.names[metric]: Spread(
                trials=len(values), mean=fmean(values), deviation=_deviation(values)
            )
            for metric, values in _gather(trials).items()
        }

    def rows(self, trials: Sequence[TrialFacts]) -> list[ScoreRow]:
        numbers = _gather(trials)
        labels = Counter(pair for trial in trials for pair in trial.score_labels)
        labelled = Counter(metric for trial in trials for metric in dict(trial.score_labels))
        commonest = sorted(labels.items(), key=lambda item: (-item[1], item[0][1]))
        return [
            ScoreRow(
                name=name,
                **metric._asdict(),
                trials=len(values) or labelled[metric],
                mean=fmean(values) if values else None,
                deviation=_deviation(values),
                share=metric.share(fmean(values)) if values else None,
                labels={label: times for (own, label), times in commonest if own == metric},
            )
            for metric, name in self.names.items()
            if (values := numbers.get(metric, [])) or labelled[metric]
        ]


def _gather(trials: Sequence[TrialFacts]) -> dict[ScoreScale, list[float]]:
    numbers: dict[ScoreScale, list[float]] = {}
    for trial in trials:
        for metric, value in trial.scores.items():
            numbers.setdefault(metric, []).append(value)
    return numbers


def _deviation(values: Sequence[float]) -> float | None:
    if len(values) < 2:
        return None
    centre = fmean(values)
    return sqrt(fsum([(value - centre) ** 2 for value in values]) / (len(values) - 1))
