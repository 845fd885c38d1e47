"""`type: openai`: an agent behind Chat Completions."""

from collections.abc import Mapping
from typing import Any

from anek.config.agents import OpenAIAgent
from anek.drivers.call import Call
from anek.drivers.entry import Entry
from anek.drivers.events import Event, check_for_error
from anek.drivers.paths import ReplyPath
from anek.drivers.protocol import Ability
from anek.drivers.reading import Reader, Shape, what_came
from anek.drivers.remote import Conversation, RemoteDriver
from anek.drivers.templates import as_text, with_fields
from anek.drivers.timing import Stopwatch
from anek.drivers.tool_calls import ToolCallReader
from anek.errors import AgentFault
from anek.inputs.headers import merge_headers
from anek.llm.chat_format import read_text, read_usage, write_message, write_messages
from anek.llm.protocol import ModelMessage, ToolRequest
from anek.records import Reply, ToolCall, Usage, plain_reply
from anek.secrets import Secrets

MAX_TOOL_ROUNDS = 10
COMPLETIONS = "/chat/completions"
_CHOICE = ReplyPath("choices.0")


def completions_url(url: str) -> str:
    """The full path for a base. A bare host has the usual /v1."""
    address, mark, query = url.partition("?")
    base = address.rstrip("/")
    if base.endswith(COMPLETIONS):
        return url
    return f"{base}{'/v1' if base.count('/') == 2 else ''}{COMPLETIONS}{mark}{query}"


class OpenAIDriver(RemoteDriver):
    def __init__(self, entry: Entry, config: OpenAIAgent) -> None:
        super().__init__(entry, config, "openai")
        self.config = config
        self.url = completions_url(self.url)
        self.shape = Shape(context=entry.place(config.context_path, "context_path"))
        entry.check_template(self.url, self.known, "url")
        if config.api_key:
            bearer = {"Authorization": f"Bearer {config.api_key}"}
            entry.check_headers(bearer, self.known, "api_key")
            self.headers = merge_headers(bearer, self.headers)
        self.body: dict[str, Any] = {"model": config.model} if config.model else {}
        if config.stream:
            self.body |= {"stream": True, "stream_options": {"include_usage": True}}
        if config.tools:
            self.body["tools"] = config.tools
        self.body = {k: v for k, v in (self.body | config.options).items() if v is not None}

    def lacks(self, ability: Ability) -> str | None:
        if ability == "first_token" and not self.body.get("stream"):
            return 'Add "stream: true" to the agent in the config.'
        return None if ability == "tools" else super().lacks(ability)

    def new_conversation(
        self, headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> "OpenAIConversation":
        return OpenAIConversation(self, headers, fields)


class _Completion:
    """One answer of the server, whole or in chunks."""

    def __init__(self, reader: Reader, watch: Stopwatch, secrets: Secrets) -> None:
        self.parts: list[str] = []
        self.tools = ToolCallReader(secrets)
        self.usage: Usage | None = None
        self.is_whole = False
        self._thinking: list[str] = []
        self._reader, self._watch, self._secrets = reader, watch, secrets

    @property
    def native(self) -> dict[str, Any]:
        """What a server wants back with the calls that it made."""
        return {"tool_calls": self.tools.extras(), "reasoning_content": "".join(self._thinking)}

    def take(self, event: Event) -> bool:
        self.is_whole |= self._reader.take(event)
        if not isinstance(event.data, dict):
            return event.is_done
        check_for_error(event, self._secrets)
        self.usage = read_usage(event.data.get("usage")) or self.usage
        for choice in _CHOICE.find(event.data):
            if isinstance(choice, dict):
                self.is_whole |= bool(choice.get("finish_reason"))
                self._read(choice.get("delta") or choice.get("message"), event.streamed)
        return False

    def _read(self, message: Any, streamed: bool) -> None:
        if not isinstance(message, dict):
            return
        if text := read_text(message.get("content")) or read_text(message.get("refusal")):
            if self._watch.parts and not self.parts:
                self._watch.hear("\n", streamed=False)
            self.parts.append(text)
            self._watch.hear(text, streamed=streamed)
        self._thinking.append(read_text(message.get("reasoning_content")))
        calls = message.get("tool_calls")
        for call in calls if isinstance(calls, list) else ():
            self.tools.take(call)


class OpenAIConversation(Conversation):
    driver: OpenAIDriver

    def __init__(
        self, driver: OpenAIDriver, headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> None:
        super().__init__(driver, headers, fields)
        self._messages = write_messages(driver.config.system, [])

    async def exchange(self, message: str, watch: Stopwatch) -> Reply:
        self._add(ModelMessage("user", message))
        reader = Reader(self.driver.shape, watch, self.secrets)
        calls: list[ToolCall] = []
        usages: list[Usage] = []
        for _ in range(MAX_TOOL_ROUNDS + 1):
            completion = await self._complete(reader, watch)
            asked = completion.tools.calls()
            calls += asked
            usages += [completion.usage] if completion.usage else []
            if not self._answer_tools(completion, asked):
                break
        else:
            raise AgentFault(f"the agent still asked for tools after {MAX_TOOL_ROUNDS} rounds")
        reply = reader.reply()
        reply = reply.model_copy(update=plain_reply(reply.text, calls))
        if usages:
            reply.usage = Usage(
                input_tokens=sum(usage.input_tokens for usage in usages),
                output_tokens=sum(usage.output_tokens for usage in usages),
            )
        return reply

    async def _complete(self, reader: Reader, watch: Stopwatch) -> _Completion:
        body = with_fields(self.driver.body | {"messages": self._messages}, self.fields)
        completion = _Completion(reader, watch, self.secrets)
        call = Call("POST", self.url(), self.headers(), body)
        await self.connection.exchange(call, watch, completion.take)
        if not completion.is_whole:
            last = what_came(reader.events[-1:], self.secrets)
            raise AgentFault(f"the stream broke off with no finish_reason and no [DONE]. {last}")
        return completion

    def _answer_tools(self, completion: _Completion, asked: list[ToolCall]) -> bool:
        """Adds the answer to the history. True when the agent now has tool results to read."""
        text, results = "".join(completion.parts), self.driver.config.tool_results
        unknown = [call.name for call in asked if call.name not in results]
        if unknown and not text.strip():
            raise AgentFault(
                f'the agent sent no reply: it asks anek to run the tool "{unknown[0]}". '
                f'Give its result in the config, as tool_results: {{{unknown[0]}: "..."}}.'
            )
        if unknown or not asked:
            # A call left unanswered in the history would get the next request refused.
            self._add(ModelMessage("assistant", text))
            return False
        requests = [
            ToolRequest(given or f"call_{len(self._messages)}_{n}", call.name, call.arguments or {})
            for n, (given, call) in enumerate(zip(completion.tools.ids(), asked, strict=True))
        ]
        self._add(ModelMessage("assistant", text, requests, native=completion.native))
        for request, call in zip(requests, asked, strict=True):
            call.result = results[call.name]
            self._add(ModelMessage("tool", as_text(call.result), answers=request.id))
        return True

    def _add(self, message: ModelMessage) -> None:
        self._messages.append(write_message(message))
