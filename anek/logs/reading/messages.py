"""Reads one chat message, as OpenAI, Anthropic, Gemini, LangChain or OpenTelemetry write it."""

import json
import re
from functools import lru_cache
from typing import Any, Literal, NamedTuple
from unicodedata import normalize

from anek.errors import shorten

Speaker = Literal["user", "agent", "tool", "system"]
Fields = dict[str, Any]

_ROLES: dict[Speaker, str] = {
    "user": "user human customer client visitor guest contact enduser caller inbound incoming in",
    "agent": "agent assistant bot chatbot ai model support operator admin outbound outgoing out",
    "tool": "tool function functioncalloutput",
    "system": "system developer reasoning",
}
SPEAKERS = {word: speaker for speaker, words in _ROLES.items() for word in words.split()}
LISTS = ("messages", "turns", "conversation", "conversations", "transcript", "dialogue", "chat")
_ASKED = ("message", "question", "query", "input", "text", "prompt", "userinput", "usermessage")
_ANSWERED = ("output", "answer", "response", "reply", "result", "text", "content", "message")
_CALLS = ("toolcall", "tooluse", "functioncall")
_RESULTS = ("toolcallresponse", "toolresult")


class LoggedCall(NamedTuple):
    name: str
    arguments: Any = None


class Said(NamedTuple):
    speaker: Speaker
    text: str
    calls: tuple[LoggedCall, ...] = ()
    tool: str | None = None
    """Whose result a tool's message is."""
    intent: str | None = None


@lru_cache(maxsize=4096)
def field_key(name: str) -> str:
    """`Session ID`, `session_id` and `sessionId` are one field."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", name).casefold())


def fields_of(value: Any, what: str) -> Fields:
    if not isinstance(value, dict):
        raise ValueError(f"{what} should be a JSON object")
    return {field_key(key): item for key, item in value.items() if item is not None}


def first_of(fields: Fields, *keys: str) -> Any:
    return next((fields[key] for key in keys if fields.get(key) not in (None, "")), None)


def unpacked(value: Any) -> Any:
    """Exports keep JSON inside text, sometimes twice over."""
    while isinstance(value, str) and value[:1] in ("{", "[", '"'):
        try:
            value = json.loads(value, strict=False)
        except ValueError:
            break
    return value


def read_message(value: Any) -> list[Said]:
    """Several, where tool results travel inside a user's message. ValueError says what is wrong."""
    if isinstance(value, list) and len(value) == 2 and isinstance(value[0], str):
        value = {"role": value[0], "content": value[1]}
    message = fields_of(value, "each message")
    for wrapper in ("kwargs", "data"):
        if isinstance(message.get(wrapper), dict) and "content" in message[wrapper]:
            message |= fields_of(message[wrapper], "each message")
    role = str(first_of(message, "role", "speaker", "sender", "author", "from", "type"))
    if field_key(role) in _CALLS:
        return [Said("agent", "", (read_call(value),))]
    speaker = SPEAKERS.get(field_key(role).removesuffix("chunk").removesuffix("message"))
    if not speaker:
        raise ValueError(f'the role "{shorten(role, 40)}" is not user, agent or tool')
    keys = ("text", "content", "parts", "message", "value", "utterance", "body", "output")
    content = next((message[key] for key in keys if key in message), None)
    listed = message.get("toolcalls") or message.get("functioncall") or []
    calls = [*map(read_call, listed if isinstance(listed, list) else [listed])]
    if content is None and not calls and speaker in ("user", "agent"):
        raise ValueError(f'a turn of the {speaker} has no "text"')
    if speaker == "tool":
        text = _all_text(content) + ("…[cut short]" if message.get("truncated") else "")
        return [Said("tool", text, tool=message.get("name"))]
    texts, results = [], []
    for part in content if isinstance(content, list) else [content or ""]:
        kind = field_key(str(part.get("type", "text"))) if isinstance(part, dict) else "text"
        if kind in _CALLS:
            calls.append(read_call(part))
        elif kind in _RESULTS:
            results.append(Said("tool", _all_text(part)))
        elif kind.endswith("text"):
            texts.append(_all_text(part))
    intent = intent_name(message.get("intent"))
    said = Said(speaker, "\n".join(filter(None, texts)), tuple(calls), intent=intent)
    return results if results and not said.text else [*results, said]


def read_call(value: Any) -> LoggedCall:
    call = fields_of({"name": value} if isinstance(value, str) else value, "a tool call")
    call = fields_of(call["function"], "a tool call") if "function" in call else call
    if not isinstance(name := first_of(call, "name", "tool", "toolname"), str):
        raise ValueError('a tool call has no "name"')
    return LoggedCall(name, first_of(call, "arguments", "args", "input"))


def intent_name(value: Any) -> str | None:
    name = value.get("name") if isinstance(value, dict) else value
    return None if name is None else str(name).strip() or None


def messages_within(value: Any, speaker: Speaker) -> list[Said]:
    """The messages in a traced function's input or output. Bare text is the `speaker`'s."""
    value = unpacked(value)
    if isinstance(value, str):
        return [Said(speaker, value)] if value.strip() else []
    if not isinstance(value, dict | list):
        return []
    try:
        return read_message(value)
    except ValueError:
        pass
    if isinstance(value, list):
        return [said for item in value for said in messages_within(item, speaker)]
    fields = fields_of(value, "")
    keys = (*LISTS, "choices", "generations", *(_ASKED if speaker == "user" else _ANSWERED))
    inner = [fields["message"]] if isinstance(fields.get("message"), dict) else []
    inner += [fields[key] for key in (*keys, "kwargs") if key in fields]
    # Of a function's positional arguments, the later ones are ids and options.
    inner += [fields["args"][:1]] if isinstance(fields.get("args"), list) else []
    return next(filter(None, (messages_within(each, speaker) for each in inner)), [])


def _all_text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(_all_text, value))
    if isinstance(value, dict):
        inner = first_of(value, "text", "content", "response", "value")
        return _all_text(inner) if inner is not None else json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)
