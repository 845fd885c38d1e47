"""Infers a request's fields from a refusal, and a reply's paths from an answer."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from anek.drivers.events import Event, read_event
from anek.drivers.field_names import TOOL_CALLS, plain
from anek.drivers.paths import WHOLE, ReplyPath, guess_text_path, is_html, walk
from anek.drivers.reading import USUAL_ENDS
from anek.drivers.templates import with_fields

GREETING = "Hello"
DEFAULT_BODY = {"message": "{{message}}", "session_id": "{{session_id}}"}
CHAT_BODY = {"messages": "{{history}}"}
_LINE_KEY = re.compile(
    r"(user|chat)?_?(query|question|prompt|input|text|content|message|msg|q)", re.I
)
_HISTORY_KEY = re.compile(r"messages|(chat_?)?history", re.I)
_SESSION_KEY = re.compile(r"(session|conversation|thread|chat|context)[_.]?id$|^session$", re.I)
_CONTEXT_KEY = re.compile(
    r"sources|contexts?|citations|(source_)?documents|passages|retrieved", re.I
)
_NAMED_FIELD = re.compile(
    r"""["'`](\w+)["'`]|(\w+) (?:field )?is (?:required|missing)|missing (\w+)""", re.I
)
_MISSING = ReplyPath("detail")


def fields_asked_for(refusal: str) -> dict[str, bool]:
    """The fields that a refusal names, and whether each is surely required."""
    data = read_event(refusal).data
    listed = [
        ".".join(map(str, item["loc"][1:]))
        for item in _MISSING.items(data)
        if isinstance(item, dict) and isinstance(item.get("loc"), list)
        if item.get("type") != "extra_forbidden" and item["loc"][1:]
    ]
    said = " ".join(value for _, value in walk(data) if isinstance(value, str))
    mentioned = ("".join(groups) for groups in _NAMED_FIELD.findall(said))
    return dict.fromkeys(listed, True) or dict.fromkeys(mentioned, False)


def body_with(fields: Mapping[str, bool], refusal: str) -> tuple[dict[str, Any], list[str]]:
    """A body with those fields, and the required ones that anek cannot fill."""
    filled: dict[str, str] = {}
    for path in sorted(fields, key=lambda path: not fields[path]):
        key = path.rpartition(".")[2]
        if _LINE_KEY.fullmatch(key) and "{{message}}" not in filled.values():
            filled[path] = "{{message}}"
        elif _HISTORY_KEY.fullmatch(key):
            filled[path] = "{{history}}"
        elif _SESSION_KEY.search(key) or re.fullmatch(r"user(_?id)?|sender", key, re.I):
            filled[path] = "{{session_id}}"
    unknown = [path for path, is_required in fields.items() if is_required and path not in filled]
    if not filled and not unknown:
        return CHAT_BODY, []
    if "{{message}}" not in filled.values() and "messages" not in filled:
        filled = {"message": "{{message}}"} | filled
    takes_no_extras = "extra_forbidden" in refusal
    if not {"{{session_id}}", "{{history}}"} & set(filled.values()) and not takes_no_extras:
        filled["session_id"] = "{{session_id}}"
    return with_fields({}, filled | dict.fromkeys(unknown, "FILL IN")), unknown


def guess_paths(events: Sequence[Event], sent_id: str) -> dict[str, Any]:
    """The keys of an http or websocket agent that these events show."""
    found = _text_keys(events)
    for event in events:
        kind = min(event.kinds, default="")
        for at, value in walk(event.data):
            path = ".".join(at)
            if _SESSION_KEY.search(path) and type(value) in (str, int) and value != sent_id:
                found.setdefault("session_path", path)
            elif at and isinstance(value, list) and TOOL_CALLS.fullmatch(plain(at[-1])):
                found.setdefault("tool_calls_path", path)
            elif at and isinstance(value, list) and _CONTEXT_KEY.fullmatch(at[-1]):
                found.setdefault("context_path", path)
        if (
            event.streamed
            and "tool" in kind
            and found.setdefault("tool_calls_path", WHOLE) == WHOLE
        ):
            found["tool_calls_event"] = sorted({*found.get("tool_calls_event", ()), kind})
    for last in events[-1:]:
        if last.streamed and (ends := last.kinds & USUAL_ENDS):
            found["end_event"] = min(ends)
        elif last.streamed and isinstance(last.data, dict) and last.data.get("done") is True:
            found["end_path"] = "done"
    return found


def _text_keys(events: Sequence[Event]) -> dict[str, Any]:
    """In a stream, the text is where most events have some, which a closing summary is not."""
    votes: Counter[tuple[str, str]] = Counter()
    for event in events:
        kind = min(event.kinds, default="") if event.streamed else ""
        if isinstance(event.data, str) and event.data.strip() and not is_html(event.data):
            votes[WHOLE, kind] += 1
        elif path := guess_text_path(event.data, unlike=None if event.streamed else GREETING):
            votes[path, kind] += 1
    if not votes:
        return {}
    path, kind = votes.most_common(1)[0][0]
    if path.startswith("choices."):
        path = path.replace("choices.", "choices.0.", 1)
    return {"response_path": path} | ({"response_event": kind} if kind else {})
