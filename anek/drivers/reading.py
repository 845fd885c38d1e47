"""Turns an agent's events into a Reply, by the paths that the config gives."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event, cut_short, error_in, excerpt, what_came
from anek.drivers.missed import check_no_call_is_missed, check_spelling
from anek.drivers.paths import WHOLE, Place, ReplyPath, guess_text_path, text_in
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.templates import as_text
from anek.drivers.tool_calls import ToolCallReader
from anek.llm.chat_format import count, read_usage
from anek.records import Usage
from anek.secrets import Secrets

USUAL_ENDS = {"done", "end", "complete", "final", "stop", "message_stop", "message_end"}


class ReplyLayout:
    """Where the parts of a reply are, by whichever of the path keys an agent's type has."""

    def __init__(self, entry: AgentEntry, config: BaseModel) -> None:
        keys = vars(config)

        def path(name: str) -> ReplyPath | None:
            return entry.path(keys.get(f"{name}_path"), f"{name}_path")

        def events(name: str) -> frozenset[str]:
            return frozenset(map(str.lower, keys.get(f"{name}_event", ())))

        def place(name: str) -> Place | None:
            return Place(found, events(name)) if (found := path(name)) else None

        if "response_path" in keys:
            keys = keys | {"response_path": entry.choose("response_path", keys["response_path"])}
        self.text, self.tool_calls = place("response"), place("tool_calls")
        self.context, self.usage, self.session = place("context"), path("usage"), path("session")
        self.end_events, self.end_path = events("end"), path("end")
        self.marks_its_end = bool(self.end_events or self.end_path)

    def lacks(self, ability: str) -> str | None:
        """How to see "tools" or "context", if no path leads to them."""
        if self.tool_calls if ability == "tools" else self.context:
            return None
        key = "tool_calls" if ability == "tools" else "context"
        return (
            f"Set {key}_path in the agent's entry under agents: in the config.\n"
            f"If they are a stream's own events, set {key}_path: $ and {key}_event: NAME."
        )


class PathReader:
    """Reads one reply. A protocol that finds the text itself leaves out `layout.text`."""

    def __init__(self, layout: ReplyLayout, reply: ReplyBuilder) -> None:
        self.session_id: str | int | None = None
        self.texts_heard = 0
        self._layout, self._reply = layout, reply
        self._tools = ToolCallReader(reply.tool_call)
        self._context: list[str] = []
        self._quotes_its_text: bool | None = None

    def take(self, event: Event) -> bool:
        """True when the event ends the reply."""
        layout, reply = self._layout, self._reply
        if event.streamed or not layout.text:
            self._check_for_error(event)
        for item in layout.tool_calls.items(event) if layout.tool_calls else ():
            self._tools.take(item)
        if layout.text and layout.text.covers(event) and not event.is_stray:
            text = self._text_of(event, layout.text.path)
            self.texts_heard += bool(text)
            reply.text(text)
        for item in layout.context.items(event) if layout.context else ():
            self._context.append(text_in(item) or as_text(item))
        for counts in layout.usage.find(event.data) if layout.usage else ():
            reply.usage = read_any_usage(counts) or reply.usage
        if layout.session and (issued := layout.session.word(event.data)) is not None:
            self.session_id = issued
        return (
            not event.streamed
            or reply.has_failed
            or bool(layout.end_events and layout.end_events & event.kinds)
            or bool(layout.end_path and any(layout.end_path.find(event.data)))
        )

    def _check_for_error(self, event: Event) -> None:
        text, tools = self._layout.text, self._layout.tool_calls
        # A tool's error is not the agent's.
        tool_kinds = tools.events if tools else ()
        is_a_tools = any("tool" in kind or kind in tool_kinds for kind in event.kinds)
        if not is_a_tools and (error := error_in(event)):
            self._reply.error(error)
        is_bare = text and text.path.is_whole
        if event.streamed and not (event.is_json or is_bare) and event.text.lstrip()[:1] == "{":
            raise cut_short(event, self._reply.secrets)

    def _text_of(self, event: Event, path: ReplyPath) -> str:
        if path.is_whole and event.streamed:
            return self._bare_text(event)
        if path.is_whole and not isinstance(event.data, list) and not event.text.startswith('"'):
            is_error = isinstance(event.data, dict) and event.data.get("error")
            is_no_reply = is_error or event.data in (None, {}) or is_html(event.text)
            return "" if is_no_reply else event.text
        found = path.items(event.data)
        return ("" if event.streamed else "\n").join(filter(None, map(text_in, found)))

    def _bare_text(self, event: Event) -> str:
        """An event that is itself text: as it is, or as a JSON string if the first one was."""
        if (isinstance(event.data, dict) and event.data) or event.kinds & self._layout.end_events:
            return ""
        is_quoted = event.is_json and isinstance(event.data, str)
        if self._quotes_its_text is None:
            self._quotes_its_text = is_quoted
        return event.data if is_quoted and self._quotes_its_text else event.text

    def finish(self) -> None:
        layout, reply = self._layout, self._reply
        if layout.tool_calls and not self._tools.calls:
            check_no_call_is_missed(layout.tool_calls.path, reply.events, reply.secrets)
        if layout.context and not self._context:
            check_spelling("context_path", layout.context.path, reply.events)
        reply.context = self._context if layout.context else None


def is_html(text: str) -> bool:
    return bool(re.match(r"\s*<(!doctype|html)", text, re.IGNORECASE))


def read_any_usage(counts: Any) -> Usage | None:
    if isinstance(counts, dict) and ("input_tokens" in counts or "output_tokens" in counts):
        return Usage(
            input_tokens=count(counts, "input_tokens"), output_tokens=count(counts, "output_tokens")
        )
    return read_usage(counts)


def explain_no_text(events: Sequence[Event], place: Place | None, secrets: Secrets) -> str:
    """Shows what came in place of a reply, and where the text may be."""
    where = f' at "{place.path.text}"' if place and not place.path.is_whole else ""
    message = f"{where}. {what_came(events, secrets)}"
    if place and place.events:
        message += f' Only "{", ".join(sorted(place.events))}" events were read (response_event).'
        kinds = sorted({kind for event in events for kind in event.kinds})
        if kinds and not set(kinds) & set(place.events):
            message += f" The events that came: {excerpt(', '.join(kinds), secrets)}."
    if place and (better := _better_path(events)) and better != place.path.text:
        typed = f"'{better}'" if better == WHOLE else better
        message += f" If the text is there, use --response-path {typed} (response_path)."
    return message


def _better_path(events: Sequence[Event]) -> str | None:
    for event in events:
        if isinstance(event.data, str) and event.data.strip() and not is_html(event.data):
            return WHOLE
        if guess := guess_text_path(event.data):
            return guess
    return None
