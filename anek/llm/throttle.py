"""The queue in front of one provider: how many calls are in flight, and when the next leaves."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from math import inf

from anek.llm.failures import CallFailed, Trouble

# Each call holds a socket, and macOS gives a process 256 files by default.
DEFAULT_IN_FLIGHT = 100
MAX_PAUSE_SECONDS = 120
# Calls a second. There is no limit until the provider first refuses a call.
_FIRST_RATE, _LEAST_RATE = 30, 1
_CUT_PER_PAUSE, _GAIN_PER_ANSWER = 0.7, 0.07
# With no Retry-After, six pauses that double make 63 s, which outlasts a limit per minute.
_MOST_FRUITLESS_PAUSES = 6
_LONGEST_WINDOW_SECONDS = 62
# A Retry-After of 0 is a wait of under a second, rounded down.
_LEAST_PAUSE_SECONDS = 0.033


class Throttle:
    """A 429 pauses every call and cuts the rate of sending. Each answer raises it a little."""

    def __init__(self, most_in_flight: int | None, timeout: float) -> None:
        self.answers = 0
        self._most_in_flight = most_in_flight or DEFAULT_IN_FLIGHT
        self._timeout = timeout
        self.slots = asyncio.Semaphore(self._most_in_flight)
        """A call keeps its slot over its retries, so newer calls cannot crowd it out."""
        self._queue = asyncio.Lock()
        self._in_flight = self._fruitless_pauses = 0
        self._rate = inf
        self._next_send = self._last_answer = self._last_cut = -inf
        self._given_up: str | None = None

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Holds one attempt, and slows down if that raises a CallFailed for the rate."""
        clock = asyncio.get_running_loop().time
        async with self._queue:
            # One call leaves for each pass of the loop, so a burst delays no agent's reply.
            await asyncio.sleep(0)
            while not self._given_up and (wait := self._next_send - clock()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(wait)
            if self._given_up:
                raise CallFailed(Trouble.GIVEN_UP, self._given_up)
            sent_at = clock()
            self._next_send = sent_at + 1 / self._rate
        self._in_flight += 1
        try:
            async with self._deadline():
                yield
        except CallFailed as failure:
            # From a server that does take other calls, a 503 means "not so many".
            if failure.cause is Trouble.BUSY and (self.answers or self._in_flight > 1):
                failure.cause = Trouble.RATE
            if failure.cause is Trouble.RATE:
                self._slow_down(failure, sent_at, clock())
            raise
        finally:
            self._in_flight -= 1
        self.answers, self._last_answer = self.answers + 1, clock()
        self._rate += _GAIN_PER_ANSWER
        self._fruitless_pauses = 0

    def _slow_down(self, failure: CallFailed, sent_at: float, now: float) -> None:
        # Calls that were in flight together count as one refusal. With no answer since the last
        # cut, it is time that the provider wants, and not a lower rate.
        if min(sent_at, self._last_answer) >= self._last_cut:
            cut = _FIRST_RATE if self._rate == inf else self._rate * _CUT_PER_PAUSE
            self._rate, self._last_cut = max(cut, _LEAST_RATE), now
        backoff = 1
        if self._in_flight == 1:
            is_hopeless = now - self._last_answer > _LONGEST_WINDOW_SECONDS
            if is_hopeless and self._fruitless_pauses >= _MOST_FRUITLESS_PAUSES:
                self._given_up = f"was given up, as it took no call: it {failure}"
            backoff = 2 ** min(self._fruitless_pauses, 10)
            self._fruitless_pauses += 1
        least = min(backoff * (1 if failure.wait is None else _LEAST_PAUSE_SECONDS), 32)
        pause = min(max(least, failure.wait or 0), MAX_PAUSE_SECONDS)
        self._next_send = max(self._next_send, now + pause)

    @asynccontextmanager
    async def _deadline(self) -> AsyncIterator[None]:
        """A call may wait in the server's own queue for as long as other calls are answered."""
        loop = asyncio.get_running_loop()
        # Once this many others are answered, the call is not queued but lost.
        overtaken_at = self.answers + 4 * self._most_in_flight
        timer: asyncio.TimerHandle

        def expire_or_extend() -> None:
            nonlocal timer
            due = self._last_answer + self._timeout
            if due > loop.time() and self.answers < overtaken_at:
                timer = loop.call_at(due, expire_or_extend)
            else:
                deadline.reschedule(loop.time())

        timer = loop.call_later(self._timeout, expire_or_extend)
        try:
            async with asyncio.timeout(None) as deadline:
                yield
        except TimeoutError:
            if not deadline.expired():
                raise
            raise CallFailed(Trouble.TIMEOUT, f"did not answer in {self._timeout:g} s") from None
        finally:
            timer.cancel()
