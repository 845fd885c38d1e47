"""Reads JSON Lines, or a JSON list, one row at a time."""

import re
from collections.abc import Iterator
from json import JSONDecoder
from typing import Any

# What may stand between two rows. With the brackets, a JSON list reads like JSON Lines.
_BETWEEN_ROWS = re.compile(r"[\s,\[\]\ufeff]*")


def json_rows(text: str, decoder: JSONDecoder) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Each row's line, with its object or with what is wrong there."""
    at, line, counted_to = 0, 1, 0
    while (gap := _BETWEEN_ROWS.match(text, at)) and (start := gap.end()) < len(text):
        line += text.count("\n", counted_to, start)
        counted_to = start
        at = text.find("\n", start) + 1 or len(text)
        try:
            row, end = decoder.raw_decode(text, start)
        except RecursionError:
            yield line, "the row is nested too deeply"
        except (ValueError, ArithmeticError) as error:
            yield line, f"is not valid JSON: {getattr(error, 'msg', error)}"
        else:
            if isinstance(row, dict):
                at = end
            yield line, row if isinstance(row, dict) else "the row is not an object"
