"""Every objection to a wording that needs no model. The meaning check comes after these."""

import re
from collections.abc import Sequence
from functools import lru_cache

from anek.voice.facts import fact_fault
from anek.voice.roles import role_fault
from anek.voice.tokens import folded

_COPIED_WORDS = 5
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


def copying_fault(line: str, wording: str, instructions: str, samples: Sequence[str]) -> str | None:
    """A small model pours pieces of its prompt into its answer."""
    own = _phrases(wording) - _phrases(line)
    if copied := own & _phrases(instructions):
        return f'must not copy the instructions ("{" ".join(min(copied))}")'
    for sentence in (part for sample in samples for part in re.split(r"[.?!]", sample)):
        if (phrases := _phrases(sentence)) and phrases <= own:
            return f'must not copy the sample ("{sentence.strip()}")'
    return None


@lru_cache(maxsize=64)
def _phrases(text: str) -> frozenset[tuple[str, ...]]:
    words = re.findall(r"\w+", folded(text))
    return frozenset(zip(*(words[at:] for at in range(_COPIED_WORDS)), strict=False))
