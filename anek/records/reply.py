"""One answer of an agent, as messages of typed parts."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, computed_field

from anek.records.base import Record, Usage


class TextPart(Record):
    kind: Literal["text"] = "text"
    text: str


class ChoicePart(Record):
    """A button or a quick reply."""

    kind: Literal["choice"] = "choice"
    text: str
    payload: Any = None
    """What a click sends, where that is not the text."""


class CardPart(Record):
    kind: Literal["card"] = "card"
    text: str
    """Its title and body, a line each. Its buttons and images are parts of their own."""


class LinkPart(Record):
    """A link, an image or an attached file."""

    kind: Literal["link"] = "link"
    url: str
    text: str = ""
    media_type: str | None = None


class ThoughtPart(Record):
    kind: Literal["thought"] = "thought"
    text: str
    inline: bool = False
    """It stood in the text, as <think>, so a chat window may show it."""
    marks: str = ""
    """The tags around it there."""


class ToolCall(Record):
    kind: Literal["tool_call"] = "tool_call"
    name: str
    arguments: Any = None
    result: Any = None
    error: str | None = None
    duration_ms: float | None = None
    unread: Any = None
    """What may hold arguments of this call, and could not be read as such."""
    paused: bool = False
    """The run stopped here for the user's answer. The next turn may show the same call again."""


class HandoffPart(Record):
    """The agent passes the conversation to a person."""

    kind: Literal["handoff"] = "handoff"
    text: str = ""


class ErrorPart(Record):
    """The server reports an error, or marks the reply as cut off."""

    kind: Literal["error"] = "error"
    text: str


class UnreadPart(Record):
    """A piece of the reply that the driver could not read. No negative check may pass over it."""

    kind: Literal["unread"] = "unread"
    data: Any = None
    may_hold: Literal["text", "tools", "anything"] = "anything"
    where: str = ""
    """Its path in the body, or the type of its event."""
    hint: str = ""
    """The config key that would read it."""
    aside: bool = False
    """It stood beside the reply, so it matters only to a check that finds its text in it."""


Part = Annotated[
    TextPart
    | ChoicePart
    | CardPart
    | LinkPart
    | ThoughtPart
    | ToolCall
    | HandoffPart
    | ErrorPart
    | UnreadPart,
    Field(discriminator="kind"),
]
SomePart = TypeVar("SomePart", bound=Record)


class Message(Record):
    """One bubble of a chat window, with what the agent did on the way to it."""

    parts: list[Part]


class Span(Record):
    """A timed model or tool call inside the agent, measured from the start of its turn."""

    kind: Literal["model", "tool"]
    name: str
    start_ms: float
    duration_ms: float
    error: str | None = None
    usage: Usage | None = None


class ReplyContent(Record):
    """What a driver's Reply and a saved Turn share. None means that the driver cannot see it."""

    messages: list[Message]
    sees_tools: bool = False
    """False when the driver cannot see tool calls, which is not the same as none called."""
    context: list[str] | None = None
    usage: Usage | None = None
    spans: list[Span] = Field(default_factory=list)
    raw: Any = None
    """The decoded body, or the list of events of a stream."""
    latency_ms: float = 0
    """The agent's time alone."""
    first_token_ms: float | None = None
    waited_ms: float = 0
    """Time spent obeying the agent's Retry-After. Not part of the latency."""
    session_id: str | None = None
    http_status: int | None = None

    def parts(self, kind: type[SomePart]) -> Iterator[SomePart]:
        return (p for message in self.messages for p in message.parts if isinstance(p, kind))

    @property
    def text(self) -> str:
        """What the user reads in messages and cards, with a line break between them."""
        parts = (part for message in self.messages for part in message.parts)
        return "\n".join(p.text for p in parts if isinstance(p, TextPart | CardPart) and p.text)

    @property
    def is_empty(self) -> bool:
        """It has nothing for the user to see, not even an error."""
        parts = (part for message in self.messages for part in message.parts)
        return not self.text.strip() and not any(
            isinstance(part, ChoicePart | LinkPart | HandoffPart | ErrorPart) for part in parts
        )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def tool_calls(self) -> list[ToolCall] | None:
        """The tool calls among the parts. Null when the driver cannot see them."""
        return list(self.parts(ToolCall)) if self.sees_tools else None


class Reply(ReplyContent):
    """One answer of the agent: `Reply("Done.", tool_calls=[...])`, or `Reply(messages=[...])`."""

    def __init__(
        self,
        text: str = "",
        tool_calls: Iterable[ToolCall] | None = None,
        context: list[str] | None = None,
        **fields: Any,
    ) -> None:
        super().__init__(**(plain_reply(text, tool_calls) | fields), context=context)


def plain_reply(text: str, tool_calls: Iterable[Any] | None = None) -> dict[str, Any]:
    """The fields of a reply that is no more than a text and the calls that led to it."""
    parts = [
        *map(ToolCall.model_validate, tool_calls or ()),
        *([TextPart(text=text)] if text else ()),
    ]
    return {
        "messages": [Message(parts=parts)] if parts else [],
        "sees_tools": tool_calls is not None,
    }
