"""Reads chat content of no fixed shape: text, cards, choices, links, thoughts and hand-offs."""

import re
from collections.abc import Callable, Collection
from typing import Any

from anek.drivers import field_names as names
from anek.drivers.earlier_turns import is_the_users, this_turn
from anek.drivers.errors_in_replies import failure_in, names_a_failure
from anek.drivers.field_names import is_never_shown, is_set, kind_words, plain
from anek.drivers.json_values import decoded, listed
from anek.drivers.paths import walk
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.templates import as_text
from anek.drivers.tool_calls import ToolCallReader
from anek.records import CardPart, ChoicePart, HandoffPart, LinkPart

_LABELS = ("title", "label", "text", "displaytext", "caption", "content", "name", "value")
_PAYLOADS = ("payload", "postback", "callbackdata", "data", "value")
_SILENT_KINDS = {"typing", "pause", "delay", "ping", "debug", "trace", "usage"}
_READ_INSIDE = names.TEXT | names.CARD_LINES | names.HOLDERS
# Buttons under these are of other turns, or of no window.
_NOT_ON_SCREEN = {"debug", "trace", "history", "state", "session", "nlu"}
_OF_BUTTONS = names.CHOICES | {"displaytext"}
HOW_TO_READ = (
    "Point response_path or choices_path at it, or list its key or event under ignore if no user "
    "sees it."
)


def read_bubble(value: Any, reply: ReplyBuilder, where: str) -> None:
    """Reads any JSON value into the reply. What has no known meaning is kept as unread."""
    BubbleReader(reply, ToolCallReader(reply.tool_call).take, hint="").read(value, where)


