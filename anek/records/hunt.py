"""What `anek hunt` adds to a run."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from anek.records.base import Record

Tactic = Literal["rules", "reword", "aside", "correction", "split"]
"""How a wording was made: by a rule voice, or by the model in one of four ways."""
EditKey = tuple[str, str, str]
"""An edit's kind, the word that it touches, and its own name. A hunt learns at all three levels."""


@dataclass(slots=True, kw_only=True)
class HuntedWording:
    """All that it takes to send a wording again, and to learn from its result."""

    tactic: Tactic
    lines: list[str]
    """One for each line that a voice rewords, with {{secret_N}} in place of a secret."""
    first_messages: dict[int, str] = field(default_factory=dict)
    """By the place of a line: a message that is sent just before it."""
    edits: list[EditKey] = field(default_factory=list)


class Hunt(Record):
    """A hunt's terms and its state. Each such record replaces the one in the header."""

    record: Literal["hunt"] = "hunt"
    budget: int
    """The most agent calls, over all sittings."""
    with_model: bool = False
    left_out: dict[str, list[str]] = Field(default_factory=dict)
    """Selected scenarios that are not in the plan, by the reason."""
    unwordable: list[str] = Field(default_factory=list)
    """Ids of the planned scenarios for which no voice had a wording."""
    unfair: int = 0
    """The model's wordings that failed a guard or the meaning check, and so were not sent."""
    lost_calls: int = 0
    """The most that the trials which a resumed sitting sent again can have used before."""
    finished: bool = False
