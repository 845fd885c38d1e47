"""Finds the fewest changes that turn a mistyped step into one that a pattern accepts."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from anek.steps.parameters import KINDS, Words
from anek.steps.pattern import Alternatives, Node, Parameter
from anek.steps.phrase import QUOTED

_MOST_WORDS = 40
_SHORTLIST = 12
_TYPO = 0.4
_MISSING_QUOTES = 0.8
# A suggestion that drops or adds one of these would say the opposite of what was meant.
_NEGATIONS = {"not", "never", "no", "none"}
_FILLERS = {"the", "a", "an", "to", "be", "is", "been", "have", "has", "should", "of", "that"}


class Suggestion(NamedTuple):
    changes: float
    words: tuple[str | int | range, ...]
    """A new word, the index of a typed word to keep, or a range of them to put in quotes."""


Reached = dict[int, Suggestion]


def nearest(patterns: Iterable[Alternatives], words: Words) -> Suggestion:
    words = words[:_MOST_WORDS]
    shared = {pattern: _words_shared(pattern, words) for pattern in patterns}
    least = sorted(shared.values())[-_SHORTLIST:][0]
    start = _drop_words({0: Suggestion(0, ())}, words)
    found = (_advance(each, words, start)[len(words)] for each in shared if shared[each] >= least)

    def cost(suggestion: Suggestion) -> float:
        """Of two that are about as near, the one that keeps more of what was typed is better."""
        return suggestion.changes + sum(0.4 for side in _changed(suggestion, words) if side)

    return min(found, key=cost)


def keeps_meaning(suggestion: Suggestion, words: Words) -> bool:
    """Not when it trades a word, as in `be JSON` for `be kind`, or asks for `be "kind"`."""
    lost, added = _changed(suggestion, words)
    quotes_a_quality = QUOTED not in words and any(
        word == "be" and isinstance(after, range) for word, after in pairwise(suggestion.words)
    )
    return not (lost and added) and not (lost | added) & _NEGATIONS and not quotes_a_quality


def _changed(suggestion: Suggestion, words: Words) -> tuple[set[str], set[str]]:
    """The words of weight that it loses, and those that it adds. A mended typo is neither."""
    new = {word for word in suggestion.words if isinstance(word, str)}
    kept = {at for at in suggestion.words if isinstance(at, int)}
    kept.update(*(span for span in suggestion.words if isinstance(span, range)))
    old = {word for at, word in enumerate(words[:_MOST_WORDS]) if at not in kept}
    lost = {word for word in old - new - _FILLERS if not any(alike(word, n) for n in new - old)}
    added = {word for word in new - old - _FILLERS if not any(alike(o, word) for o in old - new)}
    return lost, added


@lru_cache(maxsize=8192)
def alike(typed: str, word: str) -> bool:
    if abs(len(typed) - len(word)) > 2 or not set(typed[:2]) & set(word[:2]):
        return False
    return sorted(typed) == sorted(word) or SequenceMatcher(None, typed, word).ratio() >= 0.75


def _words_shared(pattern: Alternatives, words: Words) -> int:
    known = pattern.vocabulary
    return sum(word in known or any(alike(word, other) for other in known) for word in words)


def _weight(word: str) -> float:
    return 2 if word in _NEGATIONS or word == QUOTED else 1


def _offer(
    reached: Reached, at: int, base: Suggestion, cost: float, *new: str | int | range
) -> None:
    if at not in reached or base.changes + cost < reached[at].changes:
        reached[at] = Suggestion(base.changes + cost, base.words + new)


def _drop_words(reached: Reached, words: Words) -> Reached:
    for at, word in enumerate(words):
        if at in reached:
            _offer(reached, at + 1, reached[at], _weight(word))
    return reached


def _advance(node: Node, words: Words, reached: Reached) -> Reached:
    after: Reached = {}
    if isinstance(node, Alternatives):
        for sequence in node.sequences:
            inner = reached
            for child in sequence:
                inner = _advance(child, words, inner)
            for at, suggestion in inner.items():
                _offer(after, at, suggestion, 0)
        return after
    for at, base in reached.items():
        if isinstance(node, Parameter):
            _offer_value(after, at, base, node, words)
            continue
        _offer(after, at, base, _weight(node), node)
        if at < len(words) and words[at] == node:
            _offer(after, at + 1, base, 0, node)
        elif at < len(words):
            swap = max(_weight(node), _weight(words[at]))
            _offer(after, at + 1, base, _TYPO if alike(words[at], node) else swap, node)
    return _drop_words(after, words)


def _offer_value(after: Reached, at: int, base: Suggestion, node: Parameter, words: Words) -> None:
    kind = KINDS[node.kind]
    _offer(after, at, base, 1.2, kind.sample)
    for end in kind.ends(words, at):
        _offer(after, end, base, 0, *range(at, end))
    if node.kind == "duration" and at < len(words) and words[at][0].isdigit():
        unit = "ms" if words[at].isdigit() and len(words[at]) > 2 else "seconds"
        _offer(after, at + 1, base, _TYPO, at, unit)
    if kind.sample.startswith('"'):
        for end in range(at + 1, len(words) + 1):
            if words[end - 1] == QUOTED:
                break
            _offer(after, end, base, _MISSING_QUOTES + (end - at) / 4, range(at, end))
