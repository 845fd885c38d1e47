"""Requests to a server whose protocol is not known yet."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from anek.drivers.connection import Call
from anek.drivers.conversation import Conversation
from anek.drivers.events import Event, read_event
from anek.drivers.faults import BadStatus
from anek.drivers.probing.guessing import GREETING
from anek.drivers.probing.request_shape import RequestShape
from anek.drivers.templates import fill_body, fill_url
from anek.drivers.timing import Stopwatch
from anek.errors import AgentFault

_LOOKING_SECONDS = 10
_UNKNOWN_SESSION = re.compile(
    r"(session|conversation|thread)[^.]{0,60}(not found|not exist|unknown|expired)"
    r"|(no such|unknown|invalid) (session|conversation|thread)",
    re.IGNORECASE,
)


@dataclass
class LikelyEntry:
    """An entry that may reach the agent."""

    url: str
    config: dict[str, Any]
    """The rest of the entry, less its headers."""
    protocol: str
    unknown: list[str] = field(default_factory=list)
    """What could not be told."""
    how_to_choose: str = ""
    """How to have init try another of the server's apps, if it has several."""
    is_a_guess: bool = False
    """The server showed no sign of this protocol."""


@dataclass
class Heard:
    """The server's answer to one request."""

    status: int = 0
    events: list[Event] = field(default_factory=list)
    headers: Mapping[str, str] = field(default_factory=dict)
    refusal: BadStatus | None = None

    @property
    def text(self) -> str:
        return "\n".join(event.text for event in self.events)

    @property
    def data(self) -> Any:
        """The body, or the first event. None for a refusal."""
        return self.events[0].data if self.events and not self.refusal else None


class UnknownServer:
    def __init__(self, conversation: Conversation[Any]) -> None:
        self.conversation, self.secrets = conversation, conversation.secrets
        history = [{"role": "user", "content": GREETING}]
        self.values: dict[str, Any] = conversation.values | {
            "message": GREETING,
            "history": history,
        }
        self.said: list[str] = []
        """Why each attempt failed, to show if none works."""
        self.nearest: LikelyEntry | None = None
        """The entry for the user to mend, if none works."""
        self.has_a_route = False
        """Some route took a greeting, if only to refuse it."""
        self._looked_at: dict[str, Heard] = {}

    async def greet(self, shape: RequestShape) -> Heard:
        """Raises AgentFault if no answer comes."""

        async def send(values: dict[str, Any]) -> Heard:
            url, body = fill_url(shape.url, values), fill_body(shape.body, values)
            call = Call("POST", url, body=body, as_form=shape.as_form)
            return await self._request(call, self.conversation.endpoint.timeout)

        heard = await send(self.values)
        if heard.refusal and _UNKNOWN_SESSION.search(heard.text):
            # It may take only the ids that it issued.
            without_id = await send(self.values | {"session_id": None})
            return heard if without_id.refusal else without_id
        return heard

    async def look(self, url: str, body: Any = None) -> Heard:
        """Asks a route that only lists things, and that may not be there."""
        if url not in self._looked_at:
            call = Call("GET" if body is None else "POST", url, body=body)
            seconds = min(_LOOKING_SECONDS, self.conversation.endpoint.timeout)
            try:
                self._looked_at[url] = await self._request(call, seconds)
            except AgentFault:
                self._looked_at[url] = Heard()
        return self._looked_at[url]

    def lockout(self) -> str | None:
        """What the first listing that wanted a login said."""
        for url, heard in self._looked_at.items():
            if heard.status in (401, 403):
                return f"At {path_of(url) or '/'}, {heard.refusal}"
        return None

    async def _request(self, call: Call, seconds: float) -> Heard:
        heard, connection = Heard(), self.conversation.connection

        def take(event: Event) -> bool:
            heard.events += [] if event.is_done else [event]
            return event.is_done

        try:
            async with Stopwatch(seconds) as watch:
                # After a crash, uvicorn drops the connection under the next request.
                headers = self.conversation.headers() | {"Connection": "close"}
                sent = replace(call, headers=headers)
                await connection.exchange(sent, watch, take)
            heard.status, heard.headers = connection.last_status or 0, connection.last_headers
        except BadStatus as refusal:
            heard = Heard(refusal.status, [read_event(refusal.body, streamed=False)], {}, refusal)
        return heard


def path_of(url: str) -> str:
    return urlsplit(url).path.rstrip("/")


def with_path(url: str, path: str) -> str:
    """Another place on the same host, with the same login and query."""
    return urlsplit(url)._replace(path=path, fragment="").geturl()
