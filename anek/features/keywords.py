"""Recognises Gherkin's keywords in any of its languages, however they are cased or spaced."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple, cast

from gherkin.dialect import DIALECTS

from anek.steps.suggesting import alike

TITLES = ("feature", "rule", "background", "scenario", "scenarioOutline", "examples")
_STEPS = ("given", "when", "then", "and", "but")
_APOSTROPHES = str.maketrans("’", "'")


class Opening(NamedTuple):
    """The keyword that a line starts with."""

    role: str
    keyword: str
    """As Gherkin spells it."""
    rest: str
    exact: bool

    @property
    def line(self) -> str:
        return f"{self.keyword}: {self.rest}" if self.role in TITLES else self.keyword + self.rest


class Keywords:
    def __init__(self, language: str) -> None:
        self._spelled = cast(dict[str, list[str]], DIALECTS[language])
        self._titles = self._with_roles(TITLES)
        self._steps = self._with_roles(_STEPS)
        titles = [_loosely(word) + r"\s*[:：]" for _, word in self._titles]
        steps = [_loosely(word) + (r"\s+" if word[-1] == " " else "") for _, word in self._steps]
        self._opening = re.compile("|".join(f"({each})" for each in titles + steps), re.IGNORECASE)
        self._all = self._titles + self._steps
        self.most_words = max(len(word.split()) for _, word in self._steps)

    def _with_roles(self, roles: Iterable[str]) -> list[tuple[str, str]]:
        pairs = [(role, word) for role in roles for word in self._spelled[role]]
        return sorted(pairs, key=lambda pair: -len(pair[1]))

    def usual(self, role: str) -> str:
        words = [word.strip() for word in self._spelled[role] if word != "* "]
        return words[-1] if role == "scenario" else words[0]

    def opening(self, text: str) -> Opening | None:
        found = self._opening.match(text.translate(_APOSTROPHES) if "’" in text else text)
        if not found or not found.lastindex:
            return None
        role, keyword = self._all[found.lastindex - 1]
        if keyword == "* ":
            role = "and"
        exact = text.startswith(f"{keyword}:" if role in TITLES else keyword)
        return Opening(role, keyword, text[found.end() :].strip(), exact)

    def mistyped_title(self, text: str) -> Opening | None:
        """The title that was meant by `Scenario Refund` or `Senario: Refund`."""
        head, colon, rest = text.partition(":")
        for role, keyword in self._titles:
            if colon and alike(head.strip().lower(), keyword.lower()):
                return Opening(role, keyword, rest.strip(), exact=False)
        return _mistyped(text, self._titles)

    def mistyped_step(self, text: str) -> Opening | None:
        return _mistyped(text, [pair for pair in self._steps if pair[1] != "* "])


@cache
def keywords_of(language: str) -> Keywords:
    return Keywords(language)


def _loosely(keyword: str) -> str:
    return r"\s+".join(map(re.escape, keyword.translate(_APOSTROPHES).split()))


def _mistyped(text: str, keywords: list[tuple[str, str]]) -> Opening | None:
    words = text.split()
    for role, keyword in keywords:
        count = len(keyword.split())
        typed = " ".join(words[:count]).rstrip(":;,.").lower()
        if alike(typed, keyword.strip().lower()):
            return Opening(role, keyword, " ".join(words[count:]).lstrip("-–; "), exact=False)
    for role, keyword in keywords:
        if text.startswith(keyword.strip()) and len(keyword) > 2:
            return Opening(role, keyword, text[len(keyword.strip()) :].strip(), exact=False)
    return None
