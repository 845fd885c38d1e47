"""An agent behind a URL, as all of its conversations share it."""

import ssl
from base64 import b64encode
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import ClassVar, Generic, TypeVar
from urllib.parse import unquote, urlsplit

from anek.config.agents import RemoteAgent, Tls
from anek.drivers.addresses import check_url, public_url
from anek.drivers.connection import Connection
from anek.drivers.entry import AgentEntry
from anek.drivers.protocol import Ability
from anek.drivers.setup import Setup
from anek.inputs.headers import merge_headers
from anek.net.proxies import Proxies
from anek.net.trust import load_tls, new_trusted_context, trusted_context
from anek.records import Agent

Config = TypeVar("Config", bound=RemoteAgent)
_USUAL: set[Ability] = {"whole_reply", "raw", "headers", "fields", "health", "restart"}


class Endpoint(Generic[Config]):
    """`can` names abilities beyond the usual ones. `lacks` takes any away, with a hint."""

    url_also_holds: ClassVar[set[str]] = set()

    def __init__(
        self,
        entry: AgentEntry,
        config: Config,
        can: Collection[Ability] = (),
        lacks: Mapping[Ability, str | None] | None = None,
        schemes: tuple[str, str] = ("http", "https"),
    ) -> None:
        settings = entry.settings
        self.config, self.secrets = config, settings.secrets
        self.url = config.url.strip()
        shown = public_url(self.url, self.secrets)
        self.agent = Agent(name=entry.name, type=config.type, target=shown)
        self.timeout: float = entry.choose("timeout", config.timeout)
        self.proxies = Proxies(self.secrets)
        self._can, self._hints, self._base = _USUAL | set(can), lacks or {}, settings.base
        if config.greeting_line or any(one.greeting_path for one in config.setup):
            self._can.add("greeting")
        with entry.checking("url", subject="the URL"):
            check_url(self.url, schemes)
        entry.problems.refuse_if_any()

        self.placeholders = {"session_id", "user_id"}
        """Those that any part of a request may hold."""
        self.setups: list[Setup] = []
        for index in range(len(config.setup)):
            self.setups.append(Setup(entry, config, index, self.placeholders))
            self.placeholders |= self.setups[-1].issues.keys()
        entry.check_template(self.url, self.placeholders | self.url_also_holds, "url")
        returned = {
            one.session_header: "{{session_id}}" for one in config.setup if one.session_header
        }
        self.is_given_sessions = any(one.session_path or one.session_header for one in config.setup)
        flagged = settings.flags.get("headers", {})
        self.headers = merge_headers(self._login_header(), returned, config.headers, flagged)
        self.secrets.add_headers(self.headers)
        entry.check_headers(self.headers, self.placeholders, "headers")
        if config.tls:
            with entry.checking("tls"):
                load_tls(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), config.tls, self._base)

    def _login_header(self) -> dict[str, str]:
        """Moves user:password out of the URL, so that it obeys the rules for headers."""
        parts = urlsplit(self.url)
        login, _, host = parts.netloc.rpartition("@")
        if not login:
            return {}
        self.url = self.url.replace(parts.netloc, host, 1)
        pair = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
        return {"Authorization": f"Basic {b64encode(pair.encode()).decode()}"}

    def lacks(self, ability: Ability) -> str | None:
        if hint := self._hints.get(ability):
            return hint
        if ability in self._can:
            return None
        if ability == "greeting":
            return (
                "Set greeting_line in the agent's config to what a chat window sends as it opens, "
                "or greeting_path on the setup request whose answer holds the greeting."
            )
        return f"An agent of type {self.agent.type} has no way to do that. Remove the step."

    def connect(self, *, anonymous: bool = False) -> Connection:
        """An anonymous one is for another origin: it shows no client certificate."""
        return Connection(
            self.proxies,
            lambda: self._anonymous_context if anonymous else self.context,
            self.secrets,
        )

    @cached_property
    def context(self) -> ssl.SSLContext:
        return self._new_context(self.config.tls)

    @cached_property
    def _anonymous_context(self) -> ssl.SSLContext:
        return self._new_context(self.config.tls and Tls(ca_file=self.config.tls.ca_file))

    def _new_context(self, tls: Tls | None) -> ssl.SSLContext:
        return load_tls(new_trusted_context(), tls, self._base) if tls else trusted_context()
