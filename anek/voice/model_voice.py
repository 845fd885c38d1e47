"""Has a model word a scenario for all its personas, and keeps only what passes the checks."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from anek.errors import Unmeasured, shorten
from anek.llm.cache import Cache
from anek.llm.protocol import Model
from anek.llm.sharing import SharedCalls
from anek.personas import Persona
from anek.voice.guards import wording_fault
from anek.voice.lock_format import LockKey
from anek.voice.meaning import MeaningCheck, Rewording, changes_the_meaning
from anek.voice.rewording import LineToWord, copying_fault, reword

ATTEMPTS = 3


@dataclass(eq=False)
class WordingOrder:
    """The lines of one conversation that one persona still needs."""

    persona: Persona
    repetition: int
    lines: dict[LockKey, LineToWord]


@dataclass(eq=False)
class _Batch:
    orders: list[WordingOrder]
    faults: dict[LockKey, Unmeasured] = field(default_factory=dict)


class ModelVoice:
    def __init__(
        self,
        model: Model,
        check: MeaningCheck,
        keep: Callable[[Mapping[LockKey, str]], Awaitable[None]],
        unchecked: Cache | None = None,
    ) -> None:
        """`keep` is given each round's good wordings, before anyone can send them.

        `unchecked` holds a wording until its verdict, so that a run that stops does not pay twice.
        """
        self._unchecked = unchecked
        self.worded: dict[LockKey, str] = {}
        self._model = model
        self._check = check
        self._keep = keep
        self._asked_in: dict[LockKey, _Batch] = {}
        self._calls = SharedCalls[None]()

    async def word(self, order: WordingOrder, alongside: Sequence[WordingOrder] = ()) -> None:
        """Fills `worded` for the order. The orders `alongside` share its call to the check."""
        missing = [key for key in order.lines if key not in self.worded]
        own = _Batch([])
        for each in (order, *alongside):
            each.lines = {
                key: line
                for key, line in each.lines.items()
                if key not in self.worded and key not in self._asked_in
            }
            self._asked_in |= dict.fromkeys(each.lines, own)
            own.orders += [each] if each.lines else []
        waits = {key: self._asked_in[key] for key in missing}
        batches = dict.fromkeys([*waits.values(), *([own] if own.orders else [])])
        await asyncio.gather(*map(self._join, batches))
        # A shared batch may have failed on the lines of others only.
        for key, batch in waits.items():
            if key not in self.worded:
                raise batch.faults[key]

    async def _join(self, batch: _Batch) -> None:
        await self._calls.get(batch, lambda: self._settle(batch))

    async def _settle(self, batch: _Batch) -> None:
        keys = [key for order in batch.orders for key in order.lines]
        try:
            for _ in range(ATTEMPTS):
                await self._attempt(batch)
            for order in batch.orders:
                batch.faults |= {key: self._gave_up(line) for key, line in order.lines.items()}
        except Unmeasured as fault:
            batch.faults = dict.fromkeys(keys, fault) | batch.faults
        finally:
            for key in keys:
                self._asked_in.pop(key, None)
            batch.orders = []

    async def _attempt(self, batch: _Batch) -> None:
        """One call for each persona that still has lines, then one check for them all."""
        if not (orders := [order for order in batch.orders if order.lines]):
            return
        self._check.require_trust()
        drafts = await asyncio.gather(*(self._draft(order, batch) for order in orders))
        pairs = {key: pair for drafted in drafts for key, pair in drafted.items()}
        owners = {key: order for order in orders for key in order.lines}
        differences = await self._check.differences(list(pairs.values()))
        good = {}
        for (key, pair), difference in zip(pairs.items(), differences, strict=True):
            if difference:
                why = changes_the_meaning(difference)
                owners[key].lines[key].refused.append((pair.wording, why))
            else:
                good[key] = pair.wording
                del owners[key].lines[key]
        if good:
            await self._keep(good)
            self.worded |= good
        self._hold(dict.fromkeys(owners))

    async def _draft(self, order: WordingOrder, batch: _Batch) -> dict[LockKey, Rewording]:
        """The wordings that pass the guards. One persona's bad call does not cost the others."""
        try:
            wordings = await self._reword(order)
        except Unmeasured as fault:
            batch.faults |= dict.fromkeys(order.lines, fault)
            order.lines = {}
            return {}
        passed = {}
        for (key, each), wording in zip(order.lines.items(), wordings, strict=True):
            why = wording_fault(each.line, wording)
            if why := why or copying_fault(order.persona, each.line, wording):
                each.refused.append((shorten(wording, 3 * len(each.line) + 400), why))
            else:
                passed[key] = Rewording(each.line, wording, each.earlier)
        return passed

    async def _reword(self, order: WordingOrder) -> list[str]:
        if self._unchecked:
            held = [self._unchecked.get(self._cache_key(key)) for key in order.lines]
            if all(held):
                return list(map(str, held))
        lines = list(order.lines.values())
        wordings = await reword(self._model, order.persona, lines, order.repetition)
        self._hold(dict(zip(order.lines, wordings, strict=True)))
        return wordings

    def _hold(self, wordings: Mapping[LockKey, str | None]) -> None:
        if self._unchecked:
            for key, wording in wordings.items():
                self._unchecked.put(self._cache_key(key), wording)

    def _cache_key(self, key: LockKey) -> str:
        return sha256(json.dumps([self._model.identity, key]).encode()).hexdigest()

    def _gave_up(self, each: LineToWord) -> Unmeasured:
        wording, why = each.refused[-1]
        message = (
            f"the voice model {self._model.name} gave no usable wording of "
            f'"{shorten(each.line, 60)}" in {ATTEMPTS} attempts. '
            f'The last, "{shorten(wording, 80)}", {why}'
        )
        return Unmeasured("voice", message)
