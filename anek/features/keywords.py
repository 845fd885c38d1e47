"""Recognises Gherkin's keywords in any of its languages, however they are cased or spaced."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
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
        return _mistyped(text.replace(":", ": ", 1), self._titles)

    def as_step(self, rest: str) -> Opening:
        """Not every language has `*`."""
        return Opening("and", self._spelled["and"][-1], rest, exact=False)

    def after_unspaced_step(self, text: str) -> list[str]:
        """What follows the keyword in `Whenthe user says`."""
        keywords = [word.strip() for _, word in self._steps]
        return [text[len(word) :] for word in keywords if text.startswith(word)]

    def mistyped_step(self, text: str) -> Opening | None:
        return _mistyped(text, [pair for pair in self._steps if pair[1] != "* "])


@cache
def keywords_of(language: str) -> Keywords:
    return Keywords(language)


def _loosely(keyword: str) -> str:
    return r"\s+".join(map(re.escape, keyword.translate(_APOSTROPHES).split()))


def _mistyped(text: str, keywords: list[tuple[str, str]]) -> Opening | None:
    words = text.split()
    guesses = []
    for role, keyword in keywords:
        plain = keyword.strip().lower()
        for count in {1, len(plain.split())}:
            typed = " ".join(words[:count]).rstrip(":;,.").lower()
            rest = " ".join(words[count:]).lstrip("-–:; ")
            if alike(typed, plain):
                # A longer keyword wins only when it is nearly exact.
                shared = len(typed) * SequenceMatcher(None, typed, plain).ratio() ** 4
                guesses.append((shared, Opening(role, keyword, rest, exact=False)))
        if len(plain) > 1 and text.startswith(keyword.strip()):
            guesses.append((0, Opening(role, keyword, text[len(plain) :].strip(), exact=False)))
    return max(guesses, key=lambda guess: guess[0])[1] if guesses else None


def likeliest_language(lines: list[str]) -> str | None:
    """Of the languages in which a line opens a feature, the one that explains most lines."""
    texts = [line.strip() for line in lines[:200]]
    heads = {text.partition(":")[0] for text in texts if ":" in text}
    codes = [code for code, dialect in DIALECTS.items() if heads.intersection(dialect["feature"])]

    def explained(code: str) -> int:
        return sum(keywords_of(code).opening(text) is not None for text in texts)

    return max(codes, key=explained, default=None)
