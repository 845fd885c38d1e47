"""`type: openai`: an agent behind Chat Completions."""

from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from anek.config.agents import RemoteAgent
from anek.drivers.addresses import api_url
from anek.drivers.conversation import Conversation
from anek.drivers.endpoint import Endpoint
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event, what_came
from anek.drivers.layout import ReplyKeys, ReplyLayout
from anek.drivers.paths import Place, ReplyPath
from anek.drivers.reading import PathReader
from anek.drivers.remote import RemoteDriver
from anek.drivers.reply_builder import PendingCall, ReplyBuilder
from anek.drivers.tool_loop import run_tool_loop
from anek.errors import AgentFault
from anek.inputs.headers import merge_headers
from anek.inputs.validation import AnyCase, Json
from anek.llm.chat_format import read_text, read_usage, write_messages
from anek.llm.protocol import ModelMessage, ToolRequest
from anek.records import ErrorPart, Part, TextPart, ToolCall, total_usage

MAX_TOOL_ROUNDS = 10
_TOOLS_MAY_BE_HIDDEN = (
    "It is offered no tools, and a server may run its own out of sight. Give it tools in the "
    "config, or set shows_tool_calls: true if its replies list the calls that it runs."
)
_DELTA, _MESSAGE = Place(ReplyPath("choices.0.delta")), Place(ReplyPath("choices.0.message"))
_CHOICE, _USAGE = ReplyPath("choices.0"), ReplyPath("usage")


class OpenAIAgent(ReplyKeys, RemoteAgent):
    """Chat Completions. The url is a base, such as http://host/v1, or the full path."""

    type: Annotated[Literal["openai"], AnyCase]
    model: str | None = Field(None, description="The request's `model`.")
    api_key: str | None = Field(None, description="Sent as a bearer token.")
    system: str | None = Field(None, description="A system message to start with.")
    stream: bool = Field(False, description="Ask for a stream, which shows the first token.")
    options: dict[str, Json] = Field({}, description="More request fields, such as temperature.")
    tools: list[Json] = Field([], description="The request's `tools`, as the API takes them.")
    tool_results: dict[str, Json] = Field(
        {}, description="What anek answers when the agent asks it to run a tool, by tool name."
    )
    shows_tool_calls: bool = Field(False, description="The server lists the calls that it runs.")

    @property
    def request_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"model": self.model or None, "tools": self.tools or None}
        if self.stream:
            fields |= {"stream": True, "stream_options": {"include_usage": True}}
        return {key: value for key, value in (fields | self.options).items() if value is not None}

    def driver(self, entry: AgentEntry) -> "RemoteDriver[OpenAIConversation]":
        layout = ReplyLayout.of(entry, self)
        lacks = layout.lacks()
        may_call = self.shows_tool_calls or self.tool_results or "tools" in self.request_fields
        lacks["tools"] = None if may_call else _TOOLS_MAY_BE_HIDDEN
        if not self.request_fields.get("stream"):
            lacks["first_token"] = 'Add "stream: true" to the agent in the config.'
        endpoint = Endpoint(entry, self, {*lacks, "first_token", "history"}, lacks)
        endpoint.url = api_url(endpoint.url, "/chat/completions")
        if self.api_key:
            bearer = {"Authorization": f"Bearer {self.api_key}"}
            entry.check_headers(bearer, endpoint.placeholders, "api_key")
            endpoint.headers = merge_headers(bearer, endpoint.headers)
        return RemoteDriver(endpoint, partial(OpenAIConversation, layout))


