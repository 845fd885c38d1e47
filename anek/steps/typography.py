"""Finds text in a reply, blind to case and typography, and shows where it was."""

import re
import unicodedata
from bisect import bisect_left, bisect_right

from anek.errors import shorten

_AROUND = 40
_MOST_SHOWN = 200
_STRAIGHT = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛ʼ′´", "'"),
        **dict.fromkeys("“”„‟″«»", '"'),
        **dict.fromkeys("‐‑‒–—―−", "-"),
        **dict.fromkeys("\u00a0\u2007\u2009\u202f", " "),
        **dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\ufeff", ""),
        "…": "...",
    }
)
_SPACES = re.compile(r"\s+")
# Folding never joins one of these to what stands before it.
_FOLDS_APART = re.compile(r"[!-~\u0410-\u044f\u4e00-\u9fff]")
_BLOCK = 10_000
# These scripts put no space between words, so every character borders one.
_LETTER = r"[^\W_\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]"


def straighten(text: str) -> str:
    return text if text.isascii() else text.translate(_STRAIGHT)


def fold(text: str, *, keep_case: bool = False) -> str:
    """One spelling, whatever the case, quotes, dashes, spacing and Unicode form."""
    return _fold_unstripped(text, keep_case).strip()


def _fold_unstripped(text: str, keep_case: bool = False) -> str:
    text = _SPACES.sub(" ", unicodedata.normalize("NFKC", straighten(text)))
    # Casefolding turns the Turkish İ into i and a loose dot.
    return text if keep_case else text.casefold().replace("i\u0307", "i")


def is_blank(text: str) -> bool:
    return not straighten(text).strip()


def contains(reply: str, text: str, *, whole_word: bool = False) -> bool:
    return _search(reply, text, whole_word) is not None


def _search(reply: str, text: str, whole_word: bool) -> tuple[int, int] | None:
    """The span in the folded reply."""
    folded, wanted = _fold_unstripped(reply), fold(text)
    start = folded.find(wanted)
    while start >= 0:
        end = start + len(wanted)
        if not whole_word or not (_inside_word(folded, start) or _inside_word(folded, end)):
            return start, end
        start = folded.find(wanted, start + 1)
    return None


def _inside_word(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and all(
        re.match(_LETTER, char) or unicodedata.category(char) in ("Mn", "Mc") for char in pair
    )


def locate(reply: str, text: str, *, whole_word: bool = False) -> tuple[int, int] | None:
    """The span of the first match, in the reply as the agent wrote it."""
    if not (span := _search(reply, text, whole_word)):
        return None

    skipped = folded = 0

    def folded_length(end: int) -> int:
        return folded + len(_fold_unstripped(reply[skipped:end]))

    # What comes before the match is folded once, and not at each step of the search.
    while cut := _FOLDS_APART.search(reply, skipped + _BLOCK):
        if (length := folded_length(cut.start())) > span[0]:
            break
        skipped, folded = cut.start(), length
    places = range(len(reply) + 1)
    start = bisect_right(places, span[0], skipped, key=folded_length) - 1
    return start, bisect_left(places, span[1], skipped, key=folded_length)


def word_around(reply: str, span: tuple[int, int]) -> str:
    start, end = span
    while _inside_word(reply, start) and span[0] - start < _AROUND:
        start -= 1
    while _inside_word(reply, end) and end - span[1] < _AROUND:
        end += 1
    return reply[start:end]


def in_context(reply: str, span: tuple[int, int]) -> str:
    """The match between » and «, with the text on both sides."""
    start, end = span
    before = ("…" if start > _AROUND else "") + reply[max(start - _AROUND, 0) : start]
    after = shorten(reply[end : end + _AROUND + 2], _AROUND + 1)
    return _SPACES.sub(" ", f"{before}»{shorten(reply[start:end], _MOST_SHOWN)}«{after}")


def quoted(text: str) -> str:
    return f'"{shorten(_SPACES.sub(" ", text[: _MOST_SHOWN * 10]), _MOST_SHOWN)}"'
