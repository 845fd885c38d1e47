"""The metrics that a run scores on every trial, and the scores that a trial ends up with."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import get_args

from anek.config.settings import Settings
from anek.errors import Problem, Problems, Refused, did_you_mean
from anek.inputs.validation import fold_name
from anek.inputs.yaml_file import KeyPath
from anek.judge.catalogue import Catalogue
from anek.judge.checks import Point, Probe, Reading
from anek.judge.metrics import Metric, Total
from anek.records import FailureLabel, Score, Severity


@dataclass
class Wanted:
    """What --metrics, thresholds and fail_on ask for."""

    metrics: list[Metric] = field(default_factory=list)
    totals: list[Total] = field(default_factory=list)
    named: dict[Metric, KeyPath] = field(default_factory=dict)
    """The setting that names each one. What comes only with `all` may go unscored."""

    def probes(self, end: Point, with_golden_answers: Iterable[Point]) -> list[Probe]:
        places = [(metric, end) for metric in self.metrics] + [
            (metric, at)
            for at in with_golden_answers
            for metric in self.metrics
            if metric.needs == "golden_answer"
        ]
        return [probe for m, at in places if not at.lacks(m) for probe in at.probes(m, 1)]

    def add(self, found: Metric | Total, at: KeyPath | None) -> None:
        if isinstance(found, Total) and found not in self.totals:
            self.totals.append(found)
        for metric in [p.metric for p in found.parts] if isinstance(found, Total) else [found]:
            if metric not in self.metrics:
                self.metrics.append(metric)
            if at:
                self.named.setdefault(metric, at)


def choose_metrics(settings: Settings, catalogue: Catalogue) -> Wanted:
    """Refuses an unknown name, and a gate that could never fail or never pass."""
    wanted, problems = Wanted(), Problems()

    def find(name: str, at: KeyPath) -> Metric | Total | None:
        try:
            wanted.add(found := catalogue.find(name), at)
        except Refused as refusal:
            problems.extend(settings.problem(at, p.message, p.hint) for p in refusal.problems)
            return None
        return found

    for index, name in enumerate(settings.metrics):
        if fold_name(name) == "all":
            for builtin in catalogue.builtin:
                wanted.add(builtin, None)
        else:
            find(name, ("metrics", index))
    for name, minimum in (settings.thresholds.model_extra or {}).items():
        found = find(name, ("thresholds", name))
        if found and (mistake := _mistake_in_threshold(found, minimum)):
            problems.append(settings.problem(("thresholds", name), f'"{name}" {mistake}'))
    for name in settings.thresholds.fail_on:
        at = ("thresholds", "fail_on")
        labelling = [m for m in catalogue.metrics.values() if m.severities]
        is_severity = fold_name(name) in get_args(Severity)
        if not (
            sources := [m for m in labelling if is_severity or fold_name(name) in m.severities]
        ):
            known = [*get_args(Severity), *(label for m in labelling for label in m.severities)]
            message = f'"{name}" is not a failure label or a severity'
            problems.append(settings.problem(at, message, did_you_mean(fold_name(name), known)))
        for metric in sources:
            wanted.add(metric, None if is_severity else at)
    problems.refuse_if_any()
    if settings.skip_judged:
        wanted.metrics = [metric for metric in wanted.metrics if metric.function]
    return wanted


def _mistake_in_threshold(found: Metric | Total, minimum: float) -> str | None:
    if isinstance(found, Metric) and found.severities:
        return "gives failure labels, so it has no minimum: list the labels under fail_on"
    if not (found.counted if isinstance(found, Total) else found.numeric):
        return "has labels and no numbers, so it cannot have a minimum"
    low, high = (0, 1) if isinstance(found, Total) else (found.low, found.high)
    if low < minimum <= high:
        return None
    outcome = "pass" if minimum > high else "fail"
    return f"runs from {low:g} to {high:g}, so a minimum of {minimum:g} cannot {outcome}"


def unscorable(settings: Settings, wanted: Wanted, points: Sequence[Point]) -> list[Problem]:
    """A metric that was asked for by name, and that no scenario gives anything to check against."""
    problems = []
    for metric, at in wanted.named.items():
        if metric.needs and points and all(point.lacks(metric) for point in points):
            what = metric.needs.replace("_", " ")
            message = f'no selected scenario has the {what} that "{metric.name}" is checked against'
            step = (
                "Given the knowledge:"
                if metric.needs == "knowledge"
                else 'Then the response should agree with "..."'
            )
            problems.append(settings.problem(at, message, f"It comes from the step: {step}"))
    return problems


class Scores:
    """What one trial scored: one score for each metric and turn, and its failure labels."""

    def __init__(self, readings: Iterable[Reading]) -> None:
        self.failures: list[FailureLabel] = []
        self.labelled_turns: set[int] = set()
        self._scores: dict[tuple[str, int | None], Score] = {}
        self._shown_as_labels: set[str] = set()
        # In order of turn, so that a conversation scored at two points keeps the later score.
        for reading in sorted(readings, key=lambda reading: reading.probe.upto):
            if metric := reading.probe.metric:
                self._put(reading.score())
                if metric.severities:
                    self._label(metric, reading)

    def mark_broken_off(self, metrics: Iterable[Metric], unanswered: int | None) -> None:
        """Gives the lowest score. Left out instead, a crash would raise the agent's mean."""
        for m in metrics:
            if m.numeric and (unanswered or m.scope == "conversation"):
                turn = unanswered if m.scope == "turn" else None
                lowest = Score(metric=m.name, value=m.low, low=m.low, high=m.high, turn=turn)
                lowest.rubric, lowest.reason = m.rubric, "The agent broke off the conversation."
                self._put(lowest)
                if m.severities:
                    self._shown_as_labels.add(m.name)

    def with_totals(self, totals: Iterable[Total]) -> list[Score]:
        scores = self._scores.values()
        values = {total.name: total.add_up(scores) for total in totals if not total.is_one_metric}
        return [score for score in scores if score.metric not in self._shown_as_labels] + [
            Score(metric=name, rubric=name, value=value)
            for name, value in values.items()
            if value is not None
        ]

    def _put(self, score: Score) -> None:
        self._scores[score.metric, score.turn] = score

    def _label(self, metric: Metric, reading: Reading) -> None:
        turn, answer = reading.probe.upto, reading.answer
        self._shown_as_labels.add(metric.name)
        self.labelled_turns.add(turn)
        if severity := metric.severities.get(answer.choice):
            self.failures.append(
                FailureLabel(
                    label=answer.choice,
                    severity=severity,
                    turn=turn,
                    reason=answer.explanation,
                    quote=answer.quote,
                    quote_found=answer.quote_found,
                )
            )
