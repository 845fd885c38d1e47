"""One trial's conversation with an agent behind a URL. Each protocol subclasses it."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Generic, NamedTuple, TypeVar
from uuid import uuid4

from anek.drivers.addresses import same_origin, under
from anek.drivers.bubbles import read_bubble
from anek.drivers.connection import Call, Connection, Take, first_event
from anek.drivers.endpoint import Config, Endpoint
from anek.drivers.events import Event, read_event
from anek.drivers.faults import BadStatus
from anek.drivers.protocol import Speaker
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.templates import as_text, fill_headers, fill_url, with_fields
from anek.drivers.timing import Stopwatch
from anek.inputs.headers import merge_headers
from anek.records import ChoicePart, ErrorPart, Reply

_FIRST_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.02, 0.5
T = TypeVar("T")


class PastMessage(NamedTuple):
    role: Speaker
    text: str
    reply: Reply | None = None
    """All parts of the agent's message, unless a scenario gave it as history."""


class Conversation(ABC, Generic[Config]):
    """A protocol writes `exchange`, and may override `open`, `click` and `hear_greeting`."""

    def __init__(
        self, endpoint: Endpoint[Config], headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> None:
        self.endpoint, self.config, self.secrets = endpoint, endpoint.config, endpoint.secrets
        self.fields = fields
        self.values: dict[str, Any] = {"user_id": str(uuid4()), "token": None}
        """What fills each {{placeholder}}."""
        self.history: list[PastMessage] = []
        """The turns before the one that is under way."""
        self.watch = Stopwatch(endpoint.timeout)
        self._own_headers = headers
        self._is_open = False
        self.session_id = None if endpoint.is_given_sessions else str(uuid4())

    @property
    def session_id(self) -> Any:
        """Our own UUID, until the protocol sets it to the server's id."""
        return self.values["session_id"]

    @session_id.setter
    def session_id(self, issued: Any) -> None:
        self.values["session_id"] = issued

    @property
    def user_id(self) -> str:
        """It stays the same across `restart`."""
        return str(self.values["user_id"])

    # What a protocol writes.

    async def open(self) -> None:
        """Makes the session, before its first turn and after each restart. It is not timed."""

    @abstractmethod
    async def exchange(self, line: str, reply: ReplyBuilder) -> None:
        """Sends the line, and reads the answer into `reply`."""

    async def click(self, choice: ChoicePart, reply: ReplyBuilder) -> None:
        await self.exchange(as_text(choice.payload) or choice.text, reply)

    async def hear_greeting(self, reply: ReplyBuilder) -> None:
        read_bubble(self.values.get("greeting"), reply, "greeting_path")

    def explain_silence(self, reply: ReplyBuilder) -> str | None:
        """What follows "the agent sent no reply", where there is more to say than what came."""
        return None

    # What a protocol calls.

    def call(self, path: str = "", body: Any = None, *, method: str = "", **more: Any) -> Call:
        """A request to that path under the agent's URL: a POST if it has a body, else a GET."""
        url = under(fill_url(self.endpoint.url, self.values), path)
        return Call(method or ("GET" if body is None else "POST"), url, body=body, **more)

    def with_fields(self, body: Any) -> Any:
        """The body with the scenario's own fields. Use it on the request that holds the line."""
        return with_fields(body, self.fields)

    async def fetch(self, call: Call) -> Event:
        """The answer to a request that does not bring the reply."""
        return await first_event(partial(self._request, lambda: call))

    async def read(self, call: Call | Callable[[], Call], reply: ReplyBuilder, take: Take) -> bool:
        """Hands `take` the body, or each event of a stream until it returns something true.

        True if it did, or the stream ended with [DONE]. A function that makes the call is asked
        again if the token has to be renewed.
        """
        has_ended = False

        def keep(event: Event) -> bool:
            nonlocal has_ended
            reply.http_status = self._last_used.last_status
            if not event.is_done:
                reply.events.append(event)
            has_ended = event.is_done or bool(take(event))
            return has_ended

        await self._request(call if callable(call) else lambda: call, keep)
        return has_ended

    async def poll(self, is_over: Callable[[], Awaitable[object]]) -> None:
        """Asks again and again, less and less often. The turn's deadline ends it."""
        pause = _FIRST_POLL_SECONDS
        while not await is_over():
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_POLL_SECONDS)

    def headers(self) -> dict[str, str]:
        return merge_headers(fill_headers(self.endpoint.headers, self.values), self._own_headers)

    @cached_property
    def connection(self) -> Connection:
        return self.endpoint.connect()

    @cached_property
    def _anonymous(self) -> Connection:
        return self.endpoint.connect(anonymous=True)

    def trusts(self, url: str) -> bool:
        """Whether that address gets the agent's headers, cookies and client certificate."""
        return same_origin(url, self.endpoint.url)

    async def _request(self, make_call: Callable[[], Call], take: Take) -> None:
        async def attempt() -> None:
            call = make_call()
            if is_trusted := self.trusts(call.url):
                call = replace(call, headers=merge_headers(call.headers, self.headers()))
            self._last_used = self.connection if is_trusted else self._anonymous
            await self._last_used.exchange(call, self.watch, take)

        await self.with_fresh_token(attempt)

    async def with_fresh_token(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """A 401 took no action, so after one the attempt is made again, with a new token."""
        before = self.watch.elapsed
        try:
            return await attempt()
        except BadStatus as refusal:
            logins = [setup for setup in self.endpoint.setups if setup.is_only_a_login]
            if refusal.status != 401 or not logins or self.values["token"] is None:
                raise
        for login in logins:
            await login.run(self.connection, self.values, self.headers, renew=True)
        self.watch.rewind(before)
        return await attempt()

    async def set_up(self) -> None:
        """Runs the config's setup requests. A shared token is looked at again on every turn."""
        for setup in self.endpoint.setups:
            if setup.is_shared or not self._is_open:
                run = partial(setup.run, self.connection, self.values, self.headers)
                await (run() if setup.is_only_a_login else self.with_fresh_token(run))

    # What the engine calls.

    async def send(self, message: str) -> Reply:
        return await self._turn(message, partial(self.exchange, message))

    async def choose(self, choice: ChoicePart) -> Reply:
        return await self._turn(choice.text, partial(self.click, choice))

    async def greet(self) -> Reply:
        if line := self.config.greeting_line:
            return await self.send(line)
        return await self._turn(None, self.hear_greeting)

    async def recall(self, history: Sequence[tuple[Speaker, str]]) -> None:
        self.history += [PastMessage(role, text) for role, text in history]

    async def restart(self) -> None:
        self.connection.forget_session_cookies()
        self.history, self._is_open = [], False
        self.session_id = None if self.endpoint.is_given_sessions else str(uuid4())

    async def _turn(
        self, line: str | None, exchange: Callable[[ReplyBuilder], Awaitable[None]]
    ) -> Reply:
        await self.set_up()
        if not self._is_open:
            async with Stopwatch(self.endpoint.timeout) as self.watch:
                await self.open()
            self._is_open = True
        self.watch = Stopwatch(self.endpoint.timeout)
        builder = ReplyBuilder(self.secrets, self.watch.note_text)
        builder.sees_tools = not self.endpoint.lacks("tools")
        with builder.kept_on_fault():
            async with self.watch:
                try:
                    await exchange(builder)
                except BadStatus as refusal:
                    builder.events = [read_event(refusal.body, streamed=False)]
                    builder.http_status = refusal.status
                    builder.add(ErrorPart(text=str(refusal)))
            reply = self.watch.stamp(builder.finish(self.explain_silence))
        reply.session_id = as_text(self.session_id) or None
        # A line that got only an error stays out, or a guardrail would refuse each later turn.
        if reply.text or not builder.has_failed:
            self.history += [] if line is None else [PastMessage("user", line)]
            self.history.append(PastMessage("assistant", reply.text, reply))
        return reply

    async def aclose(self) -> None:
        for name in ("connection", "_anonymous"):
            if name in vars(self):
                await vars(self)[name].aclose()