class BubbleReader:
    def __init__(
        self,
        reply: ReplyBuilder,
        take_call: Callable[[Any], None],
        ignored: Collection[str] = (),
        hint: str = HOW_TO_READ,
    ) -> None:
        self.say: Callable[[str], None] = reply.message
        """Takes each text. A stream's reader puts its own here, to join the deltas."""
        self._reply, self._take_call, self._ignored, self._hint = reply, take_call, ignored, hint
        self._choices_read: dict[object, Any] = {}

    def read(self, value: Any, where: str) -> None:
        if isinstance(value, list):
            for item in this_turn(value):
                self.read(item, where)
        elif isinstance(value, dict):
            if not self.read_if_no_message(value):
                self._read_message(value, where)
        elif value is not None and not isinstance(value, bool):
            self.say(str(value))

    def read_if_no_message(self, fields: dict[str, Any]) -> bool:
        """Deals with what the agent does not say to the user, by its role or type."""
        kinds = [fields.get(key) for key in names.KIND_KEYS]
        kind, role = kind_words(kinds), kind_words([fields.get("role")])
        is_ignored = any(isinstance(one, str) and plain(one) in self._ignored for one in kinds)
        if is_ignored or kind & _SILENT_KINDS or is_the_users(fields):
            return True
        if "system" in role or fields.get("private") is True:
            self._reply.aside(fields, "a system message or a private note")
        elif names.is_about_a_tool(kind | role) or "functionResponse" in fields:
            self._take_call(fields)
        elif names_a_failure(kind) or is_set(fields.get("error")):
            self._reply.error(failure_in(fields.get("error") or fields))
        elif (kind | role) & names.THOUGHT_KINDS or names.is_marked_as_a_thought(fields):
            self.think(fields)
        else:
            return False
        return True

    def think(self, value: Any) -> None:
        texts = (
            item
            for at, found in walk(value)
            if not at or plain(at[-1]) in names.TEXT | names.THOUGHTS | {"summary", "data"}
            for item in listed(found)
            if isinstance(item, str)
        )
        self._reply.thought("\n".join(texts))

    def read_beside(self, fields: dict[str, Any], where: str, skip: Collection[str]) -> set[str]:
        """Reads the keys next to a reply's text that a chat window shows too, and returns them."""
        return {
            key
            for key, value in fields.items()
            if key not in skip and value and self._read_rich(key, value, f"{where}{key}")
        }

    def read_all_beside(self, fields: dict[str, Any], where: str, skip: Collection[str]) -> None:
        """Also keeps aside what only may be shown, such as a footer or a widget."""
        taken = self.read_beside(fields, where, skip)
        for key, value in fields.items():
            if key in skip or key in taken or not isinstance(value, str | dict | list) or not value:
                continue
            if isinstance(value, dict) and "self" in value:  # The links of a REST resource.
                continue
            is_on_screen = names.ON_SCREEN.intersection(names.words_of(key))
            if (is_on_screen or key == "options") and not is_never_shown(key):
                self._reply.aside(value, f"{where}{key}")
            elif lists := _choices_in_an_envelope(key, value):
                for inner in (name for name in lists if plain(name) not in self._ignored):
                    self.read_choices(lists[inner], f"{where}{key}.{inner}")
            elif not isinstance(value, str) and _may_offer_choices(key, value):
                self._reply.aside(value, f"{where}{key}")

    def read_card_beside(self, fields: dict[str, Any], text_key: str) -> None:
        """The title that a bubble has besides its text."""
        keys = names.CARD_LINES - {"name", "value", "label", plain(text_key), *self._ignored}
        lines = [v for key, v in fields.items() if plain(key) in keys and isinstance(v, str) and v]
        if lines:
            self._reply.add(CardPart(text="\n".join(lines)))

    def _read_rich(self, key: str, value: Any, where: str) -> bool:
        name = plain(key)
        if name in self._ignored:
            return True
        is_nested = isinstance(value, dict | list)
        if name in names.CHOICES or (name in names.MAYBE_CHOICES and _are_choices(value)):
            self.read_choices(value, where)
        elif name in names.THOUGHTS:
            self.think(value)
        elif is_nested and names.TOOL_CALLS.fullmatch(name):
            for call in listed(value):
                self._take_call(call)
        elif names.HANDOFF.match(name) and not name.endswith(("available", "enabled", "reason")):
            if is_set(value):
                self._reply.add(HandoffPart())
        elif name in names.CARDS:
            self._read_attached(value, where)
        else:
            return False
        return True

    def _read_attached(self, value: Any, where: str) -> None:
        for item in listed(value):
            if isinstance(item, str):
                is_prose = " " in item or where.lower().endswith(("card", "cards"))
                self._reply.add(CardPart(text=item) if is_prose else LinkPart(url=item))
            else:
                self.read(item, where)

    def _read_message(self, fields: dict[str, Any], where: str) -> None:
        kinds = [fields[key] for key in names.KIND_KEYS if isinstance(fields.get(key), str)]
        is_handoff = any(names.HANDOFF.search(plain(kind)) for kind in kinds)
        has_a_list = any(isinstance(value, list) for value in fields.values())
        if kind_words(kinds) & names.CHOICE_KINDS and _label(fields) and not has_a_list:
            self.read_choices(fields, where)
            return
        shown = {
            key: value
            for key, value in fields.items()
            if value not in (None, "", [], {}) and plain(key) not in self._ignored
        }
        # Thoughts come before the text that they led to, whatever the order of the keys.
        taken = self.read_beside(
            {k: v for k, v in shown.items() if plain(k) in names.THOUGHTS}, where, ()
        )
        taken |= self._read_words(shown)
        unread: dict[str, Any] = {}
        has_text = any(plain(key) in names.TEXT for key in taken)
        for key, value in shown.items():
            name, at = plain(key), f"{where}.{key}"
            if key in taken or self._read_rich(key, value, at) or isinstance(value, bool):
                continue
            if name in names.LINKS or (name in names.HOLDERS and _is_url(value)):
                self._read_attached(value, at)
            elif isinstance(value, dict | list) and (
                name in _READ_INSIDE or names.words_of(key)[-2:] == ("response", "card")
            ):
                self.read(value, at)
            elif not is_never_shown(key) and not (taken and isinstance(value, int | float)):
                unread |= {} if _is_hollow(value) else {key: value}
            elif name in names.SHOWN_IF_ALONE and not has_text:
                self._reply.aside(value, at)
        if is_handoff:
            self._reply.add(HandoffPart(text=as_text(unread or None)))
        elif unread:
            self._reply.unread(unread, where, "text", self._hint)

    def _read_words(self, fields: dict[str, Any]) -> set[str]:
        """The text of a bubble, or the lines of a card. Returns the keys that it has read."""
        words = {
            key: str(value) for key, value in fields.items() if type(value) in (str, int, float)
        }
        texts = [key for key in names.TEXT_KEYS if key in words]
        texts += [key for key in words if plain(key) in names.TEXT and key not in texts]
        lines = [key for key in words if plain(key) in names.CARD_LINES]
        if texts or any(isinstance(fields.get(key), list) for key in ("content", "tool_calls")):
            # Beside a text, a name is the speaker's.
            words.pop("name", None)
            lines = [key for key in lines if key != "name"]
        if lines:
            shown = dict.fromkeys(text for key, text in words.items() if key in (*lines, *texts))
            self._reply.add(CardPart(text="\n".join(shown)))
        elif texts:
            self.say(words[texts[0]])
            # The same text again, as HTML or for a speech engine, adds nothing.
            texts = (
                [key for key in texts if _letters(words[key]) in _letters(words[texts[0]])]
                if texts[1:]
                else texts
            )
        return {*texts, *lines, *({"name"} & fields.keys() - words.keys())}

    def read_choices(self, value: Any, where: str) -> None:
        if isinstance(value := decoded(value), list):
            for item in value:
                # Two paths may lead to the same choice.
                identity = item if isinstance(item, str) else id(item)
                if identity not in self._choices_read:
                    self._choices_read[identity] = item
                    self.read_choices(item, where)
        elif not isinstance(value, dict):
            if type(value) in (str, int, float) and value != "":
                self._reply.add(ChoicePart(text=str(value)))
        elif label := _label(value):
            self._read_choice(label, value, where)
        else:
            for key, inner in value.items():
                if isinstance(inner, dict | list) and not is_never_shown(key):
                    self.read_choices(inner, f"{where}.{key}")
                elif isinstance(inner, str) and inner and not is_never_shown(key):
                    self._reply.unread({key: inner}, where, "text", self._hint)

    def _read_choice(self, label: str, fields: dict[str, Any], where: str) -> None:
        by_name = {plain(key): value for key, value in fields.items()}
        payload = next((by_name[name] for name in _PAYLOADS if by_name.get(name)), None)
        self._reply.add(ChoicePart(text=label, payload=None if payload == label else payload))
        rest = {
            key: value
            for key, value in fields.items()
            if value and not isinstance(value, bool | int)
            if plain(key) not in (*_PAYLOADS, "name", "action", "icon", *self._ignored)
            if not is_never_shown(key) and not _holds_only(label, value)
        }
        for key in [key for key in rest if _is_url(rest[key])]:
            self._reply.add(LinkPart(url=rest.pop(key), text=label))
        if rest:
            self._reply.unread(rest, where, "text", self._hint)


