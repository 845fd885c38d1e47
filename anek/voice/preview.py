"""One line in every voice, with no agent and nothing saved."""

import asyncio
from dataclasses import dataclass

from anek.config.settings import Settings
from anek.errors import Problem, Refused, Unmeasured
from anek.llm.models import Models
from anek.personas import Persona
from anek.records import VoiceKind
from anek.voice.meaning import checking_model
from anek.voice.voice import Voice


@dataclass(frozen=True)
class Sample:
    persona: str
    repetition: int
    text: str | None = None
    voice: VoiceKind | None = None
    error: str | None = None


@dataclass(frozen=True)
class Preview:
    line: str
    model: str
    no_model: str | None
    """Why the model could not be used, when --offline was not the reason."""
    samples: list[Sample]


async def preview(settings: Settings, personas: list[Persona], line: str) -> Preview:
    """Speaks as a run would, but falls back on the rule voices when there is no model."""
    if not line.strip():
        raise Refused(Problem("the line is empty", 'Try: anek personas preview "I need a refund"'))
    models = Models(settings)
    try:
        model = models.model("voice")
        missing = None if settings.offline else models.unavailable(model)
        speaking = settings.model_copy(update={"offline": True}) if missing else settings
        voice = Voice(speaking, model, checking_model(models), saving=False)
        takes = [(p, number) for p in personas for number in range(1, settings.repeat + 1)]
        samples = await asyncio.gather(*(_sample(voice, p, line, number) for p, number in takes))
    finally:
        await models.aclose()
    scrub = settings.secrets.scrub
    clean = [Sample(**scrub(vars(sample))) for sample in samples]
    return Preview(scrub(line), model.name, scrub(missing.message) if missing else None, clean)


async def _sample(voice: Voice, persona: Persona, line: str, repetition: int) -> Sample:
    try:
        voice.expect(persona, [line], repetition)
        await asyncio.sleep(0)  # Every persona is then expected, and they share one check.
        [wording] = await voice.word(persona, [line], repetition)
    except (Refused, Unmeasured) as error:
        return Sample(persona.name, repetition, error=str(error))
    return Sample(persona.name, repetition, wording.text, wording.voice)
