"""Decides who words each scripted line: nobody, anek.lock, the model or the persona's rules."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from anek.errors import Problem, Refused, shorten
from anek.llm.cache import Cache
from anek.llm.protocol import Model
from anek.personas import Persona
from anek.records import BASELINE, VoiceKind
from anek.secrets import Secrets
from anek.voice.facts import fact_fault
from anek.voice.line_keys import OPENING, TOPIC, line_keys, persona_identity
from anek.voice.lock import Lock
from anek.voice.lock_format import LockKey
from anek.voice.meaning import MeaningCheck
from anek.voice.model_voice import ModelVoice, WordingOrder
from anek.voice.rewording import LineToWord
from anek.voice.rule_voice import RuleVoice
from anek.voice.secret_mask import SecretMask

MAX_LINE_LENGTH = 20_000
_EARLIER_WORDINGS_SHOWN = 5
_NOTHING_FROZEN = (
    "--frozen adds none. With a model, run once without --frozen, then commit the file.\n"
    "With no model, use --offline in its place: the rule voices say the same in every run."
)


class VoiceSettings(Protocol):
    lock_file: Path
    fresh: bool
    frozen: bool
    offline: bool
    save: bool

    @property
    def secrets(self) -> Secrets: ...

    @property
    def cache_dir(self) -> Path: ...


@dataclass(frozen=True)
class Wording:
    text: str
    voice: VoiceKind
    first_message: str = ""
    """Where the line is typed as two messages, the one that goes before `text`."""


class Voice:
    """One for a run. Whoever asks for the same persona, line and repetition gets the same words."""

    def __init__(
        self,
        settings: VoiceSettings,
        model: Model,
        checker: Model | None = None,
        *,
        saving: bool = True,
    ) -> None:
        """`checker` checks the meaning of `model`'s wordings. `saving`: they go into anek.lock."""
        if settings.fresh and settings.frozen:
            message = "--fresh rewrites anek.lock, and --frozen forbids that"
            raise Refused(Problem(message, "Give only one of the two."))
        self.meaning = MeaningCheck(checker or model)
        self._settings = settings
        self._saving = saving and not settings.frozen
        self._lock = Lock(settings.lock_file, replacing=settings.fresh)
        self._locked = {} if settings.fresh else self._lock.at_start
        self._unchecked = Cache(settings.cache_dir) if saving and settings.save else None
        self._model_voice = ModelVoice(model, self.meaning, self._keep, self._unchecked)
        self._adopted: dict[LockKey, str] = {}
        self._expected: dict[tuple[tuple[str, ...], int], list[Persona]] = {}
        self._identities: dict[str, str] = {}
        self._rule_voices: dict[str, RuleVoice] = {}

    def expect(self, persona: Persona, lines: Sequence[str], repetition: int) -> VoiceKind:
        """The costliest voice that these lines need, or a refusal if one cannot be worded.

        The personas that are expected to say the same lines share one call to the meaning check.
        """
        voices = {self._source(persona, key) for key, _ in self._keys(persona, lines, repetition)}
        if "model" in voices:
            self._expected.setdefault((tuple(lines), repetition), []).append(persona)
        costly: tuple[VoiceKind, ...] = ("model", "rules", "lock")
        return next((voice for voice in costly if voice in voices), "as_written")

    async def word(self, persona: Persona, lines: Sequence[str], repetition: int) -> list[Wording]:
        keys = [key for key, _ in self._keys(persona, lines, repetition)]
        sources = [self._source(persona, key) for key in keys]
        if "model" in sources:
            others = self._expected.pop((tuple(lines), repetition), [])
            orders = [self._order(each, lines, repetition) for each in (persona, *others)]
            await self._model_voice.word(orders[0], orders[1:])
        return [self._wording(persona, *each) for each in zip(lines, keys, sources, strict=True)]

    def knows(self, persona: Persona, line: str, repetition: int) -> bool:
        """Whether an opening line has its wording already."""
        [(key, _)] = self._keys(persona, [line], repetition)
        return self._said(key) is not None

    def topic_note(self, persona: Persona, line: str) -> str | None:
        """What was adopted with an opening line's wordings."""
        return self._said(self._topic_key(persona, line))

    async def adopt(
        self,
        persona: Persona,
        wordings: Mapping[tuple[str, int], str],
        topic_notes: Mapping[str, str],
        *,
        saving: bool,
    ) -> None:
        """Takes real messages for opening lines, by line and repetition."""
        adopted = {
            self._keys(persona, [line], repetition)[0][0]: wording
            for (line, repetition), wording in wordings.items()
        }
        adopted |= {self._topic_key(persona, line): note for line, note in topic_notes.items()}
        await self._keep(adopted if saving else {})
        self._adopted |= adopted

    def rule_voice(self, persona: Persona) -> RuleVoice:
        if persona.name not in self._rule_voices:
            if not persona.rules:
                message = (
                    f"{persona.name} has lines that {self._lock.name} lacks, and no rule voice"
                )
                hint = 'Add "rules:" to the persona, or run once with a model and no --offline.'
                raise Refused(persona.problem(("name",), message, hint))
            self._rule_voices[persona.name] = RuleVoice(persona, persona.rules)
        return self._rule_voices[persona.name]

    def save(self) -> None:
        """Sorts anek.lock. Call it once, at the end of a run."""
        if self._unchecked:
            self._unchecked.close()
        if self._saving:
            self._lock.sort()

    def check_writable(self) -> None:
        self._lock.check_writable()

    def _keys(
        self, persona: Persona, lines: Sequence[str], repetition: int
    ) -> list[tuple[LockKey, tuple[str, ...]]]:
        if persona.name not in self._identities:
            self._identities[persona.name] = persona_identity(persona)
        hidden = [SecretMask(self._settings.secrets).hide(line) for line in lines]
        keys = [
            (self._lock.key_in_use(key) if self._locked else key, earlier)
            for key, earlier in line_keys(self._identities[persona.name], hidden, repetition)
        ]
        if persona.pool and keys:
            keys[0] = keys[0][0]._replace(after=OPENING), ()
        return keys

    def _topic_key(self, persona: Persona, line: str) -> LockKey:
        return self._keys(persona, [line], 1)[0][0]._replace(after=TOPIC)

    def _source(self, persona: Persona, key: LockKey) -> VoiceKind:
        if persona.name == BASELINE or not key.line.strip():
            return "as_written"
        if len(key.line) > MAX_LINE_LENGTH:
            message = f"{_quote(key)} is over the limit of {MAX_LINE_LENGTH:,} characters to reword"
            raise Refused(Problem(message, "Send it with: When the user says exactly"))
        if entry := self._locked.get(key):
            # People edit the file, and a test of the wrong order number would prove nothing.
            if fault := fact_fault(key.line, entry.says):
                hint = "Mend it, or delete the block to have the line worded again."
                message = f"the wording of {_quote(key)} {fault}"
                raise Refused(Problem(message, hint, self._lock.name, entry.place))
            return "lock"
        if key in self._adopted:
            return "lock"
        if self._settings.frozen:
            take = f", repetition {key.repetition}" if key.repetition > 1 else ""
            message = f"has no wording of {_quote(key)} for {persona.name}{take}"
            raise Refused(Problem(message, _NOTHING_FROZEN, self._lock.name))
        if self._settings.offline:
            self.rule_voice(persona)
            return "rules"
        return "model"

    def _wording(self, persona: Persona, line: str, key: LockKey, source: VoiceKind) -> Wording:
        if source == "as_written":
            return Wording(line, source)
        if source != "rules":
            text = self._said(key)
            assert text is not None, "word() has waited for the model"
        elif self.rule_voice(persona).speaks(key.line):
            text = self.rule_voice(persona).word(key.line, key.repetition)
        else:
            return Wording(line, "other_language")
        mask = SecretMask(self._settings.secrets)
        mask.hide(line)
        is_same = text.split() == key.line.split()
        source = "real" if key.after == OPENING and source == "lock" else source
        return Wording(mask.reveal(text), "unchanged" if is_same else source)

    def _said(self, key: LockKey) -> str | None:
        if entry := self._locked.get(key):
            return entry.says
        return self._adopted.get(key) or self._model_voice.worded.get(key)

    def _order(self, persona: Persona, lines: Sequence[str], repetition: int) -> WordingOrder:
        before = range(max(1, repetition - _EARLIER_WORDINGS_SHOWN), repetition)
        wanted = {}
        for key, earlier in self._keys(persona, lines, repetition):
            if self._source(persona, key) == "model":
                used = (self._said(key._replace(repetition=number)) for number in before)
                wanted[key] = LineToWord(key.line, earlier, list(filter(None, used)))
        return WordingOrder(persona, repetition, wanted)

    async def _keep(self, wordings: Mapping[LockKey, str]) -> None:
        if self._saving and wordings:
            await asyncio.shield(asyncio.to_thread(self._lock.append, wordings))


def _quote(key: LockKey) -> str:
    return f'"{shorten(" ".join(key.line[:200].split()), 60)}"'
