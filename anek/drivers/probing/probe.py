"""Sends one URL at most two greetings."""

from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from typing import Any

from anek.config.settings import Settings
from anek.drivers.addresses import public_url, resolve, same_origin
from anek.drivers.connection import Call
from anek.drivers.conversation import Conversation
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event, excerpt, what_came
from anek.drivers.faults import BadStatus
from anek.drivers.paths import ReplyPath
from anek.drivers.probing.guessing import CHAT_BODY, DEFAULT_BODY, GREETING, guess_body, guess_paths
from anek.drivers.protocols.a2a import A2AAgent
from anek.drivers.protocols.http import HttpAgent
from anek.drivers.protocols.openai import COMPLETIONS, completions_url
from anek.drivers.protocols.websocket import WebSocketAgent
from anek.drivers.reading import PathReader
from anek.drivers.remote import RemoteDriver
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.sockets import open_socket
from anek.drivers.templated import TemplatedEndpoint
from anek.drivers.templates import as_text, fill_body
from anek.drivers.timing import Stopwatch
from anek.errors import AgentFault, Problem, Refused

_QUIET_SECONDS = 1
_WRONG_SHAPE = (400, 415, 422, 500)
_WRONG_PLACE = (404, 405)
_CHOICES, _MODELS = ReplyPath("choices"), ReplyPath("data.id")


@dataclass
class Finding:
    config: dict[str, Any]
    """The agent's entry, less its url and headers."""
    kind: str = ""
    reply: str = ""
    """What the greeting got, read with that config. Empty when nothing could be read."""
    unknown: list[str] = field(default_factory=list)


async def probe(url: str, settings: Settings) -> Finding:
    """Refused when the URL cannot be reached, or will not let us in."""
    settings.secrets.add_url(url)
    entry = AgentEntry(public_url(url, settings.secrets), settings)
    is_socket = url.lower().startswith("ws")
    config = (
        WebSocketAgent(type="websocket", url=url) if is_socket else HttpAgent(type="http", url=url)
    )
    driver: RemoteDriver[Any] = config.driver(entry)
    entry.problems.refuse_if_any()
    async with driver.running(), driver.session({}, {}) as conversation:
        prober = _Prober(entry, conversation)
        try:
            return await (prober.socket() if is_socket else prober.http())
        except AgentFault as fault:
            hint = "Nothing was written. Run this again once the agent answers."
            raise Refused(Problem(str(fault), hint)) from None


