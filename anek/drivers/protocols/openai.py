"""`type: openai`: an agent behind Chat Completions."""

from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from anek.config.agents import RemoteAgent
from anek.drivers.conversation import Conversation
from anek.drivers.endpoint import Endpoint
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event, what_came
from anek.drivers.paths import ReplyPath
from anek.drivers.protocol import Ability
from anek.drivers.reading import PathReader, ReplyLayout
from anek.drivers.remote import RemoteDriver
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.tool_calls import ToolCallReader
from anek.drivers.tool_loop import run_tool_loop
from anek.errors import AgentFault
from anek.inputs.headers import merge_headers
from anek.inputs.validation import AnyCase, Json
from anek.llm.chat_format import read_text, read_usage, write_messages
from anek.llm.protocol import ModelMessage, ToolRequest
from anek.records import Part, ToolCall, Usage, total_usage

MAX_TOOL_ROUNDS = 10
COMPLETIONS = "/chat/completions"
_CHOICE = ReplyPath("choices.0")


class OpenAIAgent(RemoteAgent):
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
    context_path: str | None = Field(None, description="Where the reply lists what it retrieved.")

    @property
    def request_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"model": self.model or None, "tools": self.tools or None}
        if self.stream:
            fields |= {"stream": True, "stream_options": {"include_usage": True}}
        return {key: value for key, value in (fields | self.options).items() if value is not None}

    def driver(self, entry: AgentEntry) -> "RemoteDriver[OpenAIConversation]":
        layout = ReplyLayout(entry, self)
        lacks: dict[Ability, str | None] = {"context": layout.lacks("context")}
        if not self.request_fields.get("stream"):
            lacks["first_token"] = 'Add "stream: true" to the agent in the config.'
        endpoint = Endpoint(entry, self, {"tools", "context", "first_token", "history"}, lacks)
        endpoint.url = completions_url(endpoint.url)
        entry.check_template(endpoint.url, endpoint.placeholders, "url")
        if self.api_key:
            bearer = {"Authorization": f"Bearer {self.api_key}"}
            entry.check_headers(bearer, endpoint.placeholders, "api_key")
            endpoint.headers = merge_headers(bearer, endpoint.headers)
        return RemoteDriver(endpoint, partial(OpenAIConversation, layout))


def completions_url(url: str) -> str:
    """The full path for a base. A bare host has the usual /v1."""
    address, mark, query = url.partition("?")
    base = address.rstrip("/")
    if base.endswith(COMPLETIONS):
        return url
    return f"{base}{'/v1' if base.count('/') == 2 else ''}{COMPLETIONS}{mark}{query}"


class _Completion:
    """One answer of the server, whole or in chunks."""

    def __init__(self, reader: PathReader, reply: ReplyBuilder) -> None:
        self.text: list[str] = []
        self.tools = ToolCallReader()
        self.usage: Usage | None = None
        self.is_whole = False
        self._thinking: list[str] = []
        self._reader, self._reply = reader, reply

    @property
    def native(self) -> dict[str, Any]:
        """What a server wants back with the calls that it made."""
        signatures = [
            {"extra_content": c.signature} if c.signature else {} for c in self.tools.calls
        ]
        return {"tool_calls": signatures, "reasoning_content": "".join(self._thinking)}

    def take(self, event: Event) -> bool:
        self.is_whole |= self._reader.take(event)
        if not isinstance(event.data, dict):
            return False
        self.usage = read_usage(event.data.get("usage")) or self.usage
        for choice in _CHOICE.find(event.data):
            if isinstance(choice, dict):
                self.is_whole |= bool(choice.get("finish_reason"))
                self._read(choice.get("delta") or choice.get("message"))
        return self._reply.has_failed

    def _read(self, message: Any) -> None:
        if not isinstance(message, dict):
            return
        self._thinking.append(read_text(message.get("reasoning_content")))
        self._reply.thought(self._thinking[-1])
        self.text.append(read_text(message.get("content")) or read_text(message.get("refusal")))
        self._reply.text(self.text[-1])
        calls = message.get("tool_calls")
        for call in calls if isinstance(calls, list) else ():
            self.tools.take(call)


class OpenAIConversation(Conversation[OpenAIAgent]):
    def __init__(self, layout: ReplyLayout, *rest: Any) -> None:
        super().__init__(*rest)
        self._layout = layout

    async def open(self) -> None:
        self._messages = [ModelMessage(past.role, past.text) for past in self.history]

    async def exchange(self, line: str, reply: ReplyBuilder) -> None:
        messages = [*self._messages, ModelMessage("user", line)]
        reader = PathReader(self._layout, reply)

        async def run_tool(request: ToolRequest) -> ToolCall:
            result = self.config.tool_results[request.name]
            return ToolCall(name=request.name, arguments=request.arguments, result=result)

        ask = partial(self._ask, messages, reader, reply)
        answers = await run_tool_loop(messages, ask, run_tool, MAX_TOOL_ROUNDS)
        reply.clear()
        for answer in answers:
            for part in answer.parts:
                reply.add(part)
            reply.end_message()
        reader.finish()
        if not reply.has_failed or messages[-1].text:
            self._messages = messages

    async def _ask(
        self, messages: list[ModelMessage], reader: PathReader, reply: ReplyBuilder
    ) -> tuple[ModelMessage, list[Part]]:
        sent = write_messages(self.config.system, messages)
        body = self.with_fields(self.config.request_fields | {"messages": sent})
        completion, earlier = _Completion(reader, reply), len(list(reply.parts()))
        reply.end_message()
        if not (
            await self.read(self.call(body=body), reply, completion.take) or completion.is_whole
        ):
            last = what_came(reply.events[-1:], self.secrets)
            raise AgentFault(f"the stream broke off with no finish_reason and no [DONE]. {last}")
        reply.usage = (
            total_usage(filter(None, (reply.usage, completion.usage)))
            if completion.usage
            else reply.usage
        )
        parts = [part for message in list(reply.parts())[earlier:] for part in message]
        text, calls = "".join(completion.text), completion.tools.calls
        unknown = [call.name for call in calls if str(call.name) not in self.config.tool_results]
        if unknown and not text.strip() and not reply.has_failed:
            raise AgentFault(
                f'the agent sent no reply: it asks anek to run the tool "{unknown[0]}". '
                f'Give its result in the config, as tool_results: {{{unknown[0]}: "..."}}.'
            )
        if unknown or reply.has_failed:
            # A call left unanswered in the history would get the next request refused.
            return ModelMessage("assistant", text), parts + [call.as_part() for call in calls]
        requests = [
            ToolRequest(str(call.id or f"call_{len(messages)}_{n}"), call.name, call.given or {})
            for n, call in enumerate(calls)
        ]
        return ModelMessage("assistant", text, requests, native=completion.native), parts
