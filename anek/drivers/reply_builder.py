"""Puts one Reply together from the pieces that a driver reads."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from anek.drivers.errors_as_text import is_a_crash, is_an_error_object
from anek.drivers.errors_in_replies import failure_in, names_a_failure
from anek.drivers.events import Event, cut_short, excerpt, read_event, what_came
from anek.drivers.field_names import NOISE_KINDS, PROGRESS_KINDS, is_set, kind_words
from anek.drivers.inline_calls import calls_left_in
from anek.drivers.inline_thoughts import InlineThoughts
from anek.drivers.json_values import listed
from anek.drivers.templates import as_text
from anek.errors import AgentFault, Unmeasured
from anek.records import (
    CardPart,
    ChoicePart,
    ErrorPart,
    HandoffPart,
    LinkPart,
    Message,
    Part,
    Reply,
    TextPart,
    ThoughtPart,
    ToolCall,
    UnreadPart,
    Usage,
)
from anek.secrets import Secrets

_LONGEST_ERROR = 1000
# "1" and then "10" are deltas, though the second starts with the first.
_FEW_CHARACTERS = 6
_CRASH = re.compile(r"traceback|error|exception|^\s*<(!doctype|html)", re.IGNORECASE)
_SIGNALS = NOISE_KINDS | {"keep", "done", "end", "message"}


@dataclass
class _Deltas:
    is_thought: bool
    calls_before: int = 0
    may_be_shown: bool = False
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        """Some streams give the whole text so far in each event."""
        first, last = self.pieces[0], self.pieces[-1]
        has_grown = len(last) > len(first) and len(set(last)) > _FEW_CHARACTERS
        is_no_chance = len(self.pieces) > 2 or len(first) > _FEW_CHARACTERS
        is_whole = (
            has_grown and is_no_chance and all(map(str.startswith, self.pieces[1:], self.pieces))
        )
        return last if is_whole else "".join(self.pieces)


@dataclass
class PendingCall:
    """A tool call that later events may add to."""

    name: str = ""
    arguments: Any = None
    """An object, or its JSON text. None if they were not shown."""
    argument_deltas: list[str] = field(default_factory=list)
    """Pieces of that text. They count only where `arguments` is not set."""
    result: Any = None
    error: Any = None
    duration_ms: float | None = None
    unread: Any = None
    is_stale: bool = False
    """It was made in an earlier turn, and is left out."""
    is_paused: bool = False
    id: Any = None
    signature: Any = None
    """What the server wants back with the call."""

    @property
    def given(self) -> Any:
        """The arguments, decoded where they are JSON."""
        given = self.arguments
        if given is None and self.argument_deltas:
            given = "".join(self.argument_deltas)
        return read_event(given.strip() or "{}").data if isinstance(given, str) else given

    def as_part(self) -> ToolCall | UnreadPart:
        given = self.given
        # A name such as "a, b" or "a(x=1)" holds more than one name.
        if not (isinstance(self.name, str) and re.fullmatch(r"[^,;({\n]+", self.name)):
            # With neither a name nor an unknown field, it could be a call of any tool.
            has_a_name = self.name and not isinstance(self.name, int)
            known = [self.name, self.unread, given] if has_a_name or self.unread else None
            hint = "Point tool_calls_path, or tool_fields, at the name and the arguments."
            return UnreadPart(data=known, may_hold="tools", where="a tool call", hint=hint)
        return ToolCall(
            name=self.name,
            arguments=given,
            result=self.result,
            error=as_text(self.error) if self.error else None,
            duration_ms=self.duration_ms if isinstance(self.duration_ms, int | float) else None,
            unread=(None if given else self.unread) if isinstance(given, dict | None) else given,
            paused=self.is_paused,
        )


_Piece = _Deltas | PendingCall | Part


class ReplyBuilder:
    """Give it every piece of a reply that is not known to be noise: to `unread`, if to no other."""

    def __init__(self, secrets: Secrets, on_text: Callable[[], None] = lambda: None) -> None:
        self.secrets = secrets
        self.sees_tools = False
        self.context: list[str] | None = None
        self.usage: Usage | None = None
        self.http_status: int | None = None
        self.events: list[Event] = []
        """What came, which is saved as `raw`."""
        self.pieces_read = 0
        self.has_content = False
        """Something has come that is a reply, and not only a step toward one."""
        self._on_text = on_text
        self._calls_made = 0
        self.clear()

    def clear(self) -> None:
        """Forgets the parts, for a protocol in which each event holds the whole reply so far."""
        self.has_failed = False
        self._messages: list[list[_Piece]] = []
        self._texts: dict[object, _Deltas] = {}
        self._calls: dict[object, PendingCall] = {}
        self.end_message()

    def end_message(self) -> None:
        """What comes next starts another bubble."""
        self._messages.append([])
        self._text: _Deltas | None = None
        self._thoughts: dict[bool, _Deltas] = {}

    def text(self, delta: str, message_id: object = None) -> None:
        """More text. Text under a new id, or after a tool call, starts another message."""
        if not delta:
            return
        self._on_text()
        self.pieces_read += 1
        self.has_content = True
        run = self._text if message_id is None else self._texts.get(message_id)
        if run is None or run.calls_before < self._calls_made:
            if any(map(_is_text, self._messages[-1])):
                self.end_message()
            run = self._text = _Deltas(is_thought=False, calls_before=self._calls_made)
            self._messages[-1].append(run)
            if message_id is not None:
                self._texts[message_id] = run
        run.pieces.append(delta)

    def message(self, text: str) -> None:
        """The whole text of a bubble. Its choices and links may follow."""
        self._text = None
        self.text(text)
        self._text = None

    def thought(self, delta: str, *, may_be_shown: bool = False) -> None:
        """`may_be_shown` is for a note of progress: no answer, but a chat window may show it."""
        if not delta:
            return
        self.pieces_read += 1
        if may_be_shown not in self._thoughts:
            self._thoughts[may_be_shown] = _Deltas(is_thought=True, may_be_shown=may_be_shown)
            self._messages[-1].append(self._thoughts[may_be_shown])
        self._thoughts[may_be_shown].pieces.append(delta)

    def tool_call(self, call_id: object = None, **fields: Any) -> PendingCall:
        """The call with that id, or a new one, with those of PendingCall's fields that are set."""
        if (call := self._calls.get(call_id)) is None:
            call = PendingCall(id=call_id)
            self._messages[-1].append(call)
            self._calls_made += 1
            self._thoughts = {}
        if call_id is not None:
            self._calls[call_id] = call
        for name, value in fields.items():
            if value is not None:
                setattr(call, name, value)
        return call

    def pause_calls(self) -> None:
        """The run waits for the user, and so does each call that has no outcome yet."""
        for call in self._calls.values():
            call.is_paused = call.result is None and not call.error

    def add(self, part: Part) -> None:
        """A finished part, such as a choice, a card, a link or a hand-off."""
        self.pieces_read += 1
        self.has_content |= isinstance(part, ChoicePart | CardPart | LinkPart | HandoffPart)
        self.has_failed |= isinstance(part, ErrorPart)
        self._messages[-1].append(part)

    def error(self, said: Any) -> None:
        """The server's own words for an error, or for a reply that it cut off."""
        self.add(self._error_part(said))

    def _error_part(self, said: Any) -> ErrorPart:
        return ErrorPart(text=excerpt(as_text(said), self.secrets, _LONGEST_ERROR))

    def stray(self, event: Event) -> None:
        """An event that is no JSON object, in a stream of such objects."""
        kind, text = kind_words([event.name]), event.text.strip()
        if names_a_failure(kind) or _CRASH.search(text[:300]):
            self.error(failure_in(text or event.name))
        elif text.startswith("{") and not event.is_json:
            raise cut_short(event, self.secrets)
        elif not kind & (NOISE_KINDS | PROGRESS_KINDS) and is_set(event.data):
            is_a_signal = kind_words([text]) <= _SIGNALS
            if not (is_a_signal and text.isascii() and not text.isdecimal()):
                self.unread(event.data, event.name or "a line of the stream", "text")

    def unread(
        self,
        data: Any,
        where: str,
        may_hold: Literal["text", "tools", "anything"] = "anything",
        hint: str = "",
    ) -> None:
        self.add(UnreadPart(data=data, may_hold=may_hold, where=where, hint=hint))

    def aside(self, data: Any, where: str, may_hold: Literal["text", "tools"] = "text") -> None:
        """What is likely no part of the reply, though an app may show it or act on it."""
        hint = "If it is not shown or acted on, list its key or event under ignore."
        self.add(UnreadPart(data=data, may_hold=may_hold, where=where, hint=hint, aside=True))

    def drop_echoes(self, line: str) -> None:
        """A field that only repeats the user's line or a text that was read is no unread piece."""
        pieces = [piece for message in self._messages for piece in message]
        if not any(isinstance(piece, UnreadPart) for piece in pieces):
            return
        known = {line, *(one.text for one in pieces if isinstance(one, _Deltas) and _is_text(one))}

        def is_new(value: Any) -> bool:
            return not all(isinstance(item, str) and item in known for item in listed(value))

        for message in self._messages:
            for at, piece in reversed(list(enumerate(message))):
                if not (isinstance(piece, UnreadPart) and piece.may_hold == "text"):
                    continue
                if isinstance(piece.data, dict) and piece.data:
                    piece.data = {key: value for key, value in piece.data.items() if is_new(value)}
                    if not piece.data:
                        del message[at]

    def parts(self) -> Iterator[list[Part]]:
        """The parts of each message."""
        thinks = InlineThoughts()
        calls = (one for pieces in self._messages for one in pieces if isinstance(one, PendingCall))
        called = {str(call.name) for call in calls if not call.is_stale}
        for pieces in self._messages:
            parts: list[Part] = []
            for piece in pieces:
                if isinstance(piece, PendingCall):
                    parts += [] if piece.is_stale else [piece.as_part()]
                elif not isinstance(piece, _Deltas):
                    parts.append(piece)
                elif piece.is_thought:
                    parts.append(ThoughtPart(text=piece.text.strip(), inline=piece.may_be_shown))
                elif is_a_crash(text := piece.text):
                    parts.append(self._error_part(failure_in(text)))
                else:
                    parts += thinks.split(text)
                    # It stays text too, so that a step which expects it can check its fields.
                    if is_an_error_object(text):
                        parts.append(self._error_part(failure_in(text)))
            for shown in [part for part in parts if isinstance(part, TextPart)]:
                parts += calls_left_in(shown.text, called)
            if parts:
                yield parts

    def build(self) -> Reply:
        data = [event.data for event in self.events]
        is_one_body = len(data) == 1 and not self.events[0].streamed
        return Reply(
            messages=[Message(parts=parts) for parts in self.parts()],
            sees_tools=self.sees_tools,
            context=self.context,
            usage=self.usage,
            http_status=self.http_status,
            raw=data[0] if is_one_body else data or None,
        )

    def finish(self, explain: Callable[[Self], str | None] = lambda _: None) -> Reply:
        """The Reply. Raises, with what `explain` says, if it shows the user nothing."""
        reply = self.build()
        if not reply.is_empty:
            return reply
        for piece in reply.parts(UnreadPart):
            if piece.may_hold == "text" and not piece.aside:
                shown = excerpt(as_text(piece.data), self.secrets)
                raise Unmeasured("setup", f"the reply could not be read: {shown}. {piece.hint}")
        said = explain(self) or f". {what_came(self.events, self.secrets)}"
        raise AgentFault(f"the agent sent no reply{said}")

    @contextmanager
    def kept_on_fault(self) -> Iterator[None]:
        """A reply that breaks off keeps the parts that came."""
        try:
            yield
        except AgentFault as fault:
            self.events = []  # They may be what passed a limit.
            fault.partial = self.build()
            raise


def _is_text(piece: _Piece) -> bool:
    return isinstance(piece, _Deltas) and not piece.is_thought
