"""Wording that every report shares."""

import re

from anek.errors import shorten

MARKS = {"passed": "✓", "failed": "✗", "error": "!", "skipped": "-", "not_run": "·"}
STYLES = {
    "passed": "green",
    "failed": "red",
    "error": "yellow",
    "skipped": "cyan",
    "not_run": "dim",
}
VOICES = {
    "as_written": "as written",
    "model": "reworded by the model",
    "lock": "reworded from anek.lock",
    "rules": "reworded by rules",
    "unchanged": "left as written by the persona",
    "other_language": "left alone, not being in English",
    "real": "in a real user's words",
    "simulated": "from the simulated user",
}
TACTICS = {
    "rules": "",
    "reword": "",
    "aside": ", with an aside",
    "correction": ", with a self-correction",
    "split": ", in two messages",
}
"""How a hunt worded a line, to follow the persona's name."""

# Controls, line separators, overrides of text direction, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202d\u202e\ud800-\udfff\ufffe\uffff]"
)
# Marks of direction, which ordinary Arabic and Hebrew carry, and a plain text has no use for.
_DIRECTION_MARKS = dict.fromkeys([*range(0x202A, 0x202D), *range(0x2066, 0x206A)])
# What GitHub, Azure and TeamCity would obey in a log: the place where a backslash defuses it.
_CI_COMMAND = re.compile(r"^([^\S\n]*:)(?=:)|(##(?:vso|teamcity)?)(?=\[)", re.MULTILINE | re.I)


def printable(text: str) -> str:
    """The text with its control characters spelled out, as in \\x1b. Newlines and tabs stay."""
    if text.isprintable():
        return text
    text = text.replace("\r\n", "\n").translate(_DIRECTION_MARKS)
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def defuse_ci_commands(text: str) -> str:
    """Turns ::error:: at the start of a line into :\\:error::, and ##[error] into ##\\[error]."""
    return _CI_COMMAND.sub(r"\1\2\\", text) if "::" in text or "##" in text else text


def one_line(text: str, limit: int = 200) -> str:
    return shorten(" ".join(printable(text[: limit * 8]).split()), limit)


def duration(seconds: float) -> str:
    if seconds <= 0.0005:
        return "<1 ms"
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "cost unknown"
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"
