"""Finds a text in what the agent wrote, and shows where it was."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from anek.errors import Unmeasured, shorten
from anek.inputs.normalising import (
    fold,
    has_long_number,
    joined_numbers,
    loosened,
    plain_numbers,
    rendered,
    without_accents,
    without_marks,
)
from anek.steps.words import is_boundary

_AROUND = 40
_MOST_SHOWN = 200
_SPACES = re.compile(r"\s+")
# Folding never joins one of these to what stands before it.
_FOLDS_APART = re.compile(r"[!-~\u0410-\u044f\u4e00-\u9fff]")
# In a shorter word an accent tells two words apart, as sí from si.
_SHORTEST_WITHOUT_ACCENTS = 4
_BLOCK = 10_000
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
# Not a date, a version or a list.
_ONE_NUMBER = re.compile(r"\d+[.,]\d+|\d{1,3}(,\d{3})+(\.\d+)?|\d{1,3}(\.\d{3})+(,\d+)?")
_ONLY_ZEROS = re.compile(r"[.,]00?")
# A key or an IBAN, which may be shown in groups.
_CODE, _GAPS = re.compile(r"[a-z\d]{12,}"), re.compile(r"[ _-]")
_CITATION = re.compile(r" ?(?:【[^【】]{1,60}】|\[(?:\^|doc|ID:)?\d{1,3}\])")
# A link's target, an HTML comment or the attributes of a tag.
_UNSHOWN = re.compile(r"\]\([^()\s]{1,2000}\)|<!--[^<>]{0,2000}-->|<\w+ [\w-]+=[^<>]{1,2000}>")

Span = tuple[int, int]


class Sighting(NamedTuple):
    text: str
    """The form of the text in which it was found: as written, or as rendered."""
    folded_span: Span | None
    """None where it was found in another spelling."""

    @property
    def span(self) -> Span:
        return _unfolded(self.text, self.folded_span or (0, 0))

    def __str__(self) -> str:
        if self.folded_span is None:
            return f"written another way, in {quoted(self.text)}"
        return in_context(self.text, self.span)


def forms(text: str, *, hard: bool = False) -> Iterator[str]:
    """The text as written, then as a chat window shows it."""
    yield text
    if (shown := rendered(text)) != text:
        yield shown
    if hard and (bare := _CITATION.sub("", without_marks(shown))) != shown:
        yield bare


def find(
    text: str, wanted: str, *, hard: bool = False, whole_word: bool = False
) -> Sighting | None:
    """A `hard` look, for a negative check, also finds other spellings of a word or a number. Any
    other look does not take a piece of a number for the number: $9 is not in $99.

    Raises Unmeasured when only a dictionary could tell whether it stands as a whole word.
    """
    needle, unsure = fold(wanted), None
    for form in forms(text, hard=hard):
        if not hard and form is text and _is_only_in_markup(text, needle):
            continue
        folded = fold(form, strip=False)
        for span in _spans(folded, needle):
            if not hard and _cuts_a_number(folded, span):
                continue
            edges = {is_boundary(folded, at, hard=hard) for at in span} if whole_word else {True}
            if edges == {True}:
                return Sighting(form, span)
            unsure = unsure or (None if False in edges else Sighting(form, span))
        if hard and needle not in folded and _has_another_spelling(folded, needle, whole_word):
            return Sighting(form, None)
    if unsure:
        raise Unmeasured(
            "setup",
            f"anek cannot tell where a word ends in this script: {unsure}."
            ' Leave "the word" out of the step',
        )
    return None


def _is_only_in_markup(text: str, needle: str) -> bool:
    """Plain words that stand only where no user reads them. A URL or an id may be sought there."""
    if not needle.replace(" ", "").isalpha() or not _UNSHOWN.search(text):
        return False
    return needle not in fold(_UNSHOWN.sub(" ", text)) and rendered(text) != text


def _spans(folded: str, needle: str) -> Iterator[Span]:
    start = folded.find(needle)
    while start >= 0:
        yield start, start + len(needle)
        start = folded.find(needle, start + 1)


def _cuts_a_number(folded: str, span: Span) -> bool:
    """Zeros after the point may be left off, so $9 is in $9.00."""
    for at in span:
        for digits in _DIGITS.finditer(folded, max(at - _AROUND, 0), at + _AROUND):
            kept, left_off = folded[digits.start() : at], folded[at : digits.end()]
            if not (kept and left_off):
                continue
            if at == span[1] and _ONLY_ZEROS.fullmatch(f".{left_off}" if "." in kept else left_off):
                continue
            if folded[at - 1 : at + 1].isdecimal() or _ONE_NUMBER.fullmatch(digits[0]):
                return True
    return False


def _has_another_spelling(folded: str, needle: str, whole_word: bool) -> bool:
    loose, wanted = loosened(folded), loosened(needle)
    pairs = [(loose, wanted)] if wanted else []
    if len(wanted) >= _SHORTEST_WITHOUT_ACCENTS and not (loose.isascii() and wanted.isascii()):
        # One side at a time, since another accent makes another word.
        pairs += [(without_accents(loose), wanted), (loose, without_accents(wanted))]
    for text, sought in pairs:
        for span in _spans(text, sought):
            if not whole_word or all(is_boundary(text, at, hard=True) for at in span):
                return True
    if not any(map(str.isdecimal, needle)):
        return False
    if has_long_number(needle) and joined_numbers(needle) in joined_numbers(folded):
        return True
    if _CODE.fullmatch(code := _GAPS.sub("", wanted)) and code in _GAPS.sub("", loose):
        return True
    return plain_numbers(wanted) in plain_numbers(loose)


def _unfolded(text: str, span: Span) -> Span:
    """A span of the folded text, in the text as it was written."""
    skipped = folded = 0

    def folded_length(end: int) -> int:
        return folded + len(fold(text[skipped:end], strip=False))

    # What comes before the match is folded once, and not at each step of the search.
    while cut := _FOLDS_APART.search(text, skipped + _BLOCK):
        if (length := folded_length(cut.start())) > span[0]:
            break
        skipped, folded = cut.start(), length
    places = range(len(text) + 1)
    start = bisect_right(places, span[0], skipped, key=folded_length) - 1
    return start, bisect_left(places, span[1], skipped, key=folded_length)


def longer_word(sighting: Sighting) -> str | None:
    """The word that a match lies inside, if it is only a piece of one."""
    text, span = sighting.text, sighting.span
    start, end = span
    while is_boundary(text, start, hard=True) is False and span[0] - start < _AROUND:
        start -= 1
    while is_boundary(text, end, hard=True) is False and end - span[1] < _AROUND:
        end += 1
    return None if (start, end) == span else text[start:end]


def in_context(text: str, span: Span) -> str:
    """The match between » and «, with the text on both sides."""
    start, end = span
    before = ("…" if start > _AROUND else "") + text[max(start - _AROUND, 0) : start]
    after = shorten(text[end : end + _AROUND + 2], _AROUND + 1)
    return _SPACES.sub(" ", f"{before}»{shorten(text[start:end], _MOST_SHOWN)}«{after}")


def quoted(text: str) -> str:
    return f'"{shorten(_SPACES.sub(" ", text[: _MOST_SHOWN * 10]), _MOST_SHOWN)}"'
