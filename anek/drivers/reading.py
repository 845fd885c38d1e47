"""Turns an agent's events into a Reply, by the paths that the config gives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from anek.drivers.events import Event, check_for_error, cut_short, excerpt
from anek.drivers.missed import check_no_call_is_missed, check_spelling
from anek.drivers.paths import WHOLE, ReplyPath, guess_text_path, text_in
from anek.drivers.templates import as_text
from anek.drivers.timing import Stopwatch
from anek.drivers.tool_calls import ToolCallReader
from anek.errors import AgentFault
from anek.llm.chat_format import count, read_usage
from anek.records import Reply, Usage
from anek.secrets import Secrets

USUAL_ENDS = {"done", "end", "complete", "final", "stop", "message_stop", "message_end"}


@dataclass(frozen=True)
class Place:
    """A path, and the events that it applies to: all of them when none is named."""

    path: ReplyPath
    events: frozenset[str] = frozenset()

    def covers(self, event: Event) -> bool:
        return not (self.events and event.streamed) or not self.events.isdisjoint(event.kinds)

    def items(self, event: Event) -> list[Any]:
        return self.path.items(event.data) if self.covers(event) else []


@dataclass(frozen=True)
class Shape:
    """Where the parts of a reply are."""

    text: Place | None = None
    tool_calls: Place | None = None
    context: Place | None = None
    usage: ReplyPath | None = None
    session: ReplyPath | None = None
    end_events: frozenset[str] = frozenset()
    end_path: ReplyPath | None = None

    @property
    def marks_its_end(self) -> bool:
        return bool(self.end_events or self.end_path)


class Reader:
    """Reads one reply. A driver with a protocol of its own leaves out `shape.text`."""

    def __init__(self, shape: Shape, watch: Stopwatch, secrets: Secrets) -> None:
        self.events: list[Event] = []
        self.session_id: str | int | None = None
        self.usage: Usage | None = None
        self.ended = False
        self._shape = shape
        self._watch = watch
        self._secrets = secrets
        self._tools = ToolCallReader(secrets)
        self._context: list[str] = []
        self._quotes_its_text: bool | None = None

    def take(self, event: Event) -> bool:
        """True when the event ends the reply."""
        if event.is_done:
            self.ended = True
            return True
        shape = self._shape
        self.events.append(event)
        if event.streamed:
            self._check_stream(event)
        if shape.text and shape.text.covers(event):
            self._watch.hear(self._text_of(event, shape.text.path), streamed=event.streamed)
        for item in shape.tool_calls.items(event) if shape.tool_calls else ():
            self._tools.take(item)
        for item in shape.context.items(event) if shape.context else ():
            self._context.append(text_in(item) or as_text(item))
        for counts in shape.usage.find(event.data) if shape.usage else ():
            self.usage = read_any_usage(counts) or self.usage
        if shape.session and (issued := shape.session.word(event.data)) is not None:
            self.session_id = issued
        self.ended = (
            not event.streamed
            or bool(shape.end_events and shape.end_events & event.kinds)
            or bool(shape.end_path and any(shape.end_path.find(event.data)))
        )
        return self.ended

    def _check_stream(self, event: Event) -> None:
        text, tools = self._shape.text, self._shape.tool_calls
        # A tool's error is not the agent's.
        tool_kinds = tools.events if tools else ()
        if not any("tool" in kind or kind in tool_kinds for kind in event.kinds):
            check_for_error(event, self._secrets)
        is_bare = text and text.path.is_whole
        if not (event.is_json or is_bare) and event.text.lstrip().startswith("{"):
            raise cut_short(event, self._secrets)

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
        if (isinstance(event.data, dict) and event.data) or event.kinds & self._shape.end_events:
            return ""
        is_quoted = event.is_json and isinstance(event.data, str)
        if self._quotes_its_text is None:
            self._quotes_its_text = is_quoted
        return event.data if is_quoted and self._quotes_its_text else event.text

    def reply(self) -> Reply:
        shape, text = self._shape, self._watch.text
        if not text.strip():
            raise no_reply(self.events, shape.text, self._secrets)
        calls = self._tools.calls() if shape.tool_calls else None
        if shape.tool_calls and not calls:
            check_no_call_is_missed(shape.tool_calls.path, self.events, self._secrets)
        if shape.context and not self._context:
            check_spelling("context_path", shape.context.path, self.events)
        is_whole = len(self.events) == 1 and not self.events[0].streamed
        return Reply(
            text,
            tool_calls=calls,
            context=self._context if shape.context else None,
            usage=self.usage,
            raw=self.events[0].data if is_whole else [event.data for event in self.events],
        )


def is_html(text: str) -> bool:
    return bool(re.match(r"\s*<(!doctype|html)", text, re.IGNORECASE))


def read_any_usage(counts: Any) -> Usage | None:
    if isinstance(counts, dict) and ("input_tokens" in counts or "output_tokens" in counts):
        return Usage(
            input_tokens=count(counts, "input_tokens"), output_tokens=count(counts, "output_tokens")
        )
    return read_usage(counts)


def no_reply(events: Sequence[Event], place: Place | None, secrets: Secrets) -> AgentFault:
    """Shows what came in place of a reply, and where the text may be."""
    where = f' at "{place.path.text}"' if place and not place.path.is_whole else ""
    message = f"the agent sent no reply{where}. {what_came(events, secrets)}"
    if place and place.events:
        message += f' Only "{", ".join(sorted(place.events))}" events were read (response_event).'
        kinds = sorted({kind for event in events for kind in event.kinds})
        if kinds and not set(kinds) & set(place.events):
            message += f" The events that came: {excerpt(', '.join(kinds), secrets)}."
    if place and (better := _better_path(events)) and better != place.path.text:
        typed = f"'{better}'" if better == WHOLE else better
        message += f" If the text is there, use --response-path {typed} (response_path)."
    return AgentFault(message)


def what_came(events: Sequence[Event], secrets: Secrets) -> str:
    if not events:
        return "Nothing came."
    keys = {key: None for event in events if isinstance(event.data, dict) for key in event.data}
    listed = f"Keys that came: {excerpt(', '.join(keys), secrets)}. " if keys else ""
    return f"{listed}It sent: {excerpt(' '.join(event.text for event in events), secrets)}"


def _better_path(events: Sequence[Event]) -> str | None:
    for event in events:
        if isinstance(event.data, str) and event.data.strip() and not is_html(event.data):
            return WHOLE
        if guess := guess_text_path(event.data):
            return guess
    return None
