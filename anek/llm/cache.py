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


def request_key(model_identity: str, request: Request) -> str:
    """A digest of all that the model is asked."""
    whole = json.dumps([model_identity, request], default=vars, sort_keys=True)
    return sha256(whole.encode()).hexdigest()


class Cache:
    """JSON values by key, in a folder that two runs may share. With no usable folder, in memory."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder / _FILE if folder else None
        self._database: sqlite3.Connection | None = None

    def get(self, key: str) -> Any | None:
        if self._database or (self._path and self._path.exists()):
            with suppress(sqlite3.Error, ValueError, TypeError):
                query = "SELECT value FROM answers WHERE key = ?"
                return json.loads(self._open().execute(query, (key,)).fetchone()[0])
        return None

    def put(self, key: str, value: Any) -> None:
        with suppress(sqlite3.Error):
            self._open().execute("REPLACE INTO answers VALUES (?, ?)", (key, json.dumps(value)))

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _open(self) -> sqlite3.Connection:
        if self._path and not self._database:
            with suppress(sqlite3.Error, OSError):
                self._database = _open_file(self._path)
        self._database = self._database or _connect(":memory:")
        return self._database


def _open_file(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        return _connect(path)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            path.unlink()
        return _connect(path)


def _connect(place: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(
        place, timeout=_LOCK_SECONDS, isolation_level=None, check_same_thread=False
    )
    database.executescript(
        "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;"
        "CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, value TEXT)"
    )
    return database
