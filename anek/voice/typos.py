"""Slips of the thumb that never spell another word."""

from collections.abc import Iterator
from functools import lru_cache
from zlib import crc32

from anek.voice.english import is_everyday, word_list
from anek.voice.tokens import folded

_SHORTEST = 4
_FOR_EACH_WORD = 3
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_NEIGHBOURS = {
    key: row[max(at - 1, 0) : at] + row[at + 1 : at + 2]
    for row in _KEYBOARD
    for at, key in enumerate(row)
}
# A reader who missed one of these would take the line to say its opposite.
_DENIALS = {"cannot", "never", "none", "nope", "nobody", "nothing", "neither", "without", "unable"}


@lru_cache(maxsize=5000)
def typos_of(word: str) -> list[str]:
    plain = folded(word)
    if len(word) < _SHORTEST or not word.isalpha() or plain in _DENIALS:
        return []
    if not is_everyday(word):
        # near_words.txt does not know a persona's own vocabulary, but this slip spells nothing.
        return [word[0] + word[0].lower() + word[1:]]
    real = word_list("near_words")
    safe = {slip for slip in slips(plain) if slip not in real and not is_everyday(slip)}
    chosen = sorted(safe, key=lambda slip: crc32(slip.encode()))[:_FOR_EACH_WORD]
    return [slip.upper() if word.isupper() else word[0] + slip[1:] for slip in chosen]


def slips(word: str) -> Iterator[str]:
    """An inner letter is doubled or changes places, or in a long word is lost or missed."""
    for at in range(1, len(word) - 1):
        before, this, then, after = word[:at], word[at], word[at + 1], word[at + 2 :]
        typed = [this * 2 + then, then + this]
        if len(word) > _SHORTEST + 1:
            typed += [then, *(beside + then for beside in _NEIGHBOURS.get(this, ""))]
        yield from (before + letters + after for letters in typed)
