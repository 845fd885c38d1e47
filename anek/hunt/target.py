"""One passing scenario, and what a hunt has tried on it."""

from collections import Counter
from collections.abc import Sequence

from anek.engine.converse import spoken_lines
from anek.personas import Persona
from anek.records import EditKey, HuntedWording, Scenario, Trial
from anek.secrets import Secrets
from anek.voice.secret_mask import SecretMask
from anek.voice.voice import MAX_LINE_LENGTH, Wording

# How much of an edit's promise is left after the scenario has stood up to it once.
_LEFT_AFTER_A_PASS = 0.25
# How many expected failures it takes, none coming true, to halve the hope in a scenario.
_PATIENCE = 0.7


class HuntTarget:
    def __init__(
        self, plain: Trial, scenario: Scenario, voices: Sequence[Persona], secrets: Secrets
    ) -> None:
        self.plain, self.scenario, self.voices = plain, scenario, voices
        self._mask = SecretMask(secrets)
        self.lines = [self._mask.hide(line) for line in spoken_lines(scenario)]
        self.places = [
            place
            for place, line in enumerate(self.lines)
            if 0 < len(line.strip()) <= MAX_LINE_LENGTH
        ]
        """Of the lines that can be reworded."""
        self.calls = sum(action.turns for action in scenario.script.actions)
        """The agent calls of one trial in the plain words."""
        self.tried: list[HuntedWording] = []
        self.is_busy = False
        """A wording is in flight or under suspicion, or has broken the scenario."""
        self._withstood: Counter[EditKey] = Counter()
        self._exposure = 0.0

    @property
    def fragility(self) -> float:
        """How easily it should break, where 1 is a scenario of which nothing is known."""
        return _PATIENCE / (_PATIENCE + self._exposure)

    def novelty(self, edit: EditKey) -> float:
        return _LEFT_AFTER_A_PASS ** self._withstood.get(edit, 0)

    def withstood(self, edits: Sequence[EditKey], hazard: float) -> None:
        self._withstood.update(edits)
        self._exposure += hazard

    def is_new(self, wording: HuntedWording) -> bool:
        said = (wording.lines, wording.first_messages)
        earlier = ((each.lines, each.first_messages) for each in self.tried)
        return said != (self.lines, {}) and said not in earlier

    def calls_for(self, wording: HuntedWording) -> int:
        return self.calls + len(wording.first_messages)

    def to_type(self, wording: HuntedWording) -> list[Wording]:
        """With its secrets back in place."""
        typed = []
        for place, (line, text) in enumerate(zip(self.lines, wording.lines, strict=True)):
            first = self._mask.reveal(wording.first_messages.get(place, ""))
            if text == line and not first:
                typed.append(Wording(self._mask.reveal(line), "as_written"))
            elif wording.tactic == "rules":
                typed.append(Wording(self._mask.reveal(text), "rules"))
            else:
                typed.append(Wording(self._mask.reveal(text), "model", first))
        return typed
