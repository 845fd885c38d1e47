"""Decides which messages a suite's lines speak to.

No fixed likeness will do: in one bank's log, unrelated requests are as alike as related ones are
in a shop's. So a message's best match is measured against what chance gives in this very log.
"""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np

from anek.logs.embeddings import Matrix
from anek.logs.likeness import Indexes, Likeness

WEIGHTS = (14.87, -1.04, -0.14)
"""Of the terms of `evidence`. benchmarks/logs/held_out.py fits them, and tries them held out."""
DOUBT = 1.25
"""How far the log odds can be off on a new bot, for all of its messages alike."""
# In a log about one thing only, every message is like every other, and that is no chance.
_HIGHEST_BACKGROUND = 0.3
_LEAST_MARGIN = 0.18
_SAME_REQUEST = 0.8
_RELATED = 0.45


class Covering(NamedTuple):
    """For each message."""

    log_odds: Matrix
    """That a line asks the same thing. Above 0, the message is covered."""
    line: Indexes
    """The likest line."""
    asked: set[int]
    """The lines that some message is close to, or that are among a covered one's likest."""


def evidence(likeness: Likeness) -> Matrix:
    """For each message: how far its best match stands out, how many lines had a chance to match,
    and 1."""
    best = np.concatenate([block.max(axis=1) for block in likeness.to_lines()])
    background = likeness.neighbourhood.background.clip(max=_HIGHEST_BACKGROUND)
    margin = likeness.smoothed(best - background)
    terms = (margin, log(10 + len(likeness.lines)), 1)
    return np.stack(np.broadcast_arrays(*terms), axis=1)


def weighed(terms: Matrix, weights: Sequence[float]) -> Matrix:
    """Log odds. However small the suite and the log, a match must stand out somewhat."""
    odds: Matrix = np.minimum(terms @ np.array(weights), weights[0] * (terms[:, 0] - _LEAST_MARGIN))
    return odds


def cover(likeness: Likeness) -> Covering:
    count = len(likeness.messages)
    if not likeness.lines:
        return Covering(np.full(count, -np.inf, np.float32), np.zeros(count, np.intp), set())
    log_odds = weighed(evidence(likeness), WEIGHTS)
    lines, asked, done = [], set(), 0
    for block in likeness.to_lines():
        best, odds = block.max(axis=1), log_odds[done : done + len(block)]
        odds[best >= _SAME_REQUEST] = odds[best >= _SAME_REQUEST].clip(min=2 * DOUBT)
        near = (block >= 0.75 * best[:, None]) & (odds > 0)[:, None] | (block >= _RELATED)
        asked.update(np.flatnonzero(near.any(axis=0)).tolist())
        lines.append(block.argmax(axis=1))
        done += len(block)
    return Covering(log_odds, np.concatenate(lines), asked)
