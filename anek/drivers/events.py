"""What comes from an agent: a whole body, an event of a stream or a frame of a socket."""

import json
from dataclasses import dataclass
from typing import Any

from anek.errors import AgentFault, shorten
from anek.secrets import Secrets

MAX_NESTING = 100
DONE = "[DONE]"
_EXCERPT = 300


@dataclass(slots=True)
class Event:
    text: str
    data: Any
    """The decoded JSON, or else the text."""
    is_json: bool
    name: str = ""
    """The name of an SSE event."""
    streamed: bool = True

    @property
    def kinds(self) -> set[str]:
        """The names that it goes by: its SSE name, and its `type` or `event` field."""
        fields = self.data if isinstance(self.data, dict) else {}
        names = (self.name, fields.get("type"), fields.get("event"))
        return {name.lower() for name in names if name and isinstance(name, str)}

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
    if text.count("{") + text.count("[") > MAX_NESTING:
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


def check_for_error(event: Event, secrets: Secrets) -> None:
    has_error = isinstance(event.data, dict) and event.data.get("error")
    if "error" in event.kinds or has_error:
        what = "the stream broke off with" if event.streamed else "the agent answered with"
        raise AgentFault(f"{what} an error: {excerpt(event.text, secrets)}")


def cut_short(event: Event, secrets: Secrets) -> AgentFault:
    return AgentFault(f"the stream broke off inside an event: {excerpt(event.text, secrets)}")


def excerpt(text: str, secrets: Secrets) -> str:
    """The start of what came, on one line. Scrubbed first, or half a secret would survive."""
    return shorten(" ".join(secrets.scrub(text)[: _EXCERPT * 10].split()), _EXCERPT) or "(empty)"
