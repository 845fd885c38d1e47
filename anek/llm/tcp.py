"""Sockets for httpx and httpx2, straight on asyncio, in the shape of an httpcore network backend.

Their own backend goes through anyio. That takes a seventh more CPU, and adds passes of the loop,
each of which can land in an agent's latency.
"""

import asyncio
import errno
import selectors
import ssl
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from types import ModuleType
from typing import Any, Self, cast

_MOST_UNREAD = 2**20
_NEXT_ADDRESS_SECONDS = 0.25
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


def use_asyncio_sockets(sender: Any, httpcore: ModuleType) -> None:
    """For a client, whose proxies stay as they are, or a transport. `httpcore` is its own."""
    # httpx has no argument for it. Should it move its pool, the client is only slower.
    with suppress(AttributeError):
        getattr(sender, "_transport", sender)._pool._network_backend = _Backend(httpcore)


class _Backend:
    def __init__(self, httpcore: ModuleType) -> None:
        self._httpcore = httpcore

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[tuple[Any, ...]] | None = None,
    ) -> "_Stream":
        is_name = not host.replace(".", "").isdigit()
        async with _connecting(self._httpcore, timeout):
            try:
                transport, stream = await asyncio.get_running_loop().create_connection(
                    lambda: _Stream(self._httpcore),
                    host,
                    port,
                    happy_eyeballs_delay=_NEXT_ADDRESS_SECONDS if is_name else None,
                )
            except OSError as error:
                # For a name with several addresses, as localhost has, asyncio keeps only the text.
                if f"[Errno {errno.ECONNREFUSED}]" in str(error):
                    raise ConnectionRefusedError("connection refused") from None
                raise
            for option in socket_options or ():
                transport.get_extra_info("socket").setsockopt(*option)
        return stream


class _Stream(asyncio.Protocol):
    """It keeps no read or write timeout: each caller has one deadline for the whole request."""

    _transport: asyncio.Transport

    def __init__(self, httpcore: ModuleType) -> None:
        self._httpcore = httpcore
        self._unsent: list[bytes] = []
        self._unread = bytearray()
        self._news = asyncio.Event()
        self._ended = False
        self._error: Exception | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._unread += data
        self._news.set()
        if len(self._unread) > _MOST_UNREAD:
            self._transport.pause_reading()

    def connection_lost(self, exc: Exception | None) -> None:
        self._ended, self._error = True, exc
        self._news.set()

    def eof_received(self) -> None:
        self.connection_lost(None)

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        """Kept until the answer is awaited, so that headers and body leave together."""
        self._unsent.append(buffer)

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        if self._unsent and not self._ended:
            self._transport.write(b"".join(self._unsent))
        self._unsent.clear()
        while not (self._unread or self._ended):
            self._news.clear()
            self._transport.resume_reading()
            await self._news.wait()
        if self._error and not self._unread:
            raise self._httpcore.ReadError(str(self._error)) from self._error
        data = bytes(self._unread[:max_bytes])
        del self._unread[:max_bytes]
        return data

    async def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> Self:
        async with _connecting(self._httpcore, timeout):
            secure = await asyncio.get_running_loop().start_tls(
                self._transport, self, ssl_context, server_hostname=server_hostname
            )
        self._transport = cast(asyncio.Transport, secure)
        return self

    async def aclose(self) -> None:
        # Or a server that is still sending would log a reset.
        with suppress(OSError):
            if not self._transport.is_closing() and self._transport.can_write_eof():
                self._transport.write_eof()
        self._transport.abort()

    def get_extra_info(self, info: str) -> Any:
        if info != "is_readable":
            return self._transport.get_extra_info(info)
        if self._unread or self._ended or self._transport.is_closing():
            return True
        # The loop may not have seen yet that the server closed this idle connection.
        with _Selector() as selector:
            selector.register(self._transport.get_extra_info("socket"), selectors.EVENT_READ)
            return bool(selector.select(0))


@asynccontextmanager
async def _connecting(httpcore: ModuleType, timeout: float | None) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(timeout):
            yield
    except TimeoutError as error:
        raise httpcore.ConnectTimeout(str(error)) from error
    except OSError as error:
        raise httpcore.ConnectError(str(error)) from error
