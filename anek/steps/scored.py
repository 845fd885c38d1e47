"""Then steps on metrics and rubrics. The judge scores them, or a user's Python function."""

import operator
from dataclasses import replace

from anek.errors import Problem, Refused, counted, did_you_mean
from anek.inputs.validation import fold_name
from anek.judge.catalogue import GOLDEN_RUBRIC, Catalogue
from anek.judge.metrics import Metric, Total, mean, scores_of
from anek.judge.questions import Answer, Answers, Question
from anek.steps.context import Context, JudgedCheck, Outcome
from anek.steps.judged import ADD_KNOWLEDGE
from anek.steps.parameters import COMPARED, comparison_of
from anek.steps.registry import step

_BOUND = f"[{COMPARED}] {{bound:number}}"


def missing_for(metric: Metric, context: Context) -> Problem | None:
    """What the metric is checked against, if the scenario does not give it."""
    if metric.needs == "knowledge" and not context.script.knowledge:
        return Problem(f'"{metric.name}" has no knowledge to check against', ADD_KNOWLEDGE)
    if metric.needs == "golden_answer" and not context.golden_answer:
        hint = 'Add a step beside it: Then the response should agree with "..."'
        return Problem(f'"{metric.name}" has no golden answer to check against', hint)
    return None


def metric_questions(metric: Metric, context: Context, latest: int) -> list[Question]:
    """One question on the conversation, or one on each of the `latest` turns."""
    if problem := missing_for(metric, context):
        raise Refused(problem)
    question = metric.question._replace(metric=metric, upto=len(context.turns))
    if metric.scope == "conversation":
        goals = "\n".join(context.goals)
        return [question.about(user_goals=goals) if goals else question]
    if metric.needs == "golden_answer":
        question = question.about(golden_answer=context.golden_answer or "")
        latest = len(context.reply_turns)
    numbered = list(enumerate(context.turns, 1))[-latest:]
    return [question._replace(turn=n, upto=n) for n, turn in numbered if not turn.closing]


@step(
    "$response $should (agree with|mean [the same as]|be similar to)"
    " [the (answer|golden answer)] {answer}",
    judged=True,
    examples=['the response should agree with "Refunds take five working days."'],
)
def agrees_with(context: Context, catalogue: Catalogue, answer: str) -> JudgedCheck:
    """The last reply agrees with a golden answer: it scores at least 4 of 5 on both
    factual_adherence and completeness."""
    rubric = catalogue.rubric(GOLDEN_RUBRIC)
    if not any(
        minimum is not None and minimum > metric.low and metric.needs == "golden_answer"
        for metric, _, minimum in rubric.parts
    ):
        hint = 'Give one of its criteria a "minimum" and "needs: golden_answer".'
        raise Refused(Problem(f'no reply could fail the rubric "{GOLDEN_RUBRIC}"', hint))

    def decide(answers: Answers) -> Outcome:
        outcome = _check_minimums(rubric, answers)
        claims = "; ".join(claim for each in answers.values() for claim in each.unverified_claims)
        unverified = f" Unverified: {claims}" if claims else ""
        return replace(outcome, message=outcome.message + unverified)

    context = replace(context, golden_answer=answer)
    return JudgedCheck(_rubric_questions(rubric, context, len(context.reply_turns)), decide, rubric)


@step(
    [
        f"[the] {{metric}} [score] $should be {_BOUND}",
        f"[the] score (for|of) {{metric}} $should be {_BOUND}",
    ],
    judged=True,
    examples=['the "helpfulness" score should be at least 4'],
)
def score_reaches(
    context: Context, catalogue: Catalogue, metric: str, bound: float, comparison: str = "exactly"
) -> JudgedCheck:
    """One metric's score: for the last reply, or its mean over the turns of a user with a goal."""
    found = catalogue.find(metric)
    if isinstance(found, Total):
        return rubric_reaches(context, catalogue, metric, bound, comparison)
    if not found.numeric:
        hint = f'Write: the "{metric}" label should be "{next(iter(found.labels))}"'
        raise Refused(Problem(f'"{metric}" has labels and no numbers', hint))
    _require_useful_bound(metric, comparison, bound, found.low, found.high)
    holds = comparison_of(comparison)

    def decide(answers: Answers) -> Outcome:
        values = {answer: found.value(answer) or 0 for answer in answers.values()}
        worst = max if holds in (operator.le, operator.lt) else min
        average = mean([values[answer] for answer in answers.values()])
        over = f" on average over {counted(len(answers), 'turn')}" if len(answers) > 1 else ""
        message = f"scored {_figure(average)} of {found.high:g}{over}"
        return _with_reason(holds(average, bound), message, worst(values, key=values.__getitem__))

    return JudgedCheck(metric_questions(found, context, len(context.latest_turns)), decide)


