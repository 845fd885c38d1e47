"""Reads what a Python agent returns or yields."""

from typing import Any

from pydantic_core import to_jsonable_python

from anek.drivers.events import check_nesting, excerpt
from anek.drivers.paths import text_in
from anek.drivers.reading import read_any_usage
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.templates import as_text
from anek.drivers.timing import Stopwatch
from anek.drivers.tool_calls import ToolCallReader
from anek.errors import AgentFault
from anek.records import Message, Reply, Span, TextPart, ToolCall, Usage
from anek.secrets import Secrets


class PythonReply:
    def __init__(self, watch: Stopwatch, secrets: Secrets) -> None:
        self.builder = ReplyBuilder(secrets, watch.note_text)
        self._watch = watch
        self._tools = ToolCallReader(self.builder.tool_call)
        self._spans: list[Span] = []
        self._raw: Any = None
        self._came: Any = "nothing"

    def take_whole(self, answer: Any) -> None:
        for bubble in answer if isinstance(answer, list | tuple) else [answer]:
            self.builder.end_message()
            self._take(bubble)
        self._came = answer
        if not isinstance(answer, str | list | tuple | Reply):
            self._raw = _as_data(answer)

    def take_piece(self, piece: Any) -> None:
        self._watch.count_event()
        self._came = piece
        self._take(piece)

    def _take(self, answer: Any) -> None:
        if isinstance(answer, ToolCall):
            answer = Reply(tool_calls=[answer])
        if isinstance(answer, Reply):
            self._take_reply(answer)
        elif isinstance(answer, str):
            self._hear(answer)
        elif isinstance(fields := _as_data(answer), dict):
            self._take_fields(fields)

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

    def _take_fields(self, fields: dict[str, Any]) -> None:
        if (calls := fields.get("tool_calls")) is not None:
            self.builder.sees_tools = True
            for call in _listed(calls):
                self._tools.take(call)
        self._hear(text_in(fields))
        self._add_context(fields.get("context"))
        self.builder.usage = read_any_usage(fields.get("usage")) or self.builder.usage

    def _add_context(self, context: Any) -> None:
        if context is not None:
            passages = [text_in(item) or as_text(item) for item in _listed(context)]
            self.builder.context = (self.builder.context or []) + passages

    def _hear(self, text: str) -> None:
        self._watch.count(len(text.encode(errors="replace")))
        self.builder.text(text)

    def finish(self) -> Reply:
        reply = self.builder.finish(self._explain_silence)
        reply.raw, reply.spans = self._raw, self._spans
        return reply

    def _explain_silence(self, builder: ReplyBuilder) -> str:
        came = excerpt(repr(builder.secrets.scrub(self._came)), builder.secrets)
        return f'. It gave {came}, in place of text, an anek.Reply or a dict with "text".'


def _as_data(value: Any) -> Any:
    """A copy that can be saved, and that the agent cannot change later."""
    try:
        data = to_jsonable_python(value, fallback=str, bytes_mode="base64")
    except ValueError as error:
        raise AgentFault(f"the agent's reply cannot be read as data: {error}") from None
    check_nesting(data)
    return data


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
