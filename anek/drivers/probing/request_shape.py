"""Works out the request that an endpoint wants, from the fields that it names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from anek.drivers.events import read_event
from anek.drivers.paths import ReplyPath, walk
from anek.drivers.templates import with_fields

Fields = Mapping[str, bool]
"""Whether each is required, by its place and path: body.input.text, form.text or query.q."""

SESSION_KEY = re.compile(r"(session|conversation|thread|chat|context)[_.]?id$|^session$", re.I)
_USER_KEY = re.compile(r"user(_?id)?|sender", re.I)
_LINE_KEY = re.compile(
    r"(user|chat)?_?(query|question|prompt|input|text|content|message|msg|q)", re.I
)
_HISTORY_KEY = re.compile(r"messages|(chat_?)?history", re.I)
_NAMED_FIELD = re.compile(
    r"""["'`](\w+)["'`]|(\w+) (?:field )?is (?:required|missing)|missing (\w+)""", re.I
)
_MISTAKES = ReplyPath("detail")
_FILL_IN = "FILL_IN"


@dataclass
class RequestShape:
    url: str
    body: Any = field(
        default_factory=lambda: {"message": "{{message}}", "session_id": "{{session_id}}"}
    )
    as_form: bool = False
    unfilled: list[str] = field(default_factory=list, compare=False)
    """The required fields that anek has no value for."""

    @property
    def keys(self) -> dict[str, Any]:
        """As an agent's entry has it."""
        return {} if self.body is None else {"form" if self.as_form else "body": self.body}


def mistakes_in(refusal: str) -> dict[str, dict[str, Any]]:
    """Each item of a refusal in FastAPI's style, by the field that it is about."""
    return {
        ".".join(map(str, item["loc"])): item
        for item in _MISTAKES.items(read_event(refusal).data)
        if isinstance(item, dict) and isinstance(item.get("loc"), list)
    }


def fields_asked_for(refusal: str) -> Fields:
    listed = [
        path
        for path, mistake in mistakes_in(refusal).items()
        if mistake.get("type") != "extra_forbidden" and path.startswith(("body.", "query."))
    ]
    said = " ".join(value for _, value in walk(read_event(refusal).data) if isinstance(value, str))
    mentioned = (f"body.{''.join(groups)}" for groups in _NAMED_FIELD.findall(said))
    return dict.fromkeys(listed, True) or dict.fromkeys(mentioned, False)


def shape_with(url: str, fields: Fields, refusal: str) -> RequestShape:
    filled: dict[str, str] = {}
    for path in sorted(fields, key=lambda path: not fields[path]):
        key = path.rpartition(".")[2]
        if _LINE_KEY.fullmatch(key) and "{{message}}" not in filled.values():
            filled[path] = "{{message}}"
        elif _HISTORY_KEY.fullmatch(key):
            filled[path] = "{{history}}"
        elif SESSION_KEY.search(key) or _USER_KEY.fullmatch(key):
            filled[path] = "{{session_id}}"
    unfilled = [path for path, is_required in fields.items() if is_required and path not in filled]
    if not filled and not unfilled:
        return RequestShape(url, {"messages": "{{history}}"})
    place = "form" if any(path.startswith("form.") for path in fields) else "body"
    if "{{message}}" not in filled.values() and "body.messages" not in filled:
        filled = {f"{place}.message": "{{message}}"} | filled
    has_memory = re.search("{{(session_id|history)}}", " ".join([url, *filled.values()]))
    if not has_memory and "extra_forbidden" not in refusal:
        filled[f"{place}.session_id"] = "{{session_id}}"
    request = with_fields({}, filled | dict.fromkeys(unfilled, _FILL_IN))
    query = "&".join(f"{quote(key)}={value}" for key, value in request.get("query", {}).items())
    address, _, given = url.partition("?")
    return RequestShape(
        f"{address}?{'&'.join(filter(None, (given, query)))}" if query else url,
        request.get(place),
        as_form=place == "form",
        unfilled=[path.partition(".")[2] for path in unfilled],
    )
