"""A metric, a rubric made of metrics, and the arithmetic of both."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from anek.judge.questions import Answer, Answers, Question
from anek.records import Score, Severity
from anek.rubrics import Criterion, Scale

Scope = Literal["turn", "conversation"]


@dataclass(eq=False)
class Metric:
    """Scored by the judge, which is asked `question`, or by a Python `function`."""

    name: str
    scope: Scope
    low: float = 0
    high: float = 1
    labels: Mapping[str, float | None] = field(default_factory=dict)
    severities: Mapping[str, Severity] = field(default_factory=dict)
    needs: Literal["knowledge", "golden_answer"] | None = None
    question: Question = Question("", ())  # noqa: RUF009  a Question is a tuple
    function: Callable[..., Any] | None = None
    rubric: str | None = None

    @property
    def numeric(self) -> bool:
        return None not in self.labels.values()

    def value(self, answer: Answer) -> float | None:
        return self.labels[answer.choice] if self.labels else float(answer.choice)

    def score(self, answer: Answer, turn: int | None) -> Score:
        return Score(
            metric=self.name,
            value=self.value(answer),
            label=answer.choice if self.labels else None,
            low=self.low,
            high=self.high,
            turn=turn,
            rubric=self.rubric,
            reason=answer.explanation,
            quote=answer.quote,
            quote_found=answer.quote_found,
            unverified_claims=list(answer.unverified_claims),
        )


class WeightedMetric(NamedTuple):
    metric: Metric
    weight: float = 1
    minimum: float | None = None


@dataclass(eq=False)
class Total:
    """A rubric: the weighted mean of its parts, each brought to 0..1 and averaged over turns."""

    name: str
    parts: list[WeightedMetric]

    @property
    def is_one_metric(self) -> bool:
        """Its only criterion bears its name, so that criterion's score stands for it."""
        return [part.metric.name for part in self.parts] == [self.name]

    @property
    def counted(self) -> list[WeightedMetric]:
        return [part for part in self.parts if part.metric.numeric and part.weight]

    def add_up(self, scores: Iterable[Score]) -> float | None:
        """None unless every part that counts has a score."""
        values = _values_by_metric(scores)
        parts = self.counted
        if not parts or any(part.metric.name not in values for part in parts):
            return None
        total = sum(
            weight * (mean(values[metric.name]) - metric.low) / (metric.high - metric.low)
            for metric, weight, _ in parts
        )
        return round(total / sum(part.weight for part in parts), 9)


def scores_of(answers: Answers) -> list[Score]:
    return [q.metric.score(answer, q.turn) for q, answer in answers.items() if q.metric]


def mean(values: list[float]) -> float:
    # Rounded, so that a score which is 0.8 on paper is not 0.7999… against "at least 0.8".
    return round(sum(values) / len(values), 12)


def _values_by_metric(scores: Iterable[Score]) -> dict[str, list[float]]:
    values: dict[str, list[float]] = {}
    for score in scores:
        if score.value is not None:
            values.setdefault(score.metric, []).append(score.value)
    return values


def label_range(labels: Mapping[str, float | None]) -> tuple[float, float]:
    values = [value for value in labels.values() if value is not None] or [0, 1]
    return min(values), max(values)


def judged_metric(criterion: Criterion) -> Metric:
    scale, labels = criterion.scale or Scale(), criterion.labels or {}
    values = {name: label.value for name, label in labels.items()}
    if labels:
        text = criterion.description or ""
        choices = tuple((name, label.description or "") for name, label in labels.items())
    else:
        text = f"Score from {scale.min} (worst) to {scale.max} (best): {criterion.description}"
        steps = range(scale.min, scale.max + 1)
        choices = tuple((str(step), scale.meanings.get(step, "")) for step in steps)
    low, high = label_range(values) if labels else (scale.min, scale.max)
    return Metric(
        criterion.name,
        criterion.scope,
        low,
        high,
        values,
        {name: label.severity for name, label in labels.items() if label.severity},
        criterion.needs,
        Question(text, choices, lists_claims=criterion.lists_claims),
    )
