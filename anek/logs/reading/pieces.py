"""What one row of a log adds to a conversation."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from anek.logs.reading.messages import Fields, Said

_CHATS = ("conversation", "session", "chat", "thread", "dialogue", "dialog", "conv", "convo")
CHAT_IDS = tuple(f"{chat}id" for chat in _CHATS)


class RowContent(NamedTuple):
    said: list[Said]
    chat: Any = None
    """The conversation's id. Without one, the piece stands alone."""
    time: Any = None
    trace: str | None = None
    """A span's trace. Its spans repeat the same messages, and are read together."""
    span: str | None = None
    kind: Literal["root", "inner", "tool"] = "inner"
    fields: Fields | None = None
    """The whole row, where it is a whole conversation."""
    intent: str | None = None
    """Of the whole conversation."""


def seconds(time: Any) -> float | None:
    """A time that sorts, from a number or ISO 8601."""
    with suppress(ValueError, TypeError, OverflowError):
        return float(time)
    with suppress(ValueError, TypeError):
        moment = datetime.fromisoformat(time)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
