"""A stand-in judge for ModelServer: reads what was asked, and answers in the schema."""

import json

from anek.judge.prompts import SYSTEM


def is_judge_call(call):
    return SYSTEM[:60] in (call.system or "")


def document(call):
    return json.JSONDecoder().raw_decode(call.prompt)[0]


def conversation(call):
    return document(call)["conversation"]


def questions(call):
    """Each has "question" and "choices", and may have "turn" and "given"."""
    return list(document(call)["questions"].values())


def judge_answer(
    call,
    passed=True,
    *,
    sentiment=None,
    choose=lambda question: None,
    quote=None,
    explanation="The reply shows it.",
    confidence=0.9,
    claims=(),
):
    """`passed` picks yes, the top score and no failure label, or their opposites.

    `choose(question)` overrides that for any question for which it returns a choice.
    """
    asked, turns = document(call)["questions"], conversation(call)
    answers = {}
    for name, question in asked.items():
        turn = question.get("turn", len(turns))
        choice = choose(question)
        fields = call.schema["properties"][name]["properties"] if call.schema else None
        answer = {
            "turn": turn,
            "quote": (turns[turn - 1]["agent"][:40] if turns else "") if quote is None else quote,
            "explanation": explanation,
            "answer": _usual(question["choices"], passed, sentiment) if choice is None else choice,
            "confidence": str(confidence),
            "unverified_claims": list(claims),
        }
        answers[name] = {key: answer[key] for key in fields or answer}
    return answers


def _usual(choices, passed, sentiment):
    if "yes" in choices:
        return "yes" if passed else "no"
    if "positive" in choices:
        return sentiment or ("positive" if passed else "negative")
    return choices[-1] if passed else choices[0]
