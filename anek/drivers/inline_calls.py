"""Finds tool calls that a model wrote as text, and that its server did not take out."""

import re
from collections.abc import Collection, Iterator

from anek.records import UnreadPart

_CALL = re.compile(
    # A chat template's mark, with a call after it: <tool_call>, [TOOL_CALLS], <|python_tag|>.
    r"(?:<|\[|```)[|｜]?(?:\w{1,10}:)?(?:(?:tool|function)[_▁](?:call|code|use)|python_tag)"
    r"[\w▁]{0,20}+(?:[|｜]?[>\]]|\n)(?=\s{0,20}[{\[<]|\s{0,20}[\w.:-]{1,80}\s?[{\[<(])"
    r"|<function=|invoke name=\"|\bto=functions\.|^Action: .{1,80}\nAction Input:"
    # With no mark it may be an example, unless the text starts with it.
    r'|(?P<bare>"(?:name|tool|action)": ?"[\w.-]{1,80}",\s{0,20}'
    r'"(?:arguments|parameters|args|action_input)":|^\[\w{1,80}\((?:\w{1,80}=|\)\]))',
    re.IGNORECASE | re.MULTILINE,
)
# Each form above has one of these, which are much quicker to look for.
_SIGNS = ("<", "[", "```", '":', "=", "nput:")
_NAMED = re.compile(r'"name": ?"([^"]*)"')
_HINT = "The model wrote it as text, so check the server's parser of tool calls."


def calls_left_in(text: str, names_read: Collection[str]) -> Iterator[UnreadPart]:
    """Whether such a call ran is unknown, unless the server also reported it."""
    if not (any(sign in text for sign in _SIGNS) and (mark := _CALL.search(text))):
        return
    written = text[mark.start() :]
    if not (names := set(_NAMED.findall(written))) or not names.issubset(names_read):
        may_be_an_example = bool(mark["bare"]) and text.lstrip()[0] not in "{[`"
        yield UnreadPart(
            data=written, may_hold="tools", where="its text", hint=_HINT, aside=may_be_an_example
        )
