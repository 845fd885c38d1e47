"""The credentials that one run knows of."""

from collections.abc import Iterable, Mapping
from typing import TypeVar, cast

from anek.errors import Refused
from anek.secrets.finding import SHORTEST_SECRET, SecretFinder
from anek.secrets.passwords import passwords_in
from anek.secrets.recognising import (
    is_a_login_cookie,
    is_business_data,
    is_opaque,
    is_template,
    names_a_secret,
    secrets_in_credential,
    secrets_in_url,
    secrets_inside,
)
from anek.secrets.redacting import redact

# What people give a local server that wants no key. Hiding these would hide ordinary words.
_PLACEHOLDERS = {"none", "null", "empty", "dummy", "ollama", "test", "local", "true", "false"}
# Some servers set a long new cookie with every answer. Past this much of them, memory is kept low
# by hiding only the end of each, where it is signed.
_MOST_COOKIE_CHARACTERS, _COOKIE_END = 5_000_000, 64

T = TypeVar("T")


class Secrets:
    def __init__(self) -> None:
        self._finder = SecretFinder()
        self._cookie_characters = 0

    def add(self, value: str | None) -> None:
        if value and len(value) >= SHORTEST_SECRET and value.lower() not in _PLACEHOLDERS:
            self._finder.add(value)

    def _add_all(self, *found: str) -> None:
        for secret in found:
            self.add(None if is_template(secret) else secret)

    def add_named(self, name: str, value: str) -> None:
        """What is secret in a setting, by its name or by the look of its value."""
        whole = [value] if names_a_secret(name, value) else []
        self._add_all(*whole, *secrets_in_credential(name, value), *secrets_inside(value))

    def add_field(self, name: str, value: str) -> None:
        """The same for a field, where `project_key` may be business data."""
        self.add_named("" if is_business_data(name, value) else name, value)

    def add_fact(self, fact: str) -> None:
        """A password among what a simulated user knows."""
        self._add_all(*passwords_in(fact), *secrets_inside(fact))

    def add_headers(self, headers: Mapping[str, str]) -> None:
        for name, value in headers.items():
            whole = [value] if is_opaque(name, value) else []
            self._add_all(*whole, *secrets_in_credential(name, value), *secrets_inside(value))

    def add_cookies(self, set_cookie_headers: Iterable[str]) -> None:
        """Those that a server has set."""
        for header in set_cookie_headers:
            name, _, value = (part.strip() for part in header.partition(";")[0].partition("="))
            if is_a_login_cookie(name, value):
                self._cookie_characters += len(value)
                is_whole = self._cookie_characters <= _MOST_COOKIE_CHARACTERS
                self.add(value.strip('"')[0 if is_whole else -_COOKIE_END :])

    def add_variable(self, name: str, value: str) -> None:
        self.add(value if is_opaque(name, value) else None)
        self.add_named(name, value)

    def add_url(self, url: str) -> None:
        self._add_all(*secrets_in_url(url))

    def scrub(self, value: T) -> T:
        """Text, JSON data or a record without secrets: the same object where it held none."""
        return cast(T, redact(value, self._finder))

    def scrub_refusal(self, refusal: Refused) -> Refused:
        """Part by part, since showing a problem shortens its line and could cut a secret in two."""
        return Refused(*self.scrub(refusal.problems))
