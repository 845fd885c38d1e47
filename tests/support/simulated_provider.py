"""A provider on a simulated clock, so that minutes of queueing take no time and never flake."""

import asyncio
import random
import selectors

import httpx

from anek.config.loading import load_settings
from anek.llm.billing import Bill
from anek.llm.budget import Budget
from anek.llm.failures import read_body
from anek.llm.protocol import ModelMessage, Request
from anek.llm.retries import Caller
from anek.llm.routes import find_route
from anek.llm.throttle import Throttle
from anek.llm.wire import ModelAnswer


class _Clock(selectors.DefaultSelector):
    now = 1000.0

    def select(self, timeout=None):
        assert timeout is not None, "nothing is left that could wake the loop"
        self.now += max(timeout, 0.0001)
        return []


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._clock = _Clock()
        super().__init__(self._clock)

    def time(self):
        return self._clock.now


def simulate(coroutine):
    with asyncio.Runner(loop_factory=_Loop) as runner:
        return runner.run(coroutine)


class Provider:
    """`await serve(now)` gives a status, or a status and headers. It stands in for a wire."""

    def __init__(self, serve, *, most=None, patience=180, network=0.005):
        self.serve, self.network = serve, network
        self.sent, self.at_once, self.most_at_once, self.seconds = [], 0, 0, 0
        self._random = random.Random(1)
        self._route = route = find_route(load_settings(), "ollama/simulated", ("model",))
        self.caller = Caller(route, self, Throttle(most, patience))

    def run(self, calls, *, workers=None):
        """What each call gave or raised. `workers` bounds how many are asked for at once."""
        return simulate(self._run(calls, asyncio.Semaphore(workers or calls)))

    async def call(self):
        request = Request("", [ModelMessage("user", "hi")], 10)
        return await self.caller.call(request, Bill(Budget(None), self._route, request, "", ""))

    async def _run(self, calls, workers):
        async def one():
            async with workers:
                return await self.call()

        loop = asyncio.get_running_loop()
        started = loop.time()
        results = await asyncio.gather(*(one() for _ in range(calls)), return_exceptions=True)
        self.seconds = loop.time() - started
        return results

    async def send(self, request, dialect):
        loop = asyncio.get_running_loop()
        self.sent.append(loop.time())
        self.at_once += 1
        self.most_at_once = max(self.most_at_once, self.at_once)
        try:
            await asyncio.sleep(self.network * self._random.uniform(0.5, 1.5))
            served = await self.serve(loop.time())
            await asyncio.sleep(self.network)
        finally:
            self.at_once -= 1
        status, headers = served if isinstance(served, tuple) else (served, {})
        return await read_body(httpx.Response(status, headers=headers, json={}))

    def tokens(self, usage):
        return None

    def read(self, body, dialect):
        return ModelAnswer(ModelMessage("assistant", "ok"), "end")


def limited(limit, *, latency=0, headers=None):
    async def serve(now):
        if not limit.allows(now):
            return 429, headers or {}
        await asyncio.sleep(latency)
        return 200

    return serve
