"""What the voice, the judge and a hosted agent ask of a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from anek.errors import FaultSource
from anek.records import Part, Usage

Role = Literal["voice", "judge", "agent"]
Stop = Literal["end", "tools", "cut_off", "refusal", "filtered", "off_schema"]
"""A refusal is the model's own. With the last two, the provider says not to use the answer."""


def blame(role: Role) -> FaultSource:
    """When the provider of a hosted agent breaks, that says nothing about the agent."""
    return "setup" if role == "agent" else role


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class ToolRequest:
    id: str
    name: str
    arguments: Any


@dataclass(frozen=True)
class ModelMessage:
    role: Literal["user", "assistant", "tool"]
    text: str
    tool_requests: Sequence[ToolRequest] = ()
    answers: str | None = None
    """The id of the tool request that a tool message answers."""
    is_error: bool = False
    native: Any = None
    """An assistant message as the provider sent it, to be echoed back with its thinking."""


@dataclass(frozen=True)
class Request:
    system: str
    messages: Sequence[ModelMessage]
    max_tokens: int
    schema: dict[str, Any] | None = None
    tools: Sequence[ToolSpec] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    timeout: float | None = None
    """Seconds that one attempt may take, queueing apart. Past it comes a TimeoutError."""


@dataclass(frozen=True)
class Completion:
    message: ModelMessage
    stop: Stop
    usage: Usage
    other_parts: Sequence[Part] = ()
    """What it holds beside text and tool requests: thoughts, and pieces that were not read."""
    waited_ms: float = 0
    """Time spent queueing and retrying before the attempt that answered."""


class Model(Protocol):
    """A model in one role. It retries by itself, then raises Unmeasured, which names the role."""

    @property
    def name(self) -> str:
        """provider/model"""

    @property
    def identity(self) -> str:
        """The name and the server's address: what a cached answer is valid for."""

    @property
    def role(self) -> Role: ...

    async def complete(self, request: Request) -> Completion: ...


def closed_object(properties: dict[str, Any]) -> dict[str, Any]:
    """The schema of an object with all of these fields and no other, which all providers accept."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
