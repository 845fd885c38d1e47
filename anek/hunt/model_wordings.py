"""Asks the voice model for wordings in the light of what has failed, and keeps the fair ones."""

import asyncio
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from anek.errors import Unmeasured, shorten
from anek.hunt.prompts import FIELDS, LEEWAY, Lesson, hunting_request
from anek.hunt.risks import MODEL_KIND, EditRisks
from anek.hunt.target import HuntTarget
from anek.llm.answers import ask
from anek.llm.protocol import Model
from anek.personas import Persona
from anek.records import EditKey, HuntedWording, Tactic
from anek.voice.guards import wording_fault
from anek.voice.line_keys import line_keys
from anek.voice.meaning import MeaningCheck, Rewording, changes_the_meaning
from anek.voice.rewording import LineToWord, copying_fault, read_wordings

_MOST_SHOWN = 6
_LONGEST_SHOWN = 300
_MOST_MISSES = 2
_FAILED_CALLS_TO_STOP = 5


@dataclass
class _Stock:
    """What the model has given for one scenario."""

    fair: dict[Tactic, tuple[Persona, HuntedWording]] = field(default_factory=dict)
    misses: Counter[Tactic] = field(default_factory=Counter)
    """How many calls in a row gave nothing fair and new."""
    refused: dict[int, list[tuple[str, str]]] = field(default_factory=dict)
    """By the place of a line: the last call's unfair wordings, with why."""
    calls: int = 0


class _Draft(NamedTuple):
    target: HuntTarget
    persona: Persona
    place: int
    wording: HuntedWording
    pair: Rewording

    @property
    def first_half(self) -> Rewording | None:
        first = self.wording.first_messages.get(self.place)
        return Rewording(self.pair.line, first, self.pair.earlier) if first else None


class ModelWordings:
    def __init__(self, model: Model, check: MeaningCheck, risks: EditRisks) -> None:
        self.unfair = 0
        self.fault: Unmeasured | None = None
        """Why the latest call gave nothing, if no call has ever given anything."""
        self._model, self._check, self._risks = model, check, risks
        self._stocks: dict[HuntTarget, _Stock] = defaultdict(_Stock)
        self._lessons: deque[Lesson] = deque(maxlen=_MOST_SHOWN)
        self._calls = self._failed_calls = 0
        self._has_answered = False

    def hazards(self, target: HuntTarget) -> Iterator[tuple[float, Tactic]]:
        """Of each tactic that may still give a wording."""
        stock = self._stocks[target]
        for tactic in LEEWAY if target.places else ():
            if stock.misses[tactic] < _MOST_MISSES:
                yield self._risks.promise(target, _edit(tactic)), tactic

    def learn_from(self, target: HuntTarget, wording: HuntedWording) -> None:
        """Later calls are shown this wording, which broke its scenario."""
        for place, line in enumerate(target.lines):
            if (said := _as_one(wording, place)) != line:
                self._lessons.append(Lesson(*(shorten(t, _LONGEST_SHOWN) for t in (line, said))))

    def take(self, target: HuntTarget, tactic: Tactic) -> tuple[Persona, HuntedWording] | None:
        taken = self._stocks[target].fair.pop(tactic, None)
        return taken if taken and target.is_new(taken[1]) else None

    async def stock_up(self, wanted: Sequence[tuple[HuntTarget, Tactic]]) -> None:
        """One call for each scenario that lacks its wording, then one meaning check for all."""
        lacking = [target for target, tactic in wanted if tactic not in self._stocks[target].fair]
        if not lacking:
            return
        self._check.require_trust()
        answers = await asyncio.gather(*map(self._draft, lacking), return_exceptions=True)
        drafts = [draft for answer in answers for draft in self._unless_failed(answer)]
        halves = [half for draft in drafts if (half := draft.first_half)]
        pairs = [*(draft.pair for draft in drafts), *halves]
        differences = dict(zip(pairs, await self._check.differences(pairs), strict=True))
        for draft in drafts:
            stock, half = self._stocks[draft.target], draft.first_half
            if difference := differences[draft.pair]:
                self._refuse(draft, changes_the_meaning(difference))
            elif half and not differences[half]:
                # The agent could rightly answer the first message, and checks read the last reply.
                self._refuse(draft, "must not say it all in the first message")
            else:
                stock.fair[draft.wording.tactic] = draft.persona, draft.wording
                stock.misses[draft.wording.tactic] = 0

    def _unless_failed(self, answer: list[_Draft] | BaseException) -> list[_Draft]:
        """A model may decline one line, but one that fails call after call ends the hunt."""
        if not isinstance(answer, BaseException):
            self._failed_calls, self.fault, self._has_answered = 0, None, True
            return answer
        self._failed_calls += 1
        is_final = self._failed_calls >= _FAILED_CALLS_TO_STOP
        if not isinstance(answer, Unmeasured) or answer.stops_run or is_final:
            raise answer
        self.fault = None if self._has_answered else answer
        return []

    async def _draft(self, target: HuntTarget) -> list[_Draft]:
        """The new wordings that pass the guards. Calls take turns over personas and lines."""
        stock = self._stocks[target]
        persona = target.voices[self._calls % len(target.voices)]
        place = target.places[(stock.calls + len(target.tried)) % len(target.places)]
        self._calls, stock.calls = self._calls + 1, stock.calls + 1
        missing = [tactic for tactic in LEEWAY if tactic not in stock.fair]
        stock.misses.update(missing)
        plain, (_, earlier) = target.lines[place], list(line_keys("", target.lines, 1))[place]
        used = [said for each in target.tried if (said := _as_one(each, place)) != plain]
        line = LineToWord(plain, earlier, used[-_MOST_SHOWN:], stock.refused.pop(place, []))
        request = hunting_request(persona, line, list(self._lessons), stock.calls)
        texts, _ = await ask(
            self._model, request, partial(read_wordings, dict.fromkeys(FIELDS, plain))
        )
        drafts = []
        for tactic in missing:
            wording = HuntedWording(tactic=tactic, lines=list(target.lines), edits=[_edit(tactic)])
            wording.lines[place] = texts["split_second" if tactic == "split" else tactic]
            if tactic == "split":
                wording.first_messages[place] = texts["split_first"]
            pair = Rewording(plain, _as_one(wording, place), earlier, LEEWAY[tactic])
            draft = _Draft(target, persona, place, wording, pair)
            if why := _fault(draft):
                self._refuse(draft, why)
            elif target.is_new(wording):
                drafts.append(draft)
        return drafts

    def _refuse(self, draft: _Draft, why: str) -> None:
        self.unfair += 1
        refused = self._stocks[draft.target].refused.setdefault(draft.place, [])
        refused.append((shorten(draft.pair.wording, _LONGEST_SHOWN), why))


def _edit(tactic: Tactic) -> EditKey:
    return MODEL_KIND, f"<{tactic}>", tactic


def _as_one(wording: HuntedWording, place: int) -> str:
    first = wording.first_messages.get(place)
    return wording.lines[place] if first is None else f"{first}\n{wording.lines[place]}"


def _fault(draft: _Draft) -> str | None:
    line, said = draft.pair.line, draft.pair.wording
    if not (draft.wording.lines[draft.place] and all(draft.wording.first_messages.values())):
        return "must not be empty"
    return wording_fault(line, said) or copying_fault(draft.persona, line, said)
