"""Learns which edits make the agent fail, across all scenarios.

Each edit of a wording adds to its hazard, the number of failures to expect of it. An edit's risk is
its share of the failures over its exposure. With little seen of it, it is taken to be like other
edits of the same word, and those like other edits of their kind.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import exp

from anek.hunt.target import HuntTarget
from anek.records import EditKey

MODEL_KIND = "model"
_FIRST_GUESS = 0.03
# A model's wording counts as one edit, though it changes the whole line.
_FIRST_GUESS_OF_A_MODEL = 0.2
# How many failures a guess from the level above is worth.
_WEIGHT_OF_A_GUESS = 0.5


@dataclass(slots=True)
class _Seen:
    failures: float = 0
    exposure: float = 0


class EditRisks:
    def __init__(self) -> None:
        self._seen: dict[tuple[int, str], _Seen] = defaultdict(_Seen)
        self._risks: dict[EditKey, float] = {}

    def risk(self, edit: EditKey) -> float:
        if edit not in self._risks:
            risk = _FIRST_GUESS_OF_A_MODEL if edit[0] == MODEL_KIND else _FIRST_GUESS
            for seen in filter(None, map(self._seen.get, enumerate(edit))):
                weight = _WEIGHT_OF_A_GUESS
                risk = (seen.failures + weight) / (seen.exposure + weight / risk)
            self._risks[edit] = risk
        return self._risks[edit]

    def promise(self, target: HuntTarget, edit: EditKey) -> float:
        return self.risk(edit) * target.novelty(edit)

    def learn(self, target: HuntTarget, edits: Sequence[EditKey], *, failed: bool) -> None:
        """A failure is shared among the edits by how likely each was to cause it."""
        promises = [self.promise(target, edit) for edit in edits]
        total, fragility = sum(promises), target.fragility
        hazard = total * fragility
        # A wording that failed may have done so twice over.
        failures = hazard / (1 - exp(-hazard)) if failed and hazard > 1e-9 else failed
        for edit, promise in zip(edits, promises, strict=True):
            for level in enumerate(edit):
                seen = self._seen[level]
                seen.failures += failures * promise / total if total else 0
                seen.exposure += fragility * target.novelty(edit)
        self._risks.clear()
        # After a failure too: if it turns out to be noise, the scenario should not draw more tries.
        target.withstood(edits, total)
