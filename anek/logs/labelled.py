"""Reads conversations whose right verdict is known, to measure a judge against."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from anek.errors import Problem, Problems, Refused
from anek.inputs.text import MEGABYTE, shown
from anek.logs.reading import ColumnFlags, LoggedChat, LoggedTurn, read_log
from anek.logs.reading.messages import LISTS, Fields
from anek.logs.reading.speakers import field_key
from anek.records import Message, TextPart, Turn
from anek.store import LABELS_FILE

MAX_LABELS_BYTES = 100 * MEGABYTE
_LABEL_KEYS = ("success", "holds", "passed")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_SHAPE = (
    'Each line is {"goal": "...", "success": true, "turns": [{"role": "user", "text": "..."}, ...]}'
    '\nor {"criterion": "...", "holds": true, "reply": "..."}.'
)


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


def read_labelled(path: Path) -> list[Labelled]:
    """Unlike a log, a file of labels is refused for one bad row, which would skew the figures."""
    name = shown(path)
    if path.is_file() and path.stat().st_size > MAX_LABELS_BYTES:
        message = f"is over the limit of {MAX_LABELS_BYTES // MEGABYTE} MB"
        raise Refused(Problem(message, "Split it into smaller files.", name))
    log = read_log([path], ColumnFlags(role_column="none", conversation_column="none"))
    if {"trial", "step"} <= set(log.columns):
        hint = f"Give the {LABELS_FILE} that is inside the run's folder, or the run's id."
        raise Refused(Problem("holds a run's labels, but is not in that run", hint, name))
    problems, cases = Problems(Problem(p.message, _SHAPE, name, p.line) for p in log.problems), []
    for chat in log.chats:
        try:
            cases.append(_case(chat))
        except ValueError as error:
            problems.append(Problem(str(error), _SHAPE, name, chat.line))
    if not cases and not problems:
        problems.append(Problem("holds no labels", _SHAPE, name))
    problems.refuse_if_any()
    return cases


def _case(chat: LoggedChat) -> Labelled:
    row = {key: value for key, value in chat.fields.items() if value != ""}
    if ("goal" in row) == ("criterion" in row):
        raise ValueError('needs either "goal" or "criterion"')
    subject = "goal" if "goal" in row else "criterion"
    if not isinstance(row[subject], str) or not row[subject].strip():
        raise ValueError(f'"{subject}" should be text')
    if not any(turn.replies or turn.calls for turn in chat.turns):
        raise ValueError("the agent says nothing in this conversation")
    knowledge = row.get("knowledge", [])
    knowledge = [knowledge] if isinstance(knowledge, str) else knowledge
    if not isinstance(knowledge, list) or not all(isinstance(fact, str) for fact in knowledge):
        raise ValueError('"knowledge" should be text, or a list of texts')
    return Labelled(
        str(row.get("id", f"line {chat.line}")),
        chat.line,
        "goal" if subject == "goal" else "conversation" if row.keys() & LISTS else "reply",
        row[subject],
        _label(row),
        [*map(_turn, chat.turns)],
        knowledge,
    )


def _label(row: Fields) -> bool:
    labels = {_TRUTHS.get(field_key(str(row[key]))) for key in _LABEL_KEYS if key in row}
    if labels not in ({True}, {False}):
        raise ValueError('needs one label, true or false, as "success", "holds" or "passed"')
    return True in labels


def _turn(logged: LoggedTurn) -> Turn:
    messages = [Message(parts=[*logged.calls])] if logged.calls else []
    messages += [Message(parts=[TextPart(text=reply)]) for reply in logged.replies]
    return Turn(
        action=0,
        intent=logged.text,
        sent=logged.text,
        voice="as_written",
        messages=messages,
        sees_tools=bool(logged.calls),
    )
