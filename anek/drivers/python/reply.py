"""Reads what a Python agent returns or yields."""

from typing import Any

from pydantic_core import to_jsonable_python

from anek.drivers.events import check_nesting, excerpt
from anek.drivers.paths import text_in
from anek.drivers.reading import read_any_usage
from anek.drivers.templates import as_text
from anek.drivers.timing import Stopwatch
from anek.drivers.tool_calls import ToolCallReader
from anek.errors import AgentFault
from anek.records import Reply, Span, ToolCall, plain_reply
from anek.secrets import Secrets


class PythonReply:
    def __init__(self, watch: Stopwatch, secrets: Secrets) -> None:
        self._watch, self._secrets = watch, secrets
        self._reply = Reply("")
        self._tools: ToolCallReader | None = None
        self._came: Any = "nothing"

    def take_whole(self, answer: Any) -> None:
        if isinstance(answer, list | tuple):
            bubbles = (text_in(_as_data(bubble)) for bubble in answer)
            self._came = answer
            self._hear("\n".join(filter(None, bubbles)), streamed=False)
        else:
            self._take(answer, streamed=False)

    def take_piece(self, piece: Any) -> None:
        self._take({"tool_calls": [piece]} if isinstance(piece, ToolCall) else piece, streamed=True)

    def _take(self, answer: Any, *, streamed: bool) -> None:
        self._came = answer
        if isinstance(answer, str):
            self._hear(answer, streamed=streamed)
            return
        fields = _as_data(
            vars(answer) | {"text": answer.text, "tool_calls": answer.tool_calls, "messages": None}
            if isinstance(answer, Reply)
            else answer
        )
        if not isinstance(fields, dict):
            return
        reply = self._reply
        self._hear(text_in(fields), streamed=streamed)
        if (calls := fields.get("tool_calls")) is not None:
            self._tools = self._tools or ToolCallReader(self._secrets)
            for call in _listed(calls):
                self._tools.take(call)
        if (context := fields.get("context")) is not None:
            passages = [text_in(item) or as_text(item) for item in _listed(context)]
            reply.context = (reply.context or []) + passages
        reply.usage = read_any_usage(fields.get("usage")) or reply.usage
        if isinstance(answer, Reply):
            reply.raw = reply.raw if fields["raw"] is None else fields["raw"]
            reply.spans += map(Span.model_validate, fields["spans"])
            if answer.usage and reply.usage:
                reply.usage.cost_usd = fields["usage"].get("cost_usd")
        elif not streamed:
            reply.raw = fields

    def _hear(self, text: str, *, streamed: bool) -> None:
        self._watch.count(len(text.encode(errors="replace")))
        self._watch.hear(text, streamed=streamed)

    def whole(self) -> Reply:
        reply = self._reply
        if not self._watch.text.strip():
            came = excerpt(repr(self._secrets.scrub(self._came)), self._secrets)
            raise AgentFault(
                f"the agent sent no reply. It gave {came}, in place of text, an anek.Reply or "
                'a dict with "text".'
            )
        calls = self._tools.calls() if self._tools else None
        return reply.model_copy(update=plain_reply(self._watch.text, calls))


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
