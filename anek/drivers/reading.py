"""Turns an agent's events into a Reply, by the paths that the config gives."""

import re
from dataclasses import replace
from typing import Any

from anek.drivers import field_names as names
from anek.drivers.bubbles import BubbleReader
from anek.drivers.earlier_turns import EarlierCalls, is_the_users, without_earlier_turns
from anek.drivers.errors_in_replies import error_among, failure_in, names_a_failure, read_stray
from anek.drivers.events import Event
from anek.drivers.field_names import is_set, kind_words, plain
from anek.drivers.layout import ReplyLayout
from anek.drivers.missed import check_context_path, keep_missed_calls, keep_missed_text
from anek.drivers.paths import WHOLE, Place, ReplyPath, is_html, text_in
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.stream_text import StreamText
from anek.drivers.templates import as_text
from anek.drivers.tool_calls import ToolCallReader
from anek.llm.chat_format import count, read_usage
from anek.records import HandoffPart, Usage

USUAL_ENDS = {"done", "end", "complete", "final", "stop", "message_stop", "message_end"}
_MAY_HOLD_A_THREAD = re.compile("user|human|customer|visitor", re.IGNORECASE)


class PathReader:
    """Reads one reply. A protocol that finds the text itself leaves out `layout.text`."""

    def __init__(self, layout: ReplyLayout, reply: ReplyBuilder) -> None:
        self.session_id: str | int | None = None
        self.tools = ToolCallReader(reply.tool_call, layout.tool_fields)
        self.bubbles = BubbleReader(reply, self.tools.take, layout.ignored)
        self._layout, self._reply = layout, reply
        self._stream = StreamText(reply)
        self._events: list[Event] = []
        self._without_text: list[Event] = []
        # Each key that another path reads is no bubble.
        others = (layout.tool_calls, layout.context, layout.choices, layout.handoff)
        self._spoken_for = {key for place in others if place for key in place.path.keys[-1:]}
        if layout.context and reply.context is None:
            reply.context = []

    def take(self, event: Event, text: Place | None = None) -> bool:
        """True when the event ends the reply. `text` is where this one event has its text."""
        layout, reply, whole = self._layout, self._reply, event
        if _MAY_HOLD_A_THREAD.search(event.text):
            event = replace(event, data=without_earlier_turns(event.data))
        is_last = not event.streamed or layout.ends(event)
        if not any(plain(kind) in layout.ignored for kind in event.kinds):
            self._events.append(event)
            place = text or layout.text
            # In a stream, text comes before the call beside it. A whole reply follows its calls.
            if not event.streamed:
                self._read_calls(event)
            self._read_content(
                whole if place and place.path.has_position else event, place, is_last
            )
            if event.streamed:
                self._read_calls(event)
            self._read_other_paths(event)
        if layout.session and (issued := layout.session.word(event.data)) is not None:
            self.session_id = issued
        return is_last or reply.has_failed

    def take_receipt(self, event: Event) -> None:
        """An answer that is not the reply yet. It may issue the session, or report an error."""
        self._check(event.data)
        if self._layout.error and is_set(said := self._layout.error.items(event.data)):
            self._reply.error(failure_in(said[0]))
        if self._layout.session and (issued := self._layout.session.word(event.data)) is not None:
            self.session_id = issued

    def _read_calls(self, event: Event) -> None:
        for item in self._layout.tool_calls.items(event) if self._layout.tool_calls else ():
            self.tools.take(item)

    def _read_other_paths(self, event: Event) -> None:
        layout, reply = self._layout, self._reply
        if layout.context and reply.context is not None:
            reply.context += [
                text_in(item) or as_text(item) for item in layout.context.items(event)
            ]
        if layout.choices:
            self.bubbles.read_choices(layout.choices.items(event), layout.choices.path.text)
        if layout.handoff and is_set(layout.handoff.items(event)):
            reply.add(HandoffPart())
        if layout.error and is_set(said := layout.error.items(event.data)):
            reply.error(failure_in(said[0]))
        for counts in layout.usage.find(event.data) if layout.usage else ():
            reply.usage = read_any_usage(counts) or reply.usage

    def _read_content(self, event: Event, place: Place | None, is_last: bool) -> None:
        data, tools = event.data, self._layout.tool_calls
        kind = (
            kind_words(event.names)
            if event.streamed or names_a_failure(kind_words(event.names))
            else set()
        )
        is_named = bool(place and place.events and place.covers(event))
        is_bare = bool(place and place.path.is_whole)
        if names_a_failure(kind) and not (tools and tools.events & event.kinds):
            self._reply.error(failure_in(data or event.name))
        elif not is_named and (
            names.is_about_a_tool(kind) or (tools and tools.events & event.kinds)
        ):
            self._reply.end_message()
        elif event.streamed and is_the_users(data):
            pass
        elif not is_named and kind & names.THOUGHT_KINDS:
            self.bubbles.think(data)
        elif (
            event.streamed and not isinstance(data, dict | list) and (event.is_stray or not is_bare)
        ):
            read_stray(event, self._reply)
        elif not place:
            self._check(data)
        elif not event.streamed and is_bare and not isinstance(data, list):
            self._read_whole_body(event)
        elif not event.streamed:
            self._follow(place.path, data)
        else:
            self._read_streamed(event, place, kind, is_last)

    def _read_whole_body(self, event: Event) -> None:
        self._check(event.data)
        if event.data not in (None, {}) and not is_html(event.text):
            self._reply.message(event.data if isinstance(event.data, str) else event.text)

    def _read_streamed(self, event: Event, place: Place, kind: set[str], is_last: bool) -> None:
        data, stream, before = event.data, self._stream, self._reply.pieces_read
        is_named = bool(place.events and place.covers(event))
        stream.begin(event, place, set() if is_named else kind, is_last)
        self.bubbles.say = stream.say
        if isinstance(data, dict) and (is_last or kind & names.END_KINDS):
            for key, inner in data.items():
                if key in ("data", "response", "result", "run"):
                    self._check(inner)
        if not is_named and (kind & names.RICH_KINDS or names.HANDOFF.search("".join(event.kinds))):
            self._check(data)
            self.bubbles.read(_as_bubble(event), min(event.kinds))
        elif place.path.is_whole and not (isinstance(data, dict) and data):
            if place.covers(event) and not event.kinds & self._layout.end_events:
                stream.say_bare(event)
        elif place.covers(event) and not place.path.is_whole:
            self._follow(place.path, data)
        elif isinstance(data, dict):
            self._check(data)
            self.bubbles.read_beside(data, "", self._spoken_for | set(place.path.keys[:1]))
        if self._reply.pieces_read == before:
            self._without_text.append(event)

    def _follow(self, path: ReplyPath, data: Any) -> None:
        if path.is_dotted and not (
            isinstance(data, dict) and "." in path.text and path.text in data
        ):
            self._walk(data, path.keys, "", is_bubble=False)
            return
        self._walk(data, ["".join(path.keys[:1])], "", is_bubble=False, goes_on=False)
        if path.holder:
            for holder in path.holder.items(data):
                self._walk(holder, path.keys[-1:], f"{path.holder.text}.", is_bubble=True)
        else:
            self.bubbles.read(path.find(data), path.text)

    def _walk(
        self, value: Any, keys: list[str], where: str, *, is_bubble: bool, goes_on: bool = True
    ) -> None:
        """Down the path. Each object on the way may report an error, or hold buttons and cards.

        In a list, an item that lacks the next key is a bubble of another shape.
        """
        if not keys:
            self.bubbles.read(value, where.rstrip(".") or WHOLE)
        elif isinstance(value, list) and goes_on:
            if not keys[0].removeprefix("-").isdecimal():
                for item in value:
                    self._walk(item, keys, where, is_bubble=True)
            elif -len(value) <= int(keys[0]) < len(value):
                self._walk(value[int(keys[0])], keys[1:], f"{where}{keys[0]}.", is_bubble=False)
        elif is_bubble and not (isinstance(value, dict) and value.get(keys[0]) not in (None, "")):
            self._check(value, is_bubble=True)
            self.bubbles.read(value, where.rstrip(".") or WHOLE)
        elif isinstance(value, dict) and not (is_bubble and self.bubbles.read_if_no_message(value)):
            if not is_bubble and value.get("thought") is True:
                self.bubbles.think(value)
                return
            if goes_on:
                self._walk(value.get(keys[0]), keys[1:], f"{where}{keys[0]}.", is_bubble=False)
            self.bubbles.read_beside(value, where, self._spoken_for | {keys[0]})
            if is_bubble:
                self.bubbles.read_card_beside(value, keys[0])
            self._check(value, is_bubble=is_bubble)

    def _check(self, fields: Any, *, is_bubble: bool = False) -> None:
        if isinstance(fields, dict) and not self._reply.has_failed:
            # A bubble's status is likely that of an order. Its error is read with the bubble.
            ignored = self._layout.ignored | (_OF_A_BUBBLE if is_bubble else frozenset())
            if error := error_among(fields, ignored):
                self._reply.error(error)

    def finish(self, earlier: EarlierCalls | None = None, line: str = "") -> None:
        layout, reply = self._layout, self._reply
        if earlier:
            earlier.drop_stale(self.tools.calls, reply)
        if reply.has_failed:
            return
        keep_missed_text(self._without_text, layout, self._stream.heard + line, reply)
        if reply.sees_tools:
            keep_missed_calls(self._events, layout, self.tools, reply)
        if layout.context and not reply.context:
            check_context_path(layout.context.path, self._events)


_OF_A_BUBBLE = frozenset({"error", "status", "state", "code", "success", "ok"})


def _as_bubble(event: Event) -> Any:
    """An event's name says what its data is, as a key would."""
    if isinstance(event.data, dict):
        return {"type": event.name} | event.data if event.name else event.data
    return {event.name: event.data}


def read_any_usage(counts: Any) -> Usage | None:
    if isinstance(counts, dict) and ("input_tokens" in counts or "output_tokens" in counts):
        return Usage(
            input_tokens=count(counts, "input_tokens"), output_tokens=count(counts, "output_tokens")
        )
    return read_usage(counts)
