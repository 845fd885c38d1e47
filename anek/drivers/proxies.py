"""Which proxy a URL goes through. httpx and websockets would each read the settings their way."""

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from anek.drivers.addresses import resolve
from anek.inputs.urls import is_loopback
from anek.secrets import Secrets


class Proxies:
    def __init__(self, secrets: Secrets) -> None:
        self._by_scheme = {
            scheme: url if "://" in url else f"http://{url}"
            for scheme, url in getproxies().items()
            if scheme in ("http", "https", "all")
        }
        self._is_exempt: dict[str, bool] = {}
        for url in self._by_scheme.values():
            secrets.add_url(url)

    @property
    def are_set(self) -> bool:
        return bool(self._by_scheme)

    def choose(self, url: str) -> str | None:
        if not self.are_set or is_loopback(url):
            return None
        parts = urlsplit(resolve(url, ""))
        host = parts.netloc.rpartition("@")[2]
        if host not in self._is_exempt:
            self._is_exempt[host] = bool(proxy_bypass(host))
        if self._is_exempt[host]:
            return None
        return self._by_scheme.get(parts.scheme) or self._by_scheme.get("all")
