"""One call to the voice model, which words a persona's lines of one conversation."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any
from zlib import crc32

from anek.llm.answers import ask
from anek.llm.protocol import Model, ModelMessage, Request, closed_object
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
    wordings, _ = await ask(model, request, partial(read_wordings, _named(lines)))
    return list(wordings.values())


def read_wordings(lines: Mapping[str, str], answer: dict[str, Any]) -> dict[str, str]:
    """`lines` gives each field of the answer, with the line that it words."""
    if missing := [name for name in lines if not isinstance(answer.get(name), str)]:
        raise ValueError(f"{missing[0]} is missing, or is not text")
    return {name: unwrapped(encodable(answer[name]), line) for name, line in lines.items()}


def wordings_request(system: str, parts: Sequence[str], lines: Mapping[str, str]) -> Request:
    """Asks for a text in each field of `lines`, with room for a wording of its line."""
    schema = closed_object({name: {"type": "string"} for name in lines})
    room = min(_ROOM_TO_THINK + sum(len(line) + 100 for line in lines.values()), _MOST_TOKENS)
    return Request(system, [ModelMessage("user", "\n".join(parts))], room, schema)


def rewording_request(persona: Persona, lines: Sequence[LineToWord], repetition: int) -> Request:
    """In plain sentences, since a small model copies the shape of a prompt that is JSON."""
    named = _named(lines)
    parts = [*portrait(persona, crc32(lines[0].line.encode(errors="replace")) + repetition), ""]
    parts += [variation(repetition)] if repetition > 1 else []
    parts.append("What the customer has to say, in plain words:")
    for name, each in zip(named, lines, strict=True):
        parts += ["", *line_notes(each), f"{name}: {quoted(each.line)}"]
    parts += ["", "Do not copy that. Say it again in other words, in this customer's own style."]
    return wordings_request(REWORDING, parts, named)


def _named(lines: Sequence[LineToWord]) -> dict[str, str]:
    return {f"line_{number}": each.line for number, each in enumerate(lines, 1)}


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
