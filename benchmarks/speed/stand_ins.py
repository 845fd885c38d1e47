"""The agent and the model. Each has its own process, so that neither holds up the other."""

import json
import threading
import time
from collections import Counter
from contextlib import contextmanager, nullcontext
from multiprocessing.managers import BaseManager
from uuid import uuid4

from tests.support.judges import is_judge_call, judge_answer
from tests.support.model_server import CLAUDE_KEY, ModelServer, failure
from tests.support.servers import Bot
from tests.support.voices import is_meaning_call, is_voice_call, meaning_verdicts, reword


class Agent:
    """Every reply differs, so that no cache flatters a run."""

    def __init__(self, latency, *, one_at_a_time=False):
        self._latency = latency
        self._turn = threading.Lock() if one_at_a_time else nullcontext()
        self._own_ms = {}
        self._bot = Bot(self._reply)

    def _reply(self, _):
        started = time.perf_counter()
        reply = f"I have looked into that, and it is settled. Your reference is {uuid4()}."
        with self._turn:
            time.sleep(self._latency)
        self._own_ms[reply] = (time.perf_counter() - started) * 1000
        return reply

    def url(self):
        return self._bot.chat

    def requests(self):
        return len(self._bot.requests)

    def most_at_once(self):
        return self._bot.most_at_once

    def own_ms(self):
        """How long each reply took by the agent's own clock."""
        return self._own_ms


class Model:
    """Rewords and judges for either tool. `limit` turns calls away, with those headers."""

    def __init__(self, latency, limit=None, headers=None):
        self._latency, self._limit, self._headers = latency, limit, headers
        self._counting = threading.Lock()
        self._calls = Counter()
        self._taken_at = []
        self._server = ModelServer(self._answer)
        self._server.check = self._answer

    def _answer(self, call):
        role, answer = _answer_to(call)
        with self._counting:
            if self._limit and not self._limit.allows(time.monotonic()):
                self._calls["refused"] += 1
                return failure(429, "slow down", self._headers)
            self._calls[role] += 1
            self._taken_at.append(time.monotonic())
        time.sleep(self._latency)
        return answer

    def url(self):
        return self._server.url

    def reach(self, wire):
        """The flags and the environment that send anek here: "claude" is its default."""
        if wire == "claude":
            return [], {"ANTHROPIC_BASE_URL": self.url(), "ANTHROPIC_API_KEY": CLAUDE_KEY}
        return self._server.flags, {}

    def calls(self):
        return self._calls

    def wires(self):
        return {call.api for call in self._server.calls}

    def most_at_once(self):
        return self._server.most_at_once

    def calls_a_second(self):
        # The first second's allowance is there from the start, so that second counts too.
        return len(self._taken_at) / (self._taken_at[-1] - self._taken_at[0] + 1)


def _answer_to(call):
    if is_voice_call(call):
        return "voice", reword(call)
    if is_meaning_call(call):
        return "voice", meaning_verdicts(call)
    if is_judge_call(call):
        return "judge", judge_answer(call)
    if call.system.startswith("Reword"):
        return "voice", json.dumps([f"um, {line}" for line in json.loads(call.prompt)])
    assert "<Rubric>" in call.prompt, "neither tool asks this"
    return "judge", {"reason": "The reply shows it.", "pass": True, "score": 1}


class _Host(BaseManager):
    pass


_Host.register("Agent", Agent)
_Host.register("Model", Model)


@contextmanager
def apart(stand_in, *args, **options):
    with _Host() as host:
        yield getattr(host, stand_in.__name__)(*args, **options)
