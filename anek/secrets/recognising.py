"""Tells which of the values that a user gives are credentials."""

import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote, unquote_plus

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z0-9])(?=[A-Z])")
# These two are matched against a name's words, in lower case with a space between them.
_SECRET_WORDS = re.compile(
    r"key|token|secret|passw|passphrase|passcode|auth|credential|cookie|signature|jwt|bearer"
    r"|\b(sig|pat|pwd|pass|pin|otp|cvv)$"
    r"|(^|\b(access|security|verification|recovery|mfa|2fa|otp|sms|login|function) )code$"
)
_BUSINESS_WORDS = re.compile(
    r"\b(key ?word|keyboard|keynote|(mon|don|tur|hoc|joc|whis)key|secretar|tokeniz|authorit)\w*"
    r"|\b(authors?|authored|authori[sz]ed)\b"
    r"|\b(max|min|num|total|input|output|budget|thinking)( \w+)? tokens\b"
    r"|\b(sort|partition|idempotency|issue|ticket|cache|lookup|intent|topic|category|template) key"
    r"|\b(boarding|day|season|monthly|annual|ski|bus|rail|guest) pass"
    # A name that ends so describes a credential, and does not hold one.
    r"|.* (type|scheme|mode|method|path|field|file|count|limit|consent|enabled|required"
    r"|ttl|timeout|seconds|ms|expiry|length|budget)$"
    r"|auth (name|user|username|email|team|role)$|^(o?auth|token) (url|uri|endpoint)$"
)
# Azure Functions and OAuth call a long credential `code`, and shops call a short voucher that.
_LONG_CODE = re.compile(r"\S{20,}")
_SCHEME = re.compile(r"\s*(?:bearer|basic)\s+", re.IGNORECASE)
_ANY_SCHEME = re.compile(r"\s*[\w-]+\s+")
_HEADER_PIECE = re.compile(r'(?:([\w.-]+)=(?=[^=\s,;]))?("[^"]*"|[^\s,;"]+)')
_SESSION_NAME = re.compile(r"sess|sid$", re.IGNORECASE)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[^@]{8,}|[^@]{16,}")
_URL_FIELD = re.compile(r"[?&;#](?=([^?&;#=]+)=([^&#\s]*))")
_HOST_AND_PORT = re.compile(r"(\[.*\]|[^:]*)(:\d*)?")


def names_a_secret(name: str, value: str | None = None) -> bool:
    """Whether a header, field or variable of this name holds a credential."""
    words = " ".join(filter(None, _WORD_BREAK.split(name))).lower()
    if words.split(" ")[-1] == "code" and value is not None:
        if _LONG_CODE.fullmatch(value):
            return True
        words = "" if words == "code" else words
    return bool(_SECRET_WORDS.search(_BUSINESS_WORDS.sub("-", words)))


def is_template(value: str) -> bool:
    """A value with {{name}} or ${VAR} in it is no credential yet. What fills it may be."""
    return "{{" in value or "${" in value


def secrets_in_header(name: str, value: str) -> Iterator[str]:
    """The whole value after any scheme, and each piece that a server may echo alone."""
    is_authorization = name.lower().endswith("authorization")
    scheme = (_ANY_SCHEME if is_authorization else _SCHEME).match(value)
    credential = value[scheme.end() if scheme else 0 :].strip()
    if not (names_a_secret(name, value) or (scheme and _RANDOM.fullmatch(credential))):
        return
    yield credential
    for key, quoted in _HEADER_PIECE.findall(credential):
        piece = quoted.strip('"')
        if names_a_secret(key, piece) or _SESSION_NAME.search(key) or _RANDOM.fullmatch(piece):
            yield piece
    if scheme and scheme[0].strip().lower() == "basic":
        with suppress(ValueError):
            yield from _secrets_in_login(b64decode(credential).decode())


def secrets_in_url(url: str) -> Iterator[str]:
    """Each as it was typed and as a server reads it, even in a URL that is unusable."""
    fields = _URL_FIELD.findall(url)
    typed = [value for name, value in fields if names_a_secret(unquote(name), value)]
    for value in (*typed, *_secrets_in_login(_login_in(url))):
        yield from (value, unquote(value), unquote_plus(value))


def _secrets_in_login(login: str) -> list[str]:
    """The whole login too, since its password may be too short to hide, or its user the token."""
    user, _, password = login.partition(":")
    if not password:
        return [user]
    return [login, password, *([user] if _RANDOM.fullmatch(user) else [])]


def _login_in(url: str) -> str:
    rest = url.partition("://")[2]
    authority = re.split("[/?#]", rest, maxsplit=1)[0]
    if "@" in authority or _HOST_AND_PORT.fullmatch(authority):
        return authority.rpartition("@")[0]
    # What looks like a port is the start of a password that holds / ? or #.
    return re.split(r"\s", rest, maxsplit=1)[0].rpartition("@")[0]
