"""The metrics that a run scores on every trial, and the scores that a trial ends up with."""

from collections.abc import Callable, Iterable, Sequence
from typing import get_args

from anek.config.settings import Settings
from anek.errors import Problem, Problems, Refused, did_you_mean
from anek.inputs.validation import fold_name
from anek.inputs.yaml_file import KeyPath
from anek.judge.catalogue import Catalogue
from anek.judge.metrics import Metric, Total, scores_of
from anek.judge.questions import Answer, Answers, Question
from anek.records import FailureLabel, Scenario, Score, Severity, Transcript
from anek.steps.context import Context
from anek.steps.scored import metric_questions, missing_for

_GIVEN_BY = {
    "knowledge": "Given the knowledge:",
    "golden_answer": 'Then the response should agree with "..."',
}


class RunMetrics:
    """What --metrics, thresholds and fail_on ask for.

    Refuses an unknown name, and a gate that could never fail or never pass.
    """

    def __init__(self, settings: Settings, catalogue: Catalogue) -> None:
        self.metrics: list[Metric] = []
        self.totals: list[Total] = []
        self.skip_judged = settings.skip_judged
        self._problem = settings.problem
        # The setting that names each metric. One that comes only with `all` may go unscored.
        self._named: dict[Metric, KeyPath] = {}
        problems = Problems()

        def find(name: str, at: KeyPath) -> Metric | Total | None:
            try:
                self._add(found := catalogue.find(name), at)
            except Refused as refusal:
                problems.extend(self._problem(at, p.message, p.hint) for p in refusal.problems)
                return None
            return found

        for index, name in enumerate(settings.metrics):
            if fold_name(name) == "all":
                for builtin in catalogue.builtin:
                    self._add(builtin, None)
            else:
                find(name, ("metrics", index))
        for name, minimum in (settings.thresholds.model_extra or {}).items():
            found = find(name, ("thresholds", name))
            if found and (mistake := _mistake_in_threshold(found, minimum)):
                problems.append(self._problem(("thresholds", name), f'"{name}" {mistake}'))
        for name in settings.thresholds.fail_on:
            with problems.gather():
                self._add_labellers(name, catalogue)
        problems.refuse_if_any()

    def questions(self, whole: Context, with_golden_answers: Iterable[Context]) -> list[Question]:
        golden = [metric for metric in self.metrics if metric.needs == "golden_answer"]
        asked = [(metric, whole) for metric in self.metrics]
        asked += [(metric, context) for context in with_golden_answers for metric in golden]
        return [
            question
            for metric, context in asked
            if not missing_for(metric, context)
            for question in metric_questions(metric, context, len(context.turns))
        ]

    def unscorable(
        self, scenarios: Sequence[Scenario], context_of: Callable[[Scenario], Context]
    ) -> list[Problem]:
        """Metrics that were asked for by name, and that no scenario gives what they need."""
        problems = []
        for metric, at in self._named.items():
            lacking = (missing_for(metric, context_of(scenario)) for scenario in scenarios)
            if metric.needs and scenarios and all(lacking):
                what = f'{metric.needs.replace("_", " ")} that "{metric.name}" is checked against'
                hint = f"It comes from the step: {_GIVEN_BY[metric.needs]}"
                problems.append(self._problem(at, f"no selected scenario has the {what}", hint))
        return problems

    def lowest_scores(self, transcript: Transcript, context: Context) -> list[tuple[Metric, Score]]:
        """For a conversation that the agent broke off. Left out, a crash would raise its mean."""
        answered = sum(turn.complete for turn in transcript.turns)
        unanswered = answered + 1 if answered < max(1, len(transcript.turns)) else None
        reason, lowest = "The agent broke off the conversation.", []
        for m in self.metrics:
            turn = unanswered if m.scope == "turn" else None
            if m.numeric and (turn or m.scope == "conversation") and not missing_for(m, context):
                score = Score(metric=m.name, value=m.low, low=m.low, high=m.high, turn=turn)
                score.rubric, score.reason = m.rubric, reason
                lowest.append((m, score))
        return lowest

    def _add(self, found: Metric | Total, at: KeyPath | None) -> None:
        if isinstance(found, Total) and found not in self.totals:
            self.totals.append(found)
        for metric in [p.metric for p in found.parts] if isinstance(found, Total) else [found]:
            if metric not in self.metrics and (metric.function or not self.skip_judged):
                self.metrics.append(metric)
            if at:
                self._named.setdefault(metric, at)

    def _add_labellers(self, name: str, catalogue: Catalogue) -> None:
        """Adds the metrics that can give this failure label or severity."""
        at, is_severity = ("thresholds", "fail_on"), fold_name(name) in get_args(Severity)
        labelling = [m for m in catalogue.metrics.values() if m.severities]
        sources = [m for m in labelling if is_severity or fold_name(name) in m.severities]
        if not sources:
            known = [*get_args(Severity), *(label for m in labelling for label in m.severities)]
            message = f'"{name}" is not a failure label or a severity'
            raise Refused(self._problem(at, message, did_you_mean(fold_name(name), known)))
        for metric in sources:
            self._add(metric, None if is_severity else at)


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


def trial_scores(
    answers: Answers, lowest: Sequence[tuple[Metric, Score]], totals: Iterable[Total]
) -> list[Score]:
    """One score for each metric and turn, then the totals. Failure labels are listed apart."""
    # A conversation that was scored at two points keeps the later score.
    scored = [*scores_of(dict(_by_turn(answers))), *(score for _, score in lowest)]
    scores = {(score.metric, score.turn): score for score in scored}.values()
    metrics = [*(question.metric for question in answers), *(metric for metric, _ in lowest)]
    labelling = {metric.name for metric in metrics if metric and metric.severities}
    sums = {total.name: total.add_up(scores) for total in totals if not total.is_one_metric}
    return [score for score in scores if score.metric not in labelling] + [
        Score(metric=name, rubric=name, value=value)
        for name, value in sums.items()
        if value is not None
    ]


def failure_labels(answers: Answers) -> tuple[list[FailureLabel], int]:
    """The failures that the judge found, and how many turns it looked at for them."""
    failures, turns = [], set()
    for question, answer in _by_turn(answers):
        severities = question.metric.severities if question.metric else {}
        if severities:
            turns.add(question.upto)
        if severity := severities.get(answer.choice):
            failure = FailureLabel(label=answer.choice, severity=severity, turn=question.upto)
            failure.reason = answer.explanation
            failure.quote, failure.quote_found = answer.quote, answer.quote_found
            failures.append(failure)
    return failures, len(turns)


def _by_turn(answers: Answers) -> list[tuple[Question, Answer]]:
    return sorted(answers.items(), key=lambda pair: pair[0].upto)