class OpenAIConversation(Conversation[OpenAIAgent]):
    def __init__(self, layout: ReplyLayout, *rest: Any) -> None:
        super().__init__(*rest)
        self._layout = layout

    async def open(self) -> None:
        self._messages = [ModelMessage(past.role, past.text) for past in self.history]

    async def exchange(self, line: str, reply: ReplyBuilder) -> None:
        messages = [*self._messages, ModelMessage("user", line)]
        asked: dict[str, PendingCall] = {}

        async def ask() -> tuple[ModelMessage, list[Part]]:
            said, calls = await self._ask(messages, reply)
            asked.update(zip((request.id for request in said.tool_requests), calls, strict=False))
            return said, []

        async def run_tool(request: ToolRequest) -> ToolCall:
            result = asked[request.id].result = self.config.tool_results[request.name]
            return ToolCall(name=request.name, result=result)

        # The reply has its other parts already, as they came.
        for answer in await run_tool_loop(messages, ask, run_tool, MAX_TOOL_ROUNDS):
            for error in (part for part in answer.parts if isinstance(part, ErrorPart)):
                reply.add(error)
        if not reply.has_failed or messages[-1].text:
            self._messages = messages

    async def _ask(
        self, messages: list[ModelMessage], reply: ReplyBuilder
    ) -> tuple[ModelMessage, list[PendingCall]]:
        """One completion, with the calls that anek is to answer."""
        reader, start = PathReader(self._layout, reply), len(reply.events)
        earlier = len(list(reply.parts()))
        reply.end_message()
        choices = await self._complete(messages, reader, reply)
        reader.finish()
        counted = [read_usage(one) for e in reply.events[start:] for one in _USAGE.find(e.data)]
        if usage := next(filter(None, reversed(counted)), None):
            reply.usage = total_usage([reply.usage, usage]) if reply.usage else usage
        parts = (part for message in list(reply.parts())[earlier:] for part in message)
        text = "\n".join(part.text for part in parts if isinstance(part, TextPart))
        # A call that came with its result was run by the server.
        calls = [call for call in reader.tools.calls if call.result is None]
        unknown = [
            str(call.name) for call in calls if str(call.name) not in self.config.tool_results
        ]
        if unknown and not text and not reply.has_failed:
            raise AgentFault(
                f'the agent sent no reply: it asks anek to run the tool "{unknown[0]}". '
                f'Give its result in the config, as tool_results: {{{unknown[0]}: "..."}}.'
            )
        if unknown or reply.has_failed:
            # A call left unanswered in the history would get the next request refused.
            return ModelMessage("assistant", text), []
        requests = [
            ToolRequest(str(call.id or f"call_{len(messages)}_{n}"), call.name, call.given or {})
            for n, call in enumerate(calls)
        ]
        return ModelMessage("assistant", text, requests, native=_to_echo(choices, calls)), calls

    async def _complete(
        self, messages: list[ModelMessage], reader: PathReader, reply: ReplyBuilder
    ) -> list[dict[str, Any]]:
        """Reads one answer into the reply, and returns the choice of each of its chunks."""
        choices: list[dict[str, Any]] = []

        def take(event: Event) -> bool:
            found = [choice for choice in _CHOICE.find(event.data) if isinstance(choice, dict)]
            if found and found[0].get("index"):  # Another of `n` answers.
                return False
            choices.extend(found)
            return reader.take(event, _DELTA if found and found[0].get("delta") else _MESSAGE)

        sent = write_messages(self.config.system, messages)
        body = self.with_fields(self.config.request_fields | {"messages": sent})
        has_ended = await self.read(self.call(body=body), reply, take)
        if not (has_ended or any(choice.get("finish_reason") for choice in choices)):
            last = what_came(reply.events[-1:], self.secrets)
            raise AgentFault(f"the stream broke off with no finish_reason and no [DONE]. {last}")
        return choices


def _to_echo(choices: list[dict[str, Any]], calls: list[PendingCall]) -> dict[str, Any]:
    """What a server wants back with the calls that it made: signatures and reasoning."""
    said = [choice.get("delta") or choice.get("message") for choice in choices]
    return {
        "tool_calls": [{"extra_content": one.signature} if one.signature else {} for one in calls],
        "reasoning_content": "".join(map(read_text, ReplyPath("reasoning_content").find(said))),
        "reasoning_details": ReplyPath("reasoning_details").items(said),
    }
