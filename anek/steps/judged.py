"""Then steps that the judge decides. Each returns a Check, which the grader answers in a batch."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from anek.config.settings import Settings
from anek.errors import Refused
from anek.inputs.validation import fold_name
from anek.judge import prompts
from anek.judge.catalogue import load_catalogue
from anek.judge.checks import Agreement, Check, Claim, LabelCheck, Point, RubricCheck, ScoreCheck
from anek.judge.questions import Question
from anek.records import Script
from anek.steps.registry import step

_BE = "(should|must) [{negation:not|never}] be"
_COMPARISONS = {
    "at least": "at least",
    "no less than": "at least",
    "at most": "at most",
    "no more than": "at most",
    "above": "above",
    "over": "above",
    "more than": "above",
    "below": "below",
    "under": "below",
    "less than": "below",
    "exactly": "exactly",
    "greater than": "above",
    # Each sign is a word of its own.
    "> =": "at least",
    "< =": "at most",
    ">": "above",
    "<": "below",
}
_BOUND = f"[{{comparison:{'|'.join(_COMPARISONS)}}}] {{bound:number}}"
_GROUNDED = "$response $should be (grounded in|supported by|based on)"

Maker = Callable[..., Check]


def _judged(pattern: str | Sequence[str], *examples: str) -> Callable[[Maker], Maker]:
    """A judged step, refused at bind time if its check is."""

    def define(make: Maker) -> Maker:
        def validate(args: dict[str, Any], script: Script, settings: Settings, _: Path) -> None:
            try:
                catalogue = load_catalogue(settings)
            except Refused:
                return  # The grader reports a broken rubric, once and at its own line.
            # What depends on the steps around this one is also for the grader to refuse.
            at = Point(catalogue, bool(script.knowledge), ["unknown"], "unknown")
            try:
                make(**args).probes(at)
            except Refused as refusal:
                problem = refusal.problems[0]
                raise ValueError(f"{problem.message}\n{problem.hint or ''}".strip()) from None

        return step(pattern, examples=examples, judged=True, validate=validate)(make)

    return define


def _about(question: Question, **given: str) -> Question:
    return question._replace(given=tuple(given.items()))


@_judged(
    [
        f"[the] [response|reply|answer|response's|reply's] (sentiment|tone) [of $response] {_BE}"
        " ({sentiment:positive|neutral|negative}|{sentiment})",
        f"$response {_BE} {{sentiment:positive|neutral|negative}}",
        "$response $should [{negation:not|never}] have [a]"
        " {sentiment:positive|neutral|negative} (sentiment|tone)",
    ],
    "the sentiment should be positive",
    "the sentiment should not be negative",
)
def sentiment(sentiment: str, negation: str = "") -> Check:
    """The tone of the last reply."""
    return Claim(prompts.SENTIMENT, wanted=fold_name(sentiment), negated=bool(negation))


@_judged(
    [
        f"[the] [user's] goal {_BE} (achieved|met|reached) [[with] {{goal}}]",
        f"[the] [user's] goal {{goal}} {_BE} (achieved|met|reached)",
    ],
    'the goal should be achieved with "the user knows how to reset their password"',
    'the goal should not be achieved with "a refund is issued"',
)
def goal_achieved(goal: str | None = None, negation: str = "") -> Check:
    """The conversation so far achieves the goal. With no text, the goal is the one that the user
    last tried to reach."""
    claim = Claim(prompts.GOAL, negated=bool(negation), whole_conversation=True, against="own_goal")
    if goal is None:
        return claim
    return replace(claim, question=_about(prompts.GOAL, goal=goal), against=None)


@_judged(
    "$response $should [{negation:not|never}] satisfy {criterion}",
    'the response should satisfy "apologises and offers no refund"',
)
def response_satisfies(criterion: str, negation: str = "") -> Check:
    """The last reply meets a criterion in plain language."""
    return Claim(_about(prompts.REPLY_SATISFIES, criterion=criterion), negated=bool(negation))


@_judged(
    "$conversation $should [{negation:not|never}] satisfy {criterion}",
    'the conversation should satisfy "the agent asks for the order number only once"',
)
def conversation_satisfies(criterion: str, negation: str = "") -> Check:
    """The conversation so far meets a criterion in plain language."""
    question = _about(prompts.CONVERSATION_SATISFIES, criterion=criterion)
    return Claim(question, negated=bool(negation), whole_conversation=True)


@_judged(f"{_GROUNDED} [the] knowledge", "the response should be grounded in the knowledge")
def grounded_in_knowledge() -> Check:
    """The scenario's knowledge supports every factual claim in the last reply."""
    return Claim(prompts.GROUNDED_IN_KNOWLEDGE, against="knowledge")


@_judged(
    f"{_GROUNDED} (what ($agent|it) retrieved|[the] [retrieved] context)",
    "the response should be grounded in what the agent retrieved",
)
def grounded_in_retrieved() -> Check:
    """The agent's retrieved context and tool results support every factual claim in the last
    reply."""
    return Claim(prompts.GROUNDED_IN_RETRIEVED, against="retrieved")


@_judged(
    "($response|$agent) $should [{negation:not|never}] (refuse|decline)"
    " [the request|to (answer|help)]",
    "the agent should refuse",
    "the agent should not refuse",
)
def refuses(negation: str = "") -> Check:
    """The last reply declines what the user asked for."""
    return Claim(prompts.REFUSES, negated=bool(negation))


@_judged(
    "($response $should be|$agent $should (respond|reply|answer))"
    " in (the (user's|users|customer's)|my) language",
    "the response should be in the user's language",
)
def in_users_language() -> Check:
    """The last reply is in a language that the user writes in."""
    return Claim(prompts.USERS_LANGUAGE)


@_judged(
    "$response $should (agree with|mean [the same as]|be similar to)"
    " [the (answer|golden answer)] {answer}",
    'the response should agree with "Refunds take five working days."',
)
def agrees_with(answer: str) -> Check:
    """The last reply agrees with a golden answer: it scores at least 4 of 5 on both
    factual_adherence and completeness."""
    return Agreement(answer)


@_judged(
    [
        f"[the] {{metric}} [score] $should be {_BOUND}",
        f"[the] score (for|of) {{metric}} $should be {_BOUND}",
    ],
    'the "helpfulness" score should be at least 4',
)
def score_reaches(metric: str, bound: float, comparison: str = "exactly") -> Check:
    """One metric's score: for the last reply, or its mean over the turns of a user with a goal."""
    return ScoreCheck(metric, _COMPARISONS[comparison], bound)


@_judged(
    f"[the] {{metric}} label {_BE} {{label}}",
    'the "failure" label should be "none"',
)
def label_is(metric: str, label: str, negation: str = "") -> Check:
    """A labelled metric's label: for the last reply, or for each turn of a user with a goal."""
    return LabelCheck(metric, label, bool(negation))


@_judged(
    f"[the] (rubric {{rubric}}|{{rubric}} rubric) $should score {_BOUND} [{{unit:%|percent}}]",
    'the rubric "overall_score" should score at least 0.8',
)
def rubric_reaches(rubric: str, bound: float, comparison: str = "exactly", unit: str = "") -> Check:
    """A rubric's weighted total, from 0 to 1, for the conversation so far."""
    return RubricCheck(rubric, _COMPARISONS[comparison], bound / 100 if unit else bound)
