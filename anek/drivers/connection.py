"""HTTP for every driver. Importing it is slow, so that happens as a run starts."""

import json
import re
import ssl
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import aclosing
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urljoin

import httpx

from anek import __version__
from anek.config.agents import Tls
from anek.drivers.addresses import check_url, public_url, same_origin
from anek.drivers.call import Call
from anek.drivers.direct import DirectTransport
from anek.drivers.events import Event, cut_short, excerpt, read_event
from anek.drivers.faults import BadStatus, dropped, redirected, unreachable, unreachable_by_proxy
from anek.drivers.proxies import Proxies
from anek.drivers.streams import splitter_for
from anek.drivers.templates import as_text
from anek.drivers.timing import Stopwatch
from anek.drivers.tls import load_tls
from anek.errors import AgentFault, Unmeasured
from anek.inputs.headers import check_headers, merge_headers
from anek.records import Usage
from anek.secrets import Secrets

USER_AGENT = f"anek/{__version__}"
MAX_REDIRECTS = 5
# Servers close idle connections after as little as 2 s, and a request that meets the close
# cannot be sent again.
_KEEPALIVE_SECONDS = 1
# Compression holds a stream back, and lets a small body unpack far past the size limit.
_HEADERS = {
    "Accept": "*/*",
    "Accept-Encoding": "identity",
    "Connection": "keep-alive",
    "User-Agent": USER_AGENT,
}
# One read of gzip or deflate grows a thousandfold at most. These, or two layers, have no bound.
_UNBOUNDED_COMPRESSION = re.compile(r"\b(br|zstd)\b|(gzip|deflate).*(gzip|deflate)")
_FIRST_REQUEST_IMPORTS = ("encodings.idna", "concurrent.futures.thread")
_parse_url = lru_cache(maxsize=64)(httpx.URL)

Take = Callable[[Event], object]
"""Gets each event, and returns something true to stop reading."""


class Network:
    """What the connections of one agent share."""

    def __init__(self, tls: Tls | None, base: Path, secrets: Secrets) -> None:
        self.secrets = secrets
        self._tls = tls or Tls()
        self._base = base
        self.context = self._new_context(identify=True)
        self.proxies = Proxies(secrets)

    def connect(self, *, anonymous: bool = False) -> "Connection":
        return Connection(self, self.anonymous_context if anonymous else self.context)

    def failure_to_reach(self, url: str, error: BaseException) -> AgentFault | Unmeasured:
        shown = public_url(url, self.secrets)
        if proxy := self.proxies.choose(url):
            return unreachable_by_proxy(error, shown, public_url(proxy, self.secrets))
        return unreachable(error, shown)

    @cached_property
    def anonymous_context(self) -> ssl.SSLContext:
        return self._new_context(identify=False) if self._tls.cert_file else self.context

    def _new_context(self, *, identify: bool) -> ssl.SSLContext:
        try:
            context = httpx.create_ssl_context()
        except OSError as error:
            raise Unmeasured("setup", f"SSL_CERT_FILE cannot be loaded: {error}") from None
        load_tls(context, self._tls, self._base, identify=identify)
        return context

    def warm_up(self) -> None:
        """Does now what libraries would do inside the first timed request."""
        for module in _FIRST_REQUEST_IMPORTS:
            import_module(module)
        Usage.model_rebuild()
        if not self.proxies.are_set:
            return
        # Only a request through a proxy uses httpx's own transport.
        anyio = import_module("anyio")
        for module in ("httpcore", "anyio._backends._asyncio"):
            import_module(module)
        for name in ("connect_tcp", "fail_after", "Lock", "Event", "CancelScope", "EndOfStream"):
            getattr(anyio, name)


