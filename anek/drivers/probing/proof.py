"""Proves an entry with the driver that a run will use: two turns, then a second session."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter

from anek.config.agents import AgentConfig
from anek.config.settings import Settings
from anek.drivers.entry import AgentEntry
from anek.drivers.events import excerpt
from anek.drivers.probing.guessing import GREETING
from anek.drivers.probing.server import LikelyEntry
from anek.drivers.protocol import Driver
from anek.drivers.templates import as_text
from anek.errors import AgentFault, Unmeasured
from anek.records import ErrorPart, Reply, UnreadPart

_NAME = "Quillon"
_TELLING, _ASKING = f"Hello, my name is {_NAME}.", "What is my name?"
WHAT_IS_SENT = (
    f'"{GREETING}", and requests for its OpenAPI document and listings, to tell its protocol.',
    f'"{_TELLING}" and "{_ASKING}" in one session, for each protocol that it may speak.',
    f'"{_ASKING}" in a second session, which should not know.',
)


@dataclass
class Proof:
    candidate: LikelyEntry
    failure: str = ""
    """Why the chat did not work. Empty if it did."""
    shares_memory: bool = False
    found: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)


async def prove(candidate: LikelyEntry, settings: Settings) -> Proof:
    keys = {"url": candidate.url, **candidate.config}
    config: Any = TypeAdapter(AgentConfig).validate_python(keys)
    entry = AgentEntry("bot", settings)
    driver = config.driver(entry)
    entry.problems.refuse_if_any()
    try:
        async with driver.running():
            told, asked = await _chat(driver, [_TELLING, _ASKING])
            [stranger] = await _chat(driver, [_ASKING])
    except (AgentFault, Unmeasured) as fault:
        return Proof(candidate, str(fault))

    def quoted(reply: Reply) -> str:
        return excerpt(reply.text, settings.secrets)

    if _knows_the_name(stranger):
        failure = (
            "trials would share one memory, and answer each other's questions. "
            f'One session said "{_TELLING}" To "{_ASKING}" in another, it said: {quoted(stranger)}'
        )
        return Proof(candidate, failure, shares_memory=True)
    proof = Proof(candidate, unknown=[*candidate.unknown])
    proof.found = [
        f"The agent speaks {candidate.protocol}.",
        f'To "{_TELLING}" it said: {quoted(told)}',
        f'To "{_ASKING}" it said: {quoted(asked)}',
    ]
    if _NAME.lower() in asked.text.lower():
        proof.found.append("It remembers within a session, and a second session knows nothing.")
    else:
        how = " If it wants the earlier turns, add {{history}} to body."
        proof.unknown.append(
            "Whether it remembers, and keeps sessions apart: it did not say the name back."
            + (how if "body" in candidate.config and driver.lacks("history") else "")
        )
    if asked.session_id and asked.session_id == stranger.session_id:
        proof.unknown.append(f"Why it issued the same id to two sessions: {asked.session_id}")
    for piece in [*told.parts(UnreadPart), *asked.parts(UnreadPart)][:1]:
        shown = "" if piece.data is None else f": {excerpt(as_text(piece.data), settings.secrets)}"
        proof.unknown.append(f"How to read {piece.where}{shown}. {piece.hint}".strip())
    return proof


async def _chat(driver: Driver, lines: Sequence[str]) -> list[Reply]:
    replies = []
    async with driver.session({}, {}) as session:
        for line in lines:
            try:
                replies.append(await session.send(line))
                for error in replies[-1].parts(ErrorPart):
                    raise AgentFault(error.text)
            except AgentFault as fault:
                raise AgentFault(f'to "{line}" {fault}') from None
    return replies


def _knows_the_name(reply: Reply) -> bool:
    """It may also stand in a thread that the server sends back."""
    return _NAME.lower() in f"{reply.text} {as_text(reply.raw)}".lower()
