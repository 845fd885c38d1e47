"""What a word is known as: a given name, a family name, a place or plain English."""

import calendar
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib import import_module
from typing import Any
from unicodedata import combining, normalize

from anek.logs.extra import needs_extra

with needs_extra():
    from spellchecker import SpellChecker

_ENGLISH = ("en_US", "en_GB", "en_IN")
_OTHERS = """en en_IE en_KE en_NG en_NZ en_PK ha_NG ig_NG yo_NG tw_GH sw zu_ZA es_ES es_MX fr_FR
    fr_DZ de_DE it_IT pt_BR nl_NL pl_PL cs_CZ hu_HU ro_RO tr_TR sv_SE no_NO fi_FI id_ID vi_VN ru_RU
    uk_UA""".split()  # noqa: SIM905
_ROMANISED = ("ja_JP", "zh_CN")
CHAT_WORDS = frozenset(
    """am an are is was has had did does im hi hello hey thanks please ok okay sir madam mam dear
    unable locked wrong spelled spelt misspelled incorrect changed missing sorry bot team visa
    pro plus premium max mini support there again been not can cannot my europe asia africa america
    app email wifi login pls plz ur dont cant ive thats whats mastercard amex paypal whatsapp
    """.split()  # noqa: SIM905
)
# In the spelling checker's counts, few names are above this, and few words of a chat below it.
_COMMON = 2500
_REMEMBERED = 50_000


def plain_letters(word: str) -> str:
    if word.isascii():
        return word.lower()
    return "".join(each for each in normalize("NFKD", word.casefold()) if not combining(each))


class Vocabulary:
    """The names are Faker's, and the words pyspellchecker's. Ask it in `plain_letters`."""

    def __init__(self) -> None:
        everywhere = (*_ENGLISH, *_OTHERS)
        self.english_given = _names(_ENGLISH, "first_names")
        self.given = _names(everywhere, "first_names") | _names(_ROMANISED, "first_romanized_names")
        self.family = _names(everywhere, "last_names") | _names(_ROMANISED, "last_romanized_names")
        cities = (place[2] for place in _provider("geo", "en_US").land_coords)
        capitals = (country.capital for country in _provider("date_time", "en_US").countries)
        self.places = set(
            map(plain_letters, (*cities, *capitals, *_provider("address", "en_US").states))
        )
        lorem = _provider("lorem", "en_US")
        words = [*lorem.word_list, *(w for each in lorem.parts_of_speech.values() for w in each)]
        words += [*calendar.month_name, *calendar.month_abbr, *calendar.day_name]
        words += _provider("address", "en").countries
        self._everyday = {word.lower() for word in words} | CHAT_WORDS
        self._speller = SpellChecker(distance=1)
        self.is_everyday = lru_cache(_REMEMBERED)(self._is_everyday)
        self.is_unknown = lru_cache(_REMEMBERED)(self._is_unknown)

    def _is_everyday(self, word: str) -> bool:
        if word in self.english_given:
            return word in self._everyday
        ends = ("", "s", "d", "ed", "ing", "ly")
        is_listed = any(word.removesuffix(end) in self._everyday for end in ends)
        return is_listed or self._speller[word] >= _COMMON

    def _is_unknown(self, word: str) -> bool:
        """Neither English nor a typo of it."""
        if word in self._speller or not 2 < len(word) < 20:
            return False
        meant = self._speller.candidates(word) or ()
        return all(self._speller[each] < _COMMON for each in meant)


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary()


def _provider(kind: str, locale: str) -> Any:
    return import_module(f"faker.providers.{kind}.{locale}").Provider


def _names(locales: Iterable[str], which: str) -> set[str]:
    lists = (getattr(_provider("person", locale), which) for locale in locales)
    return {plain_letters(name) for names in lists for name in names}
