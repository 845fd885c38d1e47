"""Reads conversations whose right verdict is known, to measure a judge against."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from anek.errors import Problem, Problems, Refused, shorten
from anek.inputs.json_rows import json_rows
from anek.inputs.text import MEGABYTE, read_text, shown
from anek.inputs.validation import fold_name
from anek.records import Message, TextPart, ToolCall, Turn, plain_reply

MAX_LABELS_BYTES = 100 * MEGABYTE
_LABEL_KEYS = ("success", "holds", "passed")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_SHAPE = (
    'Each line is {"goal": "...", "success": true, "turns": [{"role": "user", "text": "..."}, ...]}'
    '\nor {"criterion": "...", "holds": true, "reply": "..."}.'
)

Row = dict[str, Any]


@dataclass(frozen=True)
class Labelled:
    id: str
    line: int
    kind: Literal["goal", "reply", "conversation"]
    text: str
    """The goal or the criterion."""
    passed: bool
    turns: list[Turn]
    knowledge: list[str]


def read_rows(path: Path) -> list[tuple[int, Row]]:
    """Each line's object, with its keys folded."""
    rows = []
    for number, row in json_rows(read_text(path, limit=MAX_LABELS_BYTES), json.JSONDecoder()):
        if isinstance(row, str):
            hint = "Write one whole JSON object on each line."
            raise Refused(Problem(row, hint, shown(path), number))
        rows.append((number, _folded(row, "a line")))
    if not rows:
        raise Refused(Problem("holds no labels", _SHAPE, shown(path)))
    return rows


def read_labelled(rows: list[tuple[int, Row]], path: Path) -> list[Labelled]:
    problems, cases = Problems(), []
    for number, row in rows:
        try:
            cases.append(_case(row, number))
        except ValueError as error:
            problems.append(Problem(str(error), _SHAPE, shown(path), number))
    problems.refuse_if_any()
    return cases


def _case(row: Row, line: int) -> Labelled:
    if ("goal" in row) == ("criterion" in row):
        raise ValueError('needs either "goal" or "criterion"')
    subject = "goal" if "goal" in row else "criterion"
    messages = row.get("turns", row.get("messages"))
    if messages is None:
        turns = [_turn(_text(row, "user", required=False), _text(row, "reply"))]
    elif isinstance(messages, list):
        turns = list(_turns([_folded(message, 'each of "turns"') for message in messages]))
    else:
        raise ValueError('"turns" should be a list')
    if not any(turn.reply or turn.tool_calls for turn in turns):
        raise ValueError("the agent says nothing in this conversation")
    knowledge = row.get("knowledge", [])
    knowledge = [knowledge] if isinstance(knowledge, str) else knowledge
    if not isinstance(knowledge, list) or not all(isinstance(fact, str) for fact in knowledge):
        raise ValueError('"knowledge" should be text, or a list of texts')
    return Labelled(
        str(row.get("id", f"line {line}")),
        line,
        "goal" if subject == "goal" else "reply" if messages is None else "conversation",
        _text(row, subject),
        _label(row),
        turns,
        knowledge,
    )


def _label(row: Row) -> bool:
    labels = {_TRUTHS.get(fold_name(str(row[key]))) for key in _LABEL_KEYS if key in row}
    if labels not in ({True}, {False}):
        raise ValueError('needs one label, true or false, as "success", "holds" or "passed"')
    return True in labels


def _turns(messages: list[Row]) -> Iterator[Turn]:
    """Groups each user message with all that the agent then does."""
    turn = None
    for message in messages:
        role = fold_name(message.get("role"))
        text = _text(message, "text" if "text" in message else "content", required=False)
        if role in ("user", "customer", "human"):
            if not message.keys() & {"text", "content"}:
                raise ValueError('a turn of the user has no "text"')
            if turn:
                yield turn
            turn = _turn(text, "")
        elif role in ("agent", "assistant", "bot"):
            if not message.keys() & {"text", "content", "tool_calls"}:
                raise ValueError('a turn of the agent has no "text"')
            turn = turn or _turn("", "")
            turn.messages += [Message(parts=[TextPart(text=text)])] if text else []
            if calls := message.get("tool_calls"):
                listed = calls if isinstance(calls, list) else [calls]
                turn.messages.append(Message(parts=[*map(_tool_call, listed)]))
                turn.sees_tools = True
        elif role == "tool":
            turn = turn or _turn("", "")
            _add_result(turn, message, text + ("…[cut short]" if message.get("truncated") else ""))
        elif role != "system":  # In a run too, the judge never sees the agent's instructions.
            raise ValueError(f'the role "{shorten(str(role), 40)}" is not user, agent or tool')
    if turn:
        yield turn


def _tool_call(call: Any) -> ToolCall:
    call = _folded(call, "a tool call")
    call = _folded(call.get("function", call), "a tool call")
    return ToolCall(name=_text(call, "name"), arguments=call.get("arguments"))


def _add_result(turn: Turn, message: Row, result: str) -> None:
    name, turn.sees_tools = message.get("name"), True
    for call in turn.parts(ToolCall):
        if call.result is None and name in (None, call.name):
            call.result = result
            return
    turn.messages.append(Message(parts=[ToolCall(name=str(name or "tool"), result=result)]))


def _turn(sent: str, reply: str) -> Turn:
    return Turn(action=0, intent=sent, sent=sent, voice="as_written", **plain_reply(reply))


def _text(row: Row, key: str, *, required: bool = True) -> str:
    text = row.get(key, "")
    if not isinstance(text, str) or (required and not text.strip()):
        raise ValueError(f'"{key}" should be text' if key in row else f'"{key}" is missing')
    return text


def _folded(value: Any, what: str) -> Row:
    if not isinstance(value, dict):
        raise ValueError(f"{what} should be a JSON object")
    return {fold_name(key): item for key, item in value.items() if item is not None}
