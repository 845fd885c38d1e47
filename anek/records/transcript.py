"""What was said in one trial."""

from typing import Any, Literal

from pydantic import Field, computed_field

from anek.records.base import Fault, Record
from anek.records.reply import ReplyContent, plain_reply

VoiceKind = Literal[
    "as_written", "model", "lock", "rules", "simulated", "unchanged", "other_language", "real"
]


class Turn(ReplyContent):
    """One line of the user, and the agent's reply just as the driver made it."""

    action: int
    """Index of the script action that made this turn."""
    intent: str
    """The plain line, or the goal."""
    sent: str
    voice: VoiceKind
    how: Literal["typed", "clicked", "opened"] = "typed"
    """`sent` is a button's label after a click, and empty when the user only opened the chat."""
    restarted: bool = False
    """The first turn of a new conversation with the same user."""
    complete: bool = True
    """False when the reply broke off. The messages then hold what had come."""
    closing: bool = False
    """A simulated user's goodbye. "The response" means the reply before it."""
    start_ms: float = 0
    """From the start of the conversation."""
    queued_ms: float = 0
    """The part of the latency that the agent spent on anek's other requests."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def reply(self) -> str:
        """The text that the user reads, with a line break between messages."""
        return self.text


def upgrade_turns(saved: dict[str, Any]) -> None:
    """Rewrites a transcript or a trial of format 1, where a reply was a text and its tool calls."""
    for turn in [*saved["turns"], *(saved.get("under_load") or ())]:
        turn |= plain_reply(turn.pop("reply"), turn.pop("tool_calls", None))


class BackendAnswer(Record):
    action: int
    request: str
    """Its method and path."""
    status: int
    body: Any = None


class Transcript(Record):
    record: Literal["transcript"] = "transcript"
    trial: str
    turns: list[Turn] = Field(default_factory=list)
    fault: Fault | None = None
    fault_step: int | None = None
    """Index of the step at which the fault ended the conversation. Steps before it did run."""
    backend: list[BackendAnswer] = Field(default_factory=list)
    remembered: dict[str, str] = Field(default_factory=dict)
    goal_endings: dict[int, Literal["done", "gave_up", "out_of_turns"]] = Field(
        default_factory=dict
    )
    """Why the simulated user stopped, by action index."""
    redacted: bool = False
    """Secrets were taken out of this saved copy, so it differs from what the agent said."""
    crowded: bool | None = None
    """In a run of format 1: other requests were at the agent during this conversation."""
    under_load: list[Turn] | None = None
    """The first attempt, in a run of format 1 that tried this trial again alone."""
