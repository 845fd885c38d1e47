"""Finds people's names: by the words that introduce one, and by Faker's lists of given names."""

import calendar
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import Any

from anek.logs.privacy.identifiers import Private

_ENGLISH = ("en_US", "en_GB", "en_IN")
_OTHERS = (
    "en_IE en_KE en_NG en_PK es_ES es_MX fr_FR de_DE it_IT pt_BR nl_NL pl_PL tr_TR sv_SE id_ID"
)
_WORD = re.compile(r"(?<![\w@])[^\W\d_]+(?:[-'’](?!s\b)[^\W\d_]{2,})*(?![\w@])")
_NAMED = re.compile(
    r"(?i)(?:\b(?:my|his|her|first|last|full|sur)[ ]?name(?: is|['’]s|:)?|\bname ?:|\bmyself"
    r"|\bme llamo|\bmi nombre es|\bje m['’]appelle|\bich hei(?:ß|ss)e|\bmein name ist"
    r"|\bmeu nome é|\bmera naam|\b(?:mr|mrs|ms|dr|prof)\.?) $"
)
_MAYBE_NAMED = re.compile(
    r"(?i)\b(?:i am|i['’]?m|this is|it['’]s|name is|named|regards|sincerely|cheers|thanks|thank you"
    r"|hi|hello|hey|dear|welcome|wife|husband|son|daughter|friend|mother|father|brother|sister)"
    r",?\s{1,2}$"
)
_PAID = re.compile(r"(?i)\b(?:send|sent|transfer|pay|wire|request|give)\w*\b.{0,60}\b(?:to|from) $")
_PLACE = re.compile(r"(?i)\b(?:in|at|near|the|a|an|san|santa|st\.?|los|las|new|fort) $")
_CHAT_WORDS = (
    "am an are is was has had did does im hi hello hey thanks please ok okay sir madam mam dear "
    "unable locked wrong spelled spelt misspelled incorrect changed missing sorry bot team visa "
    "pro plus premium max mini support there again been not can cannot my "
    "europe asia africa america"
)


@cache
def _lists() -> tuple[set[str], set[str], set[str], set[str]]:
    """Given names in English and in all languages, family names, and everyday words."""

    def provider(kind: str, locale: str) -> Any:
        return import_module(f"faker.providers.{kind}.{locale}").Provider

    def names(locales: Iterable[str], which: str) -> set[str]:
        return {n.lower() for each in locales for n in getattr(provider("person", each), which)}

    everywhere = (*_ENGLISH, *_OTHERS.split())
    lorem = provider("lorem", "en_US")
    everyday = [*lorem.word_list, *(w for each in lorem.parts_of_speech.values() for w in each)]
    everyday += [*calendar.month_name, *calendar.month_abbr, *calendar.day_name]
    everyday += provider("address", "en").countries
    return (
        names(_ENGLISH, "first_names"),
        names(everywhere, "first_names"),
        names(everywhere, "last_names"),
        {word.lower() for word in (*everyday, *_CHAT_WORDS.split())},
    )


class NameFinder:
    """A word that the log mostly has in lower case, such as a product, is taken for no name."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._english, self._given, self._family, self._everyday = _lists()
        self._seen = Counter(word for text in texts for word in _WORD.findall(text))

    def find(self, text: str) -> Iterator[Private]:
        """A word at a time, so that "Ana Ruiz" and a later "Ana" get the same stand-in."""
        end, run, introduced = -9, 0, False
        for match in _WORD.finditer(text):
            word, start = match[0], match.start()
            before = text[max(0, start - 80) : start]
            if 0 < run < 3 and text[end:start] == " " and self._goes_on(word, introduced):
                run += 1
                yield Private("surname", *match.span())
            elif self._starts(word, before, text[match.end() : match.end() + 30]):
                run, introduced = 1, bool(_NAMED.search(before[-30:]))
                yield Private("name", *match.span())
            else:
                run = 0
            end = match.end()

    def is_a_name(self, word: str) -> bool:
        return word.lower() in self._given and not word.isupper()

    def is_everyday(self, word: str) -> bool:
        lower = word.lower()
        ends = ("",) if lower in self._english else ("", "s", "d", "ed", "ing", "ly")
        return any(lower.removesuffix(end) in self._everyday for end in ends)

    def _is_ordinary(self, word: str) -> bool:
        lower = word.lower()
        mostly_lower = self._seen[lower] > max(2, self._seen[word.title()])
        return self.is_everyday(word) or (mostly_lower and lower not in self._english)

    def _starts(self, word: str, before: str, after: str) -> bool:
        lower, capital, near = word.lower(), word[0].isupper() and not word.isupper(), before[-30:]
        if len(word) < 2:
            return False
        if not capital and lower not in self._english and not _NAMED.search(near):
            return False
        if _NAMED.search(near):
            return not self.is_everyday(word) or (capital and lower not in _CHAT_WORDS.split())
        ordinary = self._is_ordinary(word)
        if capital and (_MAYBE_NAMED.search(near) or _PAID.search(before)):
            if lower in self._english:
                return lower not in (*_CHAT_WORDS.split(), "may", "june", "april", "august", "will")
            return not ordinary and not lower.endswith(("ous", "ing", "ted", "ble", "ful", "less"))
        if lower not in self._given or _PLACE.search(near):
            return False
        following = _WORD.match(after[1:]) if after[:1] == " " else None
        if (
            capital
            and following
            and following[0].istitle()
            and following[0].lower() in self._family
        ):
            return not (ordinary and self._is_ordinary(following[0]))
        if ordinary:
            return False
        opens = not re.search(r"[\w,]\W?$", near.rstrip()) or near.rstrip()[-1] in ".?!"
        return (capital and not opens) or (lower in self._english and len(word) > 3)

    def _goes_on(self, word: str, introduced: bool) -> bool:
        if len(word) < 2 or word.lower() in _CHAT_WORDS.split():
            return False
        if word[0].isupper() and word.lower() in self._family:
            return True
        if introduced:
            return not self.is_everyday(word)
        return (word[0].isupper() or word.lower() in self._family) and not self._is_ordinary(word)
