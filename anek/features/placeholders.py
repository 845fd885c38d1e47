"""Fills a step's <placeholders> from one row.

The step is cut into words and quoted text first, and each value then goes into its place once. So
a value that holds quotes, or <another> column's name, is only ever text.
"""

import re
from collections.abc import Callable, Iterator, Mapping

from anek.datasets import column_key
from anek.features.parsing import WrittenStep
from anek.steps.phrase import Phrase, Stretch, join_parts, split_quotes
from anek.steps.registry import Table

_PLACEHOLDER = re.compile(r"(?<!\?P)(?<!\(\?)(\\?)<([^<>\n]{1,200})>")
_LIKE_A_NAME = re.compile(r"\w(?:[\w .-]*\w)?")
_OWN_WORDS = re.compile(r"""["“'].*["”']|-?[\d.,]+|true|false|null""", re.DOTALL)

# Whether a value outside quotes is the step's text, given the value and whether it ends the step.
IsText = Callable[[str, bool], bool]
_READINGS: tuple[IsText, ...] = (
    lambda value, last: not _OWN_WORDS.fullmatch(value),
    lambda value, last: False,
    lambda value, last: last,
    lambda value, last: True,
)


class Template:
    def __init__(self, step: WrittenStep) -> None:
        self.step = step
        self.parts = split_quotes(step.text)
        self.phrase = join_parts(self.parts)
        cells = [cell for row in step.table or () for cell in row]
        texts = [*(part.text for part in self.parts), step.doc_string or "", *cells]
        self.written = "\n".join(texts)
        found = [each for text in texts if "<" in text for each in _PLACEHOLDER.findall(text)]
        self.varies = bool(found)
        self.names: list[str] = [name for escaped, name in found if not escaped]
        self._unquoted = any(not quoted and "<" in text for text, quoted in self.parts)

    @property
    def required(self) -> list[str]:
        """`<a href="x">` and `</b>` are text, unless a column has that very name."""
        return [name for name in self.names if _LIKE_A_NAME.fullmatch(name)]

    def phrases(self, row: Mapping[str, str]) -> Iterator[Phrase]:
        """The ways to read the step for this row, the likeliest first."""
        if not self._unquoted:
            yield Phrase(self.phrase.words, tuple(fill(text, row) for text in self.phrase.quotes))
            return
        for is_text in _READINGS:
            yield join_parts(self._filled_parts(row, is_text))

    def _filled_parts(self, row: Mapping[str, str], is_text: IsText) -> Iterator[Stretch]:
        """Outside quotes, a value is either the step's text or some of its words."""
        for text, quoted in self.parts:
            if quoted:
                yield Stretch(fill(text, row), quoted=True)
                continue
            words, at = "", 0
            for found in _PLACEHOLDER.finditer(text):
                value = fill(found[0], row)
                words += text[at : found.start()]
                at = found.end()
                if is_text(value, not text[at:].strip(" .")):
                    yield from (*split_quotes(words), Stretch(value, quoted=True))
                    words = ""
                else:
                    words += value
            yield from split_quotes(words + text[at:])

    def attachments(self, row: Mapping[str, str]) -> tuple[str | None, Table | None]:
        doc_string, table = self.step.doc_string, self.step.table
        return (
            doc_string and fill(doc_string, row),
            table and [[fill(cell, row) for cell in cells] for cells in table],
        )


def fill(text: str, row: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        return found[0][1:] if found[1] else row.get(column_key(found[2]), found[0])

    if whole := _PLACEHOLDER.fullmatch(text):
        return value(whole)  # Not through sub(), so that a list stays a ListedText.
    return _PLACEHOLDER.sub(value, text) if "<" in text else text
