"""What comes from an agent: a whole body, an event of a stream or a frame of a socket."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from anek.errors import AgentFault, shorten
from anek.secrets import Secrets

MAX_NESTING = 100
DONE = "[DONE]"
_EXCERPT = 300


@dataclass
class Event:
    text: str
    data: Any
    """The decoded JSON, or else the text."""
    is_json: bool
    name: str = ""
    """The name of an SSE event."""
    streamed: bool = True
    is_stray: bool = False
    """A line in an SSE stream that is no field of an event."""

    @property
    def names(self) -> list[str]:
        """The names that it goes by: its SSE name, and a field such as `type` or `event`."""
        fields = self.data if isinstance(self.data, dict) else {}
        names = (self.name, fields.get("type"), fields.get("event"), fields.get("message_type"))
        return [name for name in names if name and isinstance(name, str)]

    @cached_property
    def kinds(self) -> set[str]:
        """Its names in lower case."""
        return set(map(str.lower, self.names))

    @property
    def is_done(self) -> bool:
        return self.streamed and self.text.strip() == DONE


def read_event(text: str, *, name: str = "", streamed: bool = True) -> Event:
    try:
        data = json.loads(text)
    except ValueError:
        return Event(text, text, False, name, streamed)
    except RecursionError:
        raise _too_deep() from None
    if len(text) > 2 * MAX_NESTING and text.count("{") + text.count("[") > MAX_NESTING:
        check_nesting(data)
    return Event(text, data, True, name, streamed)


def check_nesting(data: Any) -> None:
    level = [data]
    for _ in range(MAX_NESTING + 1):
        nests = [item for item in level if isinstance(item, dict | list)]
        if not nests:
            return
        level = [
            one for nest in nests for one in (nest.values() if isinstance(nest, dict) else nest)
        ]
    raise _too_deep()


def _too_deep() -> AgentFault:
    return AgentFault(f"the reply is nested past the limit of {MAX_NESTING} levels")


def cut_short(event: Event, secrets: Secrets) -> AgentFault:
    return AgentFault(f"the stream broke off inside an event: {excerpt(event.text, secrets)}")


def excerpt(text: str, secrets: Secrets, limit: int = _EXCERPT) -> str:
    """The start of what came, on one line. Scrubbed first, or half a secret would survive."""
    return shorten(" ".join(secrets.scrub(text)[: limit * 10].split()), limit) or "(empty)"


def what_came(events: Sequence[Event], secrets: Secrets) -> str:
    if not events:
        return "Nothing came."
    keys = {key: None for event in events if isinstance(event.data, dict) for key in event.data}
    listed = f"Keys that came: {excerpt(', '.join(keys), secrets)}. " if keys else ""
    return f"{listed}It sent: {excerpt(' '.join(event.text for event in events), secrets)}"
