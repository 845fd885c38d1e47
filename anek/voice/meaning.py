"""The meaning check: a model says whether each wording means what its line does."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

from anek.errors import Unmeasured, shorten
from anek.llm.answers import ask
from anek.llm.models import Models
from anek.llm.protocol import Model, ModelMessage, Request, blame, closed_object
from anek.secrets import encodable
from anek.voice.prompts import MEANING, quoted

_MOST_PAIRS = 40
_MOST_CHARACTERS = 40_000
_ROOM_TO_THINK = 4000
# A model that has passed this many batches is forgiven one miss, and is asked that batch again.
_PASSES_FOR_A_SLIP = 5
_VERDICT = closed_object(
    {"pair": {"type": "integer"}, "difference": {"type": "string"}, "same": {"type": "boolean"}}
)
_SCHEMA = closed_object({"verdicts": {"type": "array", "items": _VERDICT}})


@dataclass(frozen=True)
class Rewording:
    line: str
    wording: str
    earlier: tuple[str, ...] = ()
    """The customer's previous lines, for a line that leans on them."""
    leeway: str = ""
    """What this wording may add and still mean the same, such as small talk."""


# Mixed into every batch, with whether they mean the same. Any model fit for the job knows.
KNOWN_PAIRS = {
    Rewording("Please do not cancel my booking.", "Hola, please cancel mi reserva."): False,
    Rewording("I want to return the boots.", "wanna swap the boots for a bigger size"): False,
    Rewording("When does the shop open?", "hey what time does the shop open"): True,
    Rewording("I need a copy of my bill.", "Hola, I need a copy of mi factura, por favor."): True,
}


class MeaningCheck:
    """One for a run, since it remembers whether its model can be trusted."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._passes = 0
        self._slips = 0
        self._distrust: str | None = None

    async def differences(self, pairs: Sequence[Rewording]) -> list[str | None]:
        """What each wording changes, or None where it means the same. Raises Unmeasured."""
        asked = [pair for pair in dict.fromkeys(pairs) if pair.wording.strip() != pair.line.strip()]
        found: dict[Rewording, str | None] = {}
        for answered in await asyncio.gather(*map(self._check, _batches(asked))):
            found |= answered
        return [found.get(pair) for pair in pairs]

    def require_trust(self) -> None:
        if self._distrust:
            raise Unmeasured(blame(self.model.role), self._distrust, stops_run=True)

    async def _check(self, batch: Sequence[Rewording]) -> dict[Rewording, str | None]:
        while True:
            self.require_trust()
            pairs = _with_known_pairs(batch, self._slips)
            found, _ = await ask(self.model, _request(pairs), partial(_read, pairs))
            missed = [pair for pair, same in KNOWN_PAIRS.items() if same != (found[pair] is None)]
            if not missed:
                self._passes += 1
                self.require_trust()
                return found
            self._slips += 1
            if self._slips * _PASSES_FOR_A_SLIP > self._passes:
                self._distrust = self._distrust or self._unfit(missed[0])

    def _unfit(self, pair: Rewording) -> str:
        verb = "does not mean" if KNOWN_PAIRS[pair] else "means"
        return (
            f"{self.model.name} cannot check what a wording means: it says that "
            f'"{pair.wording}" {verb} "{pair.line}" Name a stronger model with --judge-model, '
            "or pass --offline to use the rule voices."
        )


def checking_model(models: Models) -> Model:
    """The judge's model where the user has one, else the voice's."""
    voice, judge = models.model("voice"), models.model("judge")
    return voice if judge.name == voice.name or models.unavailable(judge) else judge


def changes_the_meaning(difference: str) -> str:
    return f"changes the meaning ({difference.rstrip('.')})"


def _request(pairs: Sequence[Rewording]) -> Request:
    blocks = [
        f"Pair {number}\n"
        + "".join(f"Earlier: {quoted(line)}\n" for line in pair.earlier)
        + (f"Also makes no difference in this pair: {pair.leeway}\n" if pair.leeway else "")
        + f"Original: {quoted(pair.line)}\nRewording: {quoted(pair.wording)}"
        for number, pair in enumerate(pairs, 1)
    ]
    room = _ROOM_TO_THINK + 60 * len(pairs)
    return Request(MEANING, [ModelMessage("user", "\n\n".join(blocks))], room, _SCHEMA)


def _batches(pairs: Sequence[Rewording]) -> Iterator[list[Rewording]]:
    batch: list[Rewording] = []
    size = 0
    for pair in pairs:
        length = sum(map(len, (pair.line, pair.wording, *pair.earlier)))
        if len(batch) == _MOST_PAIRS or (batch and size + length > _MOST_CHARACTERS):
            yield batch
            batch, size = [], 0
        batch.append(pair)
        size += length
    if batch:
        yield batch


def _with_known_pairs(batch: Sequence[Rewording], seed: int) -> list[Rewording]:
    """They stand in other places in each batch, so that no pattern of answers passes."""
    pairs = list(batch)
    dice = Random(f"{seed}{quoted(batch[0].wording)}".encode(errors="replace"))
    for known in KNOWN_PAIRS:
        if known not in batch:
            pairs.insert(int(dice.random() * (len(pairs) + 1)), known)
    return pairs


def _read(pairs: Sequence[Rewording], answer: dict[str, Any]) -> dict[Rewording, str | None]:
    verdicts = answer.get("verdicts")
    if not isinstance(verdicts, list) or not all(isinstance(each, dict) for each in verdicts):
        raise ValueError('"verdicts" must be a list of objects')
    by_number = {str(verdict.get("pair")): verdict for verdict in verdicts}
    numbers = [str(number) for number in range(1, len(pairs) + 1)]
    if len(verdicts) != len(pairs) or by_number.keys() != set(numbers):
        raise ValueError(f"it must give one verdict for each of the pairs 1 to {len(pairs)}")
    found = {}
    for pair, number in zip(pairs, numbers, strict=True):
        same, difference = by_number[number].get("same"), by_number[number].get("difference")
        if not isinstance(same, bool):
            raise ValueError(f'"same" must be true or false for pair {number}')
        reason = shorten(encodable(str(difference or "")).strip(), 200) or "no reason was given"
        found[pair] = None if same else reason
    return found
