"""What one row of a log adds to a conversation."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from anek.logs.reading.messages import Fields, Said

_CHATS = ("conversation", "session", "chat", "thread", "dialogue", "dialog", "conv", "convo")
CHAT_IDS = tuple(f"{chat}id" for chat in _CHATS)
_LOCAL_TIME = re.compile(r"(?i)(\d+)[/.](\d+)[/.](\d+),? (\d+):(\d+):?(\d*)\s?([AP]M)?")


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
    """A time that sorts, from a number, ISO 8601, or a date as a spreadsheet rewrites it."""
    with suppress(ValueError, TypeError, OverflowError):
        return float(time)
    with suppress(ValueError, TypeError):
        moment = datetime.fromisoformat(time)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    if not (local := _LOCAL_TIME.fullmatch(str(time)[:40])):
        return None
    # Whichever of the first two is the day, times within one month keep their order.
    first, second, year, hour, minute, sec = (int(each or 0) for each in local.groups()[:6])
    hour = hour % 12 + 12 * (local[7].upper() == "PM") if local[7] else hour
    return ((((year * 32 + first) * 32 + second) * 24 + hour) * 60 + minute) * 60 + sec
