"""URLs: which are usable, which share an origin, and how they are shown."""

import re
from urllib.parse import unquote, urljoin, urlsplit

from anek.secrets import Secrets, names_a_secret

_PORTS = {"http": 80, "https": 443}


def check_url(url: str, schemes: tuple[str, str] = ("http", "https")) -> None:
    """Raises ValueError, with what to type."""
    try:
        parts = urlsplit(url)
        usable = parts.hostname and parts.port != 0 and not re.search(r"[\x00-\x20]", url)
    except ValueError:
        raise ValueError("has a host or port that cannot be read") from None
    if parts.scheme not in schemes:
        raise ValueError(f"should start with {schemes[0]}:// or {schemes[1]}://")
    if not usable:
        raise ValueError(f"should look like {schemes[0]}://host:port/path, with no spaces")
    if "{{" in parts.netloc:
        raise ValueError("cannot have a placeholder in its host")


def resolve(agent_url: str, url: str) -> str:
    """A URL, or a path relative to the agent. A socket's paths are reached over HTTP."""
    return urljoin(_as_http(agent_url), url)


def under(url: str, path: str) -> str:
    """The URL with more path, and with the queries of both."""
    if not path:
        return url
    (address, _, query), (more, _, more_query) = url.partition("?"), path.partition("?")
    joined = "&".join(filter(None, (query, more_query)))
    return f"{address.rstrip('/')}/{more.lstrip('/')}{'?' if joined else ''}{joined}"


def api_url(url: str, route: str) -> str:
    """The route under the base of an API like OpenAI's. A bare host has the usual /v1."""
    path = urlsplit(url).path.rstrip("/")
    return url if path.endswith(route) else under(url, route if path else f"v1{route}")


def same_origin(first: str, second: str) -> bool:
    return _origin(first) == _origin(second)


def _origin(url: str) -> tuple[str, str | None, int | None]:
    parts = urlsplit(_as_http(url))
    return parts.scheme, parts.hostname, parts.port or _PORTS.get(parts.scheme)


def _as_http(url: str) -> str:
    return re.sub(r"^ws", "http", url, flags=re.IGNORECASE)


def public_url(url: str, secrets: Secrets) -> str:
    """The URL without its login and without any query field that holds a secret."""
    address, _, query = re.sub(r"(?<=://)[^/?#]*@", "", url, count=1).partition("?")
    kept = [
        field
        for field in query.split("&")
        if field and not names_a_secret(unquote(field.partition("=")[0]))
    ]
    return secrets.scrub(f"{address}?{'&'.join(kept)}" if kept else address)
