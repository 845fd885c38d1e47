"""WebSockets for the driver. Importing it is slow, so that happens as a run starts."""

import asyncio
from collections.abc import Sequence
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import (
    ConnectionClosed,
    ConnectionClosedOK,
    InvalidStatus,
    WebSocketException,
)
from websockets.frames import CloseCode
from websockets.typing import Subprotocol

from anek.drivers.addresses import public_url
from anek.drivers.connection import sendable
from anek.drivers.endpoint import Endpoint
from anek.drivers.events import Event, read_event
from anek.drivers.faults import BadStatus, redirected, unreachable
from anek.drivers.timing import MAX_REPLY_BYTES, Stopwatch, too_large
from anek.net.client import USER_AGENT


class _ConnectHereOnly(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        # The library would carry every header but three to the other origin.
        return exc


class Socket:
    def __init__(self, connection: ClientConnection) -> None:
        self.is_closed = False
        self.is_broken = False
        self._connection = connection

    async def send(self, text: str) -> bool:
        """False when the socket is closed."""
        try:
            await self._connection.send(text.encode(errors="replace"), text=True)
        except ConnectionClosed:
            return False
        return True

    async def receive(self, seconds: float | None) -> Event | None:
        """The next frame. None after that much silence, or once the socket is closed."""
        try:
            async with asyncio.timeout(seconds):
                frame = await self._connection.recv(decode=False)
        except TimeoutError:
            return None
        except ConnectionClosed as closed:
            if closed.sent and closed.sent.code == CloseCode.MESSAGE_TOO_BIG:
                raise too_large() from None
            self.is_closed, self.is_broken = True, not isinstance(closed, ConnectionClosedOK)
            return None
        return read_event(frame.decode(errors="replace"))

    async def aclose(self) -> None:
        await self._connection.close()


async def open_socket(
    url: str,
    headers: dict[str, str],
    subprotocols: Sequence[str],
    endpoint: Endpoint[Any],
    watch: Stopwatch,
) -> Socket:
    secrets = endpoint.secrets
    while True:
        try:
            connection = await _ConnectHereOnly(
                url,
                additional_headers=sendable(headers),
                user_agent_header=USER_AGENT,
                subprotocols=[Subprotocol(name) for name in subprotocols] or None,
                ssl=endpoint.context if url.lower().startswith("wss") else None,
                proxy=endpoint.proxies.choose(url),
                compression=None,
                open_timeout=None,
                ping_interval=None,
                close_timeout=0.5,
                max_size=MAX_REPLY_BYTES,
            )
        except InvalidStatus as refusal:
            answer = refusal.response
            secrets.add_cookies(answer.headers.get_all("set-cookie"))
            answered = {name.lower(): value for name, value in answer.headers.raw_items()}
            if answer.status_code == 429:
                await watch.back_off(answered)
                continue
            if "location" in answered:
                target = public_url(answered["location"], secrets)
                raise redirected(answer.status_code, target, secrets) from None
            body = answer.body.decode(errors="replace")
            raise BadStatus(answer.status_code, body, secrets) from None
        except (OSError, WebSocketException, ValueError, ImportError) as error:
            raise unreachable(error, url, endpoint.proxies, secrets) from None
        if connection.response:
            secrets.add_cookies(connection.response.headers.get_all("set-cookie"))
        return Socket(connection)
