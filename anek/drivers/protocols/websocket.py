"""`type: websocket`: a socket for each trial."""

import asyncio
from collections.abc import Iterable
from contextlib import aclosing
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from anek.drivers.addresses import resolve
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event, excerpt, what_came
from anek.drivers.faults import dropped
from anek.drivers.field_names import PIECE_KINDS, is_about_a_tool, kind_words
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

    @property
    def knows_the_end(self) -> bool:
        return bool(self.end_event or self.end_path or self.quiet)

    def driver(self, entry: AgentEntry) -> "RemoteDriver[WebSocketConversation]":
        lacks = {} if self.knows_the_end else {"whole_reply": _END_IS_UNKNOWN}
        endpoint = TemplatedEndpoint(
            entry, self, self.body, {"greeting"}, lacks=lacks, schemes=("ws", "wss")
        )
        entry.check_template(endpoint.url, endpoint.placeholders, "url")
        return RemoteDriver(endpoint, WebSocketConversation)


class WebSocketConversation(TemplatedConversation[WebSocketAgent]):
    _socket: "Socket | None" = None
    _may_have_gone_on = False

    @property
    def _quiet(self) -> float:
        return self.config.quiet or _USUAL_QUIET_SECONDS

    async def open(self) -> None:
        await self._hang_up()
        await super().open()

    async def exchange(self, line: str, reply: ReplyBuilder) -> None:
        is_new = self._socket is None
        socket = self._socket or await self.with_fresh_token(self._connect)
        self.watch.allow(self._quiet)
        unasked = await self._hear_unasked(socket, self._quiet if is_new else 0)
        if unasked.has_failed:
            raise AgentFault(next(unasked.build().parts(ErrorPart)).text)
        if not is_new and _holds_anything(unasked):
            data = [event.data for event in unasked.events]
            reply.unread(data, "frames after the last reply's end", hint=_MARK_THE_END)
        body = self.body_for(line)
        self.watch.rewind(0)
        if not await socket.send(as_text(body)):
            raise AgentFault("the agent closed the socket before this line could be sent")
        await self._read_reply(socket, reply, awaits_marker=self.endpoint.layout.marks_its_end)

    async def hear_greeting(self, reply: ReplyBuilder) -> None:
        if self.values.get("greeting"):
            await super().hear_greeting(reply)
            return
        socket = self._socket or await self.with_fresh_token(self._connect)
        self.watch.rewind(0)
        # A greeting is often a lone frame, even where replies have an end marker.
        await self._read_reply(socket, reply, awaits_marker=False)

    async def _connect(self) -> "Socket":
        from anek.drivers.sockets import open_socket

        url, endpoint = self.call().url, self.endpoint
        cookies = self.connection.cookie_header(resolve(url, "")) if endpoint.setups else {}
        headers = merge_headers(cookies, self.headers())
        subprotocols = self.config.subprotocols
        self._socket = await open_socket(url, headers, subprotocols, endpoint, self.watch)
        return self._socket

    async def _hear_unasked(self, socket: "Socket", quiet: float) -> ReplyBuilder:
        """Frames that answer no line, such as a greeting, which may issue the session."""
        unasked = ReplyBuilder(self.secrets)
        reader = PathReader(self.endpoint.layout, unasked)
        async with Stopwatch(self.endpoint.timeout + quiet) as aside:
            while event := await socket.receive(quiet):
                aside.count(len(event.text))
                aside.count_event()
                if not event.is_done:
                    unasked.events.append(event)
                    reader.take(event)
        self.keep_session(reader)
        if self._may_have_gone_on and _holds_anything(unasked):
            self._may_have_gone_on = False
            late = unasked.build().text or " ".join(event.text for event in unasked.events)
            message = f'"{excerpt(late, self.secrets)}" came after the last reply seemed over.'
            raise Unmeasured("setup", f"{message} {_MARK_THE_END}")
        return unasked

    async def _read_reply(
        self, socket: "Socket", reply: ReplyBuilder, *, awaits_marker: bool
    ) -> None:
        """Silence ends a reply only where nothing suggests that an end marker will come."""
        layout, watch = self.endpoint.layout, self.watch
        reader = PathReader(layout, reply)
        awaits_marker |= bool(layout.text and _names_a_piece([layout.text.path.text]))
        watch.stall_hint = lambda: self._explain_stall(reply)
        watch.allow(self._quiet)
        self._may_have_gone_on = False
        # After an error, an end marker may or may not follow.
        while event := await socket.receive(
            self._quiet if reply.has_failed or (reply.has_content and not awaits_marker) else None
        ):
            watch.count(len(event.text))
            watch.count_event()
            before = reply.pieces_read
            if not event.is_done:
                reply.events.append(event)
                reader.take(event)
            is_over = event.is_done or (
                layout.ends(event) if layout.marks_its_end else _is_usual_end(event)
            )
            if is_over or reply.pieces_read > before:
                watch.stop()
                awaits_marker |= _names_a_piece(event.names)
            if is_over:
                # That a reply is always one frame is the config's word alone, so it is watched.
                self._may_have_gone_on = bool(
                    layout.text and self.config.end_path == layout.text.path.text
                )
                break
        else:
            self._end_without_marker(socket, reply, is_cut=awaits_marker and layout.marks_its_end)
        self.finish(reader, reply)

    def _end_without_marker(self, socket: "Socket", reply: ReplyBuilder, *, is_cut: bool) -> None:
        if reply.has_failed:
            return
        if socket.is_broken or (socket.is_closed and (is_cut or not reply.events)):
            raise dropped(self.endpoint.url)
        self._may_have_gone_on = True
        if not (self.config.knows_the_end or socket.is_closed):
            reply.unread(
                None, f"what may follow {self._quiet:g} s of silence", hint=_END_IS_UNKNOWN
            )

    def _explain_stall(self, reply: ReplyBuilder) -> str:
        if not reply.has_content:
            return f"So far the agent sent no reply{self.explain_silence(reply)}"
        last = what_came(reply.events[-1:], self.secrets)
        return f"Raise --timeout, or set end_event or end_path if its last frame ends it. {last}"

    async def aclose(self) -> None:
        try:
            await self._hang_up()
        finally:
            await super().aclose()

    async def _hang_up(self) -> None:
        socket, self._socket = self._socket, None
        if socket:
            async with aclosing(socket):
                if self._may_have_gone_on:
                    await self._listen_on(socket)
        self._may_have_gone_on = False

    async def _listen_on(self, socket: "Socket") -> None:
        """No next line will show that the last reply had more to come."""
        if (task := asyncio.current_task()) and task.cancelling():
            return
        try:
            await self._hear_unasked(socket, self._quiet)
        except AgentFault as fault:
            message = f"after the last reply seemed over, {fault}. {_MARK_THE_END}"
            raise Unmeasured("setup", message) from None


def _holds_anything(unasked: ReplyBuilder) -> bool:
    """More than pings and the like. A tool's frame counts even where no path reads it."""
    kinds = (kind_words(event.names) for event in unasked.events)
    return any(unasked.parts()) or any(map(is_about_a_tool, kinds))


def _names_a_piece(names: Iterable[str]) -> bool:
    return not kind_words(names).isdisjoint(PIECE_KINDS)


def _is_usual_end(event: Event) -> bool:
    is_flagged = isinstance(event.data, dict) and event.data.get("done") is True
    return is_flagged or bool(event.kinds & USUAL_ENDS)
