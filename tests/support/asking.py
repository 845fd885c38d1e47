"""Asks a model as the voice and the judge do, with no run around it."""

import asyncio
from contextlib import suppress

from anek.config.loading import load_settings
from anek.errors import Refused
from anek.llm.answers import ask
from anek.llm.models import Models
from anek.llm.protocol import ModelMessage, Request

SCHEMA = {
    "type": "object",
    "properties": {"passed": {"type": "boolean"}},
    "required": ["passed"],
    "additionalProperties": False,
}


def read_passed(answer):
    if not isinstance(answer.get("passed"), bool):
        raise ValueError('"passed" is missing')
    return answer["passed"]


class Asker:
    """Reads the config in the working folder, under these flags."""

    def __init__(self, role="judge", **flags):
        self.settings = load_settings(**flags)
        self.models = Models(self.settings)
        self.model = self.models.model(role)
        self.spent = []
        self.models.track_spend([], self.spent.append)

    def many(self, times, text="Did it pass?", schema=SCHEMA):
        """For each of that many calls at once, the answer or the exception."""
        request = Request("Judge it.", [ModelMessage("user", text)], 100, schema)

        async def one():
            return (await ask(self.model, request, read_passed))[0]

        async def all_at_once():
            try:
                with suppress(Refused):  # Each call then says why.
                    await self.models.prepare(self.model)
                return await asyncio.gather(*(one() for _ in range(times)), return_exceptions=True)
            finally:
                await self.models.aclose()

        return asyncio.run(all_at_once())

    def once(self, **more):
        return self.many(1, **more)[0]
