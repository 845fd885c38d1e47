"""Finds what may identify a person in a logged message, less names. In doubt, it is found."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from anek.logs.privacy import addresses
from anek.personal_data import find_personal_data


class Private(NamedTuple):
    kind: str
    start: int
    end: int


_EDGE, _END = r"(?<![A-Za-z\d])", r"(?![A-Za-z\d])"
_AT, _DOT = r"(?: ?[\[(]at?[\])] ?| ?[@＠] ?|%40)", r"(?: ?[\[(]dot[\])] ?| dot |[.．])"
_EMAIL = (
    rf"(?i)(?<![\w.+-])(?:\w{{1,30}} dot ){{0,2}}[\w.+-]{{1,64}}"
    rf"(?:{_AT}[\w-]{{1,63}}(?:{_DOT}[a-z]{{2,24}}){{1,3}}"
    rf"| at [\w-]{{1,63}}(?: dot [a-z]{{2,24}}){{1,3}}"
    r"|(?: at |@)(?:gmail|yahoo|hotmail|outlook)[.,]\w+"
    r"|@[a-z]{2,63}|[ .](?:gmail|yahoo|hotmail)[ .,]com)"
)
_FILLER = r"(?:\W{1,3}(?:number|no|num|id|code|is|was|are|it|s|in|with|digits))"
_DOTTED_EMAIL = r"(?i)\b\w{1,30}[._]\w{1,30} at [\w-]{1,63}(?:\.[a-z]{2,24}){1,3}"
_PROFILE = (
    r"(?i)(?:\w/(?:in|u|users?|profile)|(?:facebook|instagram|twitter)\.com)/([\w.-]{2,60}\w)"
)
_LOGIN = (
    r"(?i)\b(?:user ?name|user[ _-]?id|login|log-in|handle|passcode|password|pwd)"
    r"(?: ?[:=] ?| is )[\"']?(?!(?:not|no|still|wrong|in\w+|too|the|very|\w+(?:ed|ing|en))\b)"
    r"([^\s\"',;]{2,63}[^\s\"',;.!?])"
)
_CUED = (
    r"(?i:\b(?:order|account|acct|a/c|customer|client|member(?:ship)?|user|id|reservation|booking"
    r"|confirmation|ref(?:erence)?|ticket|case|invoice|policy|tracking|card|cvv|cvc|pin|otp|code"
    rf"|ending|ends|last (?:4|four)|passport|licen[cs]e|pnr|zip|plate|visa)"
    rf"{_FILLER}{{0,4}}\W{{1,20}}?)"
    rf"((?=[\w-]{{0,30}}\d{{2}}|[a-z]{{1,4}}\d[a-z\d]{{2}})[A-Za-z\d][\w-]{{2,30}}){_END}"
)
_CUED_LETTERS = (
    r"(?:\b(?:[Rr]eservations?|[Bb]ookings?|[Cc]onfirmation|[Rr]eference|PNR|ID|id|and|,)"
    rf"(?i:{_FILLER}){{0,3}}\W{{1,3}}?)([A-Z]{{6}})\b"
)
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_MONTH = r"(?:(?:of|de) )?[^\W\d_]{3,10}\.?(?: de)?"
_BIRTH = (
    r"(?i)\b(?:born|birth(?:day|date)?|b-?day|dob|d\.o\.b|née?|geboren|nac\w+|nasc\w+)\b"
    rf"[^\d\n]{{0,25}}(\d{{1,4}}[-/. ]\d\d?[-/. ]\d{{1,4}}|{_DAY},? ?(?:{_MONTH},? ?)?\d{{2,4}})"
    r"|(?:誕生日|生年月日|生日|생일|생년월일)\D{0,4}(\d{2,4}[年년] ?\d\d?[月월] ?\d\d?)"
)
# In any language, a customer who types a date from that long ago is giving a birthday.
_OLD = r"(?:19\d\d|200\d|201[0-5])"
_OLD_DATE = (
    rf"(?<![\d/.-])(?:\d\d?[-/.]\d\d?[-/.](?:{_OLD}|[4-9]\d)|{_OLD}[-/.年년] ?\d\d?[-/.月월] ?\d\d?"
    rf"|{_DAY} ?{_MONTH},? ?{_OLD}|{_DAY}, {_OLD}|(?<=[a-z] ){_DAY} {_OLD}"
    r"|\d\d? ?(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6} ?[4-9]\d)"
    r"(?![./-]?\d)"
)
_GAP = r"[ .\u2010-\u2015\u2212－ー-]"
_SPACED = rf"{_EDGE}(?<![$€£₹])\+?\(?\d(?:(?:\)? ?{_GAP} ?\(?|\))?\d){{6,40}}"
_ODDLY_SPACED = (
    rf"{_EDGE}(?<![$€£₹.,])(?=.{{0,20}}[1-9]\b)"
    rf"\d{{3,5}}(?:[/*,|] ?\d{{3,5}}){{1,3}}[/*,|] ?\d{{4}}\b"
)
_DIGIT_WORD = r"(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|double|triple)"
_SPELLED = rf"(?i)\b{_DIGIT_WORD}(?:[ ,-]{{1,2}}{_DIGIT_WORD}){{3,20}}(?: \d{{1,6}}){{0,3}}\b"
# A national insurance number, or a number plate.
_LETTERED = r"(?i:\b[a-z]{2}(?: \d\d){3} [a-d]\b)|\b[A-Z]{2}\d\d [A-Z]{3}\b"
_TOKEN = rf"{_EDGE}(?<![$€£₹])[A-Za-z\d]++(?:[_-]{{1,2}}[A-Za-z\d]++|\.(?=[a-z]+\d)[a-z\d]++)*"
_HANDLE = r"(?<![\w@])@([A-Za-z][\w.]{1,30}\w)"
_NOT_AN_ID = re.compile(
    r"(?i)\d{4}-\d\d-\d\d(?:T\d\d)?(?: \d\d)?|\d\d?[-. ]\d\d?[-. ](?:19|20)\d\d|\d{1,3}(?:\.\d{3})+"
    r"|\d{1,3}(?: \d{3})*\.\d\d|\d+\.\d\d"
    r"|\d{1,3}(?: ?[x*] ?\d{1,3})+[a-z]*|\d{1,4}(?:-\d{1,3})?-?[a-z]{1,9}(?:-[a-z]+)*"
    r"|(?:rs|inr|usd|eur|gbp|covid)-?\d+|[1-9]\d?[05]?0{3,}|\d{1,3}-\d{1,3}|(?:19|20)\d\d-20\d\d"
)
_PRICE_BEFORE = re.compile(r"(?i)(?:\b(?:rs|inr|usd|eur|gbp)\.?|[$€£₹]) ?$")
_PRICE_AFTER = re.compile(r"(?i) ?(?:/-|[$€£₹]|(?:rs|rupees?|dollars?|euros?|pounds?|bucks)\b)")


def find_certain(text: str) -> Iterator[Private]:
    """Only what its shape, its check digit or the words before it prove."""
    return (Private(found.kind, found.start, found.end) for found in find_personal_data(text))


def find_identifiers(text: str) -> Iterator[Private]:
    """The surest first. Where two overlap, the caller keeps the earlier."""
    yield from find_certain(text)
    for kind, pattern in _SURE:
        for match in pattern.finditer(text):
            yield Private(kind, *match.span(match.lastindex or 0))
    for match in re.finditer(_SPACED, text):
        is_in_a_token = match[0].isdigit() and re.match("[A-Za-z_]", text[match.end() :][:1])
        if not (is_in_a_token or _is_business_data(text, match)):
            yield Private("number", *match.span())
    for match in re.finditer(_CUED, text):
        # After "account", even a round number is an id.
        if match[1].isdigit() or not _is_business_data(text, match, 1):
            yield Private("id", *match.span(1))
    for match in re.finditer(_TOKEN, text):
        before = text[match.start() - 1 : match.start()]
        if _looks_like_an_id(match[0], before) and not _is_business_data(text, match):
            yield Private("id", *match.span())
    if not text.isupper():
        yield from (Private("id", *match.span(1)) for match in re.finditer(_CUED_LETTERS, text))


def _looks_like_an_id(token: str, before: str) -> bool:
    if token.isalpha():
        return False
    digits = sum(map(str.isdigit, token))
    if token.isdigit():
        return digits >= (3 if before == "#" else 5)
    runs = len(re.findall(r"\d+", token))
    return (
        digits >= 3
        or (len(token) >= 6 and digits > 0 and (token.isupper() or "_" in token or runs > 1))
        or (digits == 2 and len(token) >= 8 and "-" not in token)
    )


def _is_business_data(text: str, match: re.Match[str], group: int = 0) -> bool:
    """A date, a price or a size."""
    start, end = match.span(group)
    value = match[group]
    is_code = value.isupper() and len(value) >= 6 and not re.search(r"\dX\d|^\d+[A-Z]{1,2}$", value)
    priced = _PRICE_BEFORE.search(text[max(0, start - 6) : start]) or _PRICE_AFTER.match(text, end)
    if is_code and not re.match(r"COVID|\d{4}-\d\d-", value):
        return False
    return bool(_NOT_AN_ID.fullmatch(value) or (priced and len(value) < 8))


_SURE = [
    ("email", re.compile(_EMAIL)),
    ("email", re.compile(_DOTTED_EMAIL)),
    ("address", re.compile(addresses.STREET_ADDRESS)),
    ("address", re.compile(addresses.AFTER_A_CUE)),
    ("birth", re.compile(_BIRTH)),
    ("birth", re.compile(_OLD_DATE)),
    ("number", re.compile(_ODDLY_SPACED)),
    ("spelled", re.compile(_SPELLED)),
    ("login", re.compile(_LETTERED)),
    ("login", re.compile(_PROFILE)),
    ("login", re.compile(_LOGIN)),
    ("login", re.compile(_HANDLE)),
    ("login", re.compile(addresses.POSTCODE)),
    ("id", re.compile(addresses.UNIT)),
]
