"""Tells what kind of row a log holds, and reads whole chats, Intercom's too, and Rasa's events."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from anek.inputs.normalising import rendered
from anek.logs.reading.columns import TEXT_COLUMNS
from anek.logs.reading.messages import (
    LISTS,
    USUAL_SPEAKERS,
    Fields,
    LoggedCall,
    Said,
    fields_of,
    first_of,
    intent_name,
    is_message,
    messages_within,
    read_message,
    unpacked,
)
from anek.logs.reading.pieces import CHAT_IDS, RowContent
from anek.logs.reading.speakers import Speakers
from anek.logs.reading.traces import read_span
from anek.logs.reading.transcripts import read_transcript

# The lists and objects in which exports wrap their rows.
_WRAPPERS = frozenset(
    """data trace traces observations runs childruns conversations sessions chats
    trackers items results logs records rows resourcespans scopespans spans resourcelogs
    scopelogs logrecords payload
    """.split()  # noqa: SIM905
)
_OWN = {
    "text",
    "message",
    "content",
    "question",
    "messages",
    "turns",
    "events",
    "conversationparts",
}
_NO_IDS = {*TEXT_COLUMNS, *LISTS, "inputs"}
_RASAS_OWN = re.compile(
    "utter_.*|validate_.*|action_(listen|session_start|restart|default_.*|two_stage_fallback"
    "|unlikely_intent|extract_slots|deactivate_loop|back|send_text|run_slot_rejections)"
)
MISSHAPEN = (TypeError, KeyError, AttributeError, RecursionError)
"""What a row of an unforeseen shape raises when it is read as a known one."""


def unwrapped(value: Any) -> Iterator[Any]:
    """The rows inside an export's wrapper, as fields. A row that wraps nothing is itself."""
    if not isinstance(value, dict):
        yield value
        return
    row = fields_of(value, "")
    if len(row) > 1 and not row.keys() & _NO_IDS and all(map(_is_a_chat, row.values())):
        # Conversations by their ids.
        yield from (each for chat in row.values() for each in unwrapped(chat))
        return
    if any(isinstance(row.get(key), dict) and "0" in row[key] for key in TEXT_COLUMNS & {*row}):
        # pandas writes a table column by column.
        cells = zip(*(column.values() for column in row.values()), strict=True)
        yield from (fields_of(dict(zip(row, each, strict=True)), "") for each in cells)
        return
    inner = []
    for key in sorted(_WRAPPERS.intersection(row)):
        if key == "trace" and isinstance(row[key], dict):
            inner.append(row[key])
        elif isinstance(row[key], list) and not (key in LISTS and _are_messages(row[key])):
            inner += [item for item in row[key] if isinstance(item, dict)]
    if isinstance(listed := row.get("messages"), list) and _are_rows_of_many_chats(listed):
        inner += listed
    elif not inner or (row.keys() & _OWN and not row.keys() & {"meta", "status"}):
        # A message's or a conversation's own "data" and "results" are not rows of the log.
        yield row
        return
    elif read_span(row):
        yield row
    for item in inner:
        yield from unwrapped(item)


def known_shape(
    row: Any, speakers: Speakers = USUAL_SPEAKERS, intent: str = "intent"
) -> list[RowContent] | None:
    """None for a flat row, whose columns must be found. ValueError says what is wrong.

    `intent` is the field that holds a whole conversation's intent.
    """
    if isinstance(row, str):
        return [RowContent([Said("user", row)])]
    if isinstance(row, list):
        return [RowContent([said for message in row for said in read_message(message, speakers)])]
    if not isinstance(row, dict):
        raise ValueError("the row should be a JSON object")
    if (spans := read_span(row)) is not None:
        return spans
    if "senderid" in row and row.keys() & {"events", "event", "typename"}:
        return [_rasa_row(row)]
    if "conversationparts" in row:
        return [_intercom_row(row, speakers)]
    # Amazon Lex's "messages" are the replies to the row's own text.
    keys = [key for key in LISTS if key in row and "inputtranscript" not in row]
    # Beside a message of the row's own, another list is only the history before it.
    if not keys and TEXT_COLUMNS.isdisjoint(row):
        keys = [key for key, value in row.items() if isinstance(value, list) and _is_a_chat(value)]
    for key in keys:
        if (said := _conversation(unpacked(row[key]), speakers)) is not None:
            if "choices" in row or isinstance(row.get("response"), dict):
                # A logged model call repeats the history, which earlier rows have told.
                said = said[-1:] + messages_within(first_of(row, "choices", "response"), "agent")
            return [RowContent(said, fields=row, intent=intent_name(row.get(intent)))]
    return None


def is_flat(row: Any) -> bool:
    with suppress(ValueError, *MISSHAPEN):
        return known_shape(row) is None
    return False


def _is_a_chat(value: Any) -> bool:
    if isinstance(value, dict):
        value = first_of(fields_of(value, ""), *LISTS)
    return isinstance(value, list) and any(map(is_message, value[:3]))


def _are_messages(items: list[Any]) -> bool:
    return any(map(is_message, items[:3])) and not _is_a_chat(items[0])


def _are_rows_of_many_chats(items: list[Any]) -> bool:
    rows = [fields_of(item, "") for item in items if isinstance(item, dict)]
    return len({str(first_of(row, *CHAT_IDS)) for row in rows}) > 1


def _conversation(value: Any, speakers: Speakers) -> list[Said] | None:
    if isinstance(value, list):
        if value and all(isinstance(each, str) for each in value):
            return read_transcript("\n".join(value)) or [Said("user", each) for each in value]
        return [said for message in value for said in read_message(message, speakers)]
    return read_transcript(value) if isinstance(value, str) else None


def _intercom_row(row: Fields, speakers: Speakers) -> RowContent:
    """Its bodies are HTML, and a note is seen by the team only."""
    parts = [row["source"], *row["conversationparts"]["conversation_parts"]]
    told = [part for part in parts if part.get("body") and part.get("part_type") != "note"]
    said = [each for part in told for each in read_message(part, speakers)]
    return RowContent([each._replace(text=rendered(each.text)) for each in said], fields=row)


def _rasa_row(row: Fields) -> RowContent:
    """A tracker, one event from a broker, or a row of the SQL store's table of events."""
    events = row.get("events", [unpacked(row["data"]) if "typename" in row else row])
    said = []
    for event in (fields_of(each, "each event") for each in unpacked(events)):
        text, kind = event.get("text") or "", event.get("event")
        # A text that starts with a slash is a button's payload, which nobody typed.
        if kind == "user" and not text.startswith(("/", "EXTERNAL:")):
            intent = fields_of(event.get("parsedata", {}), '"parse_data"').get("intent")
            said.append(Said("user", text, intent=intent_name(intent)))
        elif kind == "user":
            said.append(Said("user", ""))
        elif kind == "bot":
            said.append(Said("agent", text))
        elif kind == "action" and not _RASAS_OWN.fullmatch(name := event.get("name") or "utter_"):
            said.append(Said("agent", "", (LoggedCall(name),)))
    return RowContent(said, row["senderid"], row.get("timestamp"))