class _Prober:
    def __init__(self, entry: AgentEntry, conversation: Conversation[Any]) -> None:
        self._entry, self._conversation = entry, conversation
        self._driver, self._secrets = conversation.endpoint, conversation.secrets
        self._url = self._driver.url
        history = [{"role": "user", "content": GREETING}]
        self._values: dict[str, Any] = conversation.values | {
            "message": GREETING,
            "history": history,
        }

    async def http(self) -> Finding:
        address = self._url.partition("?")[0].rstrip("/")
        if address.endswith((COMPLETIONS, "/v1")):
            try:
                return await self._chat()
            except BadStatus as refusal:
                if refusal.status not in _WRONG_PLACE or address.endswith(COMPLETIONS):
                    raise
        elif address.endswith(".json") and (finding := await self._a2a()):
            return finding
        try:
            events = await self._greet(self._url, DEFAULT_BODY)
        except BadStatus as refusal:
            if refusal.status not in _WRONG_SHAPE + _WRONG_PLACE:
                raise
            return await self._second_try(refusal, may_be_chat=not address.endswith("/v1"))
        first = events[0].data if events else None
        if isinstance(first, dict) and "jsonrpc" in first and (finding := await self._a2a()):
            return finding
        if isinstance(first, dict) and first.get("error"):
            return await self._second_try(BadStatus(200, events[0].text, self._secrets))
        return await self._describe("http", DEFAULT_BODY, events)

    async def _second_try(self, refusal: BadStatus, *, may_be_chat: bool = False) -> Finding:
        if refusal.status in _WRONG_PLACE or "jsonrpc" in refusal.body:
            if finding := await self._a2a():
                return finding
            with suppress(BadStatus):
                if may_be_chat:
                    return await self._chat()
            raise refusal
        body, unfilled = guess_body(refusal.body)
        if unfilled:
            note = f"What to send as {', '.join(unfilled)}. Fill in body, then set response_path."
            return Finding({"type": "http", "body": body}, unknown=[note])
        try:
            return await self._describe("http", body, await self._greet(self._url, body))
        except BadStatus:
            note = f"The shape of the request, so set body. To the usual one, {refusal}"
            return Finding({"type": "http", "body": DEFAULT_BODY}, unknown=[note])

    async def _chat(self) -> Finding:
        url = completions_url(self._url)
        models: list[Any] = []
        with suppress(BadStatus):
            listing = await self._request(Call("GET", url.replace(COMPLETIONS, "/models")))
            models = [name for event in listing for name in _MODELS.find(event.data)]
        named = {"model": str(models[0])} if models else {}
        finding = Finding({"type": "openai", **named}, "Chat Completions")
        if len(models) > 1:
            listed = excerpt(", ".join(map(str, models)), self._secrets)
            finding.unknown.append(f"Which model to test. The first is set, of: {listed}")
        try:
            events = await self._greet(url, named | CHAT_BODY)
        except BadStatus as refusal:
            if refusal.status not in _WRONG_SHAPE:
                raise
            finding.unknown.append(f"What else it needs, so set model or options: {refusal}")
            return finding
        plain = await self._describe("http", named | CHAT_BODY, events)
        if not any(_CHOICES.find(event.data) for event in events) and url == self._url:
            return plain
        finding.reply = plain.reply
        if events and events[0].streamed:
            finding.config["stream"] = True
        return finding

    async def _a2a(self) -> Finding | None:
        driver = A2AAgent(type="a2a", url=self._url).driver(self._entry)
        driver.endpoint.headers = self._driver.headers
        async with driver.session({}, {}) as conversation:
            try:
                async with Stopwatch(self._driver.timeout) as conversation.watch:
                    await conversation.open()
            except AgentFault:
                return None
            interface = conversation.interface
            finding = Finding({"type": "a2a"}, f"A2A {'0.3' if interface.is_legacy else '1.0'}")
            if not same_origin(interface.url, resolve(self._url, "")):
                shown = public_url(interface.url, self._secrets)
                finding.unknown.append(
                    f"Whether it answers. Its card points to {shown}, which was not greeted and "
                    "would get no headers. Set endpoint to the address to use."
                )
                return finding
            try:
                finding.reply = (await conversation.send(GREETING)).text
            except AgentFault as fault:
                finding.unknown.append(f"Why the greeting failed: {fault}")
        return finding

    async def socket(self) -> Finding:
        events: list[Event] = []
        headers = self._conversation.headers()
        async with Stopwatch(self._driver.timeout) as watch:
            opening = open_socket(self._url, headers, (), self._driver, watch)
            async with aclosing(await opening) as socket:
                while welcome := await socket.receive(_QUIET_SECONDS / 2):
                    watch.count(len(welcome.text))
                await socket.send(as_text(fill_body(DEFAULT_BODY, self._values)))
                has_text = False
                while event := await socket.receive(_QUIET_SECONDS if has_text else None):
                    watch.count(len(event.text))
                    events.append(event)
                    has_text = has_text or "response_path" in guess_paths([event], "")
        finding = await self._describe("websocket", DEFAULT_BODY, events)
        if not finding.config.keys() & {"end_event", "end_path"}:
            finding.config["quiet"] = _QUIET_SECONDS
            finding.unknown.append(
                f"What ends a reply. {_QUIET_SECONDS} s of silence is set (quiet): if the agent "
                "can pause for longer, raise that, or set end_event or end_path."
            )
        return finding

    async def _greet(self, url: str, body: Any) -> list[Event]:
        return await self._request(Call("POST", url, body=fill_body(body, self._values)))

    async def _request(self, call: Call) -> list[Event]:
        events: list[Event] = []
        call.headers = self._conversation.headers()

        def take(event: Event) -> bool:
            events.append(event)
            return event.is_done

        async with Stopwatch(self._driver.timeout) as watch:
            await self._conversation.connection.exchange(call, watch, take)
        return events

    async def _describe(self, kind: str, body: Any, events: list[Event]) -> Finding:
        events = [event for event in events if not event.is_done]
        paths = guess_paths(events, self._values["session_id"])
        if "session_path" in paths and "session_id" in body:
            issued_as = paths["session_path"].replace(".id", "_id").rpartition(".")[2]
            body = {issued_as if key == "session_id" else key: item for key, item in body.items()}
        form = "a stream" if events and events[0].streamed else "one body"
        finding = Finding({"type": kind, "body": body, **paths}, f"{kind}, answered as {form}")
        try:
            finding.reply = await self._read_back(body, paths, events)
        except AgentFault:
            came = what_came(events, self._secrets)
            finding.unknown.append(f"Where the reply's text is, so set response_path. {came}")
        if "session_path" not in paths and "{{history}}" not in as_text(body) and kind == "http":
            finding.unknown.append(
                "How it keeps a conversation. anek sends cookies and its own {{session_id}}; "
                "if it wants the earlier turns, add {{history}} to body."
            )
        if "tool_calls_path" not in paths:
            finding.unknown.append("Where it reports tool calls, if it does (tool_calls_path).")
        return finding

    async def _read_back(self, body: Any, paths: dict[str, Any], events: list[Event]) -> str:
        """Proves the guess, with the reader that a run will use."""
        text_keys = {key: value for key, value in paths.items() if key.startswith("response")}
        config = HttpAgent(type="http", url=resolve(self._url, ""), body=body, **text_keys)
        reply = ReplyBuilder(self._secrets)
        reader = PathReader(TemplatedEndpoint(self._entry, config, body).layout, reply)
        for event in events:
            reader.take(event)
        return reply.finish().text
