"""Turns an agent's events into a Reply, by the paths that the config gives."""

from dataclasses import replace
from typing import Any

from anek.drivers import field_names as names
from anek.drivers.bubbles import BubbleReader
from anek.drivers.earlier_turns import (
    EarlierCalls,
    is_the_users,
    may_hold_a_thread,
    without_earlier_turns,
)
from anek.drivers.errors_in_replies import MORE_FOLLOWS, SUCCESS_CODE, failure_in, names_a_failure
from anek.drivers.events import Event
from anek.drivers.field_names import is_set, kind_words, plain
from anek.drivers.layout import ReplyLayout
from anek.drivers.missed import check_context_path, keep_missed_calls, keep_missed_text
from anek.drivers.path_walker import PathWalker
from anek.drivers.paths import Place, ReplyPath, is_html, text_in
from anek.drivers.plain_deltas import PlainDelta
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.stream_reader import add_drafts
from anek.drivers.stream_text import StreamText
from anek.drivers.templates import as_text
from anek.drivers.tool_calls import ToolCallReader
from anek.llm.chat_format import count, read_usage
from anek.records import HandoffPart, Usage

USUAL_ENDS = {"done", "end", "complete", "final", "stop", "message_stop", "message_end"}
_SUMMARY_KEYS = ("data", "response", "result", "run", "payload")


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
        self._last_delta: PlainDelta | None = None
        others = (layout.tool_calls, layout.context, layout.choices, layout.handoff)
        self._others = [place for place in others if place]
        taken = {key for place in self._others for key in place.path.keys[-1:]}
        self._walker = PathWalker(reply, self.bubbles, layout.ignored, taken)
        if layout.context and reply.context is None:
            reply.context = []

    def take(self, event: Event, text: Place | None = None) -> bool:
        """True when the event ends the reply. `text` is where this one event has its text."""
        layout, place = self._layout, text or self._layout.text
        is_last = not event.streamed or layout.ends(event)
        if not is_last and self._last_delta and (delta := self._last_delta.text_of(event, place)):
            self._stream.say_more(delta)
            self._read_session_and_error(event)
        elif layout.ignored and any(plain(kind) in layout.ignored for kind in event.kinds):
            self._read_session_and_error(event)
        else:
            self._read_in_full(event, place, is_last)
        return is_last or self._reply.has_failed

    def _read_in_full(self, event: Event, place: Place | None, is_last: bool) -> None:
        pieces, deltas = self._reply.pieces_read, self._stream.deltas_said
        self._walker.is_whole = not event.streamed
        this_turn = event
        if may_hold_a_thread(event.text):
            this_turn = replace(event, data=without_earlier_turns(event.data))
        self._events.append(this_turn)
        # A path with a position picks its message out of a thread by itself.
        with_text = event if place and place.path.has_position else this_turn
        # In a stream, text comes before the call beside it. A whole reply follows its calls.
        if event.streamed:
            self._read_event(with_text, place, is_last)
            self._read_calls(this_turn)
        else:
            self._read_calls(this_turn)
            self._read_body(with_text, place)
        self._read_other_paths(this_turn)
        self._read_session_and_error(this_turn)
        self._last_delta = None
        is_only_text = self._reply.pieces_read - pieces == self._stream.deltas_said - deltas == 1
        if place and is_only_text and not any(other.items(event) for other in self._others):
            self._last_delta = PlainDelta.of(event, place)

    def take_receipt(self, event: Event) -> None:
        """An answer that is not the reply yet. It may issue the session, or report an error."""
        self._walker.check_for_error(event.data)
        self._read_session_and_error(event)

    def _read_session_and_error(self, event: Event) -> None:
        layout = self._layout
        if layout.error and is_set(said := layout.error.items(event.data)):
            self._reply.error(failure_in(said[0]))
        if layout.session and (issued := layout.session.word(event.data)) is not None:
            self.session_id = issued

    def _read_calls(self, event: Event) -> None:
        for item in self._layout.tool_calls.items(event) if self._layout.tool_calls else ():
            self.tools.take(item)

    def _read_other_paths(self, event: Event) -> None:
        layout, reply = self._layout, self._reply
        if layout.context and reply.context is not None:
            passages = layout.context.items(event)
            reply.context += [text_in(item) or as_text(item) for item in passages]
        if layout.choices:
            self.bubbles.read_choices(layout.choices.items(event), layout.choices.path.text)
        if layout.handoff and is_set(layout.handoff.items(event)):
            reply.add(HandoffPart())
        for counts in layout.usage.find(event.data) if layout.usage else ():
            reply.usage = read_any_usage(counts) or reply.usage

    def _read_body(self, body: Event, place: Place | None) -> None:
        if names_a_failure(kind_words(body.names)):
            self._reply.error(failure_in(body.data))
        elif place and (isinstance(body.data, list) or not place.path.is_whole):
            self._walker.follow(place.path, body.data)
        else:
            self._walker.check_for_error(body.data)
            if place and body.data not in (None, {}) and not is_html(body.text):
                self._reply.message(body.data if isinstance(body.data, str) else body.text)

    def _read_event(self, event: Event, place: Place | None, is_last: bool) -> None:
        data, calls, kind = event.data, self._layout.tool_calls, kind_words(event.names)
        is_a_call = bool(calls and calls.events & event.kinds)
        if names_a_failure(kind) and not is_a_call:
            self._reply.error(failure_in(data or event.name))
            return
        if place and place.events and place.covers(event):
            kind, is_a_call = set(), False  # The config says that it is text, whatever its name.
        is_bare = place and place.path.is_whole and not event.is_stray
        is_a_result = isinstance(data, dict) and data.get("role") == "tool"
        if is_a_call or is_a_result or names.is_about_a_tool(kind):
            self._reply.end_message()
        elif kind & names.THOUGHT_KINDS or (place and names.is_marked_as_a_thought(data)):
            self.bubbles.think(data)
        elif not (is_bare or isinstance(data, dict | list)):
            self._reply.stray(event)
        elif not place:
            self._walker.check_for_error(data)
        elif not is_the_users(data):
            before = self._reply.pieces_read
            self._read_streamed_text(event, place, kind, is_last)
            if self._reply.pieces_read == before:
                self._without_text.append(event)

    def _read_streamed_text(
        self, event: Event, place: Place, kind: set[str], is_last: bool
    ) -> None:
        data, path = event.data, place.path
        self._stream.begin(event, place, kind, is_last)
        self.bubbles.say = self._stream.say
        if isinstance(data, dict) and (is_last or kind_words(event.names) & names.END_KINDS):
            for key in _SUMMARY_KEYS:
                self._walker.check_for_error(data.get(key))
        elif isinstance(data, dict) and _is_a_bare_code(data, path):
            self._reply.error(failure_in(data))
        if kind & names.RICH_KINDS or (kind and names.HANDOFF.search(plain(" ".join(event.names)))):
            self._walker.check_for_error(data)
            self.bubbles.read(_as_bubble(event), min(event.kinds))
        elif path.is_whole and not (isinstance(data, dict) and data):
            if place.covers(event) and not event.kinds & self._layout.end_events:
                self._stream.say_bare(event)
        elif (place.covers(event) or "replace" in kind) and not path.is_whole:
            self._walker.follow(path, data)
        else:
            self._walker.read_around(data, [])

    def require_an_end(self) -> None:
        """For a stream that just stopped, where its last event may say that more was to come."""
        last = self._events[-1] if self._events else None
        if last and kind_words(last.names) & names.END_KINDS:
            return
        if last and last.streamed and isinstance(last.data, dict) and not self._reply.has_failed:
            for key, value in last.data.items():
                goes_on = value is True if plain(key) in MORE_FOLLOWS else value is False
                if goes_on and plain(key) in {*MORE_FOLLOWS, "done"} - self._layout.ignored:
                    self._reply.error(f"the stream broke off: {key} is {as_text(value)} at its end")

    def finish(self, earlier: EarlierCalls | None = None, line: str = "") -> None:
        layout, reply = self._layout, self._reply
        add_drafts(reply, self._stream.drafts)
        if earlier:
            earlier.drop_stale(self.tools.calls, reply)
        if reply.has_failed:
            return
        reply.drop_echoes(line)
        keep_missed_text(self._without_text, layout, self._stream.heard + line, reply)
        if reply.sees_tools:
            keep_missed_calls(self._events, layout, self.tools, reply)
        if layout.context and not reply.context:
            check_context_path(layout.context.path, self._events)


def _is_a_bare_code(fields: dict[str, Any], text: ReplyPath) -> bool:
    """An event of only a code and a message, in the place of one that holds text."""
    keys = {key for key, value in fields.items() if value} if "code" in fields else set()
    if keys not in ({"code", "message"}, {"code", "msg"}) or text.find(fields):
        return False
    return not SUCCESS_CODE.fullmatch(str(fields["code"])) and is_set(fields[max(keys)])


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
