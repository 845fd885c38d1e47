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
_PLAIN_FAILURES_TO_LEAVE = 3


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
        self.speakers: set[str] = set()
        """The personas of those wordings."""
        self.plain_failures = 0
        """Of its plain words in this sitting, since any trial of it last passed."""
        self.is_busy = False
        """A wording is under suspicion, or has broken the scenario."""
        self._withstood: Counter[EditKey] = Counter()
        self._exposure = 0.0
        self._said = {_messages(HuntedWording(tactic="rules", lines=self.lines))}

    @property
    def is_open(self) -> bool:
        """One that now fails as written, as when its order can be cancelled only once, is not."""
        return not self.is_busy and self.plain_failures < _PLAIN_FAILURES_TO_LEAVE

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
        return _messages(wording) not in self._said

    def add(self, persona: str, wording: HuntedWording) -> None:
        self.speakers.add(persona)
        self.tried.append(wording)
        self._said.add(_messages(wording))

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


def _messages(wording: HuntedWording) -> tuple[str, ...]:
    return (*wording.lines, *wording.first_messages.values())
