"""The requests that fetch a token or open a session before the first line."""

import asyncio
import math
from time import monotonic
from typing import TYPE_CHECKING, Any

from anek.config.agents import RemoteAgent
from anek.drivers.addresses import check_url, public_url, resolve, same_origin
from anek.drivers.call import Call
from anek.drivers.entry import Entry
from anek.drivers.events import Event, excerpt
from anek.drivers.faults import headers_that_came
from anek.drivers.paths import ReplyPath, walk
from anek.drivers.templates import fill_body, fill_headers, fill_url
from anek.drivers.timing import timed
from anek.errors import AgentFault, Unmeasured
from anek.inputs.headers import merge_headers

if TYPE_CHECKING:
    from anek.drivers.connection import Connection
    from anek.drivers.remote import Conversation

_EXPIRES_IN = ReplyPath("expires_in")
_SHARE_OF_LIFETIME = 0.8


class Setup:
    def __init__(self, entry: Entry, agent: RemoteAgent, index: int, known: set[str]) -> None:
        self._config = config = agent.setup[index]
        self._secrets = entry.settings.secrets
        self._agent_url = agent.url
        self._url = config.url
        at = ("setup", index)
        with entry.checking(*at, "url", subject="the setup url"):
            self._url = resolve(agent.url, config.url)
            check_url(self._url)
        for key in ("url", "body", "form"):
            entry.check_template(getattr(config, key), known, *at, key)
        entry.check_headers(config.headers, known, *at, "headers")
        paths = {
            "token": entry.path(config.token_path, *at, "token_path"),
            "session_id": entry.path(config.session_path, *at, "session_path"),
        }
        self.issues = {name: path for name, path in paths.items() if path}
        self.is_shared = config.reuse
        self._fetching = asyncio.Lock()
        self._shared: dict[str, Any] = {}
        self._expires = -math.inf

    async def run(self, conversation: "Conversation") -> None:
        if not self.is_shared:
            conversation.values |= (await self._request(conversation))[0]
            return
        async with self._fetching:
            if monotonic() >= self._expires:
                self._shared, answer = await self._request(conversation)
                lifetime = str(_EXPIRES_IN.word(answer.data))
                seconds = int(lifetime) if lifetime.isdecimal() else math.inf
                self._expires = monotonic() + seconds * _SHARE_OF_LIFETIME
        conversation.values |= self._shared

    async def _request(self, conversation: "Conversation") -> tuple[dict[str, Any], Event]:
        config, values = self._config, conversation.values
        at_the_agent = same_origin(self._url, self._agent_url)
        inherited = conversation.headers() if at_the_agent else {}
        call = Call(
            config.method,
            fill_url(self._url, values),
            merge_headers(inherited, fill_headers(config.headers, values)),
            fill_body(config.body if config.form is None else config.form, values),
            as_form=config.form is not None,
        )
        try:
            async with timed(conversation.driver.timeout) as watch:
                answer = await conversation.connection.fetch(call, watch)
            return self._read(answer) | self._session_in(conversation.connection), answer
        except AgentFault as fault:
            message = f"the setup request to {public_url(self._url, self._secrets)} failed: {fault}"
            if at_the_agent:
                raise AgentFault(message, timed_out=fault.timed_out) from None
            raise Unmeasured("setup", message) from None

    def _session_in(self, connection: "Connection") -> dict[str, str]:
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
