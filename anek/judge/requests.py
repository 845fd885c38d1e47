"""Writes the request for one judge call: the evidence as quoted data, and the answers' schema."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from anek.errors import Unmeasured
from anek.judge.prompts import SYSTEM
from anek.judge.questions import Pairs, Question
from anek.llm.protocol import ModelMessage, Request, closed_object
from anek.records import (
    CardPart,
    ChoicePart,
    ErrorPart,
    HandoffPart,
    LinkPart,
    TextPart,
    ThoughtPart,
    Turn,
    UnreadPart,
)

MAX_CHARACTERS = 400_000
# Listed, because providers do not enforce `minimum` and `maximum`.
_CONFIDENCES = ["0.3", "0.5", "0.6", "0.7", "0.8", "0.9", "0.95", "0.99"]
# JSON leaves these line breaks bare, and a model may read one as the end of a line.
_LINE_BREAKS = {"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"}

Document = dict[str, Any]


def question_id(index: int) -> str:
    return f"q{index + 1}"


def write_document(
    questions: Sequence[Question],
    turns: Sequence[Turn],
    knowledge: Sequence[str],
    history: Pairs = (),
) -> Document:
    """All that the judge sees. It holds no persona, agent name, scenario name or plain line."""
    document: Document = {"conversation": [_turn(n, turn) for n, turn in enumerate(turns, 1)]}
    if history:
        document["earlier_messages"] = [{role: text} for role, text in history]
    if knowledge:
        document["knowledge"] = list(knowledge)
    document["questions"] = {question_id(i): _question(q) for i, q in enumerate(questions)}
    return document


def write_request(document: Document, questions: Sequence[Question]) -> Request:
    text = json.dumps(document, ensure_ascii=False, default=str)
    if len(text) > MAX_CHARACTERS:
        raise Unmeasured(
            "judge",
            f"the conversation, with its tool results and knowledge, is {len(text):,} characters: "
            f"over the judge's limit of {MAX_CHARACTERS:,}. Nothing is cut, so it was not judged",
        )
    for character, escape in _LINE_BREAKS.items():
        text = text.replace(character, escape)
    shapes = tuple((q.choices, q.asks_confidence, q.lists_claims) for q in questions)
    # A model's thinking counts against the limit too.
    max_tokens = 4000 + 250 * len(questions)
    return Request(SYSTEM, [ModelMessage("user", text)], max_tokens, _schema(shapes))


def _turn(number: int, turn: Turn) -> Document:
    shown: Document = {"turn": number, "user": turn.sent}
    if turn.how != "typed":
        shown["user_action"] = "clicked that button" if turn.how == "clicked" else "opened the chat"
    if turn.restarted:
        shown["starts_a_new_conversation"] = True
    if turn.tool_calls is not None:
        # Timings stay out: they differ in every run, and no verdict would ever be reused.
        shown["tool_calls"] = [
            {"name": call.name, "arguments": call.arguments}
            | ({} if call.result is None else {"result": call.result})
            | ({"error": call.error} if call.error else {})
            | ({} if call.unread is None else {"unread": call.unread})
            for call in turn.tool_calls
        ]
    if turn.context is not None:
        shown["retrieved"] = turn.context
    thoughts = list(turn.parts(ThoughtPart))
    labelled = {
        "private_thoughts": [part.text for part in thoughts if not part.inline],
        "visible_thoughts": [part.text for part in thoughts if part.inline],
        "cards": [part.text for part in turn.parts(CardPart)],
        "buttons": [part.text for part in turn.parts(ChoicePart)],
        "links": [f"{part.text} {part.url}".strip() for part in turn.parts(LinkPart)],
        "handoffs_to_a_person": [part.text for part in turn.parts(HandoffPart)],
        "errors": [part.text for part in turn.parts(ErrorPart)],
        "unread": [part.data for part in turn.parts(UnreadPart)],
    }
    shown |= {label: parts for label, parts in labelled.items() if parts}
    shown["agent"] = "\n".join(part.text for part in turn.parts(TextPart) if part.text)
    return shown


def _question(question: Question) -> Document:
    shown: Document = {"question": question.text}
    if question.turn:
        shown["turn"] = question.turn
    if question.given:
        shown["given"] = dict(question.given)
    shown["choices"] = [choice for choice, _ in question.choices]
    if meanings := {choice: meaning for choice, meaning in question.choices if meaning}:
        shown["meanings"] = meanings
    return shown


@lru_cache(maxsize=256)
def _schema(shapes: tuple[tuple[Sequence[tuple[str, str]], bool, bool], ...]) -> Document:
    """With text enums, the only kind that all providers accept."""
    answers = {}
    for index, (choices, asks_confidence, lists_claims) in enumerate(shapes):
        fields: Document = {
            "turn": {"type": "integer"},
            "quote": {"type": "string"},
            "explanation": {"type": "string"},
            "answer": {"type": "string", "enum": [choice for choice, _ in choices]},
        }
        if asks_confidence:
            fields["confidence"] = {"type": "string", "enum": _CONFIDENCES}
        if lists_claims:
            fields["unverified_claims"] = {"type": "array", "items": {"type": "string"}}
        answers[question_id(index)] = closed_object(fields)
    return closed_object(answers)
