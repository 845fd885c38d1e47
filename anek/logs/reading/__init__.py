"""Reads chat logs of any known shape into conversations. It needs no extra."""

from anek.logs.reading.chats import Log, LoggedChat, LoggedTurn, read_log
from anek.logs.reading.columns import ColumnFlags

__all__ = ["ColumnFlags", "Log", "LoggedChat", "LoggedTurn", "read_log"]
