"""Tells when the text of a reply is itself an error, which a handler has caught and passed on."""

import re

from anek.drivers.errors_in_replies import OUTAGE, error_among
from anek.drivers.field_names import words_of
from anek.drivers.json_values import decoded_from_python

_PHRASES = "too many requests|internal server error|bad gateway|service unavailable|gateway timeout"
_APOLOGY = r"(?:[^\n:`]{0,50}(?i:error|wrong|failed|exception)[^\n:`]{0,40}:\s{1,4})"
_CLASS = r"[\w.$]{0,80}(?:Error|Exception)"
# Each is matched at the start of the text, since an answer about code may quote one further on.
_DUMPS = (
    r"Traceback \(most recent call last\):",
    # JavaScript, Java and .NET print the error, then its frames.
    rf"{_CLASS}\b.{{0,500}}\n\s{{1,20}}at [^\n]{{1,200}}(?:\D:\d|\))",
    rf"(?:Error|Exception): (?i:[^\n]{{0,80}}(?:{OUTAGE.pattern})[^\n]{{0,80}})\Z",
    r"rpc error: code =",
    rf"(?:openai|anthropic|litellm|httpx|requests|botocore|google)\.{_CLASS}: ",
    r"Error code: [45]\d\d - [{\[]|[45]\d\d [A-Z_]{8,40}\. \{",
    r"An error occurred \(\w{1,80}\) when calling the ",
    r"(?:connect|read|getaddrinfo) E(?:CONN|NOTFOUND|AI_|TIMEDOUT|HOST|NET|ADDR)",
    rf"(?i:<(?:!doctype|html).{{0,300}}<title>\s?(?:5\d\d )?(?:{_PHRASES}))",
    rf"(?i:(?:[45]\d\d:? )?(?:{_PHRASES})\.?|\[object Object\])\s*\Z",
    r"\[\w{1,40}(?:AI )?Error\]: ",
    r"HTTPS?ConnectionPool\(host=|\w{6} error '[45]\d\d [^']{1,40}' for url",
    r"Agent stopped due to (?:iteration limit|max iterations)",
)
_DUMP = re.compile(rf"\s*+{_APOLOGY}?(?:{'|'.join(_DUMPS)})", re.DOTALL)
_OBJECT = re.compile(rf"(?:{_APOLOGY}(?:[45]\d\d )?)??(\{{.*\}})", re.DOTALL)
# Early in a text, these show that it explains the error that it quotes.
_EXPLAINS = re.compile(
    r"(?i).{0,90}\b(?:means|stands for|is (?:thrown|raised) when|typical|like this"
    r"|error (?:that )?you\b)"
)
# RAGFlow's mark, which it also adds to an answer that breaks off.
_MARK = "**ERROR**: "
_OTHER_LEVELS = re.compile(r"\*\*(?:DEBUG|INFO|WARN|WARNING|FATAL)\*\*")
# An object with any other word in a key is a structured answer.
_WORDS_OF_AN_ERROR = {
    *("error", "errors", "err", "exception", "message", "msg", "detail", "details", "reason"),
    *("status", "code", "type", "success", "ok", "request", "trace", "id", "stack", "timestamp"),
    "retryable",
}
_LONGEST_ERROR_OBJECT = 5000


def is_a_crash(text: str) -> bool:
    """A traceback, an SDK's exception or a gateway's page."""
    if text.startswith(_MARK) or f"\n{_MARK}" in text:
        return not _OTHER_LEVELS.search(text)
    return bool(_DUMP.match(text)) and not _EXPLAINS.match(text)


def is_an_error_object(text: str) -> bool:
    """As JSON, or as Python prints a dict."""
    if len(text) > _LONGEST_ERROR_OBJECT or not (found := _OBJECT.fullmatch(text.strip())):
        return False
    if _EXPLAINS.match(text.partition("{")[0]):
        return False
    if not re.search("(?i)(?<![a-z])err|error|exception", text := found[1]):
        return False  # `{"status": "failed"}` may answer a question about a payment.
    if not isinstance(fields := decoded_from_python(text), dict):
        return False
    keys = (key for key, value in fields.items() if value or value is False)
    words = {word for key in keys for word in words_of(key)}
    return words <= _WORDS_OF_AN_ERROR and bool(error_among(fields))
