"""Builds wordings from the riskiest edits of one persona's rule voice.

Each is a wording that the voice itself could have drawn: no edits of two personas are mixed, and a
line gets no more typos than the persona might make in it.
"""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from anek.hunt.risks import EditRisks
from anek.hunt.target import HuntTarget
from anek.personas import Persona
from anek.records import EditKey, HuntedWording
from anek.voice.guards import wording_fault
from anek.voice.rule_edits import RuleEdit
from anek.voice.rule_voice import RuleVoice

_DRAWS = 8
_KEPT_AT_FIRST, _KEPT_LATER = 1, 0.7
# The spread of the luck that lets an edit with less promise be tried too.
_LUCK = 0.5


class _Option(NamedTuple):
    edit: RuleEdit
    key: EditKey
    claims: frozenset[str]


class _LineOptions(NamedTuple):
    place: int
    options: tuple[_Option, ...]
    most_typos: int


class RuleWordings:
    def __init__(
        self, voice_of: Callable[[Persona], RuleVoice], risks: EditRisks, dice: Random
    ) -> None:
        self._voice_of, self._risks, self._dice = voice_of, risks, dice
        self._lines: dict[tuple[HuntTarget, str], list[_LineOptions]] = {}
        # Most edits fit many lines, so each is held once.
        self._options: dict[RuleEdit, _Option] = {}

    def hazard(self, target: HuntTarget, persona: Persona) -> float:
        """Of the persona's best wording. 0 once it has no new one."""
        lines = self._study(target, persona)
        return sum(promise for line in lines for promise, _ in self._pick(target, line))

    def word(self, target: HuntTarget, persona: Persona) -> HuntedWording | None:
        voice, lines = self._voice_of(persona), self._study(target, persona)
        for draw in range(_DRAWS):
            wording = HuntedWording(tactic="rules", lines=list(target.lines))
            for line in lines:
                plain = target.lines[line.place]
                picked = self._pick(target, line, _KEPT_LATER if draw else _KEPT_AT_FIRST)
                text = voice.apply(plain, [option.edit for _, option in picked])
                if text != plain and not wording_fault(plain, text):
                    wording.lines[line.place] = text
                    wording.edits += [option.key for _, option in picked]
            if target.is_new(wording):
                return wording
        self._lines[target, persona.name] = []
        return None

    def _pick(
        self, target: HuntTarget, line: _LineOptions, kept: float | None = None
    ) -> list[tuple[float, _Option]]:
        """The best edits that go together. With `kept`, by luck, and only that share of them."""
        dice, promise = self._dice, self._risks.promise
        ranked = [(promise(target, option.key), option) for option in line.options]
        if kept:
            ranked = [(p * dice.lognormvariate(0, _LUCK), option) for p, option in ranked]
        ranked.sort(key=lambda each: -each[0])
        picked, typos = [], 0
        taken: set[str] = set()
        for each in ranked:
            option = each[1]
            is_typo = option.edit.kind == "typo"
            if taken.isdisjoint(option.claims) and typos + is_typo <= line.most_typos:
                taken |= option.claims
                if not kept or dice.random() < kept:
                    picked.append(each)
                    typos += is_typo
        return picked

    def _study(self, target: HuntTarget, persona: Persona) -> list[_LineOptions]:
        if not persona.rules:
            return []
        if (target, persona.name) not in self._lines:
            voice, rate = self._voice_of(persona), persona.rules.typos
            self._lines[target, persona.name] = [
                _LineOptions(
                    place,
                    tuple(map(self._option, _natural_edits(voice, target, place))),
                    most_typos=1 + int(rate * len(target.lines[place].split())),
                )
                for place in target.places
            ]
        return self._lines[target, persona.name]

    def _option(self, edit: RuleEdit) -> _Option:
        if edit not in self._options:
            kind = "drop" if edit.kind == "swap" and not edit.typed else edit.kind
            key = kind, edit.plain or edit.name, edit.name
            self._options[edit] = _Option(edit, key, edit.claims)
        return self._options[edit]


def _natural_edits(voice: RuleVoice, target: HuntTarget, place: int) -> list[RuleEdit]:
    """Nobody greets or signs off in the middle of a conversation."""
    misplaced = {"opening": place > 0, "closing": place < len(target.lines) - 1}
    return [edit for edit in voice.edits(target.lines[place]) if not misplaced.get(edit.kind)]
