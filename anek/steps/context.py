"""What a Then step is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass

from anek.records import Script, Turn


@dataclass(frozen=True)
class Context:
    """The conversation up to the step, and no further. It has at least one complete turn."""

    turns: Sequence[Turn]
    script: Script

    @property
    def turn(self) -> Turn:
        return self.turns[-1]

    @property
    def reply(self) -> str:
        return self.turn.reply


@dataclass(frozen=True)
class Outcome:
    passed: bool
    message: str = ""
    hint: str | None = None
