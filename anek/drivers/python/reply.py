"""Reads what a Python agent returns or yields."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pydantic_core import to_jsonable_python

from anek.drivers.earlier_turns import EarlierCalls
from anek.drivers.events import Event, check_nesting, excerpt
from anek.drivers.field_names import TEXT_KEYS
from anek.drivers.layout import ReplyLayout
from anek.drivers.paths import WHOLE, Place, ReplyPath, text_in
from anek.drivers.python.returned import ReturnedReply
from anek.drivers.reading import PathReader
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.templates import as_text
from anek.drivers.timing import Stopwatch
from anek.drivers.tool_calls import ToolCallReader
from anek.errors import AgentFault
from anek.records import Message, Reply, Span, TextPart, ToolCall, Usage
from anek.secrets import Secrets

_LAYOUT = ReplyLayout(tool_calls=Place(ReplyPath("tool_calls")), usage=ReplyPath("usage"))
_TEXTS = {key: Place(ReplyPath(key)) for key in (*TEXT_KEYS, "messages", WHOLE)}


class PythonReply:
    def __init__(self, watch: Stopwatch, secrets: Secrets, handoff: Place | None) -> None:
        self.builder = ReplyBuilder(secrets, watch.note_text)
        self._watch = watch
        self._reader = PathReader(replace(_LAYOUT, handoff=handoff), self.builder)
        self._calls = ToolCallReader(self.builder.tool_call)
        self._spans: list[Span] = []
        self._raw: Any = None
        self._came: Any = "nothing"

    def take_whole(self, answer: Any) -> None:
        for bubble in answer if _holds_own_types(answer) else [answer]:
            self.builder.end_message()
            self._take(bubble, streamed=False)
        self._came = answer

    def take_piece(self, piece: Any) -> None:
        self._watch.count_event()
        self._came = piece
        self._take(piece, streamed=True)

    def _take(self, answer: Any, *, streamed: bool) -> None:
        if isinstance(answer, ToolCall):
            answer = Reply(tool_calls=[answer])
        if isinstance(answer, ReturnedReply):
            self._take_returned(answer)
        elif isinstance(answer, Reply):
            self._take_reply(answer)
        elif isinstance(answer, str):
            self._hear(answer)
        elif isinstance(data := _as_data(answer), dict | list):
            self._take_data(data, streamed=streamed)
        elif streamed and answer is not None:
            self.builder.unread(data, f"a yielded {type(answer).__name__}", "text", "Yield text.")

    def _take_returned(self, given: ReturnedReply) -> None:
        if given.tool_calls is not None:
            self.builder.sees_tools = True
            for call in _listed(given.tool_calls):
                if isinstance(call, ToolCall):
                    self._take_reply(Reply(tool_calls=[call]))
                else:
                    self._calls.take(_as_data(call))
        self._add_context(_as_data(given.context))
        text = text_in(_as_data(given.text))
        self._take_reply(Reply(text, usage=given.usage, raw=given.raw, spans=given.spans))

    def _take_reply(self, given: Reply) -> None:
        builder, fields = self.builder, _as_data(vars(given))
        builder.sees_tools |= given.sees_tools
        for index, message in enumerate(fields["messages"]):
            if index:
                builder.end_message()
            for part in Message.model_validate(message).parts:
                if isinstance(part, TextPart):
                    self._hear(part.text)
                elif isinstance(part, ToolCall):
                    builder.sees_tools = True
                    builder.tool_call(**part.model_dump(exclude={"kind"}))
                else:
                    builder.add(part)
        self._add_context(fields["context"])
        builder.usage = Usage(**fields["usage"]) if given.usage else builder.usage
        self._raw = self._raw if given.raw is None else fields["raw"]
        self._spans += map(Span.model_validate, fields["spans"])

    def _take_data(self, data: dict[str, Any] | list[Any], *, streamed: bool) -> None:
        """A dict is read as a JSON body is, with its text under any usual key."""
        text, key = as_text(data), WHOLE
        self._watch.count(len(text.encode(errors="replace")))
        if isinstance(data, dict):
            key = next((key for key in _TEXTS if data.get(key)), "text")
            self.builder.sees_tools |= data.get("tool_calls") is not None
            self._add_context(data.get("context"))
            self._raw = self._raw if streamed else data
        self._reader.take(Event(text, data, True, streamed=streamed and key != WHOLE), _TEXTS[key])

    def _add_context(self, context: Any) -> None:
        if context is not None:
            passages = [text_in(item) or as_text(item) for item in _listed(context)]
            self.builder.context = (self.builder.context or []) + passages

    def _hear(self, text: str) -> None:
        self._watch.count(len(text.encode(errors="replace")))
        self.builder.text(text)

    def finish(self, earlier: EarlierCalls) -> Reply:
        self._reader.finish(earlier)
        reply = self.builder.finish(self._explain_silence)
        reply.raw, reply.spans = self._raw, self._spans
        return reply

    def _explain_silence(self, builder: ReplyBuilder) -> str:
        came = excerpt(repr(builder.secrets.scrub(self._came)), builder.secrets)
        return f'. It gave {came}, in place of text, an anek.Reply or a dict with "text".'


def _holds_own_types(answer: Any) -> bool:
    return isinstance(answer, list | tuple) and any(
        isinstance(one, ReturnedReply | Reply | ToolCall) for one in answer
    )


def _as_data(value: Any) -> Any:
    """A copy that can be saved, and that the agent cannot change later."""
    try:
        data = to_jsonable_python(value, fallback=str, bytes_mode="base64")
    except ValueError as error:
        raise AgentFault(f"the agent's reply cannot be read as data: {error}") from None
    check_nesting(data)
    return data


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set | Iterator) else [value]
