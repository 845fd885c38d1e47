"""Reads the judge's answers strictly. Nothing is filled in for it."""

import json
import math
from collections.abc import Sequence
from typing import Any

from anek.errors import shorten
from anek.inputs.validation import fold_name
from anek.judge.questions import Answer, Question
from anek.judge.quotes import QuoteFinder
from anek.judge.requests import question_id

_LONGEST_TEXT = 1000


def read_answers(data: Any, questions: Sequence[Question], quotes: QuoteFinder) -> list[Answer]:
    """One answer for each question. Raises ValueError with what the judge must mend."""
    answers = []
    for index, question in enumerate(questions):
        name = question_id(index)
        entry = data.get(name) if isinstance(data, dict) else None
        if not isinstance(entry, dict):
            raise ValueError(f'there is no object for question "{name}"')
        try:
            answers.append(_read(entry, question, quotes))
        except ValueError as error:
            raise ValueError(f'in "{name}", {error}') from None
    return answers


def _read(entry: dict[str, Any], question: Question, quotes: QuoteFinder) -> Answer:
    choice = _choice(entry.get("answer"), question)
    explanation, quote, turn = entry.get("explanation"), entry.get("quote"), entry.get("turn")
    if not isinstance(explanation, str) or not explanation.strip():
        raise ValueError('"explanation" must be a short sentence')
    if not isinstance(quote, str):
        raise ValueError('"quote" must be text')
    if not _number(turn).is_integer():
        raise ValueError('"turn" must be a whole number')
    confidence = _number(entry.get("confidence")) if question.asks_confidence else None
    if confidence is not None and not 0 <= confidence <= 1:
        raise ValueError('"confidence" must be from 0 to 1')
    claims = entry.get("unverified_claims") if question.lists_claims else []
    if not isinstance(claims, list) or not all(isinstance(claim, str) for claim in claims):
        raise ValueError('"unverified_claims" must be a list of texts')
    quote = quote.strip()
    found, quote_turn = quotes.find(quote, int(_number(turn))) if quote else (None, None)
    return Answer(
        choice,
        shorten(explanation.strip(), _LONGEST_TEXT),
        confidence,
        shorten(quote, _LONGEST_TEXT) or None,
        quote_turn,
        found,
        tuple(shorten(claim.strip(), _LONGEST_TEXT) for claim in claims if claim.strip()),
    )


def _choice(answer: Any, question: Question) -> str:
    choices = dict(question.choices)
    if type(answer) in (str, int, float):
        # Letter case can drift even under a schema, and a server that ignores it sends 4 for "4".
        spelled = str(answer).removesuffix(".0") if type(answer) is float else str(answer)
        if spelled in choices or (spelled := fold_name(spelled)) in choices:
            return spelled
    allowed = shorten(", ".join(choices), 200)
    raise ValueError(f'"answer" must be one of {allowed}, not {shorten(json.dumps(answer), 60)}')


def _number(value: Any) -> float:
    """NaN, which fails every test, for anything but a number or its digits."""
    try:
        return float(value) if type(value) in (str, int, float) else math.nan
    except (ValueError, OverflowError):
        return math.nan