@step(
    "[the] {metric} label $should $maybe_not be {label}",
    judged=True,
    examples=['the "failure" label should be "none"'],
)
def label_is(
    context: Context, catalogue: Catalogue, metric: str, label: str, negation: str = ""
) -> JudgedCheck:
    """A labelled metric's label: for the last reply, or for each turn of a user with a goal."""
    found = catalogue.find(metric)
    if isinstance(found, Total) or not found.labels:
        hint = f'Write: the "{metric}" score should be at least ...'
        raise Refused(Problem(f'"{metric}" has a scale and no labels', hint))
    if fold_name(label) not in found.labels:
        message = f'"{metric}" has no label "{label}"'
        raise Refused(Problem(message, did_you_mean(label, found.labels)))

    def decide(answers: Answers) -> Outcome:
        wrong = [q for q, a in answers.items() if (a.choice == fold_name(label)) == bool(negation)]
        shown = wrong[0] if wrong else list(answers)[-1]
        where = f" in turn {shown.upto}" if len(answers) > 1 else ""
        return _with_reason(not wrong, f"labelled {answers[shown].choice}{where}", answers[shown])

    return JudgedCheck(metric_questions(found, context, len(context.latest_turns)), decide)


@step(
    f"[the] (rubric {{rubric}}|{{rubric}} rubric) $should score {_BOUND} [{{unit:%|percent}}]",
    judged=True,
    examples=['the rubric "overall_score" should score at least 0.8'],
)
def rubric_reaches(
    context: Context,
    catalogue: Catalogue,
    rubric: str,
    bound: float,
    comparison: str = "exactly",
    unit: str = "",
) -> JudgedCheck:
    """A rubric's weighted total, from 0 to 1, for the conversation so far."""
    found, bound = catalogue.rubric(rubric), bound / 100 if unit else bound
    if not found.counted:
        hint = "Give a criterion a scale, or give its labels values."
        raise Refused(Problem(f'no criterion of "{rubric}" counts towards a total', hint))
    _require_useful_bound(rubric, comparison, bound, 0, 1)

    def decide(answers: Answers) -> Outcome:
        total, minimums = found.add_up(scores_of(answers)) or 0, _check_minimums(found, answers)
        passed = minimums.passed and comparison_of(comparison)(total, bound)
        message = f"scored {_figure(total)}: {minimums.message}"
        return Outcome(passed, message, answer=minimums.answer)

    return JudgedCheck(_rubric_questions(found, context, len(context.turns)), decide, found)


def _rubric_questions(rubric: Total, context: Context, latest: int) -> list[Question]:
    return [q for part in rubric.parts for q in metric_questions(part.metric, context, latest)]


def _check_minimums(rubric: Total, answers: Answers) -> Outcome:
    """Passes if each criterion reaches its minimum. Shows each score, and the weakest answer."""
    shown, ranked = [], []
    for metric, _, minimum in rubric.parts:
        own = [answer for question, answer in answers.items() if question.metric is metric]
        if not metric.numeric:
            shown.append(f"{metric.name} {'/'.join(dict.fromkeys(a.choice for a in own))}")
            continue
        values = [metric.value(answer) or 0 for answer in own]
        reached = minimum is None or min(values) >= minimum
        short = "" if reached else f" ({min(values):g} is under its minimum of {minimum:g})"
        shown.append(f"{metric.name} {_figure(mean(values))} of {metric.high:g}{short}")
        share = (min(values) - metric.low) / (metric.high - metric.low)
        ranked.append((reached, share, own[values.index(min(values))]))
    all_reached, _, weakest = min(ranked, key=lambda entry: entry[:2])
    return _with_reason(all_reached, ", ".join(shown), weakest)


def _require_useful_bound(name: str, words: str, bound: float, low: float, high: float) -> None:
    holds = comparison_of(words)
    if not low <= bound <= high or len({holds(value, bound) for value in (low, bound, high)}) == 1:
        message = f'"{name}" runs from {low:g} to {high:g}, so "{words} {bound:g}" '
        raise Refused(Problem(message + ("cannot fail" if holds(low, bound) else "cannot pass")))


def _figure(value: float) -> str:
    return f"{round(value, 3):g}"


def _with_reason(passed: bool, message: str, answer: Answer) -> Outcome:
    reason = f". {answer.explanation}" if answer.explanation else ""
    return Outcome(passed, message + reason, answer=answer)
