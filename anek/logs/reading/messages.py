"""Reads one chat message, as OpenAI, Anthropic, Gemini, LangChain or OpenTelemetry write it."""

import ast
import json
from contextlib import suppress
from typing import Any, NamedTuple

from anek.errors import shorten
from anek.inputs.text import MEGABYTE
from anek.logs.reading.speakers import Speaker, Speakers, field_key

Fields = dict[str, Any]

_TRANSCRIPTS = ("transcript", "chattranscript")
LISTS = ("messages", "turns", "conversation", "conversations", "dialogue", "chat", *_TRANSCRIPTS)
_ASKED = ("message", "question", "query", "input", "text", "prompt", "userinput", "usermessage")
_ANSWERED = ("output", "answer", "response", "reply", "result", "text", "content", "message")
_CALLS = ("toolcall", "tooluse", "functioncall")
_RESULTS = ("toolcallresponse", "toolresult", "functionresponse")
_AUTHORS = ("role", "speaker", "sendertype", "sender", "author", "from")
_CONTENTS = ("text", "content", "parts", "message", "value", "utterance", "body", "msg", "output")
_PEOPLE = ("", "user", "customer", "visitor", "contact", "sender", "author", "from")
_NAME_FIELDS = {f"{who}{part}name" for who in _PEOPLE for part in ("", "first", "last", "full")}
USUAL_SPEAKERS = Speakers()


class UnknownRole(ValueError):
    """A flag can mend this, unlike a row's other faults."""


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
    author: str = ""
    """The person's name, where the log has it."""


def fields_of(value: Any, what: str) -> Fields:
    if not isinstance(value, dict):
        raise ValueError(f"{what} should be a JSON object")
    return {field_key(key): item for key, item in value.items() if item is not None}


def first_of(fields: Fields, *keys: str) -> Any:
    return next((fields[key] for key in keys if fields.get(key) not in (None, "")), None)


def unpacked(value: Any) -> Any:
    """Exports keep JSON inside text, sometimes twice over. pandas writes Python's own spelling."""
    if isinstance(value, str) and value.startswith(("[{'", "{'", "['")) and len(value) < MEGABYTE:
        with suppress(ValueError, SyntaxError, MemoryError):
            return ast.literal_eval(value)
    while isinstance(value, str) and value[:1] in ("{", "[", '"'):
        try:
            value = json.loads(value, strict=False)
        except ValueError:
            break
    return value


def is_message(value: Any) -> bool:
    keys = set(map(field_key, value)) if isinstance(value, dict) else set()
    return not (keys.isdisjoint(_AUTHORS) or keys.isdisjoint(_CONTENTS))


def read_message(value: Any, speakers: Speakers = USUAL_SPEAKERS) -> list[Said]:
    """Several, where tool results travel inside a user's message. ValueError says what is wrong."""
    if isinstance(value, list) and len(value) == 2 and isinstance(value[0], str):
        value = {"role": value[0], "content": value[1]}
    message = fields_of(value, "each message")
    for wrapper in ("kwargs", "data"):
        if isinstance(message.get(wrapper), dict) and "content" in message[wrapper]:
            message |= fields_of(message[wrapper], "each message")
    role = first_of(message, *_AUTHORS, "type")
    if field_key(str(role)) in _CALLS:
        return [Said("agent", "", (read_call(value),))]
    if str(role).startswith("chat."):  # Zendesk lists joins and ratings among the messages.
        return []
    if not (speaker := speakers.of(role)):
        raise UnknownRole(f'the role "{shorten(str(role), 40)}" is not user, agent or tool')
    content = next((message[key] for key in _CONTENTS if key in message), None)
    # A null is a message with no words, where a missing key may hide them under another.
    content = "" if content is None and "content" in value else content
    listed = message.get("toolcalls") or message.get("functioncall") or []
    calls = [*map(read_call, listed if isinstance(listed, list) else [listed])]
    if content is None and not calls and speaker in ("user", "agent"):
        raise ValueError(f'a turn of the {speaker} has no "text"')
    if speaker == "tool":
        text = _all_text(content) + ("…[cut short]" if message.get("truncated") else "")
        return [Said("tool", text, tool=message.get("name"))]
    texts, results = [], []
    for part in content if isinstance(content, list) else [content or ""]:
        kind, part = _kind_of(part)
        if kind in _CALLS:
            calls.append(read_call(part))
        elif kind in _RESULTS:
            results.append(Said("tool", _all_text(part)))
        elif kind.endswith("text"):
            texts.append(_all_text(part))
    intent = intent_name(message.get("intent"))
    said = Said(
        speaker, "\n".join(filter(None, texts)), tuple(calls), None, intent, author_in(message)
    )
    return results if results and not said.text else [*results, said]


def _kind_of(part: Any) -> tuple[str, Any]:
    """Gemini names a part's kind by its key, and the others by its "type"."""
    if not isinstance(part, dict):
        return "text", part
    if "type" in part:
        return field_key(str(part["type"])), part
    for key, inner in fields_of(part, "").items():
        if key in (*_CALLS, *_RESULTS, "inlinedata", "filedata"):
            return key, inner
    return "text", part


def read_call(value: Any) -> LoggedCall:
    call = fields_of({"name": value} if isinstance(value, str) else value, "a tool call")
    call = fields_of(call["function"], "a tool call") if "function" in call else call
    if not isinstance(name := first_of(call, "name", "tool", "toolname"), str):
        raise ValueError('a tool call has no "name"')
    return LoggedCall(name, first_of(call, "arguments", "args", "input"))


def author_in(fields: Fields) -> str:
    """From columns such as `first_name`, or from an object such as `author: {"name": ...}`."""
    people = (fields.get(key) for key in _AUTHORS)
    names = [each.get("name") for each in people if isinstance(each, dict)]
    names += [fields[key] for key in _NAME_FIELDS.intersection(fields)]
    return " ".join(sorted(name for name in names if isinstance(name, str)))


def intent_name(value: Any) -> str | None:
    name = first_of(value, "displayName", "name") if isinstance(value, dict) else value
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
    inner += [fields[key] for key in (*keys, "kwargs", "parts") if key in fields]
    # Of a function's positional arguments, the later ones are ids and options.
    inner += [fields["args"][:1]] if isinstance(fields.get("args"), list) else []
    return next(filter(None, (messages_within(each, speaker) for each in inner)), [])


def _all_text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(_all_text, value))
    if isinstance(value, dict):
        inner = first_of(value, "text", "content", "response", "value", "parts")
        return _all_text(inner) if inner is not None else json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)
