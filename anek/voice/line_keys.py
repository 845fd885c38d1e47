"""The keys under which a conversation's wordings are kept, and so which scenarios share them."""

import json
import re
from collections.abc import Iterator, Sequence
from hashlib import sha256

from anek.personas import Persona
from anek.voice.english import is_english
from anek.voice.lock_format import LockKey
from anek.voice.tokens import folded

OPENING = "opening"
"""In place of a key's `after`: a real message from a persona's pool."""
TOPIC = "topic"
"""In place of a key's `after`: no wording, but what the line is about in a persona's pool."""
_SHORTEST_WHOLE_REQUEST = 4
_EARLIER_LINES_SHOWN = 5
_LEANS_BACK = re.compile(
    r"^\W*(?:yes|yeah|no|nope|ok|okay|sure|actually|and|but|or|so|sorry|wait|(?:what|how) about)\b"
    r"|\b(?:it|its|that|this|these|those|they|them|he|she|him|her|there|then|ones?|same|other"
    r"|another|both|either|instead|rather|too|also|again|else|meant?|earlier|later|first|last)\b"
)


def persona_identity(persona: Persona) -> str:
    """Changes with what the model is told of the persona, but not with its file's layout."""
    words = json.dumps(persona.portrait, sort_keys=True).replace("\\n", " ").split()
    words += [json.dumps([persona.pool, persona.trust_labels])] if persona.pool else []
    return f"{persona.name}@{_digest(' '.join(words))}"


def line_keys(
    identity: str, lines: Sequence[str], repetition: int
) -> Iterator[tuple[LockKey, tuple[str, ...]]]:
    """Each line's key, with the earlier lines that it is worded and checked after.

    A line that is taken to stand alone is also checked alone, so its wording is safe to share.
    """
    for at, line in enumerate(lines):
        leans = at > 0 and _leans_back(line)
        earlier = tuple(lines[max(at - _EARLIER_LINES_SHOWN, 0) : at]) if leans else ()
        after = _digest(json.dumps(earlier)) if earlier else ""
        yield LockKey(identity, line, repetition, after), earlier


def _leans_back(line: str) -> bool:
    is_short = len(line.split()) < _SHORTEST_WHOLE_REQUEST
    return is_short or bool(_LEANS_BACK.search(folded(line))) or not is_english(line)


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:8]
