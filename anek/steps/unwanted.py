"""Refuses the text of a negative check when it plainly means something that it does not say.

Such a check could never fail, so nothing else would show the mistake.
"""

import re

from anek.datasets import ListedText
from anek.steps.values import decoded

_REGEX_IN_A_TEXT = re.compile(
    r"\\[dws][{+*]|\(\?i\)|\w\.[*+]\w|\[(0-9|a-z|A-Z)[^\]]*\][{+*]|^\\b.+\\b$|^\^\w|^/[^/]+/g?i$"
)
_FOREIGN_VARIABLE = re.compile(r"\$\{(?:env[:.]|\{ ?(?:env|secrets)\.)(\w+) ?\}\}?")
_RAW_STRING = re.compile(r"""r(['"])(.+)\1""")
_LONE_POSIX_CLASS = re.compile(r"(?<!\[)\[:(alpha|digit|alnum|upper|lower|space):\](?![^\[]*\])")
_ALTERNATIVES = re.compile(r"\w[\w' -]*(\|\w[\w' -]*)+|[a-z][a-z' -]*( OR [a-z][a-z' -]*)+")
_SEVERAL = re.compile(r"(?<!\d),|,(?!\d)|[;|]|^\['.*'\]$")
_BARE_VARIABLE = re.compile(r"\$([A-Z][A-Z\d]*_[A-Z\d_]+)|%([A-Z][A-Z\d]*_[A-Z\d_]+)%")
_DOUBLED_BACKSLASH = re.compile(r"(?<!\\)\\\\(?:[dwsbDWSB](?![A-Za-z])|[.$](?=.))")
_IN_SLASHES = re.compile(r"/([^/]+)/([gimsux]{0,4})")
_AS_A_LIST = 'Write: should contain none of "a", "b". A list from a dataset fits there too.'


def refuse_unless_plain_text(text: str) -> None:
    items = text.items if isinstance(text, ListedText) else decoded(text)
    if isinstance(items, list) and len(items) > 1:
        raise ValueError(f"this is a list, and would be sought as one phrase\n{_AS_A_LIST}")
    if _ALTERNATIVES.fullmatch(text):
        raise ValueError(f"these alternatives would be sought as one phrase\n{_AS_A_LIST}")
    if _REGEX_IN_A_TEXT.search(text):
        hint = 'Write: the response should not match "...".'
        raise ValueError(f"this looks like a regex, and would be sought as plain text\n{hint}")
    if variable := _BARE_VARIABLE.fullmatch(text) or _FOREIGN_VARIABLE.fullmatch(text):
        hint = f"Write ${{{variable[variable.lastindex or 0]}}} for its value."
        raise ValueError(f"this would be sought as the name of a variable\n{hint}")


def refuse_joined_list(text: str) -> None:
    """For the only text of a list."""
    if _SEVERAL.search(text):
        hint = (
            'Quote each text, as in "a", "b", or make it a JSON list in a dataset.'
            " For one phrase, write: should not contain."
        )
        raise ValueError(f"this could be one phrase or several\n{hint}")


def refuse_foreign_regex(pattern: str) -> None:
    if _DOUBLED_BACKSLASH.search(pattern):
        hint = r"A backslash is not doubled here: write \d. For a backslash itself, write [\\]."
        raise ValueError(f"this regex looks for a backslash in the reply\n{hint}")
    if found := _IN_SLASHES.fullmatch(pattern):
        flags = "(?i)" if "i" in found[2] else ""
        hint = f'Write "{flags}{found[1]}". For a slash itself at the start, write [/].'
        raise ValueError(f"this regex looks for the slashes around it\n{hint}")
    if found := _RAW_STRING.fullmatch(pattern):
        raise ValueError(f'this regex looks for the r and the quotes\nWrite "{found[2]}".')
    if found := _LONE_POSIX_CLASS.search(pattern):
        raise ValueError(f"{found[0]} is a set of those few letters\nWrite [{found[0]}].")
