"""What the drivers of agents behind a URL share."""

import ssl
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit
from uuid import uuid4

from anek.config.agents import HttpAgent, RemoteAgent
from anek.drivers.addresses import check_url, public_url, resolve, same_origin
from anek.drivers.call import Call
from anek.drivers.entry import Entry
from anek.drivers.protocol import Ability
from anek.drivers.reading import Shape
from anek.drivers.setup import Setup
from anek.drivers.templates import fill_headers, fill_url, placeholders
from anek.drivers.timing import Stopwatch, timed
from anek.drivers.tls import load_tls
from anek.errors import AgentFault, Unmeasured
from anek.inputs.headers import merge_headers
from anek.records import Agent, Reply

if TYPE_CHECKING:
    from anek.drivers.connection import Connection, Network


class RemoteDriver(ABC):
    network: "Network"
    shape: Shape
    schemes = ("http", "https")

    def __init__(self, entry: Entry, config: RemoteAgent, kind: str) -> None:
        settings = entry.settings
        self.secrets = settings.secrets
        self.url = config.url.strip()
        self.agent = Agent(name=entry.name, type=kind, target=public_url(self.url, self.secrets))
        self.timeout: float = entry.choose("timeout", config.timeout)
        self.tls, self._base = config.tls, settings.base
        with entry.checking("url", subject="the URL"):
            check_url(self.url, self.schemes)
        entry.problems.refuse_if_any()

        self.known = {"session_id"}
        """The placeholders that any part of a request may hold."""
        self.setups = []
        for index in range(len(config.setup)):
            self.setups.append(Setup(entry, config, index, self.known))
            self.known |= self.setups[-1].issues.keys()
        issuing = [one.session_header for one in config.setup]
        issuing += [config.session_header] if isinstance(config, HttpAgent) else []
        returned = dict.fromkeys(filter(None, issuing), "{{session_id}}")
        self.is_given_sessions = bool(returned) or any(one.session_path for one in config.setup)
        flagged = settings.flags.get("headers", {})
        self.headers = merge_headers(self._login_header(), returned, config.headers, flagged)
        self.secrets.add_headers(self.headers)
        entry.check_headers(self.headers, self.known, "headers")
        if config.tls:
            with entry.checking("tls"):
                load_tls(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), config.tls, self._base)

    def _login_header(self) -> dict[str, str]:
        """Moves user:password out of the URL, so that it obeys the rules for headers."""
        parts = urlsplit(self.url)
        login, _, host = parts.netloc.rpartition("@")
        if not login:
            return {}
        self.url = self.url.replace(parts.netloc, host, 1)
        pair = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
        return {"Authorization": f"Basic {b64encode(pair.encode()).decode()}"}

    @abstractmethod
    def new_conversation(
        self, headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> "Conversation": ...

    def lacks(self, ability: Ability) -> str | None:
        for needed, key, place in (
            ("tools", "tool_calls_path", self.shape.tool_calls),
            ("context", "context_path", self.shape.context),
        ):
            if ability == needed and not place:
                event = key.replace("_path", "_event")
                return (
                    f"Set {key} in the agent's entry under agents: in the config.\n"
                    f"If they are a stream's own events, set {key}: $ and {event}: NAME."
                )
        return None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        from anek.drivers.connection import Network

        self.network = Network(self.tls, self._base, self.secrets)
        self.network.warm_up()
        yield

    def session(
        self, headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> "aclosing[Conversation]":
        self.secrets.add_headers(headers)
        return aclosing(self.new_conversation(headers, fields))

    async def check_health(self, url: str) -> None:
        try:
            url = resolve(self.url, url)
            check_url(url)
        except ValueError as error:
            raise Unmeasured("setup", f"the health URL {error}") from None
        at_the_agent = same_origin(url, self.url)
        async with self.session({}, {}) as conversation:
            if at_the_agent and "token" in placeholders(self.headers):
                await conversation.set_up()
            call = Call("GET", url, conversation.headers() if at_the_agent else {})
            connection = conversation.connection if at_the_agent else conversation.anonymous
            try:
                async with timed(self.timeout) as watch:
                    await connection.exchange(call, watch, lambda _: True)
            except AgentFault as fault:
                shown = public_url(url, self.secrets)
                raise AgentFault(f"{shown} is not available: {fault}") from None


class Conversation(ABC):
    """One trial's session id, token, cookies and history."""

    def __init__(
        self, driver: RemoteDriver, headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> None:
        self.driver = driver
        self.secrets = driver.secrets
        self.fields = fields
        is_issued = driver.shape.session or driver.is_given_sessions
        self.values: dict[str, Any] = {
            "session_id": None if is_issued else str(uuid4()),
            "token": None,
        }
        self._own_headers = headers
        self._is_set_up = False
        self._connections: dict[bool, Connection] = {}

    @property
    def connection(self) -> "Connection":
        return self._connect(anonymous=False)

    @property
    def anonymous(self) -> "Connection":
        """For another origin: it has neither the cookies nor the client certificate."""
        return self._connect(anonymous=True)

    def _connect(self, *, anonymous: bool) -> "Connection":
        if anonymous not in self._connections:
            self._connections[anonymous] = self.driver.network.connect(anonymous=anonymous)
        return self._connections[anonymous]

    def headers(self) -> dict[str, str]:
        return merge_headers(fill_headers(self.driver.headers, self.values), self._own_headers)

    def url(self) -> str:
        return fill_url(self.driver.url, self.values)

    async def set_up(self) -> None:
        for setup in self.driver.setups:
            if setup.is_shared or not self._is_set_up:
                await setup.run(self)
        self._is_set_up = True

    async def send(self, message: str) -> Reply:
        await self.set_up()
        async with timed(self.driver.timeout) as watch:
            return watch.finish(await self.exchange(message, watch))

    @abstractmethod
    async def exchange(self, message: str, watch: Stopwatch) -> Reply: ...

    async def aclose(self) -> None:
        for connection in self._connections.values():
            await connection.aclose()
