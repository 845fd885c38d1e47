"""The driver of every agent behind a URL."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from importlib import import_module
from typing import Any, Generic, TypeVar

from anek.drivers.addresses import check_url, public_url, resolve
from anek.drivers.connection import Call
from anek.drivers.conversation import Conversation
from anek.drivers.endpoint import Endpoint
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.templates import placeholders
from anek.drivers.timing import Stopwatch
from anek.errors import AgentFault, Unmeasured

SomeConversation = TypeVar("SomeConversation", bound=Conversation[Any])


class RemoteDriver(Generic[SomeConversation]):
    def __init__(
        self,
        endpoint: Endpoint[Any],
        conversation: Callable[
            [Endpoint[Any], Mapping[str, str], Mapping[str, Any]], SomeConversation
        ],
    ) -> None:
        self.endpoint, self.agent, self.lacks = endpoint, endpoint.agent, endpoint.lacks
        self._conversation = conversation

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        from anek.net.client import warm_up

        await warm_up()
        endpoint = self.endpoint
        urls = [endpoint.url.lower(), *(setup.url.lower() for setup in endpoint.setups)]
        if urls[0].startswith("ws"):
            import_module("anek.drivers.sockets")
        if any(url.startswith(("https", "wss")) for url in urls):
            _ = endpoint.context
        # pydantic builds a record's validator on first use.
        rehearsal = ReplyBuilder(endpoint.secrets)
        rehearsal.text("text")
        rehearsal.build()
        yield

    def session(
        self, headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> "aclosing[SomeConversation]":
        self.endpoint.secrets.add_headers(headers)
        return aclosing(self._conversation(self.endpoint, headers, fields))

    async def check_health(self, url: str) -> None:
        try:
            url = resolve(self.endpoint.url, url)
            check_url(url)
        except ValueError as error:
            raise Unmeasured("setup", f"the health URL {error}") from None
        async with self.session({}, {}) as conversation:
            if conversation.trusts(url) and "token" in placeholders(self.endpoint.headers):
                await conversation.set_up()
            try:
                async with Stopwatch(self.endpoint.timeout) as conversation.watch:
                    await conversation.fetch(Call("GET", url))
            except AgentFault as fault:
                shown = public_url(url, self.endpoint.secrets)
                raise AgentFault(f"{shown} is not available: {fault}") from None
