"""`type: a2a`: protocol 1.0 or 0.3, as the agent's card says."""

import asyncio
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from anek.config.agents import RemoteAgent
from anek.drivers.addresses import check_url, public_url, resolve
from anek.drivers.connection import Call, Take
from anek.drivers.conversation import Conversation
from anek.drivers.earlier_turns import EarlierCalls
from anek.drivers.endpoint import Endpoint
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event
from anek.drivers.faults import BadStatus
from anek.drivers.layout import ReplyKeys, ReplyLayout, ToolKeys
from anek.drivers.protocols.a2a_task import TaskProgress
from anek.drivers.protocols.a2a_wire import (
    CARD_PATHS,
    Interface,
    choose_interface,
    is_card,
)
from anek.drivers.reading import PathReader
from anek.drivers.remote import RemoteDriver
from anek.drivers.reply_builder import ReplyBuilder
from anek.errors import AgentFault
from anek.inputs.validation import AnyCase

_UNDER_WAY = ("submitted", "working")
_ANSWERED = ("", "message", "completed", "input_required")


class A2AAgent(ToolKeys, ReplyKeys, RemoteAgent):
    """A2A 1.0 or 0.3. The url is the agent's base, or its card."""

    type: Annotated[Literal["a2a"], AnyCase]
    endpoint: str | None = Field(None, description="Send here, in place of the card's address.")
    stream: bool | None = Field(None, description="Whether to stream. Else as the card says.")

    def driver(self, entry: AgentEntry) -> "RemoteDriver[A2AConversation]":
        layout = ReplyLayout.of(entry, self)
        lacks = layout.lacks()
        if self.stream is False:
            lacks["first_token"] = 'Take "stream: false" off the agent in the config.'
        endpoint = Endpoint(entry, self, {*lacks, "first_token"}, lacks)
        if self.endpoint:
            with entry.checking("endpoint", subject="endpoint"):
                check_url(resolve(endpoint.url, self.endpoint))
        return RemoteDriver(endpoint, partial(A2AConversation, _Shared(layout)))


@dataclass
class _Shared:
    layout: ReplyLayout
    interface: Interface | None = None
    reading_card: asyncio.Lock = field(default_factory=asyncio.Lock)


def card_urls(url: str) -> list[str]:
    """The URL itself if it names a card; else the usual places under it, then under its host."""
    address, mark, query = url.partition("?")
    if address.endswith(".json"):
        return [url]
    bases = (address.rstrip("/") + "/", resolve(url, "/"))
    return list(dict.fromkeys(b + path + mark + query for b in bases for path in CARD_PATHS))


class A2AConversation(Conversation[A2AAgent]):
    def __init__(self, shared: _Shared, *rest: Any) -> None:
        super().__init__(*rest)
        self._shared = shared

    async def open(self) -> None:
        self._last = TaskProgress()
        self._earlier_calls = EarlierCalls(self.config.tool_calls_cover)
        async with self._shared.reading_card:
            self.interface = self._shared.interface or await self._read_card()
            self._shared.interface = self.interface

    def trusts(self, url: str) -> bool:
        interface = self._shared.interface
        is_named = self.config.endpoint and interface and url.startswith(interface.url.rstrip("/"))
        return bool(is_named) or super().trusts(url)

    async def exchange(self, line: str, reply: ReplyBuilder) -> None:
        last = self._last
        ids = {"contextId": last.context_id} if last.context_id else {}
        # Only then: a finished task cannot take another message.
        goes_on = last.state == "input_required"
        progress = last.next_turn() if goes_on else TaskProgress(last.context_id)
        ids |= {"taskId": last.task_id} if goes_on else {}
        reader = PathReader(self._shared.layout, reply)

        def take(event: Event) -> bool:
            reader.take(event)
            is_update = progress.take(event.data)
            if progress.artifacts:
                self.watch.note_text()
            return reply.has_failed or (is_update and progress.state not in _UNDER_WAY)

        async def has_ended() -> bool:
            nonlocal reader
            reply.clear()
            reply.events.clear()
            reply.context = None
            reader = PathReader(self._shared.layout, reply)
            await self._read(self.interface.get_task(progress.task_id), reply, take)
            return reply.has_failed or progress.state not in _UNDER_WAY

        try:
            await self._read(self.interface.send(line, ids, self.fields), reply, take)
            is_stream = any(event.streamed for event in reply.events)
            if is_stream and progress.state in ("", *_UNDER_WAY) and not reply.has_failed:
                raise AgentFault("the stream broke off before the task had ended")
            if progress.state in _UNDER_WAY and not reply.has_failed:
                await self.poll(has_ended)
        finally:
            progress.write_to(reply, reader.bubbles)
        self._last, self.session_id = progress, progress.context_id or self.session_id
        if progress.state not in _ANSWERED and not reply.has_failed:
            reply.error(f"the task ended as {progress.state}: {progress.status_text}")
        reader.finish(self._earlier_calls)

    async def _read(self, call: Call, reply: ReplyBuilder, take: Take) -> None:
        try:
            await self.read(call, reply, take)
        except AgentFault as fault:
            if not self.trusts(call.url):
                fault.args = (
                    f"{fault} The agent card points to another origin, "
                    f"{public_url(call.url, self.secrets)}, which gets none of your headers. To "
                    "send them there, or to use another address, set endpoint in the config.",
                )
            raise

    async def _read_card(self) -> Interface:
        url, card = await self._find_card()
        interface = choose_interface(card)
        try:
            interface.url = resolve(url, self.config.endpoint or interface.url)
            check_url(interface.url)
        except ValueError as error:
            message = f"the address in the agent card {error}. Set endpoint in the config."
            raise AgentFault(message) from None
        if self.config.stream is not None:
            interface.streams = self.config.stream
        return interface

    async def _find_card(self) -> tuple[str, dict[str, Any]]:
        urls = card_urls(self.call().url)
        for url in urls:
            try:
                answer = await self.fetch(Call("GET", url))
            except BadStatus as fault:
                if fault.status in (404, 405):
                    continue
                raise AgentFault(f"the agent card cannot be read: {fault}") from None
            if is_card(answer.data):
                return url, answer.data
        shown = public_url(urls[0], self.secrets)
        raise AgentFault(f"there is no agent card at {shown}. Set url to the card's address.")