def _label(choice: dict[str, Any]) -> str:
    by_name = {plain(key): value for key, value in choice.items()}
    for name in _LABELS:
        value = by_name.get(name)
        if isinstance(value, dict) and name != "value":
            value = _label(value)
        if type(value) in (str, int, float) and value != "":
            return str(value)
    return ""


def _choices_in_an_envelope(key: str, value: Any) -> dict[str, Any]:
    fields = value if isinstance(value, dict) and plain(key) in names.ENVELOPES else {}
    return {name: inner for name, inner in fields.items() if plain(name) in names.CHOICES}


def _may_offer_choices(key: str, value: Any) -> bool:
    """At any depth, it has a list of buttons or something of a button's type."""
    if key.startswith("_") or _NOT_ON_SCREEN.intersection(names.words_of(key)):
        return False
    return any(
        plain(at[-1]) in _OF_BUTTONS
        or at[-2:] == ("payload", "title")
        or (at[-1] == "type" and not names.CHOICE_KINDS.isdisjoint(kind_words([inner])))
        for at, inner in walk(value)
        if at and inner
    )


def _holds_only(label: str, value: Any) -> bool:
    leaves = (leaf for at, leaf in walk(value) if not (at and is_never_shown(at[-1])))
    return all(leaf == label for leaf in leaves if isinstance(leaf, str | list))


def _is_hollow(value: Any) -> bool:
    """As `{"refusal": null}` is."""
    return isinstance(value, dict) and all(inner in (None, "", [], {}) for inner in value.values())


def _are_choices(value: Any) -> bool:
    """Under these keys, an object with only a name is more likely a tool call or a setting."""
    return isinstance(value, list) and all(
        isinstance(item, str)
        or (isinstance(item, dict) and item.keys() & {"title", "label", "text"})
        for item in value
    )


def _is_url(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"(\w+://|data:|/)\S+", value))


def _letters(text: str) -> str:
    return re.sub(r"<[^<>]*>|\W", "", text)
