"""Infers a reply's paths from an answer."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from anek.drivers.events import Event
from anek.drivers.field_names import TOOL_CALLS, plain
from anek.drivers.paths import WHOLE, guess_text_path, is_html, walk
from anek.drivers.probing.request_shape import SESSION_KEY
from anek.drivers.reading import USUAL_ENDS

GREETING = "Hello"
_CONTEXT_KEY = re.compile(
    r"sources|contexts?|citations|(source_)?documents|passages|retrieved", re.I
)


def guess_paths(events: Sequence[Event], sent_id: str) -> dict[str, Any]:
    """The keys of an http or websocket agent that these events show."""
    found = _text_keys(events)
    for event in events:
        kind = min(event.kinds, default="")
        for at, value in walk(event.data):
            path = ".".join(at)
            if SESSION_KEY.search(path) and type(value) in (str, int) and value != sent_id:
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
