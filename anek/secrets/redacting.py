"""Replaces secrets in text, JSON data and records, also where one is split over several texts."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import fields, is_dataclass, replace
from functools import cache
from itertools import accumulate, chain
from typing import Any, Literal, NamedTuple, get_origin

from pydantic import BaseModel

from anek.records.reply import ReplyContent
from anek.secrets.finding import SecretFinder, Stretch

REDACTED = "[redacted]"
_SURROGATE = re.compile("[\ud800-\udfff]")
# Hiding one of these, or a field of fixed words, would make a record unreadable.
_ID_FIELDS = {"id", "trial", "kind", "role", "scenario_id", "goal_endings"}
# Records find each other by these, though a header such as `X-Api-Key: support` hides the word.
_NAME_FIELDS = [("agent", str), ("persona", str)]
# The rows of an outline share their knowledge, so a text this long is searched only once.
_LONG = 4096


class _Place(NamedTuple):
    """Where a text stands. The pieces of one streamed or split value share a path."""

    path: str
    holder: Hashable
    """The class or the "type" of the part or event that holds it."""
    is_json: bool
    """A number here may become text."""


_TOP, _KEY = _Place("", None, is_json=True), _Place("keys", None, is_json=False)


def encodable(text: str) -> str:
    """With U+FFFD for each half of a surrogate pair, which UTF-8 cannot hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def redact(value: Any, finder: SecretFinder) -> Any:
    """The same object where it held nothing to replace."""
    if isinstance(value, str):
        text = encodable(value)
        found = finder.find(text, ()) if finder else None
        return _blank_out(text, found) if found else text
    if not finder:
        return _map_texts(value, lambda text, _: encodable(text), _TOP)
    texts: list[str] = []
    places: list[_Place] = []
    long_texts: dict[str, int] = {}
    order: list[int] = []

    def gather(text: str, place: _Place) -> str:
        number = long_texts.setdefault(text, len(texts)) if len(text) > _LONG else len(texts)
        if number == len(texts):
            texts.append(text)
            places.append(place)
        order.append(number)
        return text

    _map_texts(value, gather, _TOP)
    clean = list(map(encodable, texts))
    for number, stretches in _find_across(clean, _reading_orders(places), finder).items():
        clean[number] = _blank_out(clean[number], stretches)
    if clean == texts:
        return value
    changed = (None if clean[number] == texts[number] else clean[number] for number in order)
    return _map_texts(value, lambda text, _: next(changed) or text, _TOP)


def _reading_orders(places: list[_Place]) -> list[int]:
    """Each series of texts that a reader might put together, one series after another."""
    by_place: dict[_Place, list[int]] = defaultdict(list)
    by_path: dict[str, list[int]] = defaultdict(list)
    for number, place in enumerate(places):
        by_place[place].append(number)
        by_path[place.path].append(number)
    values = [number for number, place in enumerate(places) if place is not _KEY]
    series = {tuple(some) for some in (*by_place.values(), *by_path.values()) if len(some) > 1}
    return list(chain(*sorted({*series, tuple(values), tuple(by_place[_KEY])})))


def _find_across(
    texts: list[str], order: list[int], finder: SecretFinder
) -> dict[int, list[Stretch]]:
    """The stretches of each text that hold a secret, when the texts are joined in that order."""
    pieces = [texts[number] for number in order]
    starts = [0, *accumulate(map(len, pieces))]
    found: dict[int, list[Stretch]] = defaultdict(list)
    for start, end in finder.find("".join(pieces), set(starts)):
        at = bisect_right(starts, start) - 1
        while starts[at] < end:
            found[order[at]].append((max(start - starts[at], 0), end - starts[at]))
            at += 1
    return found


def _blank_out(text: str, stretches: list[Stretch]) -> str:
    pieces, shown_from = [], -1
    for start, end in sorted(stretches):
        if start > shown_from:
            pieces += [text[max(shown_from, 0) : start], REDACTED]
        shown_from = max(shown_from, end)
    return "".join(pieces) + text[shown_from:]


def _map_texts(value: Any, change: Callable[[str, _Place], str], place: _Place) -> Any:
    """Applies `change` to each text, in a fixed order. What it leaves alone is not copied."""
    if isinstance(value, str):
        return change(value, place) if value else value
    if type(value) is int and place.is_json and value.bit_length() < 128:
        digits = str(value)
        return value if (changed := change(digits, place)) is digits else changed
    if isinstance(value, list | tuple):
        items = [_map_texts(item, change, place) for item in value]
        if all(new is old for new, old in zip(items, value, strict=True)):
            return value
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, dict):
        kind = value.get("type") or value.get("event")
        holder, pairs = kind if isinstance(kind, str) else place.holder, {}
        for key, item in value.items():
            new_key = change(key, _KEY) if isinstance(key, str) else key
            inner = _Place(f"{place.path}.{key}", holder, place.is_json)
            pairs[new_key] = _map_texts(item, change, inner)
        is_same = all(key in value and item is value[key] for key, item in pairs.items())
        return value if is_same else pairs
    return _map_fields(value, change)


def _map_fields(value: Any, change: Callable[[str, _Place], str]) -> Any:
    kind: type = type(value)
    changes = {}
    for place in _open_fields(kind):
        field = getattr(value, place.path)
        if field and (changed := _map_texts(field, change, place)) is not field:
            changes[place.path] = changed
    if not changes:
        return value
    is_stream = isinstance(value, ReplyContent) and isinstance(value.raw, list)
    if is_stream and REDACTED in str(changes.get("messages")):
        changes["raw"] = REDACTED  # Its events may hold the pieces under any keys.
    return (
        value.model_copy(update=changes)
        if isinstance(value, BaseModel)
        else replace(value, **changes)
    )


@cache
def _open_fields(kind: type) -> list[_Place]:
    """The fields of a model or dataclass that may hold a secret."""
    hints: dict[str, Any] = {}
    if issubclass(kind, BaseModel):
        hints = {name: field.annotation for name, field in kind.model_fields.items()}
    elif is_dataclass(kind):
        hints = {field.name: field.type for field in fields(kind)}
    return [
        _Place(name, kind, is_json=hint in (Any, dict[str, Any]))
        for name, hint in hints.items()
        if name not in _ID_FIELDS
        and (name, hint) not in _NAME_FIELDS
        and get_origin(hint) is not Literal
        and hint not in (int, float, bool)
    ]
