"""What a judged step needs to know, and what it concludes from the answers."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Protocol

from anek.errors import Problem, Refused, counted, did_you_mean
from anek.inputs.validation import fold_name
from anek.judge.catalogue import GOLDEN_RUBRIC, Catalogue
from anek.judge.metrics import Metric, Total, mean
from anek.judge.questions import Answer, Question
from anek.records import Score

COMPARISONS = {
    "at least": operator.ge,
    "at most": operator.le,
    "above": operator.gt,
    "below": operator.lt,
    "exactly": operator.eq,
}
_NO_KNOWLEDGE = "Add a step above it: Given the knowledge:"


class Probe(NamedTuple):
    """One thing to find out. It has no question when a Python metric answers it."""

    question: Question | None
    metric: Metric | None
    upto: int
    """The turn that it is about, or how many turns make up the conversation."""


@dataclass(frozen=True)
class Point:
    """Where in a conversation a step stands."""

    catalogue: Catalogue
    has_knowledge: bool
    goals: Sequence[str] = ()
    """What the simulated user has tried to do so far."""
    golden_answer: str | None = None
    retrieved: bool = True
    first: int = 1
    """The first turn of the latest action."""
    last: int = 1

    def lacks(self, metric: Metric) -> Problem | None:
        if metric.needs == "knowledge" and not self.has_knowledge:
            return Problem(f'"{metric.name}" has no knowledge to check against', _NO_KNOWLEDGE)
        if metric.needs == "golden_answer" and not self.golden_answer:
            hint = 'Add a step beside it: Then the response should agree with "..."'
            return Problem(f'"{metric.name}" has no golden answer to check against', hint)
        return None

    def probes(self, metric: Metric, first: int) -> list[Probe]:
        """For a metric of turns, one probe for each turn from `first` on."""
        if problem := self.lacks(metric):
            raise Refused(problem)
        question = metric.question
        if metric.scope == "conversation":
            if question and self.goals:
                question = question._replace(given=(("user_goals", "\n".join(self.goals)),))
            return [Probe(question, metric, self.last)]
        if question and metric.needs == "golden_answer":
            first = self.last
            question = question._replace(given=(("golden_answer", self.golden_answer or ""),))
        return [
            Probe(question and question._replace(turn=turn), metric, turn)
            for turn in range(first, self.last + 1)
        ]


class Reading(NamedTuple):
    probe: Probe
    answer: Answer

    def score(self) -> Score:
        metric = self.probe.metric
        assert metric
        return metric.score(self.answer, self.probe.upto if metric.scope == "turn" else None)


class Finding(NamedTuple):
    passed: bool
    message: str
    deciding: Answer
    """The answer whose quote the step shows."""


class Check(Protocol):
    def probes(self, at: Point) -> list[Probe]:
        """Raises Refused when it names nothing, cannot fail, or has nothing to check against."""

    def conclude(self, at: Point, readings: Sequence[Reading]) -> Finding: ...


@dataclass(frozen=True)
class Claim:
    """One question about the last reply or the whole conversation, with its wanted answer."""

    question: Question
    wanted: str = "yes"
    negated: bool = False
    whole_conversation: bool = False
    against: Literal["knowledge", "retrieved", "own_goal"] | None = None

    def probes(self, at: Point) -> list[Probe]:
        if blank := [name for name, text in self.question.given if not text.strip()]:
            raise Refused(Problem(f"the {blank[0]} is empty, so there is nothing to check"))
        if self.wanted not in (choices := dict(self.question.choices)):
            message = f'the judge cannot answer "{self.wanted}"'
            raise Refused(Problem(message, did_you_mean(self.wanted, choices)))
        if self.against == "knowledge" and not at.has_knowledge:
            raise Refused(Problem("there is no knowledge to check against", _NO_KNOWLEDGE))
        if self.against == "retrieved" and not at.retrieved:
            message = "the agent showed no retrieved context or tool result to check against"
            raise Refused(Problem(message, "For an http agent, set context_path."))
        question = self.question._replace(turn=None if self.whole_conversation else at.last)
        if self.against == "own_goal":
            if not at.goals:
                hint = 'Add it, as in: the goal should be achieved with "..."'
                raise Refused(Problem("no goal is given here or in a step above", hint))
            question = question._replace(given=(("goal", at.goals[-1]),))
        return [Probe(question, None, at.last)]

    def conclude(self, at: Point, readings: Sequence[Reading]) -> Finding:
        answer = readings[0].answer
        found = "" if answer.choice in ("yes", "no") else f"{answer.choice}: "
        passed = (answer.choice == self.wanted) != self.negated
        return Finding(passed, found + answer.explanation, answer)


@dataclass(frozen=True)
class ScoreCheck:
    """A metric against a bound. Where the latest action took several turns, their mean."""

    name: str
    comparison: str
    bound: float

    def probes(self, at: Point) -> list[Probe]:
        metric = at.catalogue.find(self.name)
        if isinstance(metric, Total):
            return RubricCheck(self.name, self.comparison, self.bound).probes(at)
        if not metric.numeric:
            hint = f'Write: the "{self.name}" label should be "{next(iter(metric.labels))}"'
            raise Refused(Problem(f'"{self.name}" has labels and no numbers', hint))
        _check_bound(self.name, self.comparison, self.bound, metric.low, metric.high)
        return at.probes(metric, at.first)

    def conclude(self, at: Point, readings: Sequence[Reading]) -> Finding:
        metric = at.catalogue.find(self.name)
        if isinstance(metric, Total):
            return RubricCheck(self.name, self.comparison, self.bound).conclude(at, readings)
        values = [metric.value(answer) or 0 for _, answer in readings]
        worst = max if self.comparison in ("at most", "below") else min
        deciding = readings[values.index(worst(values))].answer
        over = f" on average over {counted(len(values), 'turn')}" if len(values) > 1 else ""
        message = f"scored {_figure(mean(values))} of {metric.high:g}{over}"
        passed = COMPARISONS[self.comparison](mean(values), self.bound)
        return Finding(passed, _with_reason(message, deciding), deciding)


@dataclass(frozen=True)
class LabelCheck:
    """Where the latest action took several turns, it must hold for each."""

    name: str
    label: str
    negated: bool = False

    def probes(self, at: Point) -> list[Probe]:
        metric = at.catalogue.find(self.name)
        if isinstance(metric, Total) or not metric.labels:
            hint = f'Write: the "{self.name}" score should be at least ...'
            raise Refused(Problem(f'"{self.name}" has a scale and no labels', hint))
        if fold_name(self.label) not in metric.labels:
            message = f'"{self.name}" has no label "{self.label}"'
            raise Refused(Problem(message, did_you_mean(self.label, metric.labels)))
        return at.probes(metric, at.first)

    def conclude(self, at: Point, readings: Sequence[Reading]) -> Finding:
        wrong = [r for r in readings if (r.answer.choice == fold_name(self.label)) == self.negated]
        probe, answer = wrong[0] if wrong else readings[-1]
        where = f" in turn {probe.upto}" if len(readings) > 1 else ""
        return Finding(not wrong, _with_reason(f"labelled {answer.choice}{where}", answer), answer)


@dataclass(frozen=True)
class RubricCheck:
    """A rubric's total for the conversation so far, and the minimum of each criterion."""

    name: str
    comparison: str
    bound: float

    def probes(self, at: Point) -> list[Probe]:
        rubric = at.catalogue.rubric(self.name)
        if not rubric.counted:
            hint = "Give a criterion a scale, or give its labels values."
            raise Refused(Problem(f'no criterion of "{self.name}" counts towards a total', hint))
        _check_bound(self.name, self.comparison, self.bound, 0, 1)
        return [probe for part in rubric.parts for probe in at.probes(part.metric, 1)]

    def conclude(self, at: Point, readings: Sequence[Reading]) -> Finding:
        rubric = at.catalogue.rubric(self.name)
        total = rubric.add_up(reading.score() for reading in readings)
        assert total is not None
        held, parts, deciding = _review(rubric, readings)
        passed = held and COMPARISONS[self.comparison](total, self.bound)
        return Finding(passed, f"scored {_figure(total)}: {parts}", deciding)


