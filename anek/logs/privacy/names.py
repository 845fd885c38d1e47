"""Finds people's names: by the words around one, and by lists of names and of English words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from anek.logs.privacy.identifiers import Private
from anek.logs.privacy.vocabulary import CHAT_WORDS, plain_letters, vocabulary

_WORD = re.compile(r"(?<![\w@])[^\W\d_]+(?:[-'’](?!(?:s|ll|ve|re)\b)[^\W\d_]{2,})*(?![\w@])")
_NAMING = (
    r"(?i)(?:\b(?:my|his|her|first|last|full|sur)[ ]?name(?: is|['’]s|:)?|\bname ?:|\bmyself"
    r"|\bme llamo|\bmi nombre es|\bje m['’]appelle|\bich hei(?:ß|ss)e|\bmein name ist"
    r"|\bmeu nome é|\bnaam|\bменя зовут|\b(?:mr|mrs|ms|dr|prof)\.?) "
)
_NAMED, _ANY_NAMING = re.compile(f"{_NAMING}$"), re.compile(_NAMING)
_MAYBE_NAMED = re.compile(
    r"(?i)(?:\b(?:i am|i['’]?m|this is|it['’]?s|name(?: is|d| on it)?|regards|sincerely|cheers"
    r"|thanks|thank you|hi|hello|hey|dear|welcome|wife|husband|son|daughter|friend|mother|father"
    r"|mum|mom|dad|brother|sister|partner|ask for|under|attn|c/o|passenger|patient|holder"
    r"|(?:spoke|talked) (?:to|with)|soy|c['’]est|je suis|ich bin|sou|saya)[,:]?|\s-)\s{1,2}$"
)
_SIGNED = re.compile(r"(?i) (?:here|speaking|this side)\b")
_PAID = re.compile(r"(?i)\b(?:send|sent|transfer|pay|wire|request|give)\w*\b.{0,60}\b(?:to|from) $")
_PLACE = re.compile(r"(?i)\b(?:in|at|near|the|a|san|santa|st\.?|los|las|new|fort) $")
_DESTINATION = re.compile(r"(?i)\b(?:to|from) $")
_NAMED_IN_CHINESE = re.compile(r"(?:我叫|我的名字是|姓名[:：] ?)([\u4e00-\u9fff]{2,3})")
_PARTICLE = re.compile(r"(?i) (?:(?:van|von|de[rnl]?|d[aio]s?|l[ae]|al|bin(?:ti)?|[A-Z]\.?) ){0,2}")
_ALSO_WORDS = ("may", "june", "april", "august", "will")
_ADJECTIVE = ("ous", "ing", "ted", "ble", "ful", "less")


class NameFinder:
    """A word that the log mostly has in lower case, such as a product, is taken for no name."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._known = vocabulary()
        self._seen = Counter(word for text in texts for word in _WORD.findall(text))

    def find(self, text: str) -> Iterator[Private]:
        """A word at a time, so that "Ana Ruiz" and a later "Ana" get the same stand-in."""
        yield from (Private("name", *match.span(1)) for match in _NAMED_IN_CHINESE.finditer(text))
        in_emails = plain_letters(
            " ".join(re.findall(r"[^\s@]{1,64}(?=@)", text) if "@" in text else ())
        )
        end, run, introduced = 0, 0, False
        has_a_cue = _ANY_NAMING.search(text)
        for match in _WORD.finditer(text):
            word, start = match[0], match.start()
            if not has_a_cue and word.islower() and self.is_everyday(word):
                continue
            before, after = text[max(0, start - 80) : start], text[match.end() : match.end() + 40]
            is_joined = 0 < run < 4 and _PARTICLE.fullmatch(text, end, start)
            if is_joined and self._goes_on(word, introduced):
                end, run = match.end(), run + 1
                yield Private("surname", *match.span())
            elif self._starts(word, before, after) or self._is_in(word, in_emails):
                end, run, introduced = match.end(), 1, bool(_NAMED.search(before[-30:]))
                yield Private("name", *match.span())

    def is_a_name(self, word: str) -> bool:
        return plain_letters(word) in self._known.given and not word.isupper()

    def is_everyday(self, word: str) -> bool:
        return self._known.is_everyday(plain_letters(word))

    def _is_ordinary(self, word: str) -> bool:
        lower = word.lower()
        mostly_lower = self._seen[lower] > max(5, self._seen[word.title()])
        return self.is_everyday(word) or (mostly_lower and lower not in self._known.english_given)

    def _could_be_a_name(self, word: str) -> bool:
        if len(word) < 2 or self._is_ordinary(word):
            return False
        known = self._known
        return any(
            part in known.given or part in known.family or known.is_unknown(part)
            for part in plain_letters(word).split("-")
            if "-" not in word or not known.is_everyday(part)
        )

    def _is_in(self, word: str, emails: str) -> bool:
        return len(word) > 3 and plain_letters(word) in emails and self._could_be_a_name(word)

    def _starts(self, word: str, before: str, after: str) -> bool:
        plain, near, known = plain_letters(word), before[-30:], self._known
        capital = word[0].isupper() and not word.isupper()
        following = next(iter(_WORD.findall(after[1:])[:1]), "") if re.match(r" \w", after) else ""
        if len(word) < 2 or plain in CHAT_WORDS:
            return False
        if _NAMED.search(near):
            return capital or not self.is_everyday(word) or self._could_be_a_name(following)
        if plain in known.places and plain not in known.english_given:
            return False
        if _MAYBE_NAMED.search(near) or _SIGNED.match(after) or (capital and _PAID.search(before)):
            if capital and plain in known.english_given:
                return plain not in _ALSO_WORDS
            if capital and not self._is_ordinary(word):
                return not plain.endswith(_ADJECTIVE)
            if self._could_be_a_name(word) and not word.isupper():
                return True
        if _PLACE.search(near):
            return False
        if self._is_a_full_name(word, following):
            return plain in known.given or not _DESTINATION.search(near)
        if plain not in known.given or self._is_ordinary(word):
            return False
        opens = not re.search(r"[\w,]\W?$", near.rstrip()) or near.rstrip()[-1] in ".?!"
        return (capital and not opens) or (plain in known.english_given and len(word) > 3)

    def _is_a_full_name(self, first: str, last: str) -> bool:
        known, plain = self._known, plain_letters(first)
        is_given, is_family = plain in known.given, plain_letters(last) in known.family
        if not (first[0].isupper() and last[:1].isupper()):
            is_listed = (is_given or is_family) and min(len(first), len(last)) > 2
            return is_listed and self._could_be_a_name(first) and self._could_be_a_name(last)
        if first.isupper() and not is_given:
            return False
        if is_given and is_family:
            return not (self._is_ordinary(first) and self._is_ordinary(last))
        if self._could_be_a_name(first):
            return (is_family and not self._is_ordinary(first)) or self._could_be_a_name(last)
        return plain in known.english_given and self._could_be_a_name(last)

    def _goes_on(self, word: str, introduced: bool) -> bool:
        if len(word) < 2 or word.lower() in CHAT_WORDS:
            return False
        if word[0].isupper() and plain_letters(word) in self._known.family:
            return True
        if introduced:
            return not self.is_everyday(word)
        return self._could_be_a_name(word) or (word[0].isupper() and not self._is_ordinary(word))
