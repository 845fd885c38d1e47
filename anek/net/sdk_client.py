"""anek's rules for proxies and certificates, for the SDKs that connect through httpx2."""

import ssl
from typing import Any

import httpx2

from anek.net.proxies import Proxies
from anek.net.trust import trusted_context


def connection_options(url: str, proxies: Proxies) -> dict[str, Any]:
    """Options for an httpx2 client that calls only this URL's host."""
    proxy = proxies.choose(url)
    to_proxy = trusted_context() if proxy and proxy.startswith("https") else None
    is_secure = url.lower().startswith("https")
    return {
        "verify": trusted_context() if is_secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        "proxy": httpx2.Proxy(proxy, ssl_context=to_proxy) if proxy else None,
        "trust_env": False,
    }
