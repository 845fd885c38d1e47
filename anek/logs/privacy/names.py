"""Finds people's names. A word's own odds are added to what its neighbours and the log say."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from anek.logs.privacy import cues
from anek.logs.privacy.identifiers import Private
from anek.logs.privacy.unspaced_names import UNSPACED, find_unspaced_names
from anek.logs.privacy.vocabulary import ORDINARY, plain, vocabulary

_LETTERS = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"
_WORD = regex.compile(
    rf"(?V1)(?<!{_LETTERS}|[\d_@]){_LETTERS}++"
    rf"(?>(?:[-'’](?!(?i:ll|ve|re|s)\b){_LETTERS}++)*)(?![\d_@])"
)
_A_NAME = 1.5
_SURE = 3
_NAMING = 3.5


class _Word(NamedTuple):
    typed: str
    plain: str
    start: int
    end: int
    gap: str
    """The marks between it and the word before."""
    odds: float


class _Weighed(NamedTuple):
    word: _Word
    context: float
    """What the words around it add."""
    odds: float
    goes_on: bool
    """Whether it follows a name directly."""


_NONE = _Word("", "", 0, 0, ".", ORDINARY)


class NameFinder:
    def __init__(self, texts: Collection[str]) -> None:
        """Learns from the `texts` which words are names there, and which are products or slang."""
        self._known = vocabulary()
        self._leaning: dict[str, float] = {}
        uses: dict[str, list[_Weighed]] = defaultdict(list)
        for text in texts:
            for each in self._weigh(text):
                if each.word.odds > -1:
                    uses[each.word.plain].append(each)
        for word, own in uses.items():
            as_a_person = sum(each.context > 1 for each in own)
            is_common = len(own) > max(5, len(texts) / 500) and as_a_person < len(own) / 4
            if is_common and not any(each.context >= _NAMING for each in own):
                self._leaning[word] = 0 if "en" in self._known.given.get(word, ()) else -3
            elif any(each.odds >= _SURE and (each.context > 1 or each.goes_on) for each in own):
                self._leaning[word] = 2
        self._unspaced = {text[a:b] for text in texts for a, b in find_unspaced_names(text, ())}

    def find(self, text: str) -> Iterator[Private]:
        """A word at a time, so that "Ana Ruiz" and a later "Ana" get the same stand-in."""
        yield from (Private("name", *span) for span in find_unspaced_names(text, self._unspaced))
        for word, _, odds, goes_on in self._weigh(text):
            if odds >= _A_NAME:
                yield Private("surname" if goes_on else "name", word.start, word.end)

    def is_everyday(self, word: str) -> bool:
        return self._known.odds(plain(word), "en") <= ORDINARY

    def _words(self, text: str) -> tuple[list[_Word], str]:
        matches = [(match, plain(match[0].replace("’", "'"))) for match in _WORD.finditer(text)]
        language = self._known.language(key for _, key in matches)
        words, end = [], 0
        for match, key in matches:
            odds = self._known.odds(key, language) + self._leaning.get(key, 0)
            gap = text[end : match.start()].strip() if end else "."
            words.append(_Word(match[0], key, match.start(), end := match.end(), gap, odds))
        return words, language

    def _weigh(self, text: str) -> Iterator[_Weighed]:
        """Each word that could be a name."""
        words, language = self._words(text)
        is_english = language == "en"
        emails = plain(" ".join(regex.findall(r"[^\s@]{1,64}(?=@)", text))) if "@" in text else ""
        # In German and in headings, a capital says nothing.
        has_case = language != "de" and any(w.typed.islower() for w in words if len(w.typed) > 3)
        # Among English words, two strange ones in a row are a name. Elsewhere they are slang.
        is_plain = is_english and sum(w.odds > -1 for w in words) <= 2 + len(words) / 10
        run = 0
        for at, (word, following) in enumerate(pairwise([*words, _NONE])):
            is_capital = word.typed[:2].istitle()
            goes_on = 0 < run < 4 and word.gap in ("", "." * (len(words[at - 1].typed) == 1))
            if goes_on and (word.plain in cues.PARTICLES or len(word.plain) == 1):
                continue
            if (word.plain in cues.PERSONS and word.odds < 3) or (
                word.odds <= ORDINARY and not is_capital
            ):
                run = 0
                continue
            context = _context(words[max(0, at - 5) : at], word, following)
            odds = word.odds + context * (1 if is_english else 1.3)
            if is_capital and has_case and word.gap[-1:] not in (".", "?", "!"):
                # Outside English, few words but names take a capital.
                odds += 1.5 if is_english else 1.5 - 0.75 * min(word.odds + 0.5, 0)
            odds += 1.25 * (is_plain and not following.gap and min(following.odds, word.odds) > 0)
            odds += 2 * (len(word.plain) > 3 and word.plain in emails)
            odds += goes_on * (3 if is_capital else 2.5 if run == 1 else 1.25)
            run = (run + 1 if goes_on else 1) if odds >= _A_NAME else 0
            yield _Weighed(word, context, odds, goes_on)


def _is_addressed(before: Sequence[_Word]) -> bool:
    words = [word.plain for word in before]
    return words[-1:] in (["to"], ["from"], ["with"], ["me"]) and not cues.ADDRESSING.isdisjoint(
        words
    )


def _context(before: Sequence[_Word], word: _Word, following: _Word) -> float:
    last = before[-1].plain if before and word.gap in ("", ",", ":", "-") else ""
    after = following if following.gap in ("", "'", "’") else _NONE
    named = next((each.plain for each in reversed(before) if each.plain not in cues.LINKS), "")
    odds = 0.0
    if named in cues.NAMING and last not in ("the", "on") and len(word.gap) < 2:
        odds += _NAMING
    elif named in cues.PERSONS and last != "the" and last:
        odds += 1.75
    elif _is_addressed(before) or (word.gap in (",", "-", ".") and before and following is _NONE):
        odds += 1.25
    elif last in cues.PREPOSITIONS:
        odds += 0.75
    elif last in cues.BEFORE_A_PLACE:
        odds -= 5
    elif last in cues.BEFORE_A_THING:
        odds -= 1.5
    if after.plain in cues.TITLES_AFTER:
        return odds + 1.75
    if after.plain in cues.VERBS_AFTER:
        return odds + 0.75
    # Two words that could each be a name are likelier one, if either is on a list.
    if after.odds > -1 and max(word.odds, after.odds) >= 1:
        return odds + 1.5
    return odds + 1.25 * (word.typed.istitle() and after.typed.istitle() and after.odds > -2.5)
