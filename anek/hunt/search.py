"""Chooses the next wordings: which scenarios, and in whose words."""

from collections import deque
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from anek.hunt.model_wordings import ModelWordings
from anek.hunt.risks import EditRisks
from anek.hunt.rule_wordings import RuleWordings
from anek.hunt.target import HuntTarget
from anek.personas import Persona
from anek.records import HuntedWording, Tactic
from anek.voice.rule_voice import RuleVoice

# Scenarios are ranked again once this share of them has been tried, so a choice costs the same
# however many there are.
_SHARE_PER_RANKING = 0.25
# The spread of the luck that lets a voice with less promise be tried too.
_LUCK = 0.3
# A voice with many small edits must not crowd out one whose single edit is the weak spot.
_TRIES_BEFORE_EVERY_VOICE = 4


class Proposal(NamedTuple):
    target: HuntTarget
    persona: Persona
    wording: HuntedWording


class WordingSearch:
    """The same results lead to the same choices."""

    def __init__(
        self,
        targets: Sequence[HuntTarget],
        risks: EditRisks,
        voice_of: Callable[[Persona], RuleVoice],
        model: ModelWordings | None,
    ) -> None:
        self.exhausted: set[HuntTarget] = set()
        """No voice has a new wording for these."""
        self._targets, self._model, self._dice = targets, model, Random(0)
        self._rules = RuleWordings(voice_of, risks, self._dice)
        # Every scenario gets one wording before any gets a second.
        untried = [target for target in targets if not target.tried]
        self._upcoming = deque(self._dice.sample(untried, len(untried)))

    async def propose(self, count: int, affords: Callable[[HuntTarget], bool]) -> list[Proposal]:
        """Each for another scenario. `affords` is asked once for each, and sets calls aside."""
        targets = self._next_targets(count, affords)
        proposals = []
        while targets:
            chosen = [(target, self._choose(target)) for target in targets]
            tactics = [(target, way) for target, way in chosen if isinstance(way, str)]
            proposals += [way for _, way in chosen if isinstance(way, Proposal)]
            self.exhausted |= {target for target, way in chosen if way is None}
            targets = []
            if self._model:
                await self._model.stock_up(tactics)
                for target, tactic in tactics:
                    if taken := self._model.take(target, tactic):
                        proposals.append(Proposal(target, *taken))
                    else:
                        targets.append(target)
        return proposals

    def _next_targets(self, count: int, affords: Callable[[HuntTarget], bool]) -> list[HuntTarget]:
        if not self._upcoming:
            free = [t for t in self._targets if t.is_open and t not in self.exhausted]
            free.sort(key=self._priority, reverse=True)
            self._upcoming += free[: max(1, int(len(free) * _SHARE_PER_RANKING), count // 2)]
        targets: list[HuntTarget] = []
        while self._upcoming and len(targets) < count and affords(self._upcoming[0]):
            targets.append(self._upcoming.popleft())
        return targets

    def _priority(self, target: HuntTarget) -> float:
        best = max((hazard for hazard, _ in self._ways(target)), default=0)
        return best * target.fragility / target.calls

    def _ways(self, target: HuntTarget) -> list[tuple[float, Persona | Tactic]]:
        by_rules = [(self._rules.hazard(target, persona), persona) for persona in target.voices]
        by_model = self._model.hazards(target) if self._model else ()
        return [*(way for way in by_rules if way[0]), *by_model]

    def _choose(self, target: HuntTarget) -> Proposal | Tactic | None:
        """A rule voice's wording, or the tactic to ask the model for."""
        ways = self._ways(target)
        ways.sort(key=lambda way: -way[0] * self._dice.lognormvariate(0, _LUCK))
        if len(target.tried) >= _TRIES_BEFORE_EVERY_VOICE:
            ways.sort(key=lambda way: isinstance(way[1], str) or way[1].name in target.speakers)
        for _, way in ways:
            if isinstance(way, str):
                return way
            if wording := self._rules.word(target, way):
                return Proposal(target, way, wording)
        return None
