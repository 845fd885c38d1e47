"""The events in which a known protocol lets an app send whatever it likes."""

from typing import Any, Literal

from pydantic import Field

from anek.config.agents import RemoteAgent
from anek.drivers.bubbles import read_bubble
from anek.drivers.field_names import CHOICES, HANDOFF, plain
from anek.drivers.reply_builder import ReplyBuilder
from anek.inputs.validation import TextList
from anek.records import ChoicePart, HandoffPart, LinkPart, ToolCall


class AppDataAgent(RemoteAgent):
    """An agent whose protocol has such events."""

    ignore: TextList = Field([], description="Keys and events that no user sees.")

    def keep_unread(
        self, name: str, value: Any, reply: ReplyBuilder, may_hold: Literal["text", "anything"]
    ) -> None:
        if not self._ignores(name):
            hint = f'If no user sees it, add "ignore: {name}" to the agent in the config.'
            reply.unread(value, name, may_hold, hint)

    def read_app_data(self, name: str, value: Any, reply: ReplyBuilder) -> None:
        """Takes its choices, links and hand-off. Only the app knows if its text is ever shown."""
        if not value or self._ignores(name):
            return
        guess = ReplyBuilder(reply.secrets)
        own_name = name.removeprefix("data-")
        is_named = plain(own_name) in CHOICES or HANDOFF.match(plain(own_name))
        read_bubble({own_name: value} if is_named else value, guess, name)
        parts = [part for message in guess.parts() for part in message]
        taken = [part for part in parts if isinstance(part, ChoicePart | LinkPart | HandoffPart)]
        for part in taken:
            reply.add(part)
        if not parts or len(taken) < len(parts):
            has_calls = any(isinstance(part, ToolCall) for part in parts)
            self.keep_unread(name, value, reply, "anything" if has_calls else "text")

    def _ignores(self, name: str) -> bool:
        return plain(name) in map(plain, self.ignore)
