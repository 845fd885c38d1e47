"""Spots a rewording that keeps a line's words but drops its "not", and so says the opposite."""

import re

from anek.voice.tokens import folded

_NOT = (
    r"(?:not|never|cannot|\w+n't"
    r"|(?:do|does|did|is|are|was|were|ai|ca|wo|has|have|had|could|would|should|must)nt)"
)
_DENIED = re.compile(rf"\b{_NOT} (?:(?:i|you|be|been|a|an|the|yet|even|really) )*([a-z]{{3,}})\b")
# Any of these may carry the "not", in English or in a language that a persona mixes in.
_ANY_DENIAL = re.compile(
    rf"\b(?:{_NOT}|no|non|none|nor|neither|nothing|nobody|nope|nah|without|w/o|zero"
    r"|yet to|still waiting|rather than|instead|stop\w*|fail\w*|refus\w*|unable|impossible|idk"
    r"|dunno|trouble|struggl\w*|difficult\w*|problems?|issues?"
    r"|nunca|ni|sin|nada|não|nao|pas|jamais|nicht|kein\w*|niet|nie|nahi|nahin|hindi)\b"
)


def denies(text: str) -> bool:
    return bool(_ANY_DENIAL.search(folded(text)))


def dropped_negation(line: str, wording: str) -> str | None:
    """The word that the line denies and the wording affirms."""
    if denies(wording):
        return None
    words = set(re.findall(r"\w+", folded(wording)))
    return next((word for word in _DENIED.findall(folded(line)) if word in words), None)
