"""Keeps model answers between runs. Whatever goes wrong with it is only a miss."""

import json
import sqlite3
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from anek.llm.protocol import Request

_FILE = "answers.sqlite"
# Another run holds the lock for microseconds, and waiting blocks the loop that times the agent.
_LOCK_SECONDS = 0.25
_DAMAGED = (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)


def request_key(model_name: str, request: Request) -> str:
    """A digest of all that the model is asked."""
    whole = json.dumps([model_name, request], default=_fields, sort_keys=True)
    return sha256(whole.encode()).hexdigest()


def _fields(value: Any) -> dict[str, Any]:
    return dict(value) if hasattr(value, "keys") else vars(value)


class Cache:
    """JSON values by key, in a folder that two runs may share. With no folder, in memory."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder / _FILE if folder else None
        self._database: sqlite3.Connection | None = None
        self._unsaved: dict[str, str] = {}

    def get(self, key: str) -> Any | None:
        try:
            if key in self._unsaved:
                return json.loads(self._unsaved[key])
            if not self._path or not (self._database or self._path.exists()):
                return None
            query = "SELECT value FROM answers WHERE key = ?"
            row = self._open(self._path).execute(query, (key,)).fetchone()
            return json.loads(row[0]) if row else None
        except (sqlite3.Error, OSError, ValueError, TypeError) as error:
            self._discard_if_damaged(error)
            return None

    def put(self, key: str, value: Any) -> None:
        text = self._unsaved[key] = json.dumps(value)
        if not self._path:
            return
        try:
            self._open(self._path).execute("REPLACE INTO answers VALUES (?, ?)", (key, text))
            del self._unsaved[key]
        except (sqlite3.Error, OSError) as error:
            self._discard_if_damaged(error)

    def close(self) -> None:
        """Gives what met a busy or damaged file one more try."""
        for key, text in list(self._unsaved.items()) if self._path else ():
            self.put(key, json.loads(text))
            if key in self._unsaved:
                break
        self._disconnect()

    def _open(self, path: Path) -> sqlite3.Connection:
        if self._database is None:
            path.parent.mkdir(parents=True, exist_ok=True)
            database = sqlite3.connect(
                path, timeout=_LOCK_SECONDS, isolation_level=None, check_same_thread=False
            )
            try:
                database.executescript(
                    "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;"
                    "CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, value TEXT)"
                )
            except sqlite3.Error:
                database.close()
                raise
            self._database = database
        return self._database

    def _disconnect(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _discard_if_damaged(self, error: Exception) -> None:
        if self._path and getattr(error, "sqlite_errorcode", None) in _DAMAGED:
            self._disconnect()
            for suffix in ("", "-wal", "-shm"):
                with suppress(OSError):
                    self._path.with_name(_FILE + suffix).unlink()
