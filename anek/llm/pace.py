"""Learns how fast a provider takes calls, from the calls that it turns away.

A round is a stretch of sending that ends in a 429 and a pause for everyone. The next round opens
with a burst as large as the last one that was taken, which is what a limit per window allows. Then
it trickles at the rate last seen, and speeds up, which is what a bucket that refills allows.
"""

import math
from collections import deque

MAX_PAUSE_SECONDS = 120
# The pause doubles with each round in which nothing is taken. These make 63 s with no Retry-After.
_BARREN_ROUNDS = 6
_FIRST_PAUSE = 1.0
# Five of these, doubling, outlast a limit per second whose Retry-After is rounded down to 0.
_LEAST_FIRST_PAUSE = 0.033
# A provider that has answered before may have a limit per minute, whatever its Retry-After says.
_LONGEST_WINDOW = 62
# The seconds in which the rate doubles: soon after a guess from a burst, late after a measured one.
_AFTER_A_BURST = 1.0
_AFTER_A_TRICKLE = 45.0
_MARGIN = 0.95


class Pace:
    def __init__(self) -> None:
        self._paused_until: float | None = None
        self._opened = math.inf
        self._sent: deque[float] = deque()
        """When each call of the latest second of sending left, less those turned away."""
        self._last_sent = 0.0
        self._last_answer = -math.inf
        self._barren = 0
        self._burst = self._tokens = self._rate = math.inf
        self._burst_left = 0.0
        self._doubles_in = _AFTER_A_BURST
        self._refilled = 0.0

    def delay(self, now: float) -> float:
        """Seconds until it is worth asking again; 0 when a call may leave now."""
        if self._paused_until is not None:
            if now < self._paused_until:
                return self._paused_until - now
            self._open_round(now)
        if self._rate == math.inf:
            return 0
        if self._burst_left:
            # Nothing accrues yet: a slow burst would earn one call too many, round after round.
            self._refilled = now
            return 0
        rate = self._rate * (1 + ((now - self._opened) / self._doubles_in) ** 3)
        self._tokens = min(self._burst, self._tokens + (now - self._refilled) * rate)
        self._refilled = now
        return 0 if self._tokens > 0.999 else (1 - self._tokens) / rate

    def sent(self, now: float) -> None:
        self._opened, self._last_sent = min(self._opened, now), now
        if self._burst_left:
            self._burst_left -= 1
        else:
            self._tokens -= 1
        self._sent.append(now)
        while self._sent[0] <= now - 1:
            self._sent.popleft()

    def answered(self, now: float) -> None:
        self._barren, self._last_answer = 0, now

    def turned_away(self, sent_at: float, now: float, wait: float | None, *, alone: bool) -> bool:
        """Pauses everyone. False when the provider has taken nothing for too long to go on."""
        if sent_at in self._sent:
            self._sent.remove(sent_at)
        if alone and self._barren >= _BARREN_ROUNDS and now - self._last_answer > _LONGEST_WINDOW:
            self._barren = 0
            return False
        backoff = 2 ** min(self._barren, 16) if alone else 1
        if wait is None:
            until = sent_at + _FIRST_PAUSE * min(backoff, 32)
        else:
            until = now + min(max(wait, min(_LEAST_FIRST_PAUSE * backoff, 32)), MAX_PAUSE_SECONDS)
        self._paused_until = max(until, self._paused_until or 0)
        return True

    def _open_round(self, now: float) -> None:
        taken = sum(moment >= self._opened for moment in self._sent)
        self._barren = 0 if taken else self._barren + 1
        if taken or self._rate == math.inf:
            trickled = self._last_sent - self._opened > 1
            self._burst = max(1, min(self._burst, taken) // 2 if trickled else taken)
            self._rate = max(1, _MARGIN * len(self._sent))
            self._doubles_in = _AFTER_A_TRICKLE if trickled else _AFTER_A_BURST
        # Until something is taken again, one call finds out for all.
        self._burst_left, self._tokens = self._burst if taken else 1, 0
        self._opened = self._refilled = now
        self._paused_until = None
