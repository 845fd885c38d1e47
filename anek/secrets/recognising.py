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
    r"|hmac|bypass|[cx]srf|assertion|kennwort|contrase|senha|mot de passe|user hash"
    r"|\b(sig|pat|pwd?|creds|pass|pin|otp|cvv)$"
    r"|(^|\b(access|security|verification|recovery|mfa|2fa|otp|sms|login|function) )code$"
)
_BUSINESS_WORDS = re.compile(
    r"\b(key ?word|keyboard|keynote|(mon|don|tur|hoc|joc|whis)key|secretar|tokeniz|authorit)\w*"
    r"|\b(authors?|authored|authori[sz]ed|authenticated|prior authori[sz]ation|key account)\b"
    r"|\b(max|min|num|total|input|output|budget|thinking)( \w+)? tokens\b"
    r"|\b(sort|partition|idempotency|issue|ticket|cache|lookup|intent|topic|category|template) key"
    r"|\b(order|plan|locale|translation|message) key$"
    r"|\b(boarding|day|season|monthly|annual|ski|bus|rail|guest) pass"
    # A name that ends so describes a credential, and does not hold one.
    r"|.* (type|scheme|mode|method|path|field|file|count|limit|consent|enabled|required"
    r"|ttl|timeout|seconds|ms|expiry|length|budget|status|level|symbol|provider|points"
    r"|amount|state)$"
    r"|token name$|\btracking code$|\bemail signature$"
    r"|auth (name|user|username|email|team|role)$|^(o?auth|token) (url|uri|endpoint)$"
)
_ALSO_ORDINARY = re.compile(r" key$|^(key|signature|cookie|bypass) (?!value|string|header|data|\d)")
_CREDENTIAL_OWNER = re.compile(
    r"\b(api|access|private|licen[sc]e|subscription|app|application|sign\w*|encryption|master|root"
    r"|client|consumer|functions?|service|admin|bot|shared|webhook|session|server|security|ssh"
    r"|write|read|user|account|activation|recovery|partner|gateway|model|llm|openai) key$"
)
# Words, a short number or both, as in SHOP, faq.returns, 48213 and SUP-1042.
_READABLE = re.compile(r"(?:(?:[A-Z]?[a-z]{1,14}|[A-Z]{1,10})(?:[ ._/:-]|$)){0,5}\d{0,8}")
_SECRET_LOOKING = re.compile(r"(?i)^[spr]k[_-]|(?<![a-z])key|secret|passw|token")
# Azure Functions and OAuth call a long credential `code`, and shops call a short voucher that.
_LONG_CODE = re.compile(r"\S{20,}")
_SCHEME = re.compile(r"\s*(?:bearer,?|basic)\s+", re.IGNORECASE)
_ANY_SCHEME = re.compile(r"\s*[\w-]+\s+")
_HEADER_PIECE = re.compile(r'(?:([\w.-]+)=(?=[^=\s,;]))?("[^"]*"|[^\s,;"]+)')
_SESSION_NAME = re.compile(r"sess|sid$", re.IGNORECASE)
_SHORTEST_COOKIE = 12
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[^@]{8,}|[^@]{16,}")
# Whatever its name: a JWT, a private key, and the keys of OpenAI, Anthropic, Stripe, GitHub,
# GitLab, Slack, AWS, Google, Groq, Hugging Face, Shopify, Dify and Telegram.
_ISSUED = re.compile(
    r"(?<![\w-])(?:eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+|AKIA[A-Z\d]{16}|app-(?=\w*[A-Z])\w{24}\b"
    r"|(?:sk[-_]|rk_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AIza|gsk_|hf_|shpat_)"
    r"(?=[\w-]*\d)[\w-]{20,})|(?<=/bot)\d+:[\w-]{30,}|(?<=PRIVATE KEY-----)[\w\s+/=\\]{20,}"
)
# Its letter case changes too often for a name, or it is hex.
_OPAQUE = re.compile(r"(?=.*\d)(?=(?:.*?[a-z\d][A-Z]){3})[\w+/=-]{12,500}|[\da-f]{32,}")
_PUBLIC_NAME = re.compile(r"(?i)(id|version|match|etag|sha|commit|hash|digest)$")
_PAIR = re.compile(r"""(?<![\w.-])([\w.-]{1,60})["']?\s?[:=]\s?("[^"]*"|'[^']*'|[^\s,;&"'{}]+)""")
_URL = re.compile(r"""(?<!\w)\w+://[^\s"']+""")
_URL_FIELD = re.compile(r"[?&;#](?=([^?&;#=]+)=([^&#\s]*))")
_HOST_AND_PORT = re.compile(r"(\[.*\]|[^:]*)(:\d*)?")


def names_a_secret(name: str, value: str | None = None) -> bool:
    """Whether a header, field or variable of this name holds a credential."""
    words = _BUSINESS_WORDS.sub("-", _words(name))
    if words.split(" ")[-1] == "code" and value is not None:
        if _LONG_CODE.fullmatch(value):
            return True
        words = "" if words == "code" else words
    return bool(_SECRET_WORDS.search(words))


def is_business_data(name: str, value: str) -> bool:
    """A field such as `project_key: SHOP` or `signature_dish: Paella`, which opens nothing."""
    other_words = _ALSO_ORDINARY.sub("", words := _words(name))
    if other_words == words or _SECRET_WORDS.search(other_words) or _CREDENTIAL_OWNER.search(words):
        return False
    return bool(_READABLE.fullmatch(value)) and not _SECRET_LOOKING.search(value)


def _words(name: str) -> str:
    return " ".join(filter(None, _WORD_BREAK.split(name))).lower()


def is_template(value: str) -> bool:
    """A value with {{name}} or ${VAR} in it is no credential yet. What fills it may be."""
    return "{{" in value or "${" in value


def is_opaque(name: str, value: str) -> bool:
    """A random value that its name does not call an id. In a header or variable, it is a key."""
    return bool(_OPAQUE.fullmatch(value)) and not _PUBLIC_NAME.search(name)


def is_a_login_cookie(name: str, value: str) -> bool:
    """A cart's number, a language or `session_state=collecting_address` is none."""
    is_so_named = names_a_secret(name, value) or _SESSION_NAME.search(name)
    is_random = len(value) >= _SHORTEST_COOKIE and not re.fullmatch(r"[a-z_ -]+", value)
    return bool(is_so_named and is_random) or is_opaque(name, value)


def secrets_inside(value: str) -> Iterator[str]:
    """In a value of any name: a key of a known issuer, a URL's login, or a pair such as token=x."""
    yield from _ISSUED.findall(value)
    for url in _URL.findall(value):
        yield from secrets_in_url(url)
    # In prose, "key: be brief" is no setting.
    if value.lstrip().startswith("{") or "=" in value.partition(" ")[0]:
        pairs = ((name, inner.strip("\"'")) for name, inner in _PAIR.findall(value))
        yield from (inner for name, inner in pairs if names_a_secret(name, inner))


def secrets_in_credential(name: str, value: str) -> Iterator[str]:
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
    # A webhook's address is its password.
    hooks = [part for part in re.split(r"[/?#]", url.partition("hook")[2]) if is_opaque("", part)]
    for value in (*typed, *hooks, *_ISSUED.findall(url), *_secrets_in_login(_login_in(url))):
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
