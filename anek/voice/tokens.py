"""Splits a line into tokens, and gives each a letter that says what part of a fact it could be."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

# Scripts that put no space between words are left out, so that an id among them stands alone.
_LETTER = r"[^\W\u0e00-\u0eff\u2e80-\ud7ff\uf900-\ufaff]"
_SIGNS = "$¢£¥\u20a0-\u20c0"
_JOINER = r"(?:[-/+_]|\.(?![A-Z][a-z]|I\b)|(?<=\d)[,:](?=\d)|(?<=[^\W\d])['’](?=[^\W\d]))"
_TOKEN = re.compile(
    rf"""
    (?P<address>
        \{{\{{[^{{}}\n]{{1,100}}\}}\}}
      | (?i:(?:https?|ftp)://|www\.)[^\s<>"“”`]*[^\s<>"“”`.,;:!?'’)\]}}*]
      | {_LETTER}(?:{_LETTER}|[.+%'-]){{0,63}}+@{_LETTER}++(?:[.-]{_LETTER}++)++
    )
    | (?i:[ap]\.m\b\.?|o['’"` ]clock) | (?<!\S)[<:]3(?![\w.,])
    | (?:(?<!\S)[-+](?=[{_SIGNS}\d]))?
      (?:[A-Z]{{0,2}}[{_SIGNS}]\.?(?=\d)|[\#@]|(?<!\S)\.(?=\d))?
      {_LETTER}++(?:{_JOINER}{_LETTER}++)*+ (?:(?<=\d)[%{_SIGNS}])?
    | \S
    """,
    re.VERBOSE,
)

_WORDS = {
    "W": "zero two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty "
    "ninety hundred thousand million billion lakh lakhs crore crores dozen",
    "1": "one",
    "o": "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth "
    "thirtieth",
    "c": "dollar dollars buck bucks cent cents euro euros pound pounds quid pence rupee rupees "
    "peso pesos yen yuan franc francs percent usd eur gbp inr jpy cad aud chf mxn cny brl rs",
    "M": "january february april june july august september october november december "
    "feb apr aug sept oct nov",
    "m": "march may jan mar jun jul sep dec",
    "D": "monday tuesday wednesday thursday friday saturday sunday",
    "R": "tomorrow yesterday",
    "r": "today tonight noon midnight",
    "l": "later earlier",
    "n": "next last this coming",
    "U": "day days week weeks weekend month months year years",
    "u": "seconds minute minutes mins hour hours hrs nights",
    "P": "morning afternoon evening night",
    "p": "am pm a.m a.m. p.m p.m. o'clock o\"clock o`clock oclock",
    "h": "half quarter",
    "b": "past to after before",
    "t": "the",
    "f": "of",
    "i": "in at",
    "a": "and",
    "A": "a an",
    "g": "ago",
    ",": ",",
}
_KIND_OF_WORD = {word: kind for kind, words in _WORDS.items() for word in words.split()}
_KIND_OF_WORD["o clock"] = "p"
_SHAPES = re.compile(
    rf"""
      (?P<N>[-+]?[\d.,]*\d)
    | (?P<O>\d\d?(?i:st|nd|rd|th))
    | (?P<T>\d\d?:\d\d(?::\d\d)?(?i:[ap]m)?|\d\d?(?:\.\d\d)?(?i:[ap]m))
    | (?P<c>[%{_SIGNS}])
    | (?P<S>.*[%{_SIGNS}].*)
    | (?P<x>[<:]3)
    | (?P<I>.*\d.*|[@_]\w+|.+_.+|[\w.-]+\.(?:com|org|net|io|co|ai|app|dev|edu|gov|uk|de|in)(?:/.*)?)
    | (?P<K>[A-Z]{{5,}}|[A-Z]{{2,}}(?:-[A-Z]{{2,}})+)
    """,
    re.VERBOSE,
)
_ENDINGS = ("s", "es", "d", "ed", "ing", "ly", "'s")


class LineToken(NamedTuple):
    text: str
    start: int
    end: int
    kind: str
    """A key of _WORDS or a group of _SHAPES; E for an address or {{name}}; else x."""


@lru_cache(maxsize=64)
def tokenise(line: str) -> Sequence[LineToken]:
    return [
        LineToken(found[0], *found.span(), "E" if found["address"] else _kind_of(found[0]))
        for found in _TOKEN.finditer(line)
    ]


def is_shouted(tokens: Sequence[LineToken]) -> bool:
    """A line that is all capitals, where capitals do not mark a code or a name."""
    words = [token.text for token in tokens if token.text.isalpha()]
    return all(map(str.isupper, words)) and sum(map(is_everyday, words)) > 1


def folded(text: str) -> str:
    return text.lower().replace("’", "'")


@lru_cache(maxsize=20_000)
def is_everyday(word: str) -> bool:
    """Whether it is a common English word, and so neither a name nor a code."""
    known = _everyday_words()
    return all(
        part in known
        or any(
            part.endswith(ending) and (stem := part[: -len(ending)]) and {stem, f"{stem}e"} & known
            for ending in _ENDINGS
            if len(part) > len(ending) + 2
        )
        for part in folded(word).split("-")
    )


@cache
def _everyday_words() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("everyday_words.txt").read_text("utf-8").split())


@lru_cache(maxsize=20_000)
def _kind_of(text: str) -> str:
    word = folded(text).removesuffix("'s")
    parts = [_KIND_OF_WORD.get(part, "x") for part in word.split("-")]
    if len(parts) == 1 and parts != ["x"]:
        return parts[0]
    if len(parts) == 2 and parts[0] == "W" and parts[1] in "W1o":
        return "o" if parts[1] == "o" else "W"
    shape = _SHAPES.fullmatch(text)
    kind = (shape and shape.lastgroup) or "x"
    return "x" if kind == "K" and is_everyday(text) else kind