@dataclass(frozen=True)
class Agreement:
    """The last reply against a golden answer. Each criterion must reach its minimum."""

    golden_answer: str

    def probes(self, at: Point) -> list[Probe]:
        rubric = at.catalogue.rubric(GOLDEN_RUBRIC)
        if not self.golden_answer.strip():
            raise Refused(Problem("the golden answer is empty, so there is nothing to check"))
        if not any(
            minimum is not None and minimum > metric.low and metric.needs == "golden_answer"
            for metric, _, minimum in rubric.parts
        ):
            hint = 'Give one of its criteria a "minimum" and "needs: golden_answer".'
            raise Refused(Problem(f'no reply could fail the rubric "{GOLDEN_RUBRIC}"', hint))
        at = replace(at, golden_answer=self.golden_answer)
        return [probe for part in rubric.parts for probe in at.probes(part.metric, at.last)]

    def conclude(self, at: Point, readings: Sequence[Reading]) -> Finding:
        held, parts, deciding = _review(at.catalogue.rubric(GOLDEN_RUBRIC), readings)
        if claims := [claim for _, answer in readings for claim in answer.unverified_claims]:
            parts += f" Unverified: {'; '.join(claims)}"
        return Finding(held, parts, deciding)


def _review(rubric: Total, readings: Sequence[Reading]) -> tuple[bool, str, Answer]:
    """Whether every minimum held, each criterion's score, and the weakest answer."""
    held, shown, ranked = True, [], []
    for metric, _, minimum in rubric.parts:
        answers = [answer for probe, answer in readings if probe.metric is metric]
        if not metric.numeric:
            shown.append(f"{metric.name} {'/'.join(dict.fromkeys(a.choice for a in answers))}")
            continue
        values = [metric.value(answer) or 0 for answer in answers]
        reached = minimum is None or min(values) >= minimum
        held &= reached
        short = "" if reached else f" ({min(values):g} is under its minimum of {minimum:g})"
        shown.append(f"{metric.name} {_figure(mean(values))} of {metric.high:g}{short}")
        share = (min(values) - metric.low) / (metric.high - metric.low)
        ranked.append((reached, share, answers[values.index(min(values))]))
    deciding = min(ranked, key=lambda entry: entry[:2])[2]
    return held, _with_reason(", ".join(shown), deciding), deciding


def _check_bound(name: str, comparison: str, bound: float, low: float, high: float) -> None:
    outcomes = {COMPARISONS[comparison](value, bound) for value in (low, bound, high)}
    if not low <= bound <= high or len(outcomes) == 1:
        always = COMPARISONS[comparison](low, bound)
        message = f'"{name}" runs from {low:g} to {high:g}, so "{comparison} {bound:g}" '
        raise Refused(Problem(message + ("cannot fail" if always else "cannot pass")))


def _figure(value: float) -> str:
    return f"{round(value, 3):g}"


def _with_reason(message: str, answer: Answer) -> str:
    return f"{message}. {answer.explanation}" if answer.explanation else message
