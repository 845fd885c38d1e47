"""Puts a persona's opening and closing around a line, where a person would."""

import re
from collections.abc import Sequence
from functools import lru_cache

from anek.voice.ordinary import Piece, joined
from anek.voice.tokens import folded

_GREETING = re.compile(r"(?:hi|hey+|hello|dear|good (?:morning|day|afternoon|evening))\b")
_ANSWER = re.compile(
    r"(?:yes|yeah|yep|no(?= ?(?:[,.!]|thank|that|i\b|$))|nope|ok|okay|sure|thanks?|bye|great"
    r"|perfect|alright|actually|also|and|but|then|sounds|it(?: i|')s|that(?: i|')s|that works)\b"
)
_COURTESIES = (
    re.compile(r"\b(?:please|pls|plz|kindly|por favor|possibly)\b"),
    re.compile(r"\b(?:thanks?|ty|thx|gracias|grateful|obliged)\b"),
)
_LONGEST_SHORT_ANSWER = 3


def ends_to_pad(line: str) -> tuple[bool, bool]:
    """Nobody greets twice or in the middle of a chat, or signs off a bare "yes"."""
    text = folded(line.strip())
    answers = bool(_ANSWER.match(text))
    is_short = len(text.split()) <= _LONGEST_SHORT_ANSWER
    return not answers and not _GREETING.match(text), not (answers and is_short)


@lru_cache(maxsize=1024)
def courtesies(text: str) -> frozenset[int]:
    """Which kinds the text holds. A line gets one "please" and one "thanks" at most."""
    return frozenset(kind for kind, words in enumerate(_COURTESIES) if words.search(folded(text)))


def padded(pieces: Sequence[Piece], before: str, after: str) -> str:
    line, first, last = joined(pieces), pieces[0], pieces[-1]
    is_plain = (first.ordinary or first.swapped) and not re.match(r"I\b", line)
    if before.endswith(",") and is_plain and not line[1:2].isupper():
        line = line[0].lower() + line[1:]
    # A full stop would run on into an address or a block of text.
    joint = "\n" if "\n" in line or (re.search("[@/]", last.text) and last.fixed) else " "
    if after[:1].isupper() and joint == " " and re.match(r"[\w%}]", line[-1]):
        line += "."
    return f"{before} {line}{joint}{after}".strip()


def is_said(words: str, line: str) -> bool:
    bare, text = folded(words).strip(".,!?"), folded(line)
    return bare in text and bool(re.search(rf"(?<!\w){re.escape(bare)}(?!\w)", text))
