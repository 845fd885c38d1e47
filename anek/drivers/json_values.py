"""Takes the values of a reply as they come: one or several, as data or as text."""

import json
from ast import literal_eval
from contextlib import suppress
from typing import Any

from anek.drivers.events import read_event


def listed(value: Any) -> list[Any]:
    """The items of a field that should be a list, so that any other value is still looked at."""
    return value if isinstance(value, list) else [value] if value else []


def decoded(value: Any) -> Any:
    """The object or list in a text, such as a tool's result, which most protocols send as JSON."""
    is_nest = isinstance(value, str) and value.lstrip().startswith(("{", "["))
    return read_event(value).data if is_nest else value


def decoded_from_python(value: Any) -> Any:
    """The same, for a text that may be Python's str() of the object."""
    if isinstance(value, str) and value.startswith(("{'", "['", "[{'")):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return decoded(json.dumps(literal_eval(value)))
    return decoded(value)
