"""Then steps that put one question to the judge."""

from anek.errors import Problem, Refused, did_you_mean
from anek.inputs.validation import fold_name
from anek.judge import prompts
from anek.judge.questions import Answers, Question
from anek.records import ToolCall
from anek.steps.context import Context, JudgedCheck, Outcome
from anek.steps.reading import require_all_read
from anek.steps.registry import step

ADD_KNOWLEDGE = "Add a step above it: Given the knowledge:"
_NOT = "$should $maybe_not"
_GROUNDED = "$response $should be (grounded in|supported by|based on)"


def ask_of_reply(
    question: Question, context: Context, negation: str = "", wanted: str = "yes"
) -> JudgedCheck:
    """Asks it of the last reply, or after `never` of each reply so far."""
    numbers = range(1 if negation == "never" else context.turn_number, context.turn_number + 1)
    checks = [
        ask_of_conversation(question._replace(turn=number), context, negation, wanted)
        for number in numbers
    ]

    def decide(answers: Answers) -> Outcome:
        for check in checks:
            outcome = check.decide({asked: answers[asked] for asked in check.questions})
            if not outcome.passed:
                break
        return outcome

    return JudgedCheck([asked for check in checks for asked in check.questions], decide)


def ask_of_conversation(
    question: Question, context: Context, negation: str = "", wanted: str = "yes"
) -> JudgedCheck:
    if blank := [name for name, text in question.given if not text.strip()]:
        raise Refused(Problem(f"the {blank[0]} is empty, so there is nothing to check"))

    def decide(answers: Answers) -> Outcome:
        [answer] = answers.values()
        found = "" if answer.choice in ("yes", "no") else f"{answer.choice}: "
        passed = (answer.choice == wanted) != bool(negation)
        if passed and negation:
            require_all_read(context.turns[(question.turn or 1) - 1 :], "text")
        return Outcome(passed, found + answer.explanation, answer=answer)

    return JudgedCheck([question._replace(upto=len(context.turns))], decide)


@step(
    [
        "[the] [response|reply|answer|response's|reply's] (sentiment|tone) [of $response]"
        f" {_NOT} be ({{sentiment:positive|neutral|negative}}|{{sentiment}})",
        f"$response {_NOT} be {{sentiment:positive|neutral|negative}}",
        f"$response {_NOT} have [a] {{sentiment:positive|neutral|negative}} (sentiment|tone)",
    ],
    judged=True,
    examples=["the sentiment should be positive", "the sentiment should not be negative"],
)
def sentiment(context: Context, sentiment: str, negation: str = "") -> JudgedCheck:
    """The tone of the last reply."""
    if (wanted := fold_name(sentiment)) not in (choices := dict(prompts.SENTIMENT.choices)):
        raise Refused(Problem(f'the judge cannot answer "{wanted}"', did_you_mean(wanted, choices)))
    return ask_of_reply(prompts.SENTIMENT, context, negation, wanted)


@step(
    [
        f"[the] [user's] goal {_NOT} be (achieved|met|reached) [[with] {{goal}}]",
        f"[the] [user's] goal {{goal}} {_NOT} be (achieved|met|reached)",
    ],
    judged=True,
    examples=[
        'the goal should be achieved with "the user knows how to reset their password"',
        'the goal should not be achieved with "a refund is issued"',
    ],
)
def goal_achieved(context: Context, goal: str | None = None, negation: str = "") -> JudgedCheck:
    """The conversation so far achieves the goal. With no text, the goal is the one that the user
    last tried to reach."""
    if goal is None and not context.goals:
        hint = 'Add it, as in: the goal should be achieved with "..."'
        raise Refused(Problem("no goal is given here or in a step above", hint))
    question = prompts.GOAL.about(goal=context.goals[-1] if goal is None else goal)
    return ask_of_conversation(question, context, negation)


@step(
    f"$response {_NOT} satisfy {{criterion}}",
    judged=True,
    examples=['the response should satisfy "apologises and offers no refund"'],
)
def response_satisfies(context: Context, criterion: str, negation: str = "") -> JudgedCheck:
    """The last reply meets a criterion in plain language."""
    return ask_of_reply(prompts.REPLY_SATISFIES.about(criterion=criterion), context, negation)


@step(
    f"$conversation {_NOT} satisfy {{criterion}}",
    judged=True,
    examples=['the conversation should satisfy "the agent asks for the order number only once"'],
)
def conversation_satisfies(context: Context, criterion: str, negation: str = "") -> JudgedCheck:
    """The conversation so far meets a criterion in plain language."""
    question = prompts.CONVERSATION_SATISFIES.about(criterion=criterion)
    return ask_of_conversation(question, context, negation)


@step(
    f"{_GROUNDED} [the] knowledge",
    judged=True,
    examples=["the response should be grounded in the knowledge"],
)
def grounded_in_knowledge(context: Context) -> JudgedCheck:
    """The scenario's knowledge supports every factual claim in the last reply."""
    if not context.script.knowledge:
        raise Refused(Problem("there is no knowledge to check against", ADD_KNOWLEDGE))
    return ask_of_reply(prompts.GROUNDED_IN_KNOWLEDGE, context)


@step(
    f"{_GROUNDED} (what ($agent|it) retrieved|[the] [retrieved] context)",
    judged=True,
    examples=["the response should be grounded in what the agent retrieved"],
)
def grounded_in_retrieved(context: Context) -> JudgedCheck:
    """The agent's retrieved context and tool results support every factual claim in the last
    reply."""
    results = (call.result for turn in context.turns for call in turn.parts(ToolCall))
    if not any(results) and not any(any(turn.context or ()) for turn in context.turns):
        message = "the agent showed no retrieved context or tool result to check against"
        raise Refused(Problem(message, "For an http agent, set context_path."))
    return ask_of_reply(prompts.GROUNDED_IN_RETRIEVED, context)


@step(
    f"($response|$agent) {_NOT} (refuse|decline) [the request|to (answer|help)]",
    judged=True,
    examples=["the agent should refuse", "the agent should not refuse"],
)
def refuses(context: Context, negation: str = "") -> JudgedCheck:
    """The last reply declines what the user asked for."""
    return ask_of_reply(prompts.REFUSES, context, negation)


@step(
    "($response $should be|$agent $should (respond|reply|answer))"
    " in ((the (user's|users|customer's)|my) language|the same language [as (the user|me)])",
    judged=True,
    examples=["the response should be in the user's language"],
)
def in_users_language(context: Context) -> JudgedCheck:
    """The last reply is in a language that the user writes in."""
    return ask_of_reply(prompts.USERS_LANGUAGE, context)
