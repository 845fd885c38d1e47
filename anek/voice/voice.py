"""Decides who words each scripted line: nobody, anek.lock, the model or the persona's rules."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Protocol

from anek.errors import Problem, Refused, Unmeasured, shorten
from anek.llm.protocol import Model
from anek.llm.sharing import SharedCalls
from anek.personas import Persona
from anek.records import BASELINE, VoiceKind
from anek.secrets import Secrets
from anek.voice.facts import fact_fault
from anek.voice.lock import Lock
from anek.voice.lock_format import LockKey
from anek.voice.rewording import reword
from anek.voice.rule_voice import RuleVoice
from anek.voice.secret_mask import SecretMask

MAX_LINE_LENGTH = 20_000
_EARLIER_WORDINGS_SHOWN = 5

_Batch = tuple[LockKey, ...]


class VoiceSettings(Protocol):
    lock_file: Path
    fresh: bool
    frozen: bool
    offline: bool

    @property
    def secrets(self) -> Secrets: ...


@dataclass(frozen=True)
class Wording:
    text: str
    voice: VoiceKind


class Voice:
    """One for a run. Whoever asks for the same persona, line and repetition gets the same words."""

    def __init__(self, settings: VoiceSettings, model: Model, *, saving: bool = True) -> None:
        """`saving`: a model's wording goes into anek.lock before anyone can send it."""
        if settings.fresh and settings.frozen:
            message = "--fresh rewrites anek.lock, and --frozen forbids that"
            raise Refused(Problem(message, "Give only one of the two."))
        self._settings = settings
        self._model = model
        self._saving = saving and not (settings.frozen or settings.offline)
        self._lock = Lock(settings.lock_file, replacing=settings.fresh)
        self._locked = {} if settings.fresh else self._lock.at_start
        self._worded: dict[LockKey, str] = {}
        self._asked_in: dict[LockKey, _Batch] = {}
        self._calls = SharedCalls[None]()
        self._identities: dict[str, str] = {}
        self._rule_voices: dict[str, RuleVoice] = {}

    def source(self, persona: Persona, lines: Sequence[str], repetition: int) -> VoiceKind:
        """The costliest voice that these lines need, or a refusal if one cannot be worded."""
        voices = {self._source(persona, self._key(persona, line, repetition)) for line in lines}
        costly: tuple[VoiceKind, ...] = ("model", "rules", "lock")
        return next((voice for voice in costly if voice in voices), "as_written")

    async def word(self, persona: Persona, lines: Sequence[str], repetition: int) -> list[Wording]:
        masks = [SecretMask(self._settings.secrets) for _ in lines]
        keys = [
            LockKey(self._identity(persona), mask.hide(line), repetition)
            for line, mask in zip(lines, masks, strict=True)
        ]
        voices = {key: self._source(persona, key) for key in keys}
        await self._have_worded(persona, [key for key in voices if voices[key] == "model"])
        return [
            Wording(line, "as_written")
            if voices[key] == "as_written"
            else Wording(mask.reveal(self._text(persona, key, voices[key])), voices[key])
            for line, mask, key in zip(lines, masks, keys, strict=True)
        ]

    def save(self) -> None:
        """Sorts anek.lock. Call it once, at the end of a run."""
        if self._saving:
            self._lock.sort()

    def check_writable(self) -> None:
        self._lock.check_writable()

    def _key(self, persona: Persona, line: str, repetition: int) -> LockKey:
        hidden = SecretMask(self._settings.secrets).hide(line)
        return LockKey(self._identity(persona), hidden, repetition)

    def _identity(self, persona: Persona) -> str:
        """Changes with what the model is told of the persona, but not with its file's layout."""
        if persona.name not in self._identities:
            words = json.dumps(persona.portrait, sort_keys=True).replace("\\n", " ").split()
            digest = sha256(" ".join(words).encode()).hexdigest()[:8]
            self._identities[persona.name] = f"{persona.name}@{digest}"
        return self._identities[persona.name]

    def _source(self, persona: Persona, key: LockKey) -> VoiceKind:
        if persona.name == BASELINE or not key.line.strip():
            return "as_written"
        if len(key.line) > MAX_LINE_LENGTH:
            message = f"{_quote(key)} is over the limit of {MAX_LINE_LENGTH:,} characters to reword"
            raise Refused(Problem(message, "Send it with: When the user says exactly"))
        if key in self._locked:
            self._check_locked(key)
            return "lock"
        if self._settings.frozen:
            take = f", repetition {key.repetition}" if key.repetition > 1 else ""
            message = f"has no wording of {_quote(key)} for {persona.name}{take}"
            hint = "--frozen adds none. Run once without it, then commit the file."
            raise Refused(Problem(message, hint, self._lock.name))
        if self._settings.offline:
            self._rule_voice(persona)
            return "rules"
        return "model"

    def _check_locked(self, key: LockKey) -> None:
        """People edit the file, and a test of the wrong order number would prove nothing."""
        entry = self._locked[key]
        if fault := fact_fault(key.line, entry.says):
            hint = "Mend it, or delete the block to have the line worded again."
            message = f"the wording of {_quote(key)} {fault}"
            raise Refused(Problem(message, hint, self._lock.name, entry.place))

    def _rule_voice(self, persona: Persona) -> RuleVoice:
        if persona.name not in self._rule_voices:
            if not persona.rules:
                message = (
                    f"{persona.name} has lines that {self._lock.name} lacks, and no rule voice"
                )
                hint = 'Add "rules:" to the persona, or run once with a model and no --offline.'
                raise Refused(persona.problem(("name",), message, hint))
            self._rule_voices[persona.name] = RuleVoice(persona, persona.rules)
        return self._rule_voices[persona.name]

    def _text(self, persona: Persona, key: LockKey, voice: VoiceKind) -> str:
        if voice == "rules":
            return self._rule_voice(persona).word(key.line, key.repetition)
        return self._locked[key].says if voice == "lock" else self._worded[key]

    async def _have_worded(self, persona: Persona, keys: Sequence[LockKey]) -> None:
        """Joins the calls that already hold some of these lines, and makes one for the rest."""
        missing = [key for key in keys if key not in self._worded]
        if not missing:
            return
        own = tuple(key for key in missing if key not in self._asked_in)
        self._asked_in |= dict.fromkeys(own, own)
        batches = dict.fromkeys(self._asked_in[key] for key in missing)
        calls = [self._calls.get(batch, partial(self._ask, persona, batch)) for batch in batches]
        for batch, error in zip(
            batches, await asyncio.gather(*calls, return_exceptions=True), strict=True
        ):
            # A shared call may have failed on a line of another scenario only.
            spared = all(key in self._worded for key in missing if key in batch)
            if error and not (spared and isinstance(error, Unmeasured) and not error.stops_run):
                raise error

    async def _ask(self, persona: Persona, batch: _Batch) -> None:
        keys = {key.line: key for key in batch if key not in self._worded}

        async def accept(wordings: Mapping[str, str]) -> None:
            new = {keys[line]: wording for line, wording in wordings.items()}
            if self._saving:
                await asyncio.shield(asyncio.to_thread(self._lock.append, new))
            self._worded |= new

        try:
            if lines := {line: self._earlier(key) for line, key in keys.items()}:
                await reword(self._model, persona, lines, batch[0].repetition, accept)
        finally:
            for key in batch:
                self._asked_in.pop(key, None)

    def _earlier(self, key: LockKey) -> list[str]:
        first = max(1, key.repetition - _EARLIER_WORDINGS_SHOWN)
        earlier = [key._replace(repetition=number) for number in range(first, key.repetition)]
        return [
            self._locked[other].says if other in self._locked else self._worded[other]
            for other in earlier
            if other in self._locked or other in self._worded
        ]


def _quote(key: LockKey) -> str:
    return f'"{shorten(" ".join(key.line[:200].split()), 60)}"'
