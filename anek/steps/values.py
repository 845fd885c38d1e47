"""Compares a value that was typed in a step with one that the agent sent as JSON."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

from anek.errors import shorten
from anek.inputs.normalising import (
    fold,
    has_long_number,
    joined_numbers,
    letters_of,
    plain_numbers,
    rendered,
)

_MOST_SHOWN = 200
_CURRENCY = r"(?: ?(?:[$€£¥₹]|usd|eur|gbp|jpy|inr|chf|cad|aud|cny|brl|dollars|euros) ?)?"
_AMOUNT = re.compile(rf"\+?(-?){_CURRENCY} ?‹(\d+(?:\.\d+)?)›{_CURRENCY}")
_EXPONENT = re.compile(r"-?\d(\.\d+)?e[+-]?\d{1,2}")
_BETWEEN_WORDS = re.compile(r"(?<=[^\W\d_])[ _-](?=[^\W\d_])")
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
_DIGITS_KEPT = 12


def parse_json(text: str) -> Any:
    """Raises ValueError, also for NaN and Infinity, which Python would accept."""

    def refuse(word: str) -> None:
        raise ValueError(f"{word} is not JSON")

    try:
        return json.loads(text, parse_constant=refuse)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def decoded(value: Any) -> Any:
    """The object or list that a text holds as JSON. Any other value stays as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return parse_json(value)
    return value


def nested(data: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value at any depth, also inside JSON text, with the keys that lead to it."""
    waiting: list[tuple[tuple[str, ...], Any]] = [((), data)]
    while waiting:
        keys, value = waiting.pop()
        yield keys, (value := decoded(value))
        if isinstance(value, dict):
            waiting += [((*keys, str(key)), item) for key, item in reversed(value.items())]
        elif isinstance(value, list):
            waiting += [(keys, item) for item in reversed(value)]


def texts_in(data: Any) -> Iterator[str]:
    """Each single value, as text."""
    return (_as_text(value) for _, value in nested(data) if not isinstance(value, dict | list))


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


def holds_value(actual: Any, typed: Any) -> bool:
    """The hard look of a negative check: through type, case, spelling and nesting."""
    typed = decoded(typed)
    if not typed and isinstance(typed, dict | list):
        return same_json(typed, decoded(actual))
    if isinstance(typed, dict):
        return all(holds_entry(actual, key, value) for key, value in typed.items())
    if isinstance(typed, list):
        return all(holds_value(actual, item) for item in typed)
    wanted = _spellings(_as_text(typed))
    wanted |= {"‹1›", "yes"} if "true" in wanted else set()
    texts = list(texts_in(actual))
    # One argument may hold several addresses, each with a name.
    texts += [address for text in texts if "@" in text for address in _ADDRESS.findall(text)]
    return any(wanted & _spellings(text) for text in texts)


def holds_entry(actual: Any, path: str, typed: Any) -> bool:
    return any(holds_value(value, typed) for value in values_named(actual, path))


def values_named(data: Any, path: str) -> Iterator[Any]:
    """The values under this name or dotted path, at any depth and in any letter case."""
    names = [name for name in re.split(r"[.\[\]]", path) if name.strip("$*-0123456789")]
    wanted = "".join(map(letters_of, names or [path]))
    for keys, value in nested(data):
        tails = ("".join(map(letters_of, keys[-count:])) for count in range(1, len(names) + 2))
        if keys and wanted in tails:
            yield value


def _spellings(text: str) -> set[str]:
    folded = fold(text)
    found = {folded, plain_numbers(folded), fold(rendered(text)) or folded}
    found.add(_BETWEEN_WORDS.sub("", "null" if folded == "none" else folded))
    amount = _AMOUNT.fullmatch(plain_numbers(folded))
    if amount or _EXPONENT.fullmatch(folded):
        number = "".join(amount.groups()) if amount else folded
        # A long one is an id. Else rounding drops the noise of a float, and + 0 the sign of -0.
        is_long = len(number.partition(".")[0]) > _DIGITS_KEPT
        found.add(f"‹{number}›" if is_long else f"‹{float(number) + 0:.{_DIGITS_KEPT}g}›")
    if has_long_number(folded) and "." not in folded:
        found.add(joined_numbers(folded))
    return found


def _as_text(value: Any) -> str:
    if isinstance(value, float):
        # Padded, so that the three decimals of 1.125 are not taken for thousands.
        digits = format(Decimal(repr(value)), "f")
        return f"{digits}0000" if "." in digits else digits
    return value if isinstance(value, str) else json.dumps(value, default=str)


def as_shown(value: Any) -> str:
    return shorten(json.dumps(value, ensure_ascii=False, default=str), _MOST_SHOWN)
