"""What the judge is asked, and what it answers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from anek.judge.metrics import Metric

Pairs = tuple[tuple[str, str], ...]


class Question(NamedTuple):
    """A question with a closed set of answers."""

    text: str
    choices: Pairs
    """Each answer that is allowed, with its meaning, which may be empty."""
    given: Pairs = ()
    """Named pieces of text that the question refers to. They reach the judge as quoted data."""
    turn: int | None = None
    """The turn that it is about, from 1; None for the whole conversation."""
    asks_confidence: bool = False
    lists_claims: bool = False
    metric: "Metric | None" = None
    """The metric that its answer is a score of."""
    upto: int = 0
    """Its turn, or how many turns make up the conversation that it is about."""

    @property
    def needs_judge(self) -> bool:
        return not (self.metric and self.metric.function)

    def about(self, **given: str) -> "Question":
        return self._replace(given=tuple(given.items()))


@dataclass(frozen=True)
class Answer:
    choice: str
    explanation: str = ""
    confidence: float | None = None
    quote: str | None = None
    quote_turn: int | None = None
    quote_found: bool | None = None
    unverified_claims: tuple[str, ...] = ()


Answers = dict[Question, Answer]


def yes_or_no(text: str, **given: str) -> Question:
    return Question(text, (("yes", ""), ("no", "")), tuple(given.items()), asks_confidence=True)
