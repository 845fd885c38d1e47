"""Compares a value that was typed in a step with one that the agent sent as JSON."""

import json
from typing import Any

from anek.errors import shorten

_MOST_SHOWN = 200


def parse_json(text: str) -> Any:
    """Raises ValueError, also for NaN and Infinity, which Python would accept."""

    def refuse(word: str) -> None:
        raise ValueError(f"{word} is not JSON")

    try:
        return json.loads(text, parse_constant=refuse)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def same_json(first: Any, second: Any) -> bool:
    """As ==, except that true is not 1."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same_json(first[k], second[k]) for k in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(same_json, first, second))
    return bool(first == second) and isinstance(first, bool) == isinstance(second, bool)


def stands_for(typed: Any, actual: Any) -> bool:
    """A table cell has no type of its own, so 42 stands for the number and for the text."""
    if not isinstance(typed, str) or typed == actual:
        return same_json(typed, actual)
    try:
        return same_json(parse_json(typed.lower() if isinstance(actual, bool) else typed), actual)
    except ValueError:
        return False


def as_shown(value: Any) -> str:
    return shorten(json.dumps(value, ensure_ascii=False, default=str), _MOST_SHOWN)
