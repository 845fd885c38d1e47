"""What the judge is asked, and what it answers."""

from dataclasses import dataclass
from typing import NamedTuple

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


@dataclass(frozen=True)
class Answer:
    choice: str
    explanation: str = ""
    confidence: float | None = None
    quote: str | None = None
    quote_turn: int | None = None
    quote_found: bool | None = None
    unverified_claims: tuple[str, ...] = ()


def yes_or_no(text: str, **given: str) -> Question:
    return Question(text, (("yes", ""), ("no", "")), tuple(given.items()), asks_confidence=True)
