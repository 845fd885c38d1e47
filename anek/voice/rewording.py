"""One call to the voice model, which words several lines and has each one checked."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from anek.errors import shorten
from anek.llm.answers import ask
from anek.llm.protocol import Model, ModelMessage, Request
from anek.personas import Persona
from anek.secrets import encodable
from anek.voice.facts import fact_fault, facts_in
from anek.voice.prompts import REWORDING, variation
from anek.voice.roles import rewording_fault, unwrapped

_ROOM_TO_THINK = 2000
_MOST_TOKENS = 16_000


async def reword(
    model: Model,
    persona: Persona,
    lines: Mapping[str, Sequence[str]],
    repetition: int,
    accept: Callable[[Mapping[str, str]], Awaitable[None]],
) -> None:
    """`lines` maps each line to its earlier wordings. A good wording is accepted as soon as it
    comes, so that a stubborn line does not cost the others theirs."""
    named = {f"line_{number}": line for number, line in enumerate(lines, 1)}
    waiting = dict(named)
    accepting: list[asyncio.Future[None]] = []

    def read(answer: dict[str, Any]) -> None:
        faults, good = [], {}
        for name, line in list(waiting.items()):
            said = answer.get(name)
            if not isinstance(said, str):
                faults.append(f"{name} is missing, or is not text")
                continue
            wording = unwrapped(encodable(said), line)
            if fault := rewording_fault(line, wording) or fact_fault(line, wording):
                faults.append(f'{name} ("{shorten(line, 60)}") {fault}')
            else:
                good[waiting.pop(name)] = wording
        if good:
            accepting.append(asyncio.ensure_future(accept(good)))
        if faults:
            raise ValueError("; ".join(faults))

    task: dict[str, Any] = {"persona": persona.portrait}
    if repetition > 1:
        task["variation"] = variation(repetition)
    task["lines"] = {
        name: {"text": line, "keep": facts_in(line)}
        | ({"already_used": list(lines[line])} if lines[line] else {})
        for name, line in named.items()
    }
    schema = {
        "type": "object",
        "properties": {name: {"type": "string"} for name in named},
        "required": list(named),
        "additionalProperties": False,
    }
    room = min(_ROOM_TO_THINK + sum(len(line) + 100 for line in lines), _MOST_TOKENS)
    prompt = ModelMessage("user", json.dumps(task, ensure_ascii=False))
    try:
        await ask(model, Request(REWORDING, [prompt], room, schema), read)
    finally:
        await asyncio.gather(*accepting)
