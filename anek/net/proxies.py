"""Which proxy a URL goes through. Each HTTP library would read the settings in its own way."""

from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from anek.inputs.urls import is_loopback
from anek.secrets import Secrets

_HTTP_SCHEME = {"ws": "http", "wss": "https"}
_PORTS = {"http": 80, "https": 443}


class Proxies:
    """HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY, or the system's settings, read once."""

    def __init__(self, secrets: Secrets) -> None:
        settings = getproxies()
        self._exemptions = settings.get("no", "").lower().replace(",", " ").split()
        self._by_scheme = {
            scheme: url if "://" in url else f"http://{url}"
            for scheme, url in settings.items()
            if scheme in ("http", "https", "all")
        }
        self._is_exempt: dict[tuple[str, int], bool] = {}
        for url in self._by_scheme.values():
            secrets.add_url(url)

    def choose(self, url: str) -> str | None:
        """The proxy's URL. A loopback address is never proxied."""
        if not self._by_scheme or is_loopback(url):
            return None
        parts = urlsplit(url)
        scheme = _HTTP_SCHEME.get(parts.scheme, parts.scheme)
        host, port = parts.hostname or "", parts.port or _PORTS.get(scheme, 0)
        if (host, port) not in self._is_exempt:
            self._is_exempt[host, port] = any(
                _covers(exemption, host, port) for exemption in self._exemptions
            ) or bool(proxy_bypass(host))
        if self._is_exempt[host, port]:
            return None
        return self._by_scheme.get(scheme) or self._by_scheme.get("all")


def _covers(exemption: str, host: str, port: int) -> bool:
    """One entry of NO_PROXY: *, a domain with or without *. or a port, an address, or a range."""
    name = exemption.rpartition("://")[2].removesuffix(f":{port}").strip("[]/")
    try:
        return ip_address(host) in ip_network(name, strict=False)
    except ValueError:
        return name == "*" or f".{host}".endswith("." + name.lstrip("*."))
