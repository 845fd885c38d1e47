"""What was said in one trial."""

from typing import Any, Literal

from pydantic import Field

from anek.records.base import Fault, Record, Usage

VoiceKind = Literal["as_written", "model", "lock", "rules", "simulated"]


class ToolCall(Record):
    name: str
    arguments: Any = None
    result: Any = None
    error: str | None = None
    duration_ms: float | None = None


class Span(Record):
    """A timed model or tool call inside the agent, measured from the start of its turn."""

    kind: Literal["model", "tool"]
    name: str
    start_ms: float
    duration_ms: float
    error: str | None = None
    usage: Usage | None = None


class Turn(Record):
    action: int
    """Index of the script action that made this turn."""
    intent: str
    """The plain line, or the goal."""
    sent: str
    voice: VoiceKind
    reply: str
    """The partial text, if any, when the turn is not `complete`."""
    complete: bool = True
    start_ms: float = 0
    """From the start of the conversation."""
    latency_ms: float
    first_token_ms: float | None = None
    waited_ms: float = 0
    """Time spent obeying the agent's Retry-After. Not part of the latency."""
    tool_calls: list[ToolCall] | None = None
    """None when the driver cannot see them, which is not the same as none called."""
    context: list[str] | None = None
    usage: Usage | None = None
    spans: list[Span] = Field(default_factory=list)
    raw: Any = None
    """The decoded body, or the list of events of a stream."""


class Transcript(Record):
    record: Literal["transcript"] = "transcript"
    trial: str
    turns: list[Turn] = Field(default_factory=list)
    fault: Fault | None = None
    fault_step: int | None = None
    """Index of the step at which the fault ended the conversation. Steps before it did run."""
    remembered: dict[str, str] = Field(default_factory=dict)
    goal_endings: dict[int, Literal["done", "gave_up", "out_of_turns"]] = Field(
        default_factory=dict
    )
    """Why the simulated user stopped, by action index."""
    crowded: bool = False
    """Other requests were at the agent during this conversation."""
    redacted: bool = False
    """Secrets were taken out of this saved copy, so it differs from what the agent said."""
    under_load: list[Turn] | None = None
    """The first attempt, when this one was run alone because that failed only on time."""
