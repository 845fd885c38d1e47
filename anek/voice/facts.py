"""The fact guard, which needs no model: ids and addresses stay exact, and numbers keep their value.

It objects only where it is sure. A number that may have gone into another language, and every
name and weekday, is left to the meaning check.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from anek.errors import shorten
from anek.voice.english import has_foreign_word, is_everyday, is_shouted
from anek.voice.numerals import MONTHS, NUMBER_WORDS, Numeral, numerals_in
from anek.voice.tokens import CURRENCY_SIGNS, LineToken, folded, tokenise

_ID = re.compile(
    r"""
      [@_]\w+ | .+_.+ | [\w.-]+\.(?:com|org|net|io|co|ai|app|dev|edu|gov|uk|de|in)(?:/.*)?
    | (?=.*[A-Z]|.*\d.*\d) [A-Za-z].*\d.*                   # A-1093 and ab12, but not b4
    | \d[\d-]*[A-Za-z].*\d.* | \d+-?[A-Z]+ | \d{4,}-?[a-z]{1,2}\d*  # 1Z999 and seat 12A
    | \+?(?:\d+-)*\d{3,}-\d{4,}                              # 555-0100, but not a date
    """,
    re.VERBOSE,
)
_TIME = r"\d\d?(?:[:.h]\d\d)?(?:[ap]\.?m|h)?"
_MONTH = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS.split())
_NUMBER_WITH_LETTERS = re.compile(
    rf".*[{CURRENCY_SIGNS}%].*|(?:rs\.?|usd|eur|gbp|inr)[\d.,/-]+|{_TIME}(?:-{_TIME})?"
    r"|[\d.,]+(?:k|x|st|nd|rd|th|usd|eur|gbp|inr|rs|[kmgt]b|kg|km)(?:-\d\d?(?:st|nd|rd|th))?"
    rf"|(?:\d\d?[-/]?)?(?:{_MONTH})[-/]?\d{{1,4}}",
    re.IGNORECASE,
)
_CODE = re.compile(r"[A-Z]{5,}|[A-Z]{2,}(?:-[A-Z]{2,})+")
_BEFORE_AN_ID = re.compile(
    r"(?:#|\b(?:order|number|no\.|id|ref|reference|code|pin|zip|account|ticket|invoice|booking"
    r"|flight|ending|end(?:s|ing) (?:in|with))(?: is|:)? )$",
    re.IGNORECASE,
)
_DAY = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow|yesterday|"
    + "|".join(month for month in MONTHS.split() if month not in ("march", "may"))
    + r")\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Facts:
    text: str
    codes: Sequence[LineToken]
    """Ids with letters in them, and addresses."""
    numerals: Sequence[Numeral]

    @property
    def stated(self) -> list[Numeral]:
        return [numeral for numeral in self.numerals if numeral.stated]

    @property
    def exact(self) -> list[str]:
        ids = (self.quote(numeral) for numeral in self.numerals if self._is_id(numeral))
        return list(dict.fromkeys([*(_bare(code.text) for code in self.codes), *ids]))

    def quote(self, numeral: Numeral) -> str:
        return self.text[numeral.start : numeral.end]

    def _is_id(self, numeral: Numeral) -> bool:
        digits = self.quote(numeral)
        cued = _BEFORE_AN_ID.search(self.text, max(numeral.start - 20, 0), numeral.start)
        return digits.isdecimal() and len(digits) >= (3 if cued or digits[0] == "0" else 5)


def exact_facts(line: str) -> list[str]:
    """The ids and addresses, which a wording must copy."""
    return _read(line).exact


def fact_spans(line: str) -> list[tuple[int, int]]:
    """Where the line states an id, address, number or day."""
    facts = _read(line)
    spans = [(code.start, code.end) for code in facts.codes]
    spans += [(numeral.start, numeral.end) for numeral in facts.stated]
    return sorted(spans + [day.span() for day in _DAY.finditer(line)])


def fact_fault(line: str, wording: str) -> str | None:
    """Why the wording cannot stand for the line, if it surely lost, changed or added a fact."""
    plain, worded = _read(line), _read(wording)
    if not (plain.codes or plain.stated or worded.codes or worded.stated):
        return None
    typed = {_bare(token.text) for token in tokenise(wording)} | set(re.findall(r"\d+", wording))
    inexact = [fact for fact in plain.exact if fact not in typed]
    missing, extra = _unmatched(plain, worded, whole=True), _unmatched(worded, plain, whole=False)
    if any(numeral.stated for numeral in missing) and any(numeral.stated for numeral in extra):
        lost, added = missing, extra
    else:
        # A number that is only absent, or only new, may stand in words that anek cannot read.
        sure = not (has_foreign_word(wording) or any(numeral.in_words for numeral in extra))
        lost = list(filter(_is_weighty, _new(plain.stated, [worded], whole=True))) if sure else []
        sure = not (has_foreign_word(line) or any(numeral.in_words for numeral in missing))
        added = list(filter(_is_weighty, _new(worded.stated, [plain]))) if sure else []
    changed = [plain.quote(n) for n in lost if n.stated and plain.quote(n) not in inexact]
    new = [code for code in _new_codes(worded, [plain]) if not re.fullmatch(r"\D*\d\D*", code)]
    new += [worded.quote(numeral) for numeral in added if numeral.stated]
    faults = [
        f"must keep {listed(inexact)} exactly" if inexact else "",
        f"must keep {listed(changed)}" if changed else "",
        f"must not add {listed(new)}" if new else "",
    ]
    return ", and ".join(filter(None, faults)) or None


def invented_facts(sources: Iterable[str], message: str) -> list[str]:
    """Every id, address, number and day in the message that none of the sources gives."""
    said = _read(message)
    days = _DAY.findall(message)
    if not (said.codes or said.stated or days):
        return []
    given = [_read(source) for source in sources]
    words = {word for facts in given for word in re.findall(r"\w+", folded(facts.text))}
    sounds = {"2" if words & {"to", "too"} else "", "4" if "for" in words else ""}
    numbers = [
        said.quote(numeral)
        for numeral in _new(said.stated, given)
        # "need 2 reset it" counts nothing, but "2 tickets" does.
        if said.quote(numeral) not in sounds
        or re.match(r" \w+[^\Wisu]s\b", message[numeral.end : numeral.end + 30])
    ]
    new_days = [day for day in days if not {folded(day), folded(day)[:3]} & words]
    return list(dict.fromkeys([*_new_codes(said, given), *numbers, *new_days]))


def listed(facts: Sequence[str]) -> str:
    return ", ".join(f'"{shorten(fact, 200)}"' for fact in facts[:10])


@lru_cache(maxsize=256)
def _read(text: str) -> _Facts:
    tokens = tokenise(text)
    codes = [token for token in tokens if token.is_address or _is_id(token.text)]
    capitals = [token for token in tokens if _is_code(token.text)]
    codes += capitals if capitals and not is_shouted(tokens) else []
    rest = list(text)
    for code in codes:
        rest[code.start : code.end] = "\0" * len(code.text)
    return _Facts(text, codes, list(numerals_in("".join(rest))))


def _is_id(word: str) -> bool:
    if word.isalpha():
        return False
    # The cap keeps the patterns quick. Nothing that long is a word or a number.
    return len(word) > 100 or bool(
        _ID.fullmatch(_bare(word)) and not _NUMBER_WITH_LETTERS.fullmatch(word)
    )


def _is_code(word: str) -> bool:
    return bool(_CODE.fullmatch(word)) and not (is_everyday(word) or word.lower() in NUMBER_WORDS)


def _bare(code: str) -> str:
    return code.removeprefix("#").removesuffix("'s").removesuffix("’s")


def _is_weighty(numeral: Numeral) -> bool:
    """Small counts and times have too many other spellings: "a couple", "noon", "half past"."""
    return numeral.is_amount or (not numeral.is_time and min(numeral.values, default=0) >= 100)


def _new_codes(facts: _Facts, sources: Sequence[_Facts]) -> list[str]:
    given = {folded(_bare(token.text)) for each in sources for token in tokenise(each.text)}
    # A word in capitals may be only a shout.
    codes = (code.text for code in facts.codes if not _CODE.fullmatch(code.text))
    return [code for code in codes if folded(_bare(code)) not in given]


def _readings(numeral: Numeral, *, whole: bool) -> list[frozenset[Decimal]]:
    """The numeral's own values, then each of its parts. `whole`: "$42.50" holds no 42."""
    has_parts = len(numeral.parts) > 1 or numeral.values.isdisjoint(numeral.parts)
    splits = has_parts and (numeral.in_words or not (whole and numeral.values))
    return [numeral.values, *(frozenset([part]) for part in numeral.parts if splits)]


