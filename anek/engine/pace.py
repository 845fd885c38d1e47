"""Finds how many conversations an agent takes at once before its replies slow down.

A development bot may serve one request at a time, and our own queue must not fail it.
"""

from bisect import bisect_left, bisect_right
from collections import deque
from dataclasses import dataclass, field
from itertools import pairwise
from math import sqrt
from statistics import median_high, median_low

WIDTHS = (1, 2, 4, 7, 10)
_REPLIES_TO_DECIDE = 3
_REPLIES_REMEMBERED = 30
_REPLIES_ALONE_AGAIN = 15
# Up to this many times the usual latency, work on one request explains a wait.
_NEAR_USUAL = 1.5


@dataclass(eq=False)
class Sending:
    """One request that is at the agent. Times are in milliseconds."""

    at: float
    position: int
    """Its place in the agent's queue, if there is one: 1 if no other request was ahead of it."""
    alone: bool
    answered_meanwhile: list[tuple[float, float]] = field(default_factory=list)
    """When each other request was sent and answered."""

    def same_moment_ms(self, now: float) -> float:
        """Requests that are sent within this time of each other may arrive in either order."""
        return (now - self.at) / self.position / 2


class Pace:
    """`limit_ms` is the tightest time limit that the agent's replies must meet."""

    def __init__(self, limit_ms: float) -> None:
        self._limit_ms = limit_ms
        self._level = 0
        self._replies_at_level = 0
        self._open: list[Sending] = []
        self._latencies = [deque[float](maxlen=_REPLIES_REMEMBERED) for _ in WIDTHS]
        self._shares = deque[float](maxlen=_REPLIES_REMEMBERED)
        """What each reply cost the agent, supposing that it waited for all before it."""

    @property
    def width(self) -> int:
        return WIDTHS[self._level]

    def send(self, now: float) -> Sending:
        for other in self._open:
            other.alone = False
        self._open.append(Sending(now, len(self._open) + 1, alone=not self._open))
        return self._open[-1]

    def finish(self, sending: Sending, now: float, *, busy: bool, timed_out: bool) -> float:
        """How long the request waited on others of ours. `busy`: others wait for a slot."""
        self._open.remove(sending)
        for other in () if timed_out else self._open:
            other.answered_meanwhile.append((sending.at, now))
        latency = now - sending.at
        self._correct_position(sending, now, timed_out)
        level = min(bisect_left(WIDTHS, sending.position), len(WIDTHS) - 1)
        self._shares.append(latency / sending.position)
        if level or sending.alone:
            self._latencies[level].append(latency)
            self._replies_at_level += busy and level == self._level
        queued = self._queued_ms(sending, level, now, timed_out)
        cost_the_limit = latency - queued < self._limit_ms <= latency
        self._adjust(back_off=cost_the_limit and level == self._level)
        return queued

    @property
    def _usual_ms(self) -> float:
        """What a reply takes alone. 0 until one has come."""
        return median_low(self._latencies[0] or [0])

    def _correct_position(self, sending: Sending, now: float, timed_out: bool) -> None:
        """Requests that were sent together may be served in any order, or all at once."""
        moment = sending.same_moment_ms(now)
        together = [other for other in self._open if abs(other.at - sending.at) < moment]
        for other in () if timed_out else together:
            if other.position < sending.position:
                other.position += 1
                sending.position -= 1
        if together and (usual := self._usual_ms):
            last = max(other.position for other in together)
            sending.position = max(sending.position, min(round((now - sending.at) / usual), last))

    def _adjust(self, *, back_off: bool) -> None:
        # Even an agent that serves one at a time, and lets one request jump its queue, keeps the
        # limit at this width. The first few replies may be its quickest, so they count for less.
        doubt = max(1.25, 4 / len(self._shares))
        safe = bisect_right(WIDTHS, self._limit_ms / (doubt * max(*self._shares, 0.001)) - 1) - 1
        level = self._level
        if back_off:
            level -= 1
        elif self._replies_at_level >= _REPLIES_TO_DECIDE:
            self._replies_at_level = 0
            level += -1 if self._has_slowed(level) else 1
        level = min(max(level, safe, 0), len(WIDTHS) - 1)
        if level != self._level:
            # A try of too wide a load may cost trials, so the next is put off.
            put_off = _REPLIES_REMEMBERED if back_off else 0 if level else _REPLIES_ALONE_AGAIN
            self._level, self._replies_at_level = level, -put_off

    def _has_slowed(self, level: int) -> bool:
        """Whether replies are nearer to growing with the load than to staying as they were."""
        lower = next((below for below in reversed(range(level)) if self._latencies[below]), None)
        if lower is None or not self._latencies[level]:
            return False
        growth = sqrt(WIDTHS[level] / WIDTHS[lower])
        return median_high(self._latencies[level]) > growth * median_low(self._latencies[lower])

    def _queued_ms(self, sending: Sending, level: int, now: float, timed_out: bool) -> float:
        """In a queue, work on a request starts as another one is answered."""
        if not (usual := self._usual_ms):
            return 0
        answers = [answered for _, answered in sending.answered_meanwhile]
        later = sending.at + sending.same_moment_ms(now)
        if any(sent > later for sent, _ in sending.answered_meanwhile):
            # Later requests went first. It was slow by itself, unless all were served one by one.
            served = pairwise(answers if timed_out else [*answers, now])
            if not all(0.75 * usual < end - start < _NEAR_USUAL * usual for start, end in served):
                return 0
        elif not self._has_slowed(level):
            return 0
        if timed_out:
            starts = [answered for answered in answers if now - answered < 2 * usual]
        else:
            starts = [answered for answered in answers if now - answered > usual / 2]
        own = now - max(starts, default=sending.at)
        # An agent may also work on several by turns, and answer them together.
        share = own / max(1, sending.position - len(starts))
        return now - sending.at - (share if share < _NEAR_USUAL * usual else own)
