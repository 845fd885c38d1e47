"""Agents and a model that fail at random, and that keep their own account of what happened."""

import os
import random
import re
import signal
import threading
from dataclasses import dataclass, field
from itertools import count

from tests.support.judges import conversation, is_judge_call, judge_answer, questions
from tests.support.model_server import ModelServer, Says, failure
from tests.support.servers import HangUp, Response, Server
from tests.support.voices import is_user_call, reword, user_move

CRITERION = "is polite"
LAST_WORDS = "That is all, goodbye."
_AT_ONCE = {"Retry-After": 0}
_SSE = {"Content-Type": "text/event-stream"}
_BROKEN_REPLIES = [
    lambda: Response({"reply": "fine"}, 500),
    lambda: Response({"reply": "fine"}, 401),
    lambda: Response({"reply": None}),
    lambda: Response({"reply": " \u200b"}),
    lambda: Response({"other": "fine"}),
    lambda: Response("<html>fine</html>", headers={"Content-Type": "text/html"}),
    lambda: Response(iter([b'data: {"reply": "fine"}\n\n', b'data: {"rep']), headers=_SSE),
    lambda: Response(iter([b'data: {"reply": "fine"}\n\nevent: error\ndata: x\n\n']), headers=_SSE),
    HangUp,
]
_BROKEN_ANSWERS = [
    dict,
    lambda: "banana",
    lambda: Says("{", stop="cut_off"),
    lambda: Says(stop="refusal"),
    lambda: failure(400),
    lambda: failure(500, headers=_AT_ONCE),
    lambda: Response("<html>"),
    HangUp,
]


@dataclass
class Talk:
    """One conversation, as the agent and the judge lived it."""

    agent: str
    scenario: str
    heard: list = field(default_factory=list)
    replies: list = field(default_factory=list)
    broke: bool = False
    judged: bool | None = None
    """The verdict on CRITERION that was delivered."""
    scored: bool = False


class BadDay:
    """A line names its scenario as "case-x", and each reply is unique."""

    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        self.agent_faults = dice.choice([0, 0, 0, 0.04, 0.3])
        self.model_faults = dice.choice([0, 0.05, 0.3])
        self.key_expires_at = dice.randrange(30) if dice.random() < 0.15 else None
        self.interrupt_at = dice.randrange(12) if dice.random() < 0.15 else None
        self.interrupted = False
        self.talks = {}
        self._seed = seed
        self._by_reply = {}
        self._requests, self._calls = count(), count()
        self._lock = threading.Lock()
        self.agent = Server(self._reply)
        self.model = ModelServer(self._answer)

    def close(self):
        self.agent.close()
        self.model.close()

    def mend_the_model(self):
        self.model_faults, self.key_expires_at, self.interrupt_at = 0, None, None

    def talk_of(self, reply):
        return self._by_reply[reply]

    def _reply(self, request):
        with self._lock:
            number, line = next(self._requests), request.json["message"]
            dice = random.Random(f"{self._seed} agent {number}")
            if number == self.interrupt_at:
                self.interrupted = True
                os.kill(os.getpid(), signal.SIGINT)
            session = request.json["session_id"]
            if session not in self.talks:
                self.talks[session] = Talk(request.path[1:], re.search(r"case-\w+", line)[0])
            talk = self.talks[session]
            if number % 7 == 3 and dice.random() < 0.5:
                return Response({}, 429, _AT_ONCE)
            assert not talk.broke, "a conversation went on after its agent broke"
            talk.heard.append(line)
            mood = "fine"
            if dice.random() < self.agent_faults:
                mood = dice.choice(["wrong", "rude", "broken"])
            if mood == "broken":
                talk.broke = True
                return _give(dice.choice(_BROKEN_REPLIES))
            talk.replies.append(f"Reply {number} is {mood}.")
            self._by_reply[talk.replies[-1]] = talk
            return {"reply": talk.replies[-1]}

    def _answer(self, call):
        with self._lock:
            number = next(self._calls)
            if self.key_expires_at is not None and number >= self.key_expires_at:
                return failure(401)
            # One kind of fault passes with the next try, and the other stays with the prompt.
            for key in (number, call.prompt):
                dice = random.Random(f"{self._seed} model {key}")
                if dice.random() < self.model_faults:
                    return _give(dice.choice(_BROKEN_ANSWERS))
            if is_judge_call(call):
                return self._judge(call)
            if not is_user_call(call):
                return reword(call)
            if "Reply " in call.prompt:
                return user_move(LAST_WORDS, "done")
            return user_move("Please help me with case-goal.")

    def _judge(self, call):
        reply = conversation(call)[-1]["agent"]
        talk, polite = self._by_reply[reply], "rude" not in reply
        for question in questions(call):
            if CRITERION in str(question):
                talk.judged = polite
            else:
                talk.scored = True
        verdict = "yes" if polite else "no"
        return judge_answer(call, choose=lambda asked: verdict if CRITERION in str(asked) else None)


def _give(fault):
    if isinstance(made := fault(), HangUp):
        raise made
    return made
