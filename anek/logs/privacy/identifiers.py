"""Finds what may identify a person in a logged message, less names. In doubt, it is found."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from anek.personal_data import find_personal_data


class Private(NamedTuple):
    kind: str
    start: int
    end: int


_EDGE, _END = r"(?<![A-Za-z\d])", r"(?![A-Za-z\d])"
_AT, _DOT = r"(?: ?[\[(]at[\])] ?| ?@ ?|%40)", r"(?: ?[\[(]dot[\])] ?| dot |\.)"
_EMAIL = (
    rf"(?i)(?<![\w.+-])(?:\w{{1,30}} dot ){{0,2}}[\w.+-]{{1,64}}"
    rf"(?:{_AT}[\w-]{{1,63}}(?:{_DOT}[a-z]{{2,24}}){{1,3}}"
    rf"| at [\w-]{{1,63}}(?: dot [a-z]{{2,24}}){{1,3}}| at (?:gmail|yahoo|hotmail|outlook)\.\w+"
    r"|@[a-z]{2,63})"
)
_STREETS = (
    "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|court|ct|place|pl|way|terrace"
    "|square|crescent|close|highway|hwy|parkway|circle|nagar|marg|colony|layout|gardens|grove|mews"
    "|cres|trail|parade|quay|\\w{3,}way"
)
_NO_STREET = r"(?!(?i:a|an|the|my|your|to|of|in|on|for|and|or|is|days?|hours?|min\w*|[GT]B)\b)"
_ADDRESS = (
    rf"{_EDGE}\d{{1,5}}[A-Za-z]?,? (?:{_NO_STREET}[\w.'-]{{1,20}} ){{1,3}}(?i:{_STREETS})\b"
    r"|(?i:(?:\b\d{1,4},? )?\b(?:rue|calle|carrera|avenida|rua|jalan)(?: (?:d[aeou]s?|la|del))*"
    r" [\w'-]{1,30})(?: [A-ZÀ-Ý][\w'-]+){0,2}(?:,? (?:# ?)?\d[\d-]{0,5}\b)?"
    r"|(?i:\b[\w-]{2,30}(?:stra(?:ß|ss)e|str\.|weg|platz|gasse|straat|laan|veien|gatan|vej)"
    r" \d{1,4}[a-z]?\b)"
)
_CUED_ADDRESS = (
    r"(?i)\b(?:add?ress(?: is| to|:)?|(?:live|lives|living) at|moved to) "
    rf"(\d{{1,5}}[a-z]?,?(?: {_NO_STREET}[^\W\d][\w'-]{{2,20}}){{1,2}})"
)
_UNIT = (
    r"(?i)\b(?:apt|apto|apartment|flat|suite|house|villa|plot|sector|p\.? ?o\.? box)\.? ?"
    r"(?:no\.? ?|#)?(\d\w{0,5})\b(?!%)"
)
_POSTCODE = r"(?i)\b(?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)\b"
_FILLER = r"(?:\W{1,3}(?:number|no|num|id|code|is|was|are|it|s|in|with|digits))"
_LOGIN = (
    r"(?i)\b(?:user ?name|user[ _-]?id|login|log-in|handle|passcode|password|pwd)"
    r"(?: ?[:=] ?| is )[\"']?(?!(?:not|no|still|wrong|in\w+|too|the|very|\w+(?:ed|ing|en))\b)"
    r"([^\s\"',;]{2,63}[^\s\"',;.!?])"
)
_CUED = (
    r"(?i:\b(?:order|account|acct|a/c|customer|client|member(?:ship)?|user|id|reservation|booking"
    r"|confirmation|ref(?:erence)?|ticket|case|invoice|policy|tracking|card|cvv|cvc|pin|otp|code"
    rf"|ending|ends|last (?:4|four)|passport|licen[cs]e|pnr|zip){_FILLER}{{0,4}}\W{{1,3}}?)"
    rf"((?=[\w-]{{0,30}}\d{{2}}|[a-z]{{1,4}}\d[a-z\d]{{2}})[A-Za-z\d][\w-]{{2,30}}){_END}"
)
_CUED_LETTERS = (
    r"(?:\b(?:[Rr]eservations?|[Bb]ookings?|[Cc]onfirmation|[Rr]eference|PNR|ID|id|and|,)"
    rf"(?i:{_FILLER}){{0,3}}\W{{1,3}}?)([A-Z]{{6}})\b"
)
_BIRTH = (
    r"(?i)\b(?:born|birth(?:day|date)?|dob|d\.o\.b)\b[^\d\n]{0,25}"
    r"(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?(?:st|nd|rd|th)?,? (?:[a-z]{3,9},? )?\d{4})"
)
_SPACED = rf"{_EDGE}(?<![$€£₹])\+?\(?\d(?:(?:\)? ?[ .\u00a0\u2010-\u2015-] ?\(?|\))?\d){{6,40}}"
_TOKEN = rf"{_EDGE}(?<![$€£₹])[A-Za-z\d]++(?:[_-]{{1,2}}[A-Za-z\d]++|\.(?=[a-z]+\d)[a-z\d]++)*"
_HANDLE = r"(?<![\w@])@([A-Za-z][\w.]{1,30}\w)"
_NOT_AN_ID = re.compile(
    r"(?i)\d{4}-\d\d-\d\d(?:T\d\d)?(?: \d\d)?|\d\d?[-. ]\d\d?[-. ](?:19|20)\d\d|\d{1,3}(?:\.\d{3})+"
    r"|\d+\.\d\d|\d{1,3}(?: ?[x*] ?\d{1,3})+[a-z]*|\d{1,4}(?:-\d{1,3})?-?[a-z]{1,9}(?:-[a-z]+)*"
    r"|(?:rs|inr|usd|eur|gbp|covid)-?\d+|[1-9]\d?[05]?0{3,}|\d{1,3}-\d{1,3}|(?:19|20)\d\d-20\d\d"
)
_PRICE_BEFORE = re.compile(r"(?i)(?:\b(?:rs|inr|usd|eur|gbp)\.?|[$€£₹]) ?$")
_PRICE_AFTER = re.compile(r"(?i) ?(?:/-|[$€£₹]|(?:rs|rupees?|dollars?|euros?|pounds?|bucks)\b)")


def find_identifiers(text: str) -> Iterator[Private]:
    """The surest first. Where two overlap, the caller keeps the earlier."""
    for found in find_personal_data(text):
        yield Private(found.kind, found.start, found.end)
    for kind, pattern in _SURE:
        for match in pattern.finditer(text):
            yield Private(kind, *match.span(match.lastindex or 0))
    for match in re.finditer(_SPACED, text):
        if not _is_business_data(text, match) and not re.match(
            "[A-Za-z_]", text[match.end() :][:1]
        ):
            yield Private("number", *match.span())
    for match in re.finditer(_CUED, text):
        # After "account", even a round number is an id.
        if match[1].isdigit() or not _is_business_data(text, match, 1):
            yield Private("id", *match.span(1))
    for match in re.finditer(_TOKEN, text):
        if _looks_like_an_id(match[0], text[: match.start()][-1:]) and not _is_business_data(
            text, match
        ):
            yield Private("id", *match.span())
    if not text.isupper():
        yield from (Private("id", *match.span(1)) for match in re.finditer(_CUED_LETTERS, text))


def _looks_like_an_id(token: str, before: str) -> bool:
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
    ("address", re.compile(_ADDRESS)),
    ("address", re.compile(_CUED_ADDRESS)),
    ("birth", re.compile(_BIRTH)),
    ("login", re.compile(_LOGIN)),
    ("login", re.compile(_HANDLE)),
    ("login", re.compile(_POSTCODE)),
    ("id", re.compile(_UNIT)),
]
