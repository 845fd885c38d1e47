"""Takes a value from one reply, and puts it where a later step says {{name}}."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from anek.inputs.normalising import rendered
from anek.steps.regexes import search

REMEMBERED = re.compile(r"\{\{\s*(\$?\w+)\s*\}\}")
SESSION_ID = "session_id"

T = TypeVar("T")


def remember(regex: str, reply: str) -> str | None:
    """The first group that matched, or the whole match when there are no groups."""
    # As the user sees it first, or "Code: (\S+)" would keep the stars of "Code: **A1**".
    if not (found := search(regex, rendered(reply)) or search(regex, reply)):
        return None
    return next((text for text in found.groups() or (found[0],) if text and text.strip()), None)


def fill(value: T, remembered: Mapping[str, str]) -> T:
    """Fills text, lists and dicts in one pass. A name that was never remembered stays."""
    return cast(T, _fill(value, remembered)) if remembered else value


def _fill(value: Any, remembered: Mapping[str, str]) -> Any:
    if isinstance(value, str):
        return REMEMBERED.sub(lambda name: remembered.get(name[1], name[0]), value)
    if isinstance(value, list):
        return [_fill(item, remembered) for item in value]
    if isinstance(value, dict):
        return {key: _fill(item, remembered) for key, item in value.items()}
    return value
