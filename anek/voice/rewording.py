"""One call to the voice model, which words a persona's lines of one conversation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from zlib import crc32

from anek.llm.answers import ask
from anek.llm.protocol import Model, ModelMessage, Request
from anek.personas import Persona
from anek.secrets import encodable
from anek.voice.facts import exact_facts
from anek.voice.prompts import EXAMPLES, REWORDING, quoted, variation
from anek.voice.roles import unwrapped
from anek.voice.tokens import folded

_ROOM_TO_THINK = 2000
_MOST_TOKENS = 16_000
_COPIED_WORDS = 5
_QUOTED = re.compile(r'"(?:[^"\\\n]|\\.)*"')


@dataclass
class LineToWord:
    line: str
    earlier: tuple[str, ...] = ()
    """The customer's previous lines, for a line that leans on them."""
    used: Sequence[str] = ()
    """Its wordings in earlier repetitions."""
    refused: list[tuple[str, str]] = field(default_factory=list)
    """Each attempt so far, with why it was not sent."""


async def reword(
    model: Model, persona: Persona, lines: Sequence[LineToWord], repetition: int
) -> list[str]:
    """A wording for each line, not yet guarded or checked."""
    request = rewording_request(persona, lines, repetition)

    def read(answer: dict[str, Any]) -> list[str]:
        wordings = []
        for number, each in enumerate(lines, 1):
            if not isinstance(said := answer.get(f"line_{number}"), str):
                raise ValueError(f"line_{number} is missing, or is not text")
            wordings.append(unwrapped(encodable(said), each.line))
        return wordings

    wordings, _ = await ask(model, request, read)
    return wordings


def rewording_request(persona: Persona, lines: Sequence[LineToWord], repetition: int) -> Request:
    """In plain sentences, since a small model copies the shape of a prompt that is JSON."""
    names = [f"line_{number}" for number in range(1, len(lines) + 1)]
    parts = [*portrait(persona, crc32(lines[0].line.encode(errors="replace")) + repetition), ""]
    parts += [variation(repetition)] if repetition > 1 else []
    parts.append("What the customer has to say, in plain words:")
    for name, each in zip(names, lines, strict=True):
        parts += ["", *line_notes(each), f"{name}: {quoted(each.line)}"]
    parts += ["", "Do not copy that. Say it again in other words, in this customer's own style."]
    schema = {
        "type": "object",
        "properties": {name: {"type": "string"} for name in names},
        "required": names,
        "additionalProperties": False,
    }
    room = min(_ROOM_TO_THINK + sum(len(each.line) + 100 for each in lines), _MOST_TOKENS)
    return Request(REWORDING, [ModelMessage("user", "\n".join(parts))], room, schema)


def copying_fault(persona: Persona, line: str, wording: str) -> str | None:
    """A small model pours pieces of its prompt into its answer."""
    own = _phrases(wording) - _phrases(line)
    request = rewording_request(persona, [LineToWord("")], 1)
    # A trait may quote a phrase that the persona is meant to use.
    instructions = _QUOTED.sub("", f"{request.system}\n{request.messages[0].text}")
    if copied := own & _phrases(instructions):
        return f'must not copy the instructions ("{" ".join(min(copied))}")'
    for sentence in re.split("[.?!]", ".".join([*EXAMPLES, *persona.sample_phrases])):
        if (phrases := _phrases(sentence)) and phrases <= own:
            return f'must not copy a sample ("{sentence.strip()}")'
    return None


@lru_cache(maxsize=64)
def _phrases(text: str) -> frozenset[tuple[str, ...]]:
    words = re.findall(r"\w+", folded(text))
    return frozenset(zip(*(words[at:] for at in range(_COPIED_WORDS)), strict=False))


def portrait(persona: Persona, turn: int) -> Iterator[str]:
    """No call sees another, so `turn` has each one lean on a different habit."""
    yield f"The customer: {persona.description}"
    if persona.language_background:
        yield f"Speaks: {persona.language_background}"
    if persona.english_proficiency:
        yield f"Level of English: {persona.english_proficiency}"
    if persona.language:
        yield f"Writes every message in: {persona.language}"
    if traits := persona.traits:
        yield "Habits:"
        yield from (f"- {trait}" for trait in traits)
    if len(traits) > 1:
        yield (
            f"This time, lean on habit number {turn % len(traits) + 1}. "
            "Leave out the pet words and phrases of the others."
        )
    if samples := persona.sample_phrases:
        yield f"On another matter they once wrote: {quoted(samples[turn % len(samples)])}"


def line_notes(each: LineToWord) -> Iterator[str]:
    if each.earlier:
        yield f"Comes after: {', '.join(map(quoted, each.earlier))}"
    if exact := exact_facts(each.line):
        yield f"Copy exactly: {', '.join(map(quoted, exact))}"
    if each.used:
        yield f"Differ from: {', '.join(map(quoted, each.used))}"
    for wording, why in each.refused:
        yield f"You tried {quoted(wording)}, but it {why}."
