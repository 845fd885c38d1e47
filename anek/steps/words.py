"""Where words begin and end, and how many there are, in any script."""

import re
from functools import cache
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from regex import Pattern

# Only a dictionary can tell where a word ends in these scripts.
_UNSPACED = (
    *(r"\p{Han}", r"\p{Hiragana}", r"\p{Katakana}ー"),
    *(r"\p{Thai}", r"\p{Lao}", r"\p{Khmer}", r"\p{Myanmar}", r"\p{Tibetan}"),
)
# Korean has spaces, but joins particles to the word before them.
_JOINING = (*_UNSPACED, r"\p{Hangul}")
_LONGEST_MEAN_WORD = 8
_CONTEXT = 8
_PARTS_WORDS = re.compile(r"[—―…፡،]|(?<=[^\W\d])[,;](?=[^\W\d])")


class _Patterns(NamedTuple):
    unicode_boundary: "Pattern[str]"
    letters: "Pattern[str]"
    same_script: "Pattern[str]"
    joining: "Pattern[str]"
    unspaced_run: "Pattern[str]"


@cache
def word_patterns() -> _Patterns:
    """Slow to import, so call it once before any agent is timed."""
    import regex

    return _Patterns(
        regex.compile(r"\b", regex.WORD),
        regex.compile(r"[\p{L}\p{N}\p{M}]+"),
        regex.compile("|".join(f"[{script}]+" for script in _JOINING)),
        regex.compile(f"[{''.join(_JOINING)}]"),
        regex.compile(f"([{''.join(_UNSPACED)}]+)"),
    )


def is_boundary(text: str, at: int, *, hard: bool) -> bool | None:
    """Whether a word begins or ends here. None when the script does not show it.

    By Unicode's rules "can't" and "5.50" are one word each. A `hard` look splits them too.
    """
    if not 0 < at < len(text):
        return True
    patterns, pair = word_patterns(), text[at - 1 : at + 1]
    if patterns.joining.search(pair):
        return None if patterns.same_script.fullmatch(pair) else True
    if hard or ":" in pair or "_" in pair or text.startswith("'s", at):
        return not patterns.letters.fullmatch(pair)
    start = max(at - _CONTEXT, 0)
    return bool(patterns.unicode_boundary.match(text[start : at + _CONTEXT], at - start))


def count_words(text: str) -> tuple[int, int]:
    """The fewest and the most words that the text can have. They differ where it has no spaces."""
    text = _PARTS_WORDS.sub(" ", text)
    pieces = [text] if text.isascii() else word_patterns().unspaced_run.split(text)
    spaced = sum(any(map(str.isalnum, word)) for piece in pieces[::2] for word in piece.split())
    runs = [len(run) for run in pieces[1::2]]
    return spaced + sum(ceil(run / _LONGEST_MEAN_WORD) for run in runs), spaced + sum(runs)
