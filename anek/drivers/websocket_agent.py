"""`type: websocket`: a socket for each trial."""

import asyncio
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

from anek.config.agents import WebSocketAgent
from anek.drivers.addresses import resolve
from anek.drivers.entry import Entry
from anek.drivers.events import Event, excerpt
from anek.drivers.faults import dropped
from anek.drivers.protocol import Ability
from anek.drivers.reading import USUAL_ENDS, Reader, no_reply, what_came
from anek.drivers.templated import TemplatedConversation, TemplatedDriver
from anek.drivers.templates import as_text
from anek.drivers.timing import Stopwatch, timed
from anek.errors import AgentFault, Unmeasured
from anek.inputs.headers import merge_headers
from anek.records import Reply

if TYPE_CHECKING:
    from anek.drivers.sockets import Socket

_USUAL_QUIET_SECONDS = 0.3
_PIECE = re.compile("delta|token|chunk|partial", re.IGNORECASE)
_MARK_THE_END = "Set end_event or end_path to what ends a reply, or raise quiet."


class WebSocketDriver(TemplatedDriver):
    schemes = ("ws", "wss")

    def __init__(self, entry: Entry, config: WebSocketAgent) -> None:
        super().__init__(entry, config, "websocket", config.body)
        self.config = config
        self.quiet = config.quiet or _USUAL_QUIET_SECONDS
        entry.check_template(self.url, self.known, "url")

    def lacks(self, ability: Ability) -> str | None:
        if ability == "whole_reply" and not (self.shape.marks_its_end or self.config.quiet):
            return (
                "A pause could pass for the end of a reply, and hide the rest. Name the agent "
                "under agents: in the config, and say what ends one: end_event, end_path (the "
                "text's own path, if a reply is one frame), or quiet (its longest pause)."
            )
        return super().lacks(ability)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        import_module("anek.drivers.sockets")
        async with super().running():
            yield

    def new_conversation(
        self, headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> "WebSocketConversation":
        return WebSocketConversation(self, headers, fields)


class WebSocketConversation(TemplatedConversation):
    driver: WebSocketDriver
    _socket: "Socket | None" = None
    _ended_by_silence = False

    async def exchange(self, message: str, watch: Stopwatch) -> Reply:
        socket = self._socket or await self._open(watch)
        await self._skip_unasked(socket, 0)
        body = self.body_for(message)
        watch.rewind(0)
        if not await socket.send(as_text(body)):
            raise AgentFault("the agent closed the socket before this line could be sent")
        reader = Reader(self.driver.shape, watch, self.secrets)
        await self._read_reply(socket, reader, watch)
        return self.reply_from(reader)

    async def _open(self, watch: Stopwatch) -> "Socket":
        from anek.drivers.sockets import open_socket

        url, driver = self.url(), self.driver
        cookies = self.connection.cookie_header(resolve(url, "")) if driver.setups else {}
        headers = merge_headers(cookies, self.headers())
        subprotocols = driver.config.subprotocols
        self._socket = await open_socket(url, headers, subprotocols, driver.network, watch)
        watch.allow(driver.quiet)
        await self._skip_unasked(self._socket, driver.quiet)
        return self._socket

    async def _skip_unasked(self, socket: "Socket", quiet: float) -> None:
        """A greeting is not a reply, but it may issue the session."""
        if (event := await socket.receive(quiet)) is None:
            return
        async with timed(self.driver.timeout) as aside:
            reader = Reader(self.driver.shape, aside, self.secrets)
            while event:
                aside.count(len(event.text))
                reader.take(event)
                event = await socket.receive(quiet)
        self.keep_session(reader)
        if aside.parts and self._ended_by_silence:
            self._ended_by_silence = False
            late = excerpt(aside.text, self.secrets)
            message = f'"{late}" came after the last reply seemed over. {_MARK_THE_END}'
            raise Unmeasured("setup", message)

    async def _read_reply(self, socket: "Socket", reader: Reader, watch: Stopwatch) -> None:
        shape, quiet = self.driver.shape, self.driver.quiet
        # Silence ends a reply only where nothing suggests that an end marker will come.
        awaits_marker = shape.marks_its_end or bool(
            shape.text and _PIECE.search(shape.text.path.text)
        )
        self._ended_by_silence = False
        while True:
            may_be_over = bool(watch.parts) and not awaits_marker
            event = await socket.receive(quiet if may_be_over else None)
            if event is None:
                break
            watch.count(len(event.text))
            watch.count_event()
            heard = len(watch.parts)
            is_over = reader.take(event) or (not shape.marks_its_end and _is_usual_end(event))
            if is_over or len(watch.parts) > heard:
                watch.stop()
            if is_over:
                return
            if len(watch.parts) > heard:
                awaits_marker = awaits_marker or any(map(_PIECE.search, event.kinds))
                if not heard and not awaits_marker:
                    watch.allow(quiet)
            watch.stall_hint = lambda: self._explain_stall(reader, watch)
        if socket.is_broken or (socket.is_closed and (shape.marks_its_end or not reader.events)):
            raise dropped(self.driver.url)
        self._ended_by_silence = True

    def _explain_stall(self, reader: Reader, watch: Stopwatch) -> str:
        if watch.parts:
            last = what_came(reader.events[-1:], self.secrets)
            return (
                f"Raise --timeout, or set end_event or end_path if its last frame ends it. {last}"
            )
        return f"So far {no_reply(reader.events, self.driver.shape.text, self.secrets)}"

    async def aclose(self) -> None:
        try:
            if self._socket and self._ended_by_silence:
                await self._listen_on(self._socket)
        finally:
            if self._socket:
                await self._socket.aclose()
            await super().aclose()

    async def _listen_on(self, socket: "Socket") -> None:
        """No next line will show that the last reply had more to come."""
        if (task := asyncio.current_task()) and task.cancelling():
            return
        try:
            await self._skip_unasked(socket, self.driver.quiet)
        except AgentFault as fault:
            message = f"after the last reply seemed over, {fault}. {_MARK_THE_END}"
            raise Unmeasured("setup", message) from None


def _is_usual_end(event: Event) -> bool:
    is_flagged = isinstance(event.data, dict) and event.data.get("done") is True
    return is_flagged or bool(event.kinds & USUAL_ENDS)
