"""Tells who wrote a logged message, from what the log calls its author."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

from anek.inputs.normalising import letters_of

Speaker = Literal["user", "agent", "tool", "system"]

_ROLES: dict[Speaker, str] = {
    "user": "user human customer client visitor guest contact lead enduser caller inbound"
    " incoming in",
    "agent": "agent assistant bot chatbot ai gpt llm model support operator admin outbound"
    " outgoing out",
    "tool": "tool function functioncalloutput",
    "system": "system developer reasoning",
}
SPEAKERS = {word: speaker for speaker, words in _ROLES.items() for word in words.split()}
_AGENTS_NAME = re.compile(r"(?i).*[\W_](?:bot|agent|assistant)|outbound\W.*")


field_key = lru_cache(maxsize=4096)(letters_of)
"""`Session ID`, `session_id` and `sessionId` are one field."""


def role_name(role: Any) -> str:
    if isinstance(role, dict):
        role = role.get("role") or role.get("type") or role.get("name")
    return str(role)[:60]


class Speakers:
    """Knows the usual roles, and those of --user-role and --agent-role."""

    def __init__(self, users: Sequence[str] = (), agents: Sequence[str] = ()) -> None:
        self._named: dict[str, Speaker] = dict.fromkeys(map(field_key, users), "user")
        self._named |= dict.fromkeys(map(field_key, agents), "agent")
        self._others: Speaker | None = "agent" if users else "user" if agents else None

    def known(self, role: Any) -> Speaker | None:
        word = field_key(name := role_name(role))
        if word in self._named:
            return self._named[word]
        usual = SPEAKERS.get(word.removesuffix("chunk").removesuffix("message"))
        if usual == "user" and self._others == "agent":
            return "agent"
        return usual or ("agent" if _AGENTS_NAME.fullmatch(name) else None)

    def of(self, role: Any) -> Speaker | None:
        """Once a flag has named one side, every unknown role is of the other."""
        return self.known(role) or self._others