class Connection:
    """The cookies and sockets of one conversation. One large pool would cost far more CPU."""

    def __init__(self, network: Network, context: ssl.SSLContext) -> None:
        self._network = network
        self._secrets = network.secrets
        self._context = context
        self._transports: dict[str | None, httpx.AsyncBaseTransport] = {}
        self._start_clock: Callable[[], None] = lambda: None
        self._cookies = httpx.Cookies()
        self.last_headers: Mapping[str, str] = {}
        """Those of the latest response, by name in any letter case."""

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    def cookie_header(self, url: str) -> dict[str, str]:
        request = httpx.Request("GET", url, cookies=self._cookies)
        return {"Cookie": request.headers["cookie"]} if "cookie" in request.headers else {}

    async def fetch(self, call: Call, watch: Stopwatch) -> Event:
        """The answer to a call that is not a turn of the conversation."""
        events: list[Event] = []
        await self.exchange(call, watch, events.append)
        return events[0] if events else read_event("", streamed=False)

    async def exchange(self, call: Call, watch: Stopwatch, take: Take) -> None:
        """Sends the call once, and again only where the server says that it took no action."""
        try:
            response = await self._open(call, watch)
            self.last_headers = response.headers
            try:
                await self._read(response, call, watch, take)
            finally:
                await response.aclose()
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise self._network.failure_to_reach(call.url, error) from None
        except httpx.DecodingError as error:
            raise AgentFault(f"the reply cannot be decompressed: {error}") from None
        except (httpx.InvalidURL, httpx.LocalProtocolError, UnicodeError) as error:
            raise Unmeasured("setup", f"the request cannot be sent: {error}") from None
        except (httpx.HTTPError, OSError):
            raise dropped(call.url) from None

    async def _open(self, call: Call, watch: Stopwatch) -> httpx.Response:
        # Connecting is not the agent's time, so the clock goes back as the request leaves.
        self._start_clock, redirects = partial(watch.rewind, watch.elapsed), 0
        while True:
            response = await self._send(call, {"trace": self._trace})
            status = response.status_code
            if status == 407:
                await response.aclose()
                raise httpx.ProxyError("407 Proxy Authentication Required")
            if status in call.accept_statuses or not (status == 429 or response.is_redirect):
                return response
            await response.aclose()
            if status == 429:
                await watch.back_off(response.headers)
            elif (redirects := redirects + 1) > MAX_REDIRECTS:
                raise BadStatus(status, "", self._secrets, hint="It redirects in a loop.")
            else:
                call = self._follow(call, status, response.headers.get("location", ""))

    async def _send(self, call: Call, extensions: dict[str, Any]) -> httpx.Response:
        """With no httpx client, whose work on cookies and URLs is a quarter of a request's CPU."""
        url = _parse_url(call.url)
        request = httpx.Request(
            call.method, url, **_encode(call), cookies=self._cookies, extensions=extensions
        )
        if url.userinfo:
            request = next(httpx.BasicAuth(url.username, url.password).auth_flow(request))
        response = await self._transport_for(call.url).handle_async_request(request)
        response.request = request
        if "set-cookie" in response.headers:
            self._cookies.extract_cookies(response)
        return response

    def _follow(self, call: Call, status: int, location: str) -> Call:
        """Only within the origin, so that no credential and no conversation leaves it."""
        try:
            target = urljoin(call.url, location)
            check_url(target)
        except ValueError:
            raise BadStatus(status, "", self._secrets, hint="It redirects to no URL.") from None
        if not same_origin(call.url, target) or not (call.method == "GET" or status in (307, 308)):
            raise redirected(status, public_url(target, self._secrets), self._secrets)
        return replace(call, url=target)

    def _transport_for(self, url: str) -> httpx.AsyncBaseTransport:
        proxy = self._network.proxies.choose(url)
        if proxy not in self._transports:
            self._transports[proxy] = self._new_transport(proxy)
        return self._transports[proxy]

    def _new_transport(self, proxy: str | None) -> httpx.AsyncBaseTransport:
        if not proxy:
            return DirectTransport(self._context, _KEEPALIVE_SECONDS, lambda: self._start_clock())
        limits = httpx.Limits(keepalive_expiry=_KEEPALIVE_SECONDS)
        try:
            return httpx.AsyncHTTPTransport(
                self._context, limits=limits, proxy=proxy, trust_env=False
            )
        except (ImportError, ValueError) as error:
            raise Unmeasured("setup", f"the proxy setting cannot be used: {error}") from None

    async def _trace(self, step: str, _: object) -> None:
        if step == "http11.send_request_headers.started":
            self._start_clock()

    async def _read(
        self, response: httpx.Response, call: Call, watch: Stopwatch, take: Take
    ) -> None:
        async def chunks() -> AsyncIterator[bytes]:
            async for chunk in response.aiter_bytes():
                watch.count(len(chunk))
                watch.stop()
                yield chunk

        packed = response.headers.get("content-encoding", "").strip().lower()
        if _UNBOUNDED_COMPRESSION.search(packed):
            shown = excerpt(packed, self._secrets)
            raise AgentFault(f'the reply is compressed as "{shown}", though anek asked for none')
        accepted = response.is_success or response.status_code in call.accept_statuses
        if accepted and (split := splitter_for(response.headers.get("content-type", ""))):
            async with aclosing(split(chunks())) as events:
                async for event, closed in events:
                    watch.count_event()
                    if not (closed or event.is_done or isinstance(event.data, dict)):
                        raise cut_short(event, self._secrets)
                    if take(event):
                        break
            watch.stop()
            return
        watch.stop()
        # The clock ends at the last byte, and not once the response has been closed.
        body = b"".join([chunk async for chunk in chunks()])
        text = body.decode(response.encoding or "utf-8", "replace").removeprefix("\ufeff")
        if not accepted:
            raise BadStatus(response.status_code, text, self._secrets)
        take(read_event(text, streamed=False))


def _encode(call: Call) -> dict[str, Any]:
    content, described = None, {}
    if call.as_form:
        fields = {name: as_text(value) for name, value in call.body.items()}
        content = urlencode(fields, errors="replace")
        described = {"Content-Type": "application/x-www-form-urlencoded"}
    elif call.body is not None:
        content, described = json.dumps(call.body), {"Content-Type": "application/json"}
    headers = sendable(merge_headers(_HEADERS, described, call.headers))
    return {"content": content, "headers": [(k.encode(), v.encode()) for k, v in headers.items()]}


def sendable(headers: dict[str, str]) -> dict[str, str]:
    """A scenario's header or a fetched token is known only now."""
    try:
        check_headers(headers)
    except ValueError as error:
        raise Unmeasured("setup", str(error)) from None
    return headers
