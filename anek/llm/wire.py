"""What the APIs of models have in common: one request out, and one answer or one failure back."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from anek.llm.protocol import ModelMessage, Request, Stop
from anek.records import Part

# The deadline for an answer is the caller's, since only it knows whether the server is queueing.
CONNECT_SECONDS = 20


@dataclass(frozen=True)
class Dialect:
    """How to ask a model. It changes when the server turns a request down for its form."""

    json_mode: Literal["schema", "object", "prompt"]
    token_field: str
    responses: bool = False
    """OpenAI's Responses API, in place of Chat Completions."""


@dataclass(frozen=True)
class Tokens:
    sent: int
    """With those read from the provider's cache or written to it."""
    made: int
    cache_read: int = 0
    cache_written: int = 0
    cache_written_for_an_hour: int = 0
    tier: Mapping[str, str] = field(default_factory=dict)
    """What chose a price other than the standard one."""


def tier_in(*sources: Mapping[str, Any]) -> dict[str, str]:
    """From a request's options, an answer's body or its usage. A fast tier costs twice or more."""
    named = ((key, source.get(key)) for source in sources for key in ("service_tier", "speed"))
    return {key: value for key, value in named if isinstance(value, str)}


@dataclass(frozen=True)
class ModelAnswer:
    message: ModelMessage
    stop: Stop
    other_parts: Sequence[Part] = ()


class Wire(Protocol):
    """One API. It never retries, and follows no redirect."""

    async def warm_up(self) -> None:
        """Loads the code and credentials that the first call would load."""

    async def send(self, request: Request, dialect: Dialect) -> dict[str, Any]:
        """The body of a good response. Raises CallFailed."""

    def tokens(self, usage: Any) -> Tokens | None:
        """From the `usage` of a body. None where the server did not count."""

    def read(self, body: dict[str, Any], dialect: Dialect) -> ModelAnswer:
        """Raises ValueError when the body is not an answer."""

    async def aclose(self) -> None: ...


def system_prompt(request: Request, dialect: Dialect, *, enforced: bool) -> str:
    """Many servers ignore a schema, or apply it without showing it to the model."""
    if not request.schema or (enforced and dialect.json_mode == "schema"):
        return request.system
    schema = json.dumps(request.schema, ensure_ascii=False, separators=(",", ":"))
    return (
        f"{request.system}\n\nAnswer with one JSON object that fits this schema:\n{schema}".strip()
    )
