"""Every objection to a wording that needs no model. The meaning check comes after these."""

import re

from anek.voice.facts import fact_fault
from anek.voice.roles import role_fault
from anek.voice.tokens import folded

_PLACEHOLDER = re.compile(
    r"\{\{\w*\}\}|<\w[\w ]{0,30}>|\[\w[\w ]{0,30}\]|^\W*(?:null|none|string)\W*$"
)


def wording_fault(line: str, wording: str) -> str | None:
    """Why the wording cannot be sent for the line."""
    if not wording or (re.search(r"\w", line) and not re.search(r"[^\s!-/:-@[-`{-~…]", wording)):
        return "must not be empty"
    if len(wording) > 3 * len(line) + 400:
        return "must not be so much longer than the line"
    if fault := role_fault(wording, [line]) or fact_fault(line, wording):
        return fault
    if blanks := set(_PLACEHOLDER.findall(folded(wording))) - set(
        _PLACEHOLDER.findall(folded(line))
    ):
        return f'must not hold a placeholder ("{min(blanks)}")'
    return None
