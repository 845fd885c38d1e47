"""Finds the phrases of a persona's rules in a line."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from anek.voice.ordinary import Piece
from anek.voice.tokens import folded, tokenise

_ENDS_A_CLAUSE = set(".?!,;:")
_BEFORE_A_CLAUSE = _ENDS_A_CLAUSE | {"and", "but", "so", "hi", "hello", "hey", "yes", "ok", "okay"}
# After one of these, "I need" is half of a question, and a swap for it would not fit.
_AUXILIARIES = {"do", "don't", "did", "have", "can", "could", "will", "would", "should", "may"}


class RulePhrase(NamedTuple):
    words: tuple[str, ...]
    opens: bool
    closes: bool
    options: Sequence[str]
    rate: float


def read_phrase(written: str, options: Sequence[str] = (), rate: float = 1) -> RulePhrase:
    bare = written.removeprefix("^").removesuffix("$")
    words = tuple(folded(token.text) for token in tokenise(bare))
    return RulePhrase(words, written.startswith("^"), written.endswith("$"), options, rate)


class PhraseBook:
    def __init__(self, phrases: Iterable[RulePhrase]) -> None:
        self._by_first_word: dict[str, list[RulePhrase]] = {}
        for phrase in sorted(phrases, key=lambda phrase: -len(phrase.words)):
            if phrase.words:
                self._by_first_word.setdefault(phrase.words[0], []).append(phrase)

    def find(self, pieces: Sequence[Piece]) -> Iterator[tuple[range, RulePhrase]]:
        """From left to right, and at each place the longest first."""
        words = ["" if piece.fixed else folded(piece.text) for piece in pieces]
        for at, word in enumerate(words):
            if word not in self._by_first_word:
                continue
            before = words[at - 1] if at else "."
            if word == "i" and before in _AUXILIARIES:
                continue
            for phrase in self._by_first_word[word]:
                end = at + len(phrase.words)
                if (
                    tuple(words[at:end]) == phrase.words
                    and (not phrase.opens or pieces[at].opens or before in _BEFORE_A_CLAUSE)
                    and (not phrase.closes or end == len(words) or words[end] in _ENDS_A_CLAUSE)
                ):
                    yield range(at, end), phrase
