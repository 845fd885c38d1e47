"""Finds emails, street addresses, birth dates, and phone, card, bank and social security numbers.

A number counts only when its shape, its check digit or the words before it say what it is, so
that order numbers, dates and prices are left alone.
"""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

PersonalKind = Literal["email", "iban", "card", "ssn", "phone", "address", "birth"]

_GAP = r"[ \u00a0\u202f.\u2010-\u2015-]"
_EMAIL = r"(?<![\w.+%-])[\w.+%-]{1,64}(?:'\w{1,30})?[@＠][\w-]{1,63}(?:\.[\w-]{1,63}){1,8}"
_IBAN = r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b"
_CARD = (
    rf"(?<![\dA-Za-z])(?:\d{{13,19}}|\d{{4}}(?:{_GAP}\d{{4}}){{3}}"
    rf"|\d{{4}}{_GAP}\d{{6}}{_GAP}\d{{4,5}})(?![\dA-Za-z])"
)
_SSN = r"(?<![\w-])(?!000|666|9)\d{3}-\d\d-\d{4}(?![\w-])"
_MORE_DIGITS = rf"(?:(?:{_GAP}|{_GAP}?\(|\){_GAP}?)?\d)"
_PHONE = (
    rf"(?<![\dA-Za-z#$€£₹/-])(?:\+\d{_MORE_DIGITS}{{7,14}}"
    rf"|(?:1{_GAP})?(?:\(\d{{3}}\) ?|\d{{3}}{_GAP})\d{{3}}{_GAP}\d{{4}}"
    rf"|\(?0[1-9]\d{{0,3}}\)?{_GAP}\d{{3,4}}{_GAP}?\d{{3,4}}"
    rf"|0\d(?:{_GAP}\d\d){{4}})(?![\dA-Za-z]|-\d)"
)
_PHONE_AFTER_A_CUE = (
    r"(?i:\b(?:(?:tele|cell ?)?phone|tel|mobile|mob|cell|call|ring|text|sms|fax|whatsapp|contact)"
    r"(?:\W{1,3}(?:me|us|him|her|them|you|back|number|no|is|at|on)){0,4}\W{1,3}?)"
    rf"(?P<value>\(?\d{_MORE_DIGITS}{{6,14}})(?!\d)"
)
_ADDRESS = (
    r"(?<![\w$€£.,])\d{1,5}[A-Za-z]?,? (?:[A-Z\d][\w.'-]{0,20} ){1,3}"
    r"(?:Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Terrace|Crescent|Parkway|Highway)\b"
    r"|\b[A-ZÄÖÜ][\w-]{1,30}(?:stra(?:ß|ss)e|gasse|straat) \d{1,4}[a-z]?\b"
)
_BIRTH = (
    r"(?i:\b(?:born on|date of birth|birth ?date|dob)\b)(?: is)?\W{1,4}(?P<value>"
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|(?:\d\d?\w{0,2} [A-Z][a-z]+|[A-Z][a-z]+ \d\d?\w{0,2}),? \d{4})"
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]\d{4}")
_OTHER_NUMBER = re.compile(
    r"(?i)\b(?:order|invoice|ticket|tracking|reference|ref|case|serial)"
    r"(?:\W{1,3}(?:number|no|id|is)){0,2}\W{1,4}$"
)


class Found(NamedTuple):
    kind: PersonalKind
    start: int
    end: int
    text: str


def find_personal_data(text: str) -> list[Found]:
    """In the order of the text. No two overlap."""
    found: list[Found] = []
    taken = bytearray(len(text))
    for kind, pattern, holds in _FINDERS:
        for match in pattern.finditer(text):
            start, end = match.span(match.lastgroup or 0)
            if kind in ("phone", "ssn") and _OTHER_NUMBER.search(text[max(0, start - 30) : start]):
                continue
            if holds(text[start:end]) and not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                found.append(Found(kind, start, end, text[start:end]))
    return sorted(found, key=lambda each: each.start)


def luhn_remainder(digits: str) -> int:
    """0 for a card number whose check digit is right."""
    values = [int(digit) * (1 + at % 2) for at, digit in enumerate(reversed(digits))]
    return sum(value // 10 + value % 10 for value in values) % 10


def _is_card(text: str) -> bool:
    digits = re.sub(r"\D", "", text)
    # No issuer starts otherwise, and a timestamp in milliseconds starts with 1.
    return 2 <= int(digits[0]) <= 6 and not luhn_remainder(digits)


def _is_iban(text: str) -> bool:
    compact = text.replace(" ", "")
    return int("".join(str(int(each, 36)) for each in compact[4:] + compact[:4])) % 97 == 1


def _is_email(text: str) -> bool:
    """A package's version or an image's scale, as in react@18.2 and logo@2x.png, is none."""
    return not re.search(r"\.(?:\d+|png|jpe?g|gif|svg|webp)$", text)


_FINDERS: list[tuple[PersonalKind, re.Pattern[str], Callable[[str], bool]]] = [
    ("email", re.compile(_EMAIL), _is_email),
    ("birth", re.compile(_BIRTH), bool),
    ("iban", re.compile(_IBAN), _is_iban),
    ("card", re.compile(_CARD), _is_card),
    ("ssn", re.compile(_SSN), bool),
    ("phone", re.compile(_PHONE), bool),
    ("phone", re.compile(_PHONE_AFTER_A_CUE), lambda text: not _DATE.match(text)),
    ("address", re.compile(_ADDRESS), bool),
]
