"""The ways in which providers count requests. Each `allows(now)` takes or refuses one."""

from collections import deque


class Bucket:
    def __init__(self, rate, size):
        self.rate, self.size, self.tokens, self.at = rate, size, size, 0

    def allows(self, now):
        self.tokens, self.at = min(self.size, self.tokens + (now - self.at) * self.rate), now
        taken = self.tokens >= 1
        self.tokens -= taken
        return taken


class FixedWindow:
    def __init__(self, most, seconds=1):
        self.most, self.seconds, self.window, self.taken = most, seconds, None, 0

    def allows(self, now):
        if now // self.seconds != self.window:
            self.window, self.taken = now // self.seconds, 0
        self.taken += 1
        return self.taken <= self.most


class SlidingWindow:
    def __init__(self, most, seconds=1):
        self.most, self.seconds, self.taken = most, seconds, deque()

    def allows(self, now):
        while self.taken and self.taken[0] <= now - self.seconds:
            self.taken.popleft()
        if taken := len(self.taken) < self.most:
            self.taken.append(now)
        return taken


TWENTY_A_SECOND = {
    "fixed window": lambda: FixedWindow(20),
    "sliding window": lambda: SlidingWindow(20),
    "bucket of 20": lambda: Bucket(20, 20),
    "bucket of 5": lambda: Bucket(20, 5),
}
