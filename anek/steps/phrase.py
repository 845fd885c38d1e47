"""Splits a step into the words that say what to do and the quoted text to do it with."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

# Each stands among the words for something else. No typed word can look like one.
QUOTED = "<quoted>"
DOC_STRING = "<doc string>"
TABLE = "<table>"

Words = tuple[str, ...]

_DOUBLE = '"“”„'
_SINGLE = "'‘’‚"
# A pair of quotes inside the text opens after a space and closes before one. That tells
# `"say "hi" now"`, which is one text, from `"a" and "b"`, which is two.
_INNER_PAIR = (
    rf"(?<=[\s(\[{{:=,{_DOUBLE}])[{_DOUBLE}](?![\s,])[^{_DOUBLE}]*+(?<=\S)[{_DOUBLE}](?!\w)"
)
_QUOTE_OR_COMMENT = re.compile(
    rf"[{_DOUBLE}]((?:[^{_DOUBLE}\\]++|\\[{_DOUBLE}]|\\|{_INNER_PAIR})*)[{_DOUBLE}]"
    rf"|(?<!\w)[{_SINGLE}]((?>(?:[^{_SINGLE}]++|(?<=\w)[{_SINGLE}](?=\w))*))[{_SINGLE}]"
    r"|«\s?([^«»]*?)\s?»|「([^「」]*)」|`([^`]*)`"
    r"|(?<=\s)#(?!\d).*"
)
_ESCAPED_QUOTE = re.compile(rf"\\([{_DOUBLE}])")
_WORD = re.compile(r"(?<![\w.])-?\.\d+|(?:(?<!\w)-)?\d+(?:[.,]\d+)*|[^\W\d]+(?:'\w+)?|[^\s,:;.]")
_CONTRACTED_NOT = re.compile(r"\b(should|must|does|do|is|has)n'?t\b")
_PLAIN = str.maketrans("’‘´", "'''", "\u200b\u200e\u200f\u2060\ufeff")


class Stretch(NamedTuple):
    text: str
    quoted: bool


class Phrase(NamedTuple):
    words: tuple[str, ...]
    quotes: tuple[str, ...]
    """The text behind each QUOTED among the words."""


def split_quotes(text: str) -> list[Stretch]:
    """What is inside and outside quotes, in order, without a trailing `# comment`."""
    parts, at = [], 0
    for found in _QUOTE_OR_COMMENT.finditer(text):
        parts.append(Stretch(text[at : found.start()], quoted=False))
        at = found.end()
        if found.lastindex:
            inside = found[found.lastindex]
            if found.lastindex == 1 and "\\" in inside:
                inside = _ESCAPED_QUOTE.sub(r"\1", inside)
            parts.append(Stretch(inside, quoted=True))
    return [*parts, Stretch(text[at:], quoted=False)]


@lru_cache(maxsize=2048)
def split_words(text: str) -> tuple[str, ...]:
    """One spelling for each word, whatever its case, spacing and punctuation."""
    return tuple(_WORD.findall(_CONTRACTED_NOT.sub(r"\1 not", text.lower().translate(_PLAIN))))


def join_parts(parts: Iterable[Stretch]) -> Phrase:
    words: list[str] = []
    quotes: list[str] = []
    for text, quoted in parts:
        if quoted:
            words.append(QUOTED)
            quotes.append(text)
        else:
            words += split_words(text)
    return Phrase(tuple(words), tuple(quotes))


def read_phrase(text: str) -> Phrase:
    return join_parts(split_quotes(text))
