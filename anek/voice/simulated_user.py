"""A persona that pursues a goal, one checked message at a time."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from anek.config.settings import Prompts
from anek.errors import shorten
from anek.inputs.validation import fold_name
from anek.llm.answers import ask
from anek.llm.cache import request_key
from anek.llm.protocol import Model, ModelMessage, Request, closed_object
from anek.llm.sharing import SharedCalls
from anek.personas import Persona
from anek.records import Turn
from anek.secrets import Secrets, encodable
from anek.voice.closing import awaits_an_answer
from anek.voice.facts import invented_facts, listed
from anek.voice.prompts import BEHAVIOURS, USER_FORMAT, user_instructions, variation
from anek.voice.roles import role_fault, unwrapped
from anek.voice.secret_mask import SecretMask

MAX_REPLY_SHOWN = 8000
_ENDINGS: dict[str, Literal["done", "gave_up"] | None] = {
    "continue": None,
    "done": "done",
    "gave_up": "gave_up",
}
_SCHEMA = closed_object(
    {"message": {"type": "string"}, "status": {"type": "string", "enum": [*_ENDINGS]}}
)
_REQUEST = re.compile(
    r"[?？]|\b(?:please|kindly|provide|confirm|tell me|give me|send me|enter|let me know|need)\b"
)


@dataclass(frozen=True)
class Move:
    text: str | None
    """Sent even when the move also ends the goal."""
    ending: Literal["done", "gave_up"] | None


class SimulatedUser:
    """One for a run. The same conversation so far gets the same move, with any agent."""

    def __init__(self, model: Model, secrets: Secrets, prompts: Prompts) -> None:
        self._secrets = secrets
        self._instructions = user_instructions(prompts)
        self._model = model
        self._moves: dict[str, Move] = {}
        self._calls = SharedCalls[Move]()

    async def move(
        self,
        persona: Persona,
        *,
        goal: str,
        knows: Sequence[str],
        turns: Sequence[Turn],
        turns_taken: int,
        max_turns: int,
        repetition: int,
    ) -> Move:
        mask = SecretMask(self._secrets)
        guard = _Guard(
            persona,
            mask.hide(goal),
            [mask.hide(item) for item in knows],
            [(mask.hide(turn.sent), _both_ends(mask.hide(turn.reply))) for turn in turns],
            turns_taken,
        )
        request = self._request(guard, max_turns, repetition)
        key = request_key(self._model.name, request)

        async def decide() -> Move:
            move, _ = await ask(self._model, request, guard.read)
            return self._moves.setdefault(key, move)

        move = self._moves.get(key) or await self._calls.get(key, decide)
        return replace(move, text=move.text and mask.reveal(move.text))

    def _request(self, guard: "_Guard", max_turns: int, repetition: int) -> Request:
        task: dict[str, Any] = {
            "persona": guard.persona.portrait,
            "behaviour": [BEHAVIOURS[name] for name in guard.persona.behaviour],
            "goal": guard.goal,
            "knows": guard.knows,
            "conversation": [{"customer": sent, "agent": reply} for sent, reply in guard.turns],
            "sent": guard.turns_taken,
            "left": max_turns - guard.turns_taken,
        }
        if repetition > 1:
            task["variation"] = variation(repetition)
        system = f"{self._instructions}\n\n{USER_FORMAT}"
        prompt = ModelMessage("user", json.dumps(task, ensure_ascii=False))
        return Request(system, [prompt], 2500, _SCHEMA)


@dataclass
class _Guard:
    """Reads the model's answers for one move."""

    persona: Persona
    goal: str
    knows: Sequence[str]
    turns: Sequence[tuple[str, str]]
    turns_taken: int
    answers_read: int = 0

    def read(self, answer: dict[str, Any]) -> Move:
        self.answers_read += 1
        said, status = answer.get("message"), fold_name(answer.get("status"))
        if not isinstance(status, str) or status not in _ENDINGS:
            raise ValueError('"status" must be "continue", "done" or "gave_up"')
        if not isinstance(said, str | None):
            raise ValueError('"message" must be text')
        text = unwrapped(encodable(said or ""))
        # Nothing can be over before the agent has heard of the goal.
        move = Move(text or None, _ENDINGS[status] if self.turns_taken else None)
        if fault := self._fault(move):
            raise ValueError(f"the message {fault}")
        # These may be right after all, so the model is challenged once and then believed.
        if self.answers_read == 1 and (doubt := self._too_helpful(text) or self._too_soon(move)):
            raise ValueError(doubt)
        return move

    def _fault(self, move: Move) -> str | None:
        if not move.text:
            return None if move.ending else "must not be empty while the goal is open"
        own = [self.goal, *self.knows]
        heard = [text for turn in self.turns for text in turn]
        if invented := invented_facts([*own, *heard, self.persona.description], move.text):
            return f"must not invent {listed(invented)}: say so if you do not have a detail"
        return role_fault(move.text, own)

    def _too_helpful(self, text: str) -> str | None:
        if self.turns and _REQUEST.search(self.turns[-1][1].lower()):
            return None
        public = "\n".join([self.goal, *(text for turn in self.turns for text in turn)])
        held_back = invented_facts([public], text)
        volunteered = [fact for fact in held_back if not invented_facts(self.knows, fact)]
        if volunteered:
            return f"the agent has not asked for {listed(volunteered)}, so keep that back for now"
        return None

    def _too_soon(self, move: Move) -> str | None:
        if move.ending == "gave_up" and self.turns_taken < 2:
            if "impatient" not in self.persona.behaviour:
                return "one reply is too soon to give up: press the agent once more"
        elif move.ending == "done" and not move.text and awaits_an_answer(self.turns[-1][1]):
            return "the agent is waiting for an answer: give it, unless the goal is really met"
        return None


def _both_ends(reply: str) -> str:
    """A long reply keeps its end too, which is where an agent asks its question."""
    half = MAX_REPLY_SHOWN // 2
    return reply if len(reply) <= MAX_REPLY_SHOWN else shorten(reply, half) + reply[-half:]
