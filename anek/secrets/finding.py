"""Finds known secrets in a text, in the forms that servers and models echo them in."""

import re
from base64 import b64encode
from collections.abc import Callable, Container, Iterator
from itertools import takewhile
from operator import eq
from urllib.parse import quote_plus

from anek.secrets.spellings import Skeleton, Unescaped

SHORTEST_SECRET = 4
# A shorter secret is found only as a word of its own.
_SHORTEST_INSIDE_WORDS = 8
# From this many letters and digits, case, spacing and punctuation no longer matter.
_SHORTEST_LOOSE, _SHORTEST_LOOSE_WORDS = 8, 12
_WORDS_OR_NUMBER = re.compile(r"(?>(?:[A-Z]?[a-z]++[\W_]*+)+)|[\d\W]+")
# A stretch of a token this long is hidden too, if it mixes letters and digits. A URL, a login or a
# list of cookies is no token: it has stretches that are public.
_SHORTEST_FRAGMENT = 12
_TOKEN = re.compile(r"[\w+/.~-]+=*|\w+( \w+)+")
# A stretch of letters alone is hidden if it is this much of the secret.
_MOST_OF_IT = 0.7
_BLOCK = 6
# Where each trial fetches its own token, later ones get fewer anchors, so that memory stays low.
_MANY_ANCHORS = 20_000
_FEW_ANCHORS = 200

Stretch = tuple[int, int]


class _Anchors(dict[str, list[tuple[str, int]]]):
    """Short pieces of secrets, all of one size, each with its secrets and its place in them."""

    def __init__(self, size: int) -> None:
        self._size = size

    def add(self, secret: str, *, all_along: bool) -> None:
        size, last = self._size, len(secret) - self._size
        # Tokens of one issuer share whole stretches, which would tell none of them apart.
        places = [
            at for at in (last, *range(0, last, size)) if secret[at : at + size] not in self
        ] or [last]
        for at in places if all_along else places[:1]:
            self.setdefault(secret[at : at + size], []).append((secret, at))

    def hits(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Each secret with an anchor in the text: where in the secret, and where in the text."""
        if len(self) <= _FEW_ANCHORS:
            for anchor in [anchor for anchor in self if anchor in text]:
                at = -1
                while (at := text.find(anchor, at + 1)) >= 0:
                    yield from ((secret, place, at) for secret, place in self[anchor])
            return
        size = self._size
        for at in [at for at in range(len(text)) if text[at : at + size] in self]:
            yield from ((secret, place, at) for secret, place in self[text[at : at + size]])


class SecretFinder:
    """Time grows with the text, and hardly with the number of secrets."""

    def __init__(self) -> None:
        self._exact = _Anchors(SHORTEST_SECRET)
        self._loose = _Anchors(_BLOCK)
        self._known: set[str] = set()
        self._tokens: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._known)

    def add(self, secret: str) -> None:
        if secret in self._known:
            return
        self._known.add(secret)
        has_room, is_token = len(self._loose) < _MANY_ANCHORS, bool(_TOKEN.fullmatch(secret))
        forms = [secret, Unescaped(secret).text, quote_plus(secret, "%")]
        if len(Skeleton(secret).text) < min(len(secret), _SHORTEST_LOOSE):
            forms += _other_spellings(secret)
        for form in dict.fromkeys(forms):
            if len(form) >= SHORTEST_SECRET:
                self._exact.add(form, all_along=False)
        least = _SHORTEST_LOOSE_WORDS if _WORDS_OR_NUMBER.fullmatch(secret) else _SHORTEST_LOOSE
        for letters in dict.fromkeys(Skeleton(f).text for f in (secret, Unescaped(secret).text)):
            if len(letters) >= least:
                self._loose.add(letters, all_along=has_room and is_token)
                self._tokens.update([letters] if is_token else ())
        for encoded in _encodings(secret) if has_room else ():
            if len(letters := Skeleton(encoded).text) >= _SHORTEST_LOOSE:
                self._loose.add(letters, all_along=False)

    def find(self, text: str, breaks: Container[int]) -> list[Stretch]:
        """The start and end of each secret. A word also ends at each position in `breaks`."""
        found = [*self._find_exact(text, breaks.__contains__), *self._find_loose(text)]
        if (plain := Unescaped(text)).text != text:
            exact = self._find_exact(plain.text, lambda at: plain.origin(at) in breaks)
            for start, end in (*exact, *self._find_loose(plain.text)):
                found.append((plain.origin(start), plain.origin(end)))
        return found

    def _find_exact(self, text: str, breaks_at: Callable[[int], bool]) -> Iterator[Stretch]:
        for secret, place, at in self._exact.hits(text):
            start, end = at - place, at - place + len(secret)
            if start < 0 or not text.startswith(secret, start):
                continue
            if len(secret) >= _SHORTEST_INSIDE_WORDS or (
                (breaks_at(start) or not text[start - 1 : start].isalnum())
                and (breaks_at(end) or not text[end : end + 1].isalnum())
            ):
                yield start, end

    def _find_loose(self, text: str) -> Iterator[Stretch]:
        skeleton = Skeleton(text)
        letters = skeleton.text
        for secret, place, at in self._loose.hits(letters):
            start, end = at - place, at - place + len(secret)
            if start < 0 or not letters.startswith(secret, start):
                if secret not in self._tokens:
                    continue
                before = letters[max(start, 0) : at][::-1]
                start = at - _shared_start(secret[:place][::-1], before)
                end = at + _shared_start(secret[place:], letters[at:end])
                fragment = letters[start:end]
                is_plain = fragment.isalpha() or fragment.isdigit()
                if len(fragment) < max(_SHORTEST_FRAGMENT, is_plain * _MOST_OF_IT * len(secret)):
                    continue
            yield skeleton.origins[start], skeleton.origins[end - 1] + 1


def _shared_start(first: str, second: str) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


def _other_spellings(secret: str) -> list[str]:
    """In either case, and misread as Latin-1, for one with too few ASCII letters to know it by."""
    if len(secret) < _SHORTEST_INSIDE_WORDS:
        return []
    return [secret.upper(), secret.lower(), secret.encode(errors="replace").decode("latin-1")]


def _encodings(secret: str) -> Iterator[str]:
    """Hex, and base64 at each of the three places where it can start inside a longer value."""
    data = secret.encode(errors="replace")
    yield data.hex()
    for lead in range(3):
        # The characters at each end also hold bits of what stands next to the secret.
        first, last = -(-lead * 4 // 3), (lead + len(data)) * 4 // 3
        yield b64encode(bytes(lead) + data).decode()[first:last]
