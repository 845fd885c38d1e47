"""Reads the numbers of a text by value: "$1,550", "1.550 €", "fifteen fifty" and "千五百五十"."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from anek.voice.tokens import folded

MONTHS = "january february march april may june july august september october november december"
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_TEENS = "fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_SCALES = {"hundred": 100, "thousand": 1000, "grand": 1000, "k": 1000, "million": 10**6}
_SCALES |= {"billion": 10**9, "lakh": 10**5, "lakhs": 10**5, "crore": 10**7, "crores": 10**7}
_CARDINALS = {word: value for value, word in enumerate(f"{_UNITS} {_TEENS}".split())}
_CARDINALS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
NUMBER_WORDS = {word: value for value, word in enumerate(_ORDINALS.split(), 1)}
NUMBER_WORDS |= _CARDINALS | _SCALES | {"thirtieth": 30, "oh": 0}
# Words that a rewording may turn into a number, though they state none.
_HINTS = {
    word: (value,)
    for value, month in enumerate(MONTHS.split(), 1)
    for word in (month, month[:3], month[:4])
}
_HINTS |= dict.fromkeys(("a", "an", "once", "single"), (1,))
_HINTS |= dict.fromkeys(("twice", "double", "both", "couple", "pair", "duplicate"), (2,))
_HINTS |= dict.fromkeys(("noon", "midday", "midnight", "dozen"), (12,))
_HINTS |= {"week": (7,), "fortnight": (14,), "half": (30,), "quarter": (15,)}

_UNIT_NAMES = {
    "dollar": r"\$|dollars?|bucks?|usd|cad|aud",
    "euro": "€|euros?|eur",
    "pound": "£|pounds?|quid|gbp",
    "rupee": r"₹|rupees?|inr|rs\.?",
    "yen": "¥|yen|jpy",
    "percent": "%|per ?cent",
    "am": r"a\.? ?m\.?",
    "pm": r"p\.? ?m\.?",
}
_UNIT = "|".join(f"(?P<{name}>{spellings})" for name, spellings in _UNIT_NAMES.items())
_UNIT_AFTER = re.compile(rf" ?(?:{_UNIT})(?![a-z\d])", re.IGNORECASE)
_UNIT_BEFORE = re.compile(rf"(?:(?<![a-z])|(?=\W))(?:{_UNIT}) ?$", re.IGNORECASE)
_HAN = "〇一二三四五六七八九十百千万億"
_OTHER_SCALES = re.compile(r"(?<=\d)[십백천만억萬亿]+")
_AS_HAN = str.maketrans("십백천만억萬亿", "十百千万億万億")
_MILLIONS = re.compile(r"(?i) ?(?:m|mn|mil)\b")
_CENTS = re.compile(r"(?i) ?(?:¢|cents?\b|p(?:ence)?\b(?!\.m))")
_BEFORE_A_YEAR = re.compile(r"\d[/-]\d\d?[/-]$")
_WORD = "|".join(sorted(NUMBER_WORDS.keys() - {"k", "oh"}, key=len, reverse=True))
_DIGITS = r"\d{1,40}+(?>(?:[.,]\d{1,40}+|[ '\xa0\u202f]\d{3}(?!\d)){0,8})"
_NUMBER = re.compile(
    rf"""
      (?P<clock>(?<![\d.,])\d\d?(?:[:h]|\.(?=\d\d\ ?(?:[ap]\.?m|uhr)))\d\d(?::\d\d)?(?!\d))
    | (?P<han>\d{{0,8}}[{_HAN}][{_HAN}\d]{{0,20}})
    | (?P<digits>{_DIGITS})(?P<scale>\ ?(?:{"|".join(_SCALES)})\b)?
    | \b(?P<words>(?:{_WORD})(?:(?:[-\ ]|(?<=[dhn])\ and\ )(?:{_WORD}|oh)\b){{0,20}})\b
    | \b(?P<hint>{"|".join(_HINTS)})\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SUFFIX = re.compile(r"(?:st|nd|rd|th|x|h|hrs?|mins?|days?|[kmgt]b|kg|km)?(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Numeral:
    start: int
    end: int
    values: frozenset[Decimal]
    """Each way to read it: "1.550" is 1550 or 1.55, and "9 pm" is 9 or 21."""
    parts: tuple[Decimal, ...]
    """The numbers that it may be restated as, such as the 6 and the 30 of "6:30"."""
    unit: str | None
    stated: bool
    """False where it may be no number at all, as "one", "second" and "may" often are not."""
    in_words: bool

    @property
    def is_time(self) -> bool:
        return self.unit in ("am", "pm", "clock")

    @property
    def is_amount(self) -> bool:
        return bool(self.unit) and not self.is_time


def numerals_in(text: str) -> Iterator[Numeral]:
    text = _OTHER_SCALES.sub(lambda found: found[0].translate(_AS_HAN), text)
    for found in _NUMBER.finditer(text):
        start, end = found.span()
        values, parts = _read(found)
        unit = "clock" if found["clock"] else None
        if not found["hint"]:
            before = _UNIT_BEFORE.search(text, max(start - 8, 0), start)
            if before and before.lastgroup not in ("am", "pm", "percent") and found["digits"]:
                start, unit = before.start(), before.lastgroup
            elif after := _UNIT_AFTER.match(text, end):
                end, unit = after.end(), after.lastgroup
        if folded(text[max(found.start() - 11, 0) : found.start()]) == "quarter to ":
            values = {value - Decimal("0.55") for value in values}
        if unit in ("pm", "clock") or text.startswith(("時", "点", "h", " Uhr"), end):
            values |= {value + 12 if value < 13 else value - 12 for value in values if value < 25}
        values |= _short_forms(text, found, values)
        if found["words"]:
            stated = any(_CARDINALS.get(word, 1) != 1 for word in _split(found["words"]))
        else:
            # The digits of "b4" and "2nite" stand for sounds.
            glued = re.match("[A-Za-z]", text[start - 1 : start]) or not _SUFFIX.match(text, end)
            stated = not (found["hint"] or found["han"] or glued)
        in_words = not (found["digits"] or found["clock"])
        stated |= bool(re.match(r"\d+[百千万億]", found[0]) if found["han"] else unit)
        yield Numeral(start, end, frozenset(values), parts, unit, stated, in_words)


def _short_forms(text: str, found: re.Match[str], values: set[Decimal]) -> set[Decimal]:
    """What else it may stand for: "1.5m", "99 cents", or the year of "3/4/90"."""
    if _MILLIONS.match(text, found.end()):
        return {value * 10**6 for value in values}
    if _CENTS.match(text, found.end()):
        return {value / 100 for value in values}
    if len(found[0]) == 2 and _BEFORE_A_YEAR.search(text, max(found.start() - 6, 0), found.start()):
        return {value + century for value in values for century in (1900, 2000)}
    return set()


def _read(found: re.Match[str]) -> tuple[set[Decimal], tuple[Decimal, ...]]:
    if found["hint"]:
        return set(map(Decimal, _HINTS.get(found["hint"].casefold(), ()))), ()
    if found["digits"]:
        scale = _SCALES.get((found["scale"] or "").strip().casefold(), 1)
        parts = tuple(map(Decimal, re.findall(r"\d+", found["digits"])))
        return {value * scale for value in _digit_values(found["digits"])}, parts
    if found["clock"]:
        hour, minute = map(int, re.findall(r"\d+", found["clock"])[:2])
        readings = {Decimal(f"{hour}.{minute:02}"), Decimal(f"{hour or 24}{minute:02}")}
        return readings, tuple(map(Decimal, [hour % 12 or 12, *([minute] if minute else [])]))
    if found["han"]:
        pieces = re.findall(r"\d+|.", found["han"])
        values = [int(unicodedata.numeric(p) if p in _HAN else p) for p in pieces]
        groups = _added_up(
            [(v, p in _HAN and v >= 10) for v, p in zip(values, pieces, strict=True)]
        )
    else:
        words = [word for word in _split(found["words"]) if word in NUMBER_WORDS]
        groups = _added_up([(NUMBER_WORDS[word], word in _SCALES) for word in words])
    # "six thirty" is 6:30 or 6.30, and "fifteen fifty" may be 1550.
    first, rest = groups[0], "".join(map(str, groups[1:])).zfill(2 if groups[1:] else 0)
    spelled = {"".join(map(str, groups)), f"{first}.{rest}"}
    return set(map(Decimal, spelled)), tuple(map(Decimal, groups))


def _digit_values(digits: str) -> set[Decimal]:
    """Some countries write 1,550.00 and others 1.550,00."""
    values = set()
    for point in ".,":
        whole, _, fraction = digits.partition(point)
        first, *groups = re.split(r"\D", whole)
        is_grouped = not groups or (len(groups[-1]) == 3 and all(len(g) in (2, 3) for g in groups))
        if is_grouped and not re.search(r"\D", fraction):
            values.add(Decimal(f"{first}{''.join(groups)}.{fraction}"))
    return values


def _added_up(words: Sequence[tuple[int, bool]]) -> list[int]:
    """Takes (value, whether it multiplies). A word that cannot extend a number starts the next."""
    numbers: list[list[int]] = [[]]
    for value, multiplies in words:
        terms = numbers[-1]
        if multiplies:
            smaller = sum(term for term in terms if term < value)
            numbers[-1] = [*(term for term in terms if term >= value), (smaller or 1) * value]
        elif terms and (not value or not terms[-1] or terms[-1] % 10 ** len(str(value))):
            numbers.append([value])
        else:
            terms.append(value)
    return [sum(terms) for terms in numbers]


def _split(words: str) -> list[str]:
    return re.split("[- ]", words.casefold())
