"""Fills {{placeholders}} as data, in one pass: what is filled in is never read again."""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

_PLACEHOLDER = re.compile(r"\{\{\s*([\w.-]+)\s*\}\}")
_ABSENT = object()

Values = Mapping[str, Any]
"""By placeholder. None stands for a value that the server has not issued yet."""


def placeholders(template: Any) -> set[str]:
    if isinstance(template, dict):
        template = list(template.values())
    if isinstance(template, list):
        return {name for item in template for name in placeholders(item)}
    return set(_PLACEHOLDER.findall(template)) if isinstance(template, str) else set()


def fill_body(template: Any, values: Values) -> Any:
    """A placeholder alone keeps its type. In a list, a list is spliced in. None is left out."""
    filled = _fill(template, values)
    return None if filled is _ABSENT else filled


def _fill(template: Any, values: Values) -> Any:
    if isinstance(template, dict):
        pairs = ((key, _fill(item, values)) for key, item in template.items())
        return {key: item for key, item in pairs if item is not _ABSENT}
    if isinstance(template, list):
        items: list[Any] = []
        for item in template:
            filled = _fill(item, values)
            if isinstance(item, str) and isinstance(filled, list):
                items.extend(filled)
            elif filled is not _ABSENT:
                items.append(filled)
        return items
    if not isinstance(template, str) or "{{" not in template:
        return template
    if alone := _PLACEHOLDER.fullmatch(template):
        return _ABSENT if values[alone[1]] is None else values[alone[1]]
    return _fill_text(template, values)


def fill_headers(headers: Mapping[str, str], values: Values) -> dict[str, str]:
    """A header waits until all that it names has been issued."""
    return {
        name: _fill_text(text, values)
        for name, text in headers.items()
        if all(values[placeholder] is not None for placeholder in placeholders(text))
    }


def fill_url(url: str, values: Values) -> str:
    return _PLACEHOLDER.sub(
        lambda found: quote(as_text(values[found[1]]), safe="", errors="replace"), url
    )


def _fill_text(template: str, values: Values) -> str:
    return _PLACEHOLDER.sub(lambda found: as_text(values[found[1]]), template)


def as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def with_fields(body: Any, fields: Mapping[str, Any]) -> Any:
    """A copy of the body with each dotted path set."""
    for path, value in fields.items():
        body = _with(body, path.split("."), value)
    return body


def _with(parent: Any, keys: list[str], value: Any) -> Any:
    if not keys:
        return value
    key, *rest = keys
    if isinstance(parent, list) and key.isdecimal() and int(key) < len(parent):
        at = int(key)
        return [*parent[:at], _with(parent[at], rest, value), *parent[at + 1 :]]
    fields = parent if isinstance(parent, dict) else {}
    return fields | {key: _with(fields.get(key), rest, value)}


def without_message(template: Any) -> Any:
    """The template less each field that holds the line."""
    if not isinstance(template, dict):
        return template
    return {
        key: without_message(item)
        for key, item in template.items()
        if isinstance(item, dict) or "message" not in placeholders(item)
    }
