"""Finds a password or a PIN among the facts that a simulated user knows."""

import re
from collections.abc import Iterator

_NAME = (
    r"(?:pass.?(?:word|code|phrase)|pin(?:.code|.number)?|cvv|cvc|otp|api.?key|secret.key|token"
    r"|(?:security|verification|recovery|access|one.time|2fa).code)"
)
# A row of a table, or a line of a doc string. The value runs to the next such name.
_LABELLED = re.compile(
    rf"(?im)(?:^|, )\W{{0,4}}(?:\w{{1,20}}[ _]){{0,2}}{_NAME} ?[:=] ?((?:(?!, [\w ]{{1,60}}: ).)+)"
)
_IN_A_SENTENCE = re.compile(
    rf"(?i)\b{_NAME}(?: (?:is|was):?|:| =) "
    r"""(?:(?P<quoted>"[^"\n]+"|'[^'\n]+')|(?P<bare>\S+?)(?=[.,;]?(?:\s|$)))"""
    r"(?P<ends>[.,;\n]|$| and )?"
)
_WORD = re.compile(r"[A-Za-z][a-z]+(?:['’]t)?")
# What is said about a password, in the place of one.
_STATE = re.compile(
    r"(?i)(?:not|no|the|(?:I )?(?:can|do|does)(?:n?['’]t| ?not))\s|forgot"
    r"|(?:none|lost|wrong|unknown|(?:in)?correct|(?:in)?valid|weak|old|long|short|secure|fine"
    r"|stolen|broken|gone|late|different|working|expiring|missing|reset|[a-z]+ed)\W*$"
)


def passwords_in(fact: str) -> Iterator[str]:
    for value in map(str.strip, _LABELLED.findall(fact)):
        if not _STATE.match(value):
            yield value.strip("\"'")
    for found in _IN_A_SENTENCE.finditer(fact):
        bare = found["bare"] or ""
        # A plain word counts only at the end, unlike that of "my password is very long".
        is_prose = found["ends"] is None and _WORD.fullmatch(bare)
        if not (is_prose or _STATE.match(bare)):
            yield bare or found["quoted"][1:-1]
