"""How alike a log's messages are to each other, and to the lines of a suite."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer

from anek.logs.embeddings import Embedder, Matrix

Indexes = NDArray[np.intp]
# Spelling tells what the model has never seen: product names, shorthand and typos.
_SPELLING_WEIGHT = 0.3
_CELLS_AT_ONCE = 2_000_000
_VALUE = re.compile(r"(?<![!-~])[!-~]*(?:\d{4}|\w@\w)[!-~]*")


def gist(text: str) -> str:
    """What is compared. Messages that differ only in an id or an email ask the same."""
    return _VALUE.sub(lambda value: "me@mail.com" if "@" in value[0] else "12345", text[:400])


class Neighbourhood(NamedTuple):
    """For each message."""

    nearest: Indexes
    """The other messages that are most like it, the likest first."""
    likeness: Matrix
    """To each of those."""
    background: Matrix
    """Its mean likeness to the whole log."""


class Likeness:
    """From 0 for unrelated texts to 1 for the same. `messages` and `lines` hold no repeats."""

    def __init__(self, embedder: Embedder, messages: Sequence[str], lines: Sequence[str]) -> None:
        self.messages, self.lines = messages, lines
        asked, said = [*map(gist, messages)], [*map(gist, lines)]
        self.vectors, self._line_vectors = embedder.embed(asked), embedder.embed(said)
        spelling = TfidfVectorizer(
            analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True, dtype=np.float32
        ).fit_transform([*asked, *said])
        self._spelling, self._line_spelling = spelling[: len(messages)], spelling[len(messages) :]

    def to_lines(self) -> Iterator[Matrix]:
        """A row for each message and a column for each line, a block of rows at a time."""
        return _blocks(self.vectors, self._spelling, self._line_vectors, self._line_spelling)

    def from_lines(self) -> Iterator[Matrix]:
        """For each line, its likeness to every message."""
        blocks = _blocks(self._line_vectors, self._line_spelling, self.vectors, self._spelling)
        return (row for block in blocks for row in block)

    @cached_property
    def neighbourhood(self) -> Neighbourhood:
        count = len(self.messages)
        wanted = min(count - 1, max(5, round(count**0.5 / 2)))
        parts, done = [], 0
        for block in _blocks(self.vectors, self._spelling, self.vectors, self._spelling):
            background = (block.sum(axis=1) - 1) / max(count - 1, 1)
            np.fill_diagonal(block[:, done:], -1)
            nearest = np.argsort(-block, axis=1)[:, :wanted].copy()
            parts.append((nearest, np.take_along_axis(block, nearest, axis=1).clip(0), background))
            done += len(block)
        return Neighbourhood(*map(np.concatenate, zip(*parts, strict=True)))

    def smoothed(self, values: Matrix) -> Matrix:
        """Each message's value blended with those of its neighbours, which ask much the same."""
        nearest, likeness, _ = self.neighbourhood
        weights = likeness**3
        blend: Matrix = (values + (weights * values[nearest]).sum(axis=1)) / (1 + weights.sum(1))
        return blend


def _blocks(
    vectors: Matrix, spelling: Any, others: Matrix, their_spelling: Any
) -> Iterator[Matrix]:
    step = max(1, _CELLS_AT_ONCE // max(len(others), 1))
    transposed = their_spelling.T.tocsr()
    for start in range(0, len(vectors), step):
        rows = slice(start, start + step)
        spelled = (spelling[rows] @ transposed).toarray()
        yield (1 - _SPELLING_WEIGHT) * (vectors[rows] @ others.T) + _SPELLING_WEIGHT * spelled
