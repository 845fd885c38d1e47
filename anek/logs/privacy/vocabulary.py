"""How much a word by itself looks like a name, from Faker's names and wordfreq's frequencies.

A frequency is on the Zipf scale: 3 is once in a million words, and 6 once in a thousand.
"""

import calendar
import pkgutil
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache, lru_cache
from importlib import import_module
from itertools import repeat
from statistics import mean, median
from typing import Any

import wordfreq
from faker.providers import person

from anek.inputs.normalising import without_accents
from anek.logs.privacy.cues import CHAT_WORDS, NAMING

_NO_NAME = -9.0
ORDINARY = -3.0
_REMEMBERED = 100_000
_INFLECTED = re.compile("[а-яα-ω]{4}")
_ENDING = re.compile("(?:ой|ей|ом|ем|ою|ас|ος|ης|ας|ου|οσ|ησ|ασ|[аяуюеиыіоьйαηο])$")
_SEMITIC_PREFIX = re.compile("^[לושبلو]")


def plain(word: str) -> str:
    return word.lower() if word.isascii() else without_accents(word.casefold())


def _read(language: str, least: float) -> Iterator[tuple[str, float]]:
    """The rarest first. wordfreq's own look-ups would keep every list whole in memory."""
    path = wordfreq.available_languages("small" if least >= 3 else "large")[language]
    bands = list(enumerate(wordfreq.read_cBpack(path)[: round(100 * (9 - least))]))
    for at, words in reversed(bands):
        yield from zip(words, repeat(9 - at / 100))


@cache
def frequencies(language: str) -> dict[str, float]:
    return {plain(word): usual for word, usual in _read(language, 2 if language == "en" else 3)}


@cache
def _abroad(language: str) -> dict[str, float]:
    english = frequencies("en")
    return {word: usual for word, usual in _read(language, 2) if word in english}


class Vocabulary:
    """Ask it in `plain` letters."""

    def __init__(self) -> None:
        self.given: dict[str, set[str]] = defaultdict(set)
        self.family: dict[str, set[str]] = defaultdict(set)
        """Each name's languages."""
        for module in pkgutil.iter_modules(person.__path__):
            for kind, names in vars(_provider("person", module.name)).items():
                if "names" in kind and isinstance(names, Collection):
                    own = self.given if "first" in kind else self.family
                    for name in (_stem(plain(each)) for each in names if isinstance(each, str)):
                        # The lists with no country hold every name ever given, such as "Link".
                        own[name].add(module.name[:2] if "_" in module.name else "")
        cities = (place[2] for place in _provider("geo", "en_US").land_coords)
        capitals = (country.capital for country in _provider("date_time", "en_US").countries)
        regions = (*_provider("address", "en_US").states, *_provider("address", "en").countries)
        self._places = set(map(plain, (*cities, *capitals, *regions)))
        lorem = _provider("lorem", "en_US")
        words = [*lorem.word_list, *(w for each in lorem.parts_of_speech.values() for w in each)]
        self._everyday = set(map(plain, (*words, *calendar.month_name, *calendar.month_abbr)))
        self._languages: dict[str, list[str]] = defaultdict(list)
        for language in sorted(wordfreq.available_languages("small")):
            for word in {plain(word) for word, _ in _read(language, 4.3)}:
                self._languages[word].append(language)
        self.odds = lru_cache(_REMEMBERED)(self._odds)

    def language(self, words: Iterable[str]) -> str:
        """The one that has most of the words among its commonest. English, in doubt."""
        votes = Counter({"en": 1})
        for word in set(words):
            votes.update(self._languages.get(word, []) * (1 if word.isascii() else 2))
        return max(votes, key=votes.__getitem__)

    def _odds(self, word: str, language: str) -> float:
        """Log odds, roughly, that the word is a name."""
        if word in CHAT_WORDS or word in NAMING or len(word) < 2:
            return _NO_NAME
        if "-" in word and word not in self.given:
            return mean(self.odds(part, language) for part in word.split("-"))
        forms = (_stem(word), _SEMITIC_PREFIX.sub("", word))
        given, family = (
            set().union(*(names.get(form, ()) for form in forms))
            for names in (self.given, self.family)
        )
        odds = 4 if language in given else 2.5 if given else 1.75 if family else 0.25
        odds -= 1.25 * (len(word) < 4 and word.isascii() and 1 < odds < 4)
        usual = frequencies(language).get(word, 0)
        if language != "en":
            odds -= 2 * max(0, usual - (4.1 if language in given | family else 3.2))
        elif word in self._everyday:
            odds = (-1 if language in given else -2 if language in family else ORDINARY) - max(
                0, usual - 5
            )
        else:
            odds -= max(0, usual - 3.5) * (1.2 if language in given else 2)
            odds -= _how_english(word) if usual > 3.6 or _is_inflected(word) else 0
        if not (given or family):
            # What many have written, and no list has, is likelier a brand or a place.
            odds -= 0.4 * (usual > 2.5) + 1.5 * is_a_typo(word, language)
        return min(odds, -1 if language in given else -2) if word in self._places else odds


vocabulary = cache(Vocabulary)


def _how_english(word: str) -> float:
    """A name is about as common in other languages. An English word is far rarer there."""
    usual = frequencies("en").get(word, 0)
    abroad = median(_abroad(other).get(word, 1.9) for other in ("de", "es", "fr"))
    return max(0, min(6 * (usual - abroad - 0.55), 1.5 * (usual - 2.2), 3.5))


def _is_inflected(word: str) -> bool:
    """Whether English has it with another ending, as it has "refill" and no name."""
    stem = re.sub("(?:e|s|es|ed|ing|ly)$", "", word)
    return any(stem + end in frequencies("en") for end in ("ed", "ing", "ation", "ness"))


def is_a_typo(word: str, language: str) -> bool:
    """A short name is a letter off some word by chance, so that word must be commoner."""
    near = _misspellings(language, 4 if len(word) > 5 else 5)
    is_rare = len(word) > 4 and frequencies(language).get(word, 0) < 3
    return is_rare and not near.isdisjoint(_less_a_letter(word))


@cache
def _misspellings(language: str, least: int) -> set[str]:
    common = (word for word, usual in frequencies(language).items() if usual > least)
    return {each for word in common for each in _less_a_letter(word)}


def _less_a_letter(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(min(len(word), 20) + 1)]


def _stem(word: str) -> str:
    """Russian and Greek decline their names."""
    return _ENDING.sub("", word) if _INFLECTED.match(word) else word


def _provider(kind: str, locale: str) -> Any:
    return import_module(f"faker.providers.{kind}.{locale}").Provider
