"""Splits a line into words and marks, with each id, amount and address in one piece."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

CURRENCY_SIGNS = "$¢£¥\u20a0-\u20c0"
# Scripts that put no space between words are left out, so that an id among them stands alone.
_LETTER = r"[^\W\u0e00-\u0eff\u2e80-\ud7ff\uf900-\ufaff]"
_JOINER = r"(?:[-/+_]|\.(?![A-Z][a-z]|I\b)|(?<=\d)[,:](?=\d)|(?<=[^\W\d])['’](?=[^\W\d]))"
_TOKEN = re.compile(
    rf"""
    (?P<address>
        \{{\{{[^{{}}\n]{{1,100}}\}}\}}
      | (?i:(?:https?|ftp)://|www\.)[^\s<>"“”`\u2e80-\ud7ff\uff00-\uffef]*
        [^\s<>"“”`.,;:!?'’)\]}}*\u2e80-\ud7ff\uff00-\uffef]
      | {_LETTER}(?>(?:{_LETTER}|[.+%'-]){{0,63}})@{_LETTER}++(?>(?:[.-]{_LETTER}++)+)
    )
    | (?i:[ap]\.m\b\.?|o['’"` ]clock)
    | (?:(?<!\S)[-+](?=[{CURRENCY_SIGNS}\d]))?
      (?:[A-Z]{{0,2}}[{CURRENCY_SIGNS}]\.?(?=\d)|[\#@]|(?<!\S)\.(?=\d))?
      {_LETTER}++(?>(?:{_JOINER}{_LETTER}++)*) (?:(?<=\d)[%{CURRENCY_SIGNS}])?
    | \S
    """,
    re.VERBOSE,
)


class LineToken(NamedTuple):
    text: str
    start: int
    end: int
    is_address: bool
    """An email address, a URL or a {{name}}."""


@lru_cache(maxsize=64)
def tokenise(line: str) -> Sequence[LineToken]:
    return [
        LineToken(found[0], *found.span(), bool(found["address"]))
        for found in _TOKEN.finditer(line)
    ]


def folded(text: str) -> str:
    return text.lower().replace("’", "'")
