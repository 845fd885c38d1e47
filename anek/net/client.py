"""httpx's client under anek's rules for proxies, certificates and cookies. Slow to import."""

import re
import ssl
from collections.abc import Callable
from importlib import import_module
from typing import Any

import anyio
import anyio.lowlevel
import httpx

from anek import __version__
from anek.inputs.urls import is_loopback
from anek.net.proxies import Proxies
from anek.net.trust import trusted_context

USER_AGENT = f"anek/{__version__}"
# Servers close idle connections after as little as 2 s, and a request that meets the close
# cannot be sent again.
_LIMITS = httpx.Limits(keepalive_expiry=1)
_TRUSTS_NOTHING = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
_GATEWAY_STATUSES = (502, 503, 504)


def new_client(
    proxies: Proxies, context: Callable[[], ssl.SSLContext] = trusted_context, **options: Any
) -> httpx.AsyncClient:
    """Cheap to make. Use one for each conversation or call in flight: a large pool is slow.

    It follows no redirect and has no timeout, unless `options` say so. A proxy's own refusal is
    raised as httpx.ProxyError. `context` is called only when a connection needs TLS.
    """
    options = {"timeout": None} | options
    client = httpx.AsyncClient(transport=_Router(proxies, context), trust_env=False, **options)
    client.headers["User-Agent"] = USER_AGENT
    return client


async def warm_up() -> None:
    """Loads now what httpx would load inside the first request, which is timed."""
    for module in ("httpcore", "encodings.idna", "concurrent.futures.thread"):
        import_module(module)
    for name in ("connect_tcp", "fail_after", "Lock", "Event", "CancelScope", "EndOfStream"):
        getattr(anyio, name)
    await anyio.lowlevel.checkpoint()


class _Router(httpx.AsyncBaseTransport):
    """Sends each request straight to its host, or through the proxy chosen for it."""

    def __init__(self, proxies: Proxies, context: Callable[[], ssl.SSLContext]) -> None:
        self._proxies, self._context = proxies, context
        self._transports: dict[tuple[str | None, bool], httpx.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        proxy, is_secure = self._proxies.choose(str(request.url)), request.url.scheme == "https"
        if (proxy, is_secure) not in self._transports:
            self._transports[proxy, is_secure] = self._new_transport(proxy, is_secure)
        response = await self._transports[proxy, is_secure].handle_async_request(request)
        if proxy and not is_secure and _is_the_proxys_own(response):
            await response.aclose()
            raise httpx.ProxyError(f"{response.status_code} {response.reason_phrase}")
        if "set-cookie" in response.headers:
            _keep_local_cookies(response, request.url)
        return response

    def _new_transport(self, proxy: str | None, is_secure: bool) -> httpx.AsyncHTTPTransport:
        try:
            to_proxy = trusted_context() if proxy and proxy.startswith("https") else None
            return httpx.AsyncHTTPTransport(
                self._context() if is_secure else _TRUSTS_NOTHING,
                limits=_LIMITS,
                proxy=httpx.Proxy(proxy, ssl_context=to_proxy) if proxy else None,
            )
        except (ImportError, ValueError, httpx.InvalidURL) as error:
            raise httpx.ProxyError(f"its setting cannot be used ({error})") from None

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()


def _is_the_proxys_own(response: httpx.Response) -> bool:
    """Without a tunnel, a proxy's error page comes in place of the server's answer."""
    is_data = "json" in response.headers.get("content-type", "")
    return response.status_code == 407 or (
        response.status_code in _GATEWAY_STATUSES and not is_data
    )


def _keep_local_cookies(response: httpx.Response, url: httpx.URL) -> None:
    """Browsers send back a cookie for Domain=localhost, or a Secure one on loopback. The jar
    would not, so those attributes are taken off."""
    unwanted = ["secure"] if is_loopback(str(url)) else []
    unwanted += [] if "." in url.host else [rf"domain\s*=\s*\.?{re.escape(url.host)}"]
    pattern = re.compile(rf";\s*({'|'.join(unwanted)})\s*(?=;|$)".encode(), re.IGNORECASE)
    response.headers = httpx.Headers(
        [
            (name, pattern.sub(b"", value) if name.lower() == b"set-cookie" else value)
            for name, value in response.headers.raw
        ]
    )
