"""The requests under `setup:`, which fetch a token or open the session."""

import asyncio
import math
from collections.abc import Callable, Mapping
from functools import partial
from time import monotonic
from typing import Any

from anek.config.agents import RemoteAgent
from anek.drivers.addresses import check_url, public_url, resolve, same_origin
from anek.drivers.connection import Call, Connection, first_event
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event, excerpt
from anek.drivers.faults import headers_that_came
from anek.drivers.paths import ReplyPath, walk
from anek.drivers.templates import fill_body, fill_headers, fill_url
from anek.drivers.timing import Stopwatch
from anek.errors import AgentFault, Unmeasured
from anek.inputs.headers import merge_headers

_EXPIRES_IN = ReplyPath("expires_in")
_SHARE_OF_LIFETIME = 0.8


class Setup:
    def __init__(self, entry: AgentEntry, agent: RemoteAgent, index: int, known: set[str]) -> None:
        self._config = config = agent.setup[index]
        self._secrets = entry.settings.secrets
        self._timeout = entry.choose("timeout", agent.timeout)
        self._agent_url = agent.url
        self.url = config.url
        at = ("setup", index)
        with entry.checking(*at, "url", subject="the setup url"):
            self.url = resolve(agent.url, config.url)
            check_url(self.url)
        for key in ("url", "body", "form"):
            entry.check_template(getattr(config, key), known, *at, key)
        entry.check_headers(config.headers, known, *at, "headers")
        paths = {
            "token": entry.path(config.token_path, *at, "token_path"),
            "session_id": entry.path(config.session_path, *at, "session_path"),
        }
        self.issues = {name: path for name, path in paths.items() if path}
        self.is_only_a_login = self.issues.keys() == {"token"} and not config.session_header
        self._greeting = entry.path(config.greeting_path, *at, "greeting_path")
        self.is_shared = config.reuse
        self._fetching = asyncio.Lock()
        self._token: Any = None
        self._expires = -math.inf

    async def run(
        self,
        connection: Connection,
        values: dict[str, Any],
        agent_headers: Callable[[], Mapping[str, str]],
        *,
        renew: bool = False,
    ) -> None:
        """Puts what it fetches in `values`. With `renew`, the token there was turned down."""
        refused = values["token"] if renew else None
        if renew:
            values["token"] = None
        if not self.is_shared:
            await self._request(connection, values, agent_headers())
            return
        async with self._fetching:
            if monotonic() >= self._expires or self._token == refused:
                values["token"] = None
                answer = await self._request(connection, values, agent_headers())
                self._token = values["token"]
                self._expires = monotonic() + _lifetime(answer) * _SHARE_OF_LIFETIME
        values["token"] = self._token

    async def _request(
        self, connection: Connection, values: dict[str, Any], agent_headers: Mapping[str, str]
    ) -> Event:
        config = self._config
        at_the_agent = same_origin(self.url, self._agent_url)
        call = Call(
            config.method,
            fill_url(self.url, values),
            merge_headers(
                agent_headers if at_the_agent else {}, fill_headers(config.headers, values)
            ),
            fill_body(config.body if config.form is None else config.form, values),
            as_form=config.form is not None,
        )
        try:
            async with Stopwatch(self._timeout) as watch:
                answer = await first_event(partial(connection.exchange, call, watch))
            values |= self._read(answer) | self._session_in(connection)
            if self._greeting:
                values["greeting"] = self._greeting.find(answer.data)
            return answer
        except AgentFault as fault:
            message = f"the setup request to {public_url(self.url, self._secrets)} failed: {fault}"
            if not at_the_agent:
                raise Unmeasured("setup", message) from None
            fault.args = (message,)
            raise

    def _session_in(self, connection: Connection) -> dict[str, str]:
        if not (name := self._config.session_header):
            return {}
        if not (issued := connection.last_headers.get(name)):
            raise AgentFault(
                f'it has no header "{name}". {headers_that_came(connection.last_headers)}'
            )
        return {"session_id": issued}

    def _read(self, answer: Event) -> dict[str, Any]:
        issued = {name: path.word(answer.data) for name, path in self.issues.items()}
        if issued.get("token") is not None:
            self._secrets.add(str(issued["token"]))
        for name, value in issued.items():
            if value is None:
                # Keys alone: the token is among the values, and is not known to be one.
                keys = dict.fromkeys(".".join(at) for at, _ in walk(answer.data) if at)
                came = excerpt(", ".join(keys), self._secrets)
                where = self.issues[name].text
                raise AgentFault(f'it has no {name} at "{where}". Keys that came: {came}')
        return issued


def _lifetime(answer: Event) -> float:
    try:
        return float(_EXPIRES_IN.find(answer.data)[0])
    except (IndexError, TypeError, ValueError):
        return math.inf
