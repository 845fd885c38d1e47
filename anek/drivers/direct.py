"""httpx's transport for an agent that needs no proxy. aiohttp's parser takes half of the CPU."""

import asyncio
import ssl
from collections.abc import Callable, ItemsView
from typing import Any

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

# As httpx's own transport allows. aiohttp's 8 KB is less than some session cookies.
_LONGEST_HEADER = 100 * 1024


class _AsSpelled(httpx.Headers):
    """httpx would hand over the names in lower case, and some bots look for Authorization."""

    def items(self) -> ItemsView[str, str]:
        return {name.decode(): value.decode() for name, value in self.raw}.items()


class _Connector(aiohttp.TCPConnector):
    def __init__(
        self, context: ssl.SSLContext, keepalive: float, on_connected: Callable[[], None]
    ) -> None:
        super().__init__(ssl=context, keepalive_timeout=keepalive)
        self._on_connected = on_connected

    async def connect(self, *args: Any, **more: Any) -> aiohttp.connector.Connection:
        connection = await super().connect(*args, **more)
        self._on_connected()
        return connection


class DirectTransport(AiohttpTransport):
    """Raises as httpx does: ConnectError only when nothing was sent."""

    def __init__(
        self, context: ssl.SSLContext, keepalive: float, on_connected: Callable[[], None]
    ) -> None:
        session = aiohttp.ClientSession(
            connector=_Connector(context, keepalive, on_connected),
            cookie_jar=aiohttp.DummyCookieJar(),
            max_field_size=_LONGEST_HEADER,
        )
        super().__init__(verify=context, client=session)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        # Lets the loop see a server that closed the connection right after its last reply.
        await asyncio.sleep(0)
        request.headers = _AsSpelled(request.headers)
        try:
            return await super().handle_async_request(request)
        except (httpx.ConnectError, aiohttp.ClientError) as error:
            if isinstance(error.__cause__, aiohttp.ClientConnectorError):
                raise
            raise httpx.RemoteProtocolError(str(error)) from error
