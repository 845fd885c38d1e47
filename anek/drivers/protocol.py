"""What the engine asks of every driver."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, Literal, Protocol

from anek.records import Agent, ChoicePart, Reply

Ability = Literal[
    "tools",
    "context",
    "first_token",
    "whole_reply",
    "raw",
    "headers",
    "fields",
    "health",
    "handoff",
    "greeting",
    "history",
    "restart",
]
Speaker = Literal["user", "assistant"]


class Session(Protocol):
    async def send(self, message: str) -> Reply:
        """The reply, within one total deadline. An error that the agent sends is a part of it.

        Raises AgentFault when no reply came, and Unmeasured when that is not the agent's doing.
        """

    async def choose(self, choice: ChoicePart) -> Reply:
        """Clicks a choice of the last reply."""

    async def greet(self) -> Reply:
        """Opens the chat and says nothing. It needs the ability "greeting"."""

    async def restart(self) -> None:
        """Starts a new conversation as the same user. It needs the ability "restart"."""

    async def recall(self, history: Sequence[tuple[Speaker, str]]) -> None:
        """Takes those messages as said, before the first turn. It needs the ability "history"."""


class Driver(Protocol):
    """Building one touches no network. It is started once, and gives a session for each trial."""

    @property
    def agent(self) -> Agent: ...

    def lacks(self, ability: Ability) -> str | None:
        """None when the driver has the ability; else how to get it, as a hint for the user."""

    def running(self) -> AbstractAsyncContextManager[object]:
        """Holds what a whole run shares. Slow imports happen here, before anything is timed."""

    def session(
        self, headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> AbstractAsyncContextManager[Session]:
        """A fresh conversation, with a scenario's own headers and body fields."""

    async def check_health(self, url: str) -> None:
        """Raises AgentFault unless the URL, or the path relative to the agent, answers 2xx."""
