"""Tells the words of a line that a rule voice may change from those that it must leave."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from anek.voice.english import is_everyday, is_shouted
from anek.voice.facts import fact_spans
from anek.voice.numerals import MONTHS, NUMBER_WORDS
from anek.voice.tokens import LineToken, folded, tokenise

_QUOTED = re.compile(
    r'```.{0,5000}?```|`[^`\n]{1,200}`|(?<!\w)"[^"\n]{1,200}"|“[^“”\n]{1,200}”', re.S
)
_TELLING = {*NUMBER_WORDS, "today", "tonight", "noon", "midnight", "next", "last"} - {"oh", "k"}
# These belong to a date or time when they stand beside one, as in "half past 2 in the afternoon".
_TIME_WORD = re.compile(
    r"(?:minute|hour|day|night|week|weekend|month|year)s?|morning|afternoon|evening|this|coming"
    rf"|half|quarter|ago|later|o.?clock|[ap]\.?m\.?|{MONTHS.replace(' ', '|')}"
)
_INSIDE_TIMES = {"the", "of", "in", "at", "and", "past", "to", "after", "before"}
_INSIDE_NAMES = {"of", "the", "and", "with", "de", "la", "&", "-", ":"}
# What follows these is a title, whatever words it is made of.
_NAMING = re.compile(r"\b(?:(?:call|name|label) it|called|named|titled?|label+ed|name should be)$")
_CLAUSES = {"and", "but", "because", "please"}
# Words that start a sentence and never a name, as in "Is Visa accepted?"
_OPENERS = re.compile(
    r"i|i'\w+|is|are|was|do|does|did|can|could|would|why|what|when|where|how|my|please|hi|hello"
    r"|dear|yes|no|thanks|send|pay|call|tell|use|to|from|for|in|at|on"
)


class Piece(NamedTuple):
    gap: str
    """The white space before it."""
    text: str
    opens: bool
    """It starts a sentence."""
    fixed: bool
    """It is part of a fact, a name or a quotation, so no rule applies."""
    ordinary: bool
    """It is a known word, so it may be mistyped or change case. Any other could be a name."""
    swapped: bool = False


@lru_cache(maxsize=64)  # Each persona asks of the same lines.
def split_ordinary(line: str, vocabulary: frozenset[str]) -> Sequence[Piece]:
    tokens = tokenise(line)
    gaps = ["", *(line[before.end : token.start] for before, token in pairwise(tokens))]
    opens = [
        not at or tokens[at - 1].text in ".?!" or "\n" in gaps[at] for at in range(len(tokens))
    ]
    shouted = is_shouted(tokens)
    known = [
        (is_everyday(token.text) or folded(token.text) in vocabulary)
        # US is not "us".
        and (shouted or not token.text.isupper() or token.text in ("I", "A", "OK"))
        for token in tokens
    ]
    fixed = _in_names(tokens, opens, known)
    covered = bytearray(len(line))
    for start, end in fact_spans(line) + [quoted.span() for quoted in _QUOTED.finditer(line)]:
        covered[start:end] = b"\1" * (end - start)
    telling = [
        any(covered[token.start : token.end]) or folded(token.text) in _TELLING for token in tokens
    ]
    timely = _in_times(tokens, telling)
    pieces = []
    for at, token in enumerate(tokens):
        stays = fixed[at] or at in timely
        pieces.append(Piece(gaps[at], token.text, opens[at], stays, known[at] and not stays))
    return pieces


def joined(pieces: Sequence[Piece]) -> str:
    return "".join(piece.gap + piece.text for piece in pieces).strip()


def _in_times(tokens: Sequence[LineToken], telling: Sequence[bool]) -> set[int]:
    """The places of the facts, and of the words that join them into a date or time."""
    words = [folded(token.text) for token in tokens]
    solid = [told or bool(_TIME_WORD.fullmatch(w)) for told, w in zip(telling, words, strict=True)]
    places: set[int] = set()
    for _, run in groupby(range(len(words)), lambda at: solid[at] or words[at] in _INSIDE_TIMES):
        ends = [at for at in run if solid[at]]
        if any(telling[at] for at in ends):
            first = ends[0] - (words[max(ends[0] - 1, 0)] == "the" and ends[0] > 0)
            places.update(range(first, ends[-1] + 1))
    return places


def _in_names(
    tokens: Sequence[LineToken], opens: Sequence[bool], known: Sequence[bool]
) -> list[bool]:
    """Capitalised words that do not just start a sentence, and the small words between them."""
    words = [folded(token.text) for token in tokens]
    capital = [
        token.text[0].isupper() and not token.text.isupper() and not word.startswith("i'")
        for token, word in zip(tokens, words, strict=True)
    ]
    capital += [False] * 3
    named = [False] * len(tokens)
    in_title = False
    for at, word in enumerate(words):
        linked = capital[at + 1] and not opens[at + 1]
        introduced = capital[at] and _NAMING.search(" ".join(words[max(at - 3, 0) : at]))
        in_title = bool(introduced) or (in_title and word[0].isalnum() and word not in _CLAUSES)
        if in_title:
            named[at] = True
        elif capital[at]:
            named[at] = not opens[at] or (linked and not _OPENERS.fullmatch(word))
        elif at > 1 and named[at - 2] and words[at - 1] == "," and tokens[at].text.isupper():
            named[at] = len(word) > 1  # A state or a country, after its town.
        elif at and named[at - 1] and word in _INSIDE_NAMES:
            named[at] = linked or (capital[at + 2] and words[at + 1] in _INSIDE_NAMES)
        elif at + 1 < len(tokens) and word == "new":
            # Place names that are typed in lower case often start so.
            named[at] = words[at + 1].isalpha() and not known[at + 1]
    return named
