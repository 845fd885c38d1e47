"""What a Then step is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from anek.judge.metrics import Total
from anek.judge.questions import Answer, Answers, Question
from anek.records import BackendAnswer, Script, Turn
from anek.steps.remembering import SESSION_ID, fill


@dataclass(frozen=True)
class Context:
    """The conversation up to the step, and no further. It has at least one complete turn."""

    turns: Sequence[Turn]
    script: Script
    remembered: Mapping[str, str] = field(default_factory=dict)
    golden_answer: str | None = None
    """From a `should agree with` step on the same reply."""
    backend: Sequence[BackendAnswer] = ()
    """What the backend has answered so far."""

    @property
    def turn_number(self) -> int:
        """From 1. The reply to a simulated user's closing "thanks" is not "the response"."""
        return max(number for number, turn in enumerate(self.turns, 1) if not turn.closing)

    @property
    def turn(self) -> Turn:
        return self.turns[self.turn_number - 1]

    @property
    def reply_turns(self) -> Sequence[Turn]:
        """What a negative check reads: the turn, and the closing turns after it."""
        return self.turns[self.turn_number - 1 :]

    def at_each_turn(self) -> list["Context"]:
        """As it was after each reply, for a check with `never`. The last one is this."""
        ends = (end for end, turn in enumerate(self.turns[1:], 1) if not turn.closing)
        return [*(replace(self, turns=self.turns[:end]) for end in ends), self]

    @property
    def session_id(self) -> str | None:
        return self.turns[-1].session_id if self.turns else None

    @property
    def values(self) -> Mapping[str, str]:
        """What each {{name}} stands for."""
        return ({SESSION_ID: self.session_id} if self.session_id else {}) | dict(self.remembered)

    @property
    def reply(self) -> str:
        return self.turn.reply

    @property
    def latest_turns(self) -> list[Turn]:
        """The turns of the last When: one, or several for a user with a goal."""
        return [turn for turn in self.turns if turn.action == self.turn.action]

    @property
    def goals(self) -> list[str]:
        """What the simulated user has tried to do so far."""
        actions = self.script.actions[: self.turn.action + 1]
        return fill([action.text for action in actions if action.kind == "pursue"], self.values)


@dataclass(frozen=True)
class Outcome:
    passed: bool
    message: str = ""
    hint: str | None = None
    answer: Answer | None = None
    """The judge's answer whose quote the step shows."""


class JudgedCheck(NamedTuple):
    """What a judged step returns: its questions, and how their answers decide it."""

    questions: list[Question]
    decide: Callable[[Answers], Outcome]
    total: Total | None = None
    """The rubric whose total joins the trial's scores."""

    @property
    def needs_judge(self) -> bool:
        return any(question.needs_judge for question in self.questions)


def unspoken_turn(action: int) -> Turn:
    """Stands for a turn that is yet to happen, to work out the questions before a run."""
    return Turn(action=action, intent="", sent="", voice="as_written", messages=[], context=["?"])
