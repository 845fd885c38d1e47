"""Gives each personal value in a log one made-up stand-in of the same shape."""

import re
from collections.abc import Collection, Iterator
from random import Random
from string import ascii_lowercase, ascii_uppercase, digits
from unicodedata import name as unicode_name

from faker import Faker

from anek.logs.privacy.identifiers import Private, find_certain, find_identifiers
from anek.logs.privacy.names import NameFinder
from anek.logs.privacy.vocabulary import plain, vocabulary
from anek.personal_data import luhn_remainder

_PIECE = re.compile(r"[^\W_]+(?:[_.-][^\W_]+)*|[^\W_]+")
_PREFIX = re.compile(r"[A-Za-z]{1,4}[-_](?=[^\W_]*\d)|[A-Z](?=\d{4})")
_NAMES = ("name", "surname")
_LOCALES = {
    "CYRILLIC": "ru_RU",
    "GREEK": "el_GR",
    "ARABIC": "ar_SA",
    "HEBREW": "he_IL",
    "DEVANAGARI": "hi_IN",
    "TAMIL": "ta_IN",
    "THAI": "th_TH",
    "CJK": "zh_CN",
    "HIRAGANA": "ja_JP",
    "KATAKANA": "ja_JP",
    "HANGUL": "ko_KR",
}
"""By script, so that a made-up name fits its sentence."""


class LogScrubber:
    """A stand-in follows from the order in which values are met, so it tells nothing of them."""

    def __init__(self, texts: Collection[str]) -> None:
        """`texts` is all that will be scrubbed: a value found in one is then known in all."""
        self._names = NameFinder(texts)
        self._faker, self._random = Faker(["en_US", *_LOCALES.values()]), Random(0)
        self._faker.seed_instance(0)
        self._found = {text: [*find_identifiers(text), *self._names.find(text)] for text in texts}
        self._kinds: dict[str, str] = {}
        for text, found in self._found.items():
            for kind, start, end in _apart(found, len(text)):
                self._kinds.setdefault(_identity(text[start:end]), kind)
        self._stand_ins: dict[str, str] = {}
        self._made_up: set[str] = set()

    def scrub(self, text: str) -> str:
        found = self._found.get(text)
        if found is None:
            found = [*find_identifiers(text), *self._names.find(text)]
        return self._replaced(text, [*found, *self._known(text)])

    def scrub_label(self, label: str) -> str:
        """For an intent's or a tool's name, which looks like an id and is none."""
        found = [*find_certain(label)]
        found += [Private("id", *match.span()) for match in re.finditer(r"\d{5,}", label)]
        # A ticket's topic may be a sentence.
        found += self._names.find(label) if " " in label else ()
        return self._replaced(label, found)

    def scrub_path(self, path: str) -> str:
        """A file may be named after its user's email or phone."""
        return self._replaced(path, [*find_certain(path)])

    def holds_a_stand_in(self, text: str) -> bool:
        return any(_identity(piece) in self._made_up for piece in _PIECE.findall(text))

    def _known(self, text: str) -> Iterator[Private]:
        """Values that only another message gave away, as an id does after "account"."""
        for match in _PIECE.finditer(text):
            kind, word = self._kinds.get(_identity(match[0])), match[0]
            if kind and kind not in _NAMES and len(word) > 3 and not self._names.is_everyday(word):
                yield Private(kind, *match.span())

    def _replaced(self, text: str, found: list[Private]) -> str:
        pieces, done = [], 0
        for kind, start, end in _apart(found, len(text)):
            pieces += [text[done:start], self._stand_in(kind, text[start:end])]
            done = end
        return "".join([*pieces, text[done:]])

    def _stand_in(self, kind: str, value: str) -> str:
        identity = _identity(value)
        if identity not in self._stand_ins:
            for _ in range(50):
                made = self._make(kind, value)
                if _identity(made) not in self._kinds and _identity(made) not in self._made_up:
                    break
            self._stand_ins[identity] = made
            self._made_up |= {_identity(piece) for piece in (made, *_PIECE.findall(made)[:1])}
        made = self._stand_ins[identity]
        if kind not in (*_NAMES, "email", "address", "spelled") and len(_identity(made)) == len(
            identity
        ):
            # The same number may be typed with other spaces and dashes.
            characters = iter(_identity(made) if value.islower() else re.sub(r"[\W_]", "", made))
            return "".join(next(characters, "") if each.isalnum() else each for each in value)
        return made.lower() if value.islower() else made

    def _make(self, kind: str, value: str) -> str:
        faker, count = self._faker["en_US"], sum(map(str.isdigit, value))
        if kind in _NAMES:
            faker = self._faker[_LOCALES.get(unicode_name(value[0], "-").split()[0], "en_US")]
            return faker.first_name() if kind == "name" else faker.last_name()
        if kind == "email":
            return f"{faker.first_name()}.{faker.last_name()}@example.com".lower()
        if kind == "address":
            return f"{self._random.randint(10, 999)} {faker.last_name()} Street"
        if kind == "spelled":
            return " ".join(self._random.choices(digits, k=len(value.split())))
        if kind == "birth":
            return re.sub(r"(\d+)(?:st|nd|rd|th)?", self._part_of_a_date, value)
        number = self._random.choices(digits[1:]) + self._random.choices(digits, k=count)
        if kind == "phone":
            # Numbers from 555-0100 to 555-0199 are kept for fiction.
            number = [*number[: count - 7], *"55501", *number[-2:]]
        elif kind == "card":
            number = [*"400000", *number[: count - 7]]
            number.append(str(-luhn_remainder("".join(number) + "0") % 10))
        prefix = _PREFIX.match(value) if kind == "id" else None
        kept = (
            prefix[0]
            if prefix and (prefix[0].isupper() or plain(prefix[0][:-1]) not in vocabulary().given)
            else ""
        )
        drawn = iter(number)
        return kept + "".join(
            next(drawn) if each.isdigit() else self._letter(each) for each in value[len(kept) :]
        )

    def _part_of_a_date(self, part: re.Match[str]) -> str:
        is_a_year = int(part[1]) > 31
        made = self._random.randint(1950, 1999) if is_a_year else self._random.randint(1, 9)
        return f"{made:02}"[-len(part[1]) :]

    def _letter(self, like: str) -> str:
        letters = ascii_uppercase if like.isupper() else ascii_lowercase
        return self._random.choice(letters) if like.isalnum() else like


def _identity(value: str) -> str:
    return re.sub(r"[\W_]", "", value).lower()


def _apart(found: list[Private], length: int) -> list[Private]:
    """In the order of the text. What a later find has beyond an earlier one is found too."""
    taken, kept = bytearray(length), []
    for kind, start, end in found:
        free = [match.span() for match in re.finditer(b"\0+", taken[start:end])]
        whole = free == [(0, end - start)]
        for first, last in free if whole or kind in ("id", "number") else ():
            if whole or last - first > 3:
                kept.append(Private(kind, start + first, start + last))
                taken[start + first : start + last] = b"\1" * (last - first)
    return sorted(kept, key=lambda each: each.start)
