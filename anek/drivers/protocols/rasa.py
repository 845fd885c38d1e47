"""`type: rasa`: Rasa's REST channel, where the sender's id is the conversation."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from anek.drivers.addresses import under
from anek.drivers.app_data import AppDataAgent
from anek.drivers.bubbles import BubbleReader
from anek.drivers.conversation import Conversation
from anek.drivers.endpoint import Endpoint
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event
from anek.drivers.field_names import plain
from anek.drivers.json_values import listed
from anek.drivers.remote import RemoteDriver
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.tool_calls import ToolCallReader
from anek.inputs.validation import AnyCase

WEBHOOK = "webhooks/rest/webhook"
_NEW_SESSION = "/session_start"


class RasaAgent(AppDataAgent):
    """Rasa's REST channel. The url is the server's base, or the webhook."""

    type: Annotated[Literal["rasa"], AnyCase]

    def driver(self, entry: AgentEntry) -> "RemoteDriver[RasaConversation]":
        endpoint = Endpoint(entry, self, {"greeting", "handoff"})
        if not urlsplit(endpoint.url).path.strip("/"):
            endpoint.url = under(endpoint.url, WEBHOOK)
        return RemoteDriver(endpoint, RasaConversation)


class RasaConversation(Conversation[RasaAgent]):
    _has_spoken = False

    async def open(self) -> None:
        self.session_id = self.user_id
        if self._has_spoken:
            await self.fetch(self.call(body={"sender": self.user_id, "message": _NEW_SESSION}))

    async def hear_greeting(self, reply: ReplyBuilder) -> None:
        await self.exchange(_NEW_SESSION, reply)

    async def exchange(self, line: str, reply: ReplyBuilder) -> None:
        self._has_spoken = True
        body = self.with_fields({"sender": self.user_id, "message": line})
        await self.read(self.call(body=body), reply, lambda event: self._read(event, reply))

    def explain_silence(self, reply: ReplyBuilder) -> str | None:
        if [event.data for event in reply.events] != [[]]:
            return None
        return ". Rasa answers [] when a custom action fails, or when nothing is uttered."

    def _read(self, event: Event, reply: ReplyBuilder) -> None:
        """A message has text, buttons, an image, an attachment, or whatever JSON the bot likes."""
        if not event.is_json:
            reply.stray(event)
            return
        ignored = set(map(plain, self.config.ignore))
        hint = "If no user sees it, list its key under ignore in the agent's config."
        reader = BubbleReader(reply, ToolCallReader(reply.tool_call).take, ignored, hint)
        for message in listed(event.data):
            reader.read(message, "a message")
            reply.end_message()
