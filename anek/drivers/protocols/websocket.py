"""`type: websocket`: a socket for each trial."""

import asyncio
import re
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from anek.drivers.addresses import resolve
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event, excerpt, what_came
from anek.drivers.faults import dropped
from anek.drivers.reading import USUAL_ENDS, PathReader
from anek.drivers.remote import RemoteDriver
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.templated import TemplatedAgent, TemplatedConversation, TemplatedEndpoint
from anek.drivers.templates import as_text
from anek.drivers.timing import Stopwatch
from anek.errors import AgentFault, Unmeasured
from anek.inputs.headers import merge_headers
from anek.inputs.validation import AnyCase, Seconds, TextList
from anek.records import ErrorPart

if TYPE_CHECKING:
    from anek.drivers.sockets import Socket

_USUAL_QUIET_SECONDS = 0.3
_PIECE = re.compile("delta|token|chunk|partial", re.IGNORECASE)
_MARK_THE_END = "Set end_event or end_path to what ends a reply, or raise quiet."
_END_IS_UNKNOWN = (
    "A pause could pass for the end of a reply, and hide the rest. Name the agent under agents: "
    "in the config, and say what ends one: end_event, end_path (the text's own path, if a reply "
    "is one frame), or quiet (its longest pause)."
)


class WebSocketAgent(TemplatedAgent):
    """A socket for each trial."""

    type: Annotated[Literal["websocket"], AnyCase]
    subprotocols: TextList = Field([], description="Subprotocols to offer.")
    quiet: Seconds | None = Field(
        None, description="Seconds of silence that end a greeting, or a reply with no end marker."
    )

    def driver(self, entry: AgentEntry) -> "RemoteDriver[WebSocketConversation]":
        knows_the_end = self.end_event or self.end_path or self.quiet
        lacks = {} if knows_the_end else {"whole_reply": _END_IS_UNKNOWN}
        endpoint = TemplatedEndpoint(entry, self, self.body, lacks=lacks, schemes=("ws", "wss"))
        entry.check_template(endpoint.url, endpoint.placeholders, "url")
        return RemoteDriver(endpoint, WebSocketConversation)


class WebSocketConversation(TemplatedConversation[WebSocketAgent]):
    _socket: "Socket | None" = None
    _ended_by_silence = False

    @property
    def _quiet(self) -> float:
        return self.config.quiet or _USUAL_QUIET_SECONDS

    async def exchange(self, line: str, reply: ReplyBuilder) -> None:
        socket = self._socket or await self.with_fresh_token(self._connect)
        await self._skip_unasked(socket, 0)
        body = self.body_for(line)
        self.watch.rewind(0)
        if not await socket.send(as_text(body)):
            raise AgentFault("the agent closed the socket before this line could be sent")
        reader = PathReader(self.endpoint.layout, reply)
        await self._read_reply(socket, reader, reply)
        self.finish(reader, reply)

    async def _connect(self) -> "Socket":
        from anek.drivers.sockets import open_socket

        url, endpoint = self.call().url, self.endpoint
        cookies = self.connection.cookie_header(resolve(url, "")) if endpoint.setups else {}
        headers = merge_headers(cookies, self.headers())
        subprotocols = self.config.subprotocols
        self._socket = await open_socket(url, headers, subprotocols, endpoint, self.watch)
        self.watch.allow(self._quiet)
        await self._skip_unasked(self._socket, self._quiet)
        return self._socket

    async def _skip_unasked(self, socket: "Socket", quiet: float) -> None:
        """A greeting is not a reply, but it may issue the session."""
        if (event := await socket.receive(quiet)) is None:
            return
        unasked = ReplyBuilder(self.secrets)
        reader = PathReader(self.endpoint.layout, unasked)
        async with Stopwatch(self.endpoint.timeout) as aside:
            while event:
                aside.count(len(event.text))
                if not event.is_done:
                    reader.take(event)
                if unasked.has_failed:
                    raise AgentFault(next(unasked.build().parts(ErrorPart)).text)
                event = await socket.receive(quiet)
        self.keep_session(reader)
        if reader.texts_heard and self._ended_by_silence:
            self._ended_by_silence = False
            late = excerpt(unasked.build().text, self.secrets)
            message = f'"{late}" came after the last reply seemed over. {_MARK_THE_END}'
            raise Unmeasured("setup", message)

    async def _read_reply(self, socket: "Socket", reader: PathReader, reply: ReplyBuilder) -> None:
        layout, watch = self.endpoint.layout, self.watch
        # Silence ends a reply only where nothing suggests that an end marker will come.
        awaits_marker = layout.marks_its_end or bool(
            layout.text and _PIECE.search(layout.text.path.text)
        )
        self._ended_by_silence = False
        while True:
            heard = reader.texts_heard
            event = await socket.receive(self._quiet if heard and not awaits_marker else None)
            if event is None:
                break
            watch.count(len(event.text))
            watch.count_event()
            reply.events += [] if event.is_done else [event]
            is_over = event.is_done or reader.take(event)
            if is_over or (not layout.marks_its_end and _is_usual_end(event)):
                watch.stop()
                return
            if reader.texts_heard > heard:
                watch.stop()
                awaits_marker = awaits_marker or any(map(_PIECE.search, event.kinds))
                if not heard and not awaits_marker:
                    watch.allow(self._quiet)
            watch.stall_hint = lambda: self._explain_stall(reader, reply)
        if socket.is_broken or (socket.is_closed and (layout.marks_its_end or not reply.events)):
            raise dropped(self.endpoint.url)
        self._ended_by_silence = True

    def _explain_stall(self, reader: PathReader, reply: ReplyBuilder) -> str:
        if not reader.texts_heard:
            return f"So far the agent sent no reply{self.explain_silence(reply)}"
        last = what_came(reply.events[-1:], self.secrets)
        return f"Raise --timeout, or set end_event or end_path if its last frame ends it. {last}"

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
            await self._skip_unasked(socket, self._quiet)
        except AgentFault as fault:
            message = f"after the last reply seemed over, {fault}. {_MARK_THE_END}"
            raise Unmeasured("setup", message) from None


def _is_usual_end(event: Event) -> bool:
    is_flagged = isinstance(event.data, dict) and event.data.get("done") is True
    return is_flagged or bool(event.kinds & USUAL_ENDS)
