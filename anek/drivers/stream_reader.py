"""What the readers of known streaming protocols share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from anek.drivers.connection import Call
from anek.drivers.conversation import Conversation
from anek.drivers.errors_in_replies import error_among, failure_in, names_a_failure
from anek.drivers.events import Event, what_came
from anek.drivers.field_names import is_set, kind_words
from anek.drivers.reply_builder import ReplyBuilder
from anek.errors import AgentFault
from anek.llm.chat_format import count
from anek.records import LinkPart, TextPart, ThoughtPart, Usage, total_usage

_LAYOUT = re.compile(r"\s+|</?think(ing)?>")


class StreamReader(ABC):
    """Reads one reply. A protocol writes `read`, and passes what it does not know to `other`."""

    ending: str
    """What ends a whole reply, in words."""

    def __init__(self, conversation: Conversation[Any], reply: ReplyBuilder) -> None:
        self.conversation, self.reply = conversation, reply
        self.is_whole = False

    @abstractmethod
    def read(self, event: Event) -> None:
        """Sets `is_whole` once the reply could rightly end."""

    def close(self) -> None:  # noqa: B027
        """Writes what had to wait for the end, also when the stream broke off."""

    async def run(self, call: Call) -> None:
        try:
            await self.conversation.read(call, self.reply, self.read)
        finally:
            self.close()
        if not (self.is_whole or self.reply.has_failed):
            last = what_came(self.reply.events[-1:], self.reply.secrets)
            raise AgentFault(f"the stream broke off before {self.ending}. {last}")

    def app_data(self, name: str, value: Any) -> None:
        self.conversation.config.read_app_data(name, value, self.reply)

    def other(self, event: Event) -> None:
        kind = kind_words(event.names)
        if not isinstance(event.data, dict):
            self.reply.stray(event)
        elif names_a_failure(kind) or is_set(event.data.get("error")):
            self.reply.error(failure_in(event.data))
        elif event.data and not kind & {"ping", "heartbeat", "keepalive"}:
            name = next(iter(event.names), "an event with no name")
            self.conversation.config.keep_unread(name, event.data, self.reply, "anything")

    def check_ending(self, fields: dict[str, Any]) -> None:
        """Fails a reply whose finish reason is a token limit, a filter or an error."""
        if not self.reply.has_failed and (error := error_among(fields)):
            self.reply.error(error)

    def add_usage(
        self, counts: Any, sent: str = "input_tokens", made: str = "output_tokens"
    ) -> None:
        usage = Usage(input_tokens=count(counts, sent), output_tokens=count(counts, made))
        if usage.input_tokens or usage.output_tokens:
            self.reply.usage = total_usage(filter(None, (self.reply.usage, usage)))


def link(url: str, text: Any = None, media_type: Any = None) -> LinkPart:
    return LinkPart(url=url, text=str(text or ""), media_type=str(media_type or "") or None)


def add_drafts(reply: ReplyBuilder, drafts: Iterable[str]) -> None:
    """Text that a chat window may have shown, and that is not in the reply in the end."""
    if not (drafts := [draft.strip() for draft in drafts if draft.strip()]):
        return
    parts = (part for message in reply.parts() for part in message)
    texts = (part.text for part in parts if isinstance(part, TextPart | ThoughtPart))
    kept = _LAYOUT.sub("", "".join(texts))
    for draft in dict.fromkeys(drafts):
        if _LAYOUT.sub("", draft) not in kept:
            reply.add(ThoughtPart(text=draft, inline=True))


def replace_text(reply: ReplyBuilder, final_texts: Iterable[str]) -> None:
    """For a server whose last word differs from what it streamed, as after a guardrail."""
    add_drafts(reply, swap_text(reply, final_texts))


def swap_text(reply: ReplyBuilder, final_texts: Iterable[str]) -> list[str]:
    """Returns the texts that were there."""
    parts = [part for message in reply.parts() for part in message]
    reply.clear()
    for part in parts:
        if not isinstance(part, TextPart):
            reply.add(part)
    for text in final_texts:
        reply.message(text)
    return [part.text for part in parts if isinstance(part, TextPart)]


def field_of(answer: Event, key: str, conversation: Conversation[Any]) -> str:
    """An id that the server has to give."""
    if isinstance(answer.data, dict) and answer.data.get(key):
        return str(answer.data[key])
    came = what_came([answer], conversation.secrets)
    raise AgentFault(
        f'the server gave no "{key}", as one of type {conversation.config.type} does. {came}'
    )