def _new(
    numerals: Iterable[Numeral], sources: Sequence[_Facts], *, whole: bool = False
) -> list[Numeral]:
    offered = (each for facts in sources for each in facts.numerals)
    given = {
        value for each in offered for values in _readings(each, whole=whole) for value in values
    }
    return [n for n in numerals if given.isdisjoint(n.values) and not given >= set(n.parts)]


def _unmatched(facts: _Facts, other: _Facts, *, whole: bool) -> list[Numeral]:
    """Pairs numbers off one to one, so that "2 and 2" cannot become "2 and 3"."""
    own_hints = {folded(facts.quote(n)) for n in facts.numerals if not n.stated}
    offered = [n for n in other.numerals if n.stated or folded(other.quote(n)) not in own_hints]
    left = Counter(values for each in offered for values in _readings(each, whole=whole))
    holding = defaultdict(list)
    for values in left:
        for value in values:
            holding[value].append(values)

    def take(wanted: frozenset[Decimal]) -> bool:
        fitting = (wanted, *(values for value in sorted(wanted) for values in holding[value]))
        if found := next((values for values in fitting if left[values]), None):
            left[found] -= 1
        return bool(found)

    units, other_units = (
        {n.unit for n in each.numerals} - {None, "clock"} for each in (facts, other)
    )
    swapped_units = units - other_units if other_units - units else set()
    return [
        numeral
        for numeral in facts.stated
        if not (take(numeral.values) or all(take(frozenset([part])) for part in numeral.parts))
        or numeral.unit in swapped_units
    ]
