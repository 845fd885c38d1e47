"""Writes a probed agent as YAML, with a ${VAR} in place of each secret."""

import os
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

import yaml

from anek.config.settings import Settings
from anek.drivers.probing.server import LikelyEntry
from anek.drivers.templates import placeholders
from anek.secrets import names_a_secret

_SCHEME = re.compile(r"(?:(?:bearer|basic|token) +)?", re.IGNORECASE)
# A credential can travel under any name, but it looks like one.
_RANDOM = re.compile(r"(?=\S*\d)(?=\S*[A-Za-z])\S{16,}")


class EntryText:
    def __init__(self, settings: Settings) -> None:
        self.to_export: dict[str, str] = {}
        """Each variable that the user has yet to set, and what it stands for."""
        self._secrets = settings.secrets
        self._headers: Mapping[str, str] = settings.flags.get("headers", {})

    def write(self, candidate: LikelyEntry) -> str:
        config = candidate.config
        # Headers first: a secret found there may be in the URL too.
        hidden = {name: self._header(name, text) for name, text in self._headers.items()}
        entry = {"type": config["type"], "url": self._url(candidate.url)}
        entry |= {"headers": hidden} if hidden else {}
        entry |= _literal(self._secrets.scrub(config))
        return yaml.safe_dump(entry, sort_keys=False, allow_unicode=True, width=1000)

    def _url(self, url: str) -> str:
        def login(found: re.Match[str]) -> str:
            return self._variable("LOGIN", found[0], "the user:password of the URL")

        def query_field(found: re.Match[str]) -> str:
            name, value = found.groups()
            is_known = self._secrets.scrub(value) != value
            is_secret = is_known or names_a_secret(unquote(name)) or _RANDOM.fullmatch(value)
            if not is_secret or placeholders(value):
                return found[0]
            return f"{name}={self._variable(name, value, f'the {name} of the URL')}"

        def path_part(found: re.Match[str]) -> str:
            if self._secrets.scrub(found[0]) == found[0]:
                return found[0]
            return self._variable("PATH", found[0], "the secret part of the URL's path")

        url = re.sub(r"(?<=://)[^/?#]+(?=@)", login, _literal(url), count=1)
        url = re.sub(r"(?<=[?&])([^=&]+)=([^&#]+)", query_field, url)
        return re.sub(r"(?<=[^/]/)[^/?#$]+", path_part, url)

    def _header(self, name: str, text: str) -> str:
        value = _SCHEME.sub("", text, count=1)
        is_secret = names_a_secret(name) or value != text or _RANDOM.fullmatch(value)
        if not is_secret and self._secrets.scrub(text) == text:
            return str(_literal(text))
        label = "TOKEN" if name.lower() == "authorization" else name
        scheme = text.removesuffix(value)
        meaning = f"the {name} header{f', after {scheme.strip()!r}' if scheme else ''}"
        return scheme + self._variable(label, value, meaning)

    def _variable(self, label: str, value: str, meaning: str) -> str:
        self._secrets.add(value)
        held = (name for name, text in sorted(os.environ.items()) if text.strip() == value)
        # A run hides a variable's value by its name, so only a name that says "secret" will do.
        if name := next((n for n in held if n.isidentifier() and names_a_secret(n)), None):
            return f"${{{name}}}"
        name = "AGENT_" + re.sub(r"[^A-Z0-9]+", "_", label.upper()).removeprefix("X_")
        name += "" if names_a_secret(name) else "_SECRET"
        while name in self.to_export:
            name += "_2"
        self.to_export[name] = meaning
        return f"${{{name}}}"


def _literal(value: Any) -> Any:
    """Text that the config must not expand."""
    if isinstance(value, dict):
        return {key: _literal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_literal(item) for item in value]
    return value.replace("${", "$${") if isinstance(value, str) else value
