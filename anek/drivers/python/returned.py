"""`anek.Reply`: what a Python agent may return."""

from dataclasses import dataclass, field
from typing import Any

from anek.records import Span, Usage


@dataclass
class ReturnedReply:
    """One answer of a Python agent. It is read once the agent has returned or yielded it."""

    text: str = ""
    tool_calls: list[Any] | None = None
    """Each an `anek.ToolCall`, a name or a dict. None says that calls cannot be seen."""
    context: list[Any] | None = None
    usage: Usage | None = None
    raw: Any = None
    spans: list[Span] = field(default_factory=list)


Reply = ReturnedReply
