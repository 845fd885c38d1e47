"""Keeps credentials, and text that cannot be encoded, out of everything that anek writes."""

import json
import re
from collections.abc import Mapping
from dataclasses import is_dataclass, replace
from functools import cache
from typing import Any, Literal, TypeVar, cast, get_origin, get_type_hints
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from pydantic import BaseModel

from anek.errors import Refused
from anek.records import Turn

REDACTED = "[redacted]"
_SECRET_NAME = re.compile(
    r"key|token|secret|passw|auth(?!or\b)|credential|cookie|signature|jwt|bearer"
    r"|(?:^|[-_])(?:sig|pat|pwd|pass|code)$",
    re.IGNORECASE,
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_FIELD = re.compile(r"[?&;#](?=([^?&;#=]+)=([^&#\s]*))")
_HOST_AND_PORT = re.compile(r"(\[.*\]|[^:]*)(:\d*)?")
_IDS = {"id", "trial", "kind", "scenario_id", "goal_endings"}
# What people give a local server that wants no key. Hiding these would hide ordinary words.
_PLACEHOLDERS = {"none", "null", "empty", "dummy", "ollama", "test", "local", "true", "false"}
_SHORTEST = 4
_SHORTEST_INSIDE_WORDS = 8
_LONG_WORD = re.compile(rf"\S{{{_SHORTEST_INSIDE_WORDS},}}")
_MOST_IN_PATTERN = 64

T = TypeVar("T")


def names_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def is_template(value: str) -> bool:
    """What fills a template is added when it is known."""
    return "{{" in value or "${" in value


def _login_in(url: str) -> str:
    rest = url.partition("://")[2]
    authority = re.split("[/?#]", rest, maxsplit=1)[0]
    if "@" in authority or _HOST_AND_PORT.fullmatch(authority):
        return authority.rpartition("@")[0]
    # What looks like a port is the start of a password that holds / ? or #.
    return re.split(r"\s", rest, maxsplit=1)[0].rpartition("@")[0]


@cache
def _open_fields(record: type) -> list[str]:
    """All but those that hold ids and fixed words: hiding one would make the record unreadable."""
    is_model = issubclass(record, BaseModel)
    hints = get_type_hints(record)
    return [
        name
        for name in (record.model_fields if is_model else hints)  # type: ignore[attr-defined]
        if name not in _IDS and get_origin(hints[name]) is not Literal
    ]


def encodable(text: str) -> str:
    """With U+FFFD for each half of a surrogate pair, which UTF-8 cannot hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


class Secrets:
    """The credentials that one run knows of."""

    def __init__(self) -> None:
        self._values: set[str] = set()
        self._pattern: re.Pattern[str] | None = None
        # Where each trial fetches its own token, one pattern for all would grow with the run.
        self._by_ending: dict[str, set[str]] = {}

    def add(self, value: str | None) -> None:
        if not value or len(value) < _SHORTEST or value.lower() in _PLACEHOLDERS:
            return
        for form in {value, quote(value, safe=""), quote_plus(value), json.dumps(value)[1:-1]}:
            if form in self._values:
                continue
            if len(self._values) >= _MOST_IN_PATTERN and _LONG_WORD.fullmatch(form):
                self._by_ending.setdefault(form[-_SHORTEST_INSIDE_WORDS:], set()).add(form)
            else:
                self._values.add(form)
                self._pattern = None

    def add_headers(self, headers: Mapping[str, str]) -> None:
        for name, value in headers.items():
            if is_template(value):
                continue
            if "cookie" in name.lower():
                for pair in value.split(";"):
                    self.add(pair.partition("=")[2].strip())
            elif names_a_secret(name) or value.lower().startswith(("bearer ", "basic ")):
                self.add(value.strip().rpartition(" ")[2])

    def add_url(self, url: str) -> None:
        """Each secret as it was typed and as a server reads it, even in a URL that is unusable."""
        login = _login_in(url)
        user, _, password = login.partition(":")
        typed = [value for name, value in _FIELD.findall(url) if names_a_secret(unquote(name))]
        # The whole login too: its password may be too short to hide, or its user the token.
        for value in (*typed, password or user, login if password else ""):
            if not is_template(value):
                for form in (value, unquote(value), unquote_plus(value)):
                    self.add(form)

    def scrub_refusal(self, refusal: Refused) -> Refused:
        """Part by part, since showing a problem shortens its line and could cut a secret in two."""
        return Refused(*self.scrub(refusal.problems))

    def scrub(self, value: T) -> T:
        """Text, JSON data or a record without secrets: the same object where it held none."""
        return cast(T, self._scrub(value))

    def _scrub(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._scrub_text(value)
        if isinstance(value, BaseModel) or is_dataclass(value):
            return self._scrub_fields(value)
        if isinstance(value, list):
            items = [self._scrub(item) for item in value]
            return value if all(a is b for a, b in zip(items, value, strict=True)) else items
        if isinstance(value, dict):
            pairs = {self._scrub(key): self._scrub(item) for key, item in value.items()}
            return value if pairs == value else pairs
        return value

    def _scrub_fields(self, record: Any) -> Any:
        kind: type = type(record)
        changes = {
            name: clean
            for name in _open_fields(kind)
            if (field := getattr(record, name)) and (clean := self._scrub(field)) is not field
        }
        if not changes:
            return record
        if (
            kind is Turn
            and isinstance(record.raw, list)
            and REDACTED in str(changes.get("messages"))
        ):
            changes["raw"] = REDACTED  # The events of a stream hold it in pieces.
        is_model = isinstance(record, BaseModel)
        return record.model_copy(update=changes) if is_model else replace(record, **changes)

    def _scrub_text(self, text: str) -> str:
        text = encodable(text)
        if not self._values:
            return text
        if self._pattern is None:
            self._pattern = re.compile(
                "|".join(
                    re.escape(secret)
                    if len(secret) >= _SHORTEST_INSIDE_WORDS
                    else rf"(?<!\w){re.escape(secret)}(?!\w)"
                    for secret in sorted(self._values, key=len, reverse=True)
                )
            )
        if self._by_ending:
            text = _LONG_WORD.sub(self._scrub_word, text)
        return self._pattern.sub(REDACTED, text)

    def _scrub_word(self, match: re.Match[str]) -> str:
        word, size = match[0], _SHORTEST_INSIDE_WORDS
        endings = (word[at : at + size] for at in range(len(word) - size + 1))
        found = {secret for ending in endings for secret in self._by_ending.get(ending, ())}
        for secret in sorted(found, key=len, reverse=True):
            word = word.replace(secret, REDACTED)
        return word
