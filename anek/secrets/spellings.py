"""Plainer spellings of a text, each able to say where its characters stood in the original."""

import html
import re
from array import array
from bisect import bisect_right
from functools import cached_property
from itertools import compress, count
from urllib.parse import unquote

# Those of URLs, JSON, Python, Markdown and HTML, however many times each was applied.
_ESCAPE = re.compile(
    r"%(?:25)*[0-7][0-9a-fA-F]|%[c-fC-F][0-9a-fA-F](?:%[89abAB][0-9a-fA-F]){1,3}"
    r"|\\+(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrt]|(?!&#?\w{1,8};)[^\\a-zA-Z0-9]|)"
    r"|&(?:amp;)*#?\w{1,8};"
)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "": "\\"}
_IS_KEPT = bytes(byte < 128 and chr(byte).isalnum() for byte in range(256))
_DROPPED = bytes(byte for byte in range(256) if not _IS_KEPT[byte])


class Unescaped:
    """A text with each escape replaced by the character that it stands for."""

    def __init__(self, original: str) -> None:
        self._original = original
        may_differ = "%" in original or "\\" in original or "&" in original
        self.text = _ESCAPE.sub(_unescape, original) if may_differ else original

    def origin(self, position: int) -> int:
        ends, shifts = self._shifts
        return position + shifts[bisect_right(ends, position) - 1]

    @cached_property
    def _shifts(self) -> tuple[list[int], list[int]]:
        ends, shifts = [0], [0]
        for escape in _ESCAPE.finditer(self._original):
            shifts.append(shifts[-1] + len(escape[0]) - len(_unescape(escape)))
            ends.append(escape.end() - shifts[-1])
        return ends, shifts


class Skeleton:
    """The ASCII letters and digits of a text, in lower case."""

    def __init__(self, original: str) -> None:
        self._bytes = original.encode("ascii", "replace")
        self.text = self._bytes.translate(None, _DROPPED).decode().lower()

    @cached_property
    def origins(self) -> "array[int]":
        return array("L", compress(count(), self._bytes.translate(_IS_KEPT)))


def _unescape(match: re.Match[str]) -> str:
    escape = match[0]
    if escape[0] == "%":
        return unquote(re.sub("^%(25)*(?=..)", "%", escape))
    if escape[0] == "&":
        return html.unescape(re.sub("^&(amp;)*(?=.)", "&", escape))
    rest = escape.lstrip("\\")
    return chr(int(rest[1:], 16)) if len(rest) > 1 else _CONTROLS.get(rest, rest)
