"""Follows a path down to a reply's text, and reads what stands around it on the way."""

from collections.abc import Collection
from typing import Any

from anek.drivers.bubbles import BubbleReader
from anek.drivers.errors_in_replies import MORE_FOLLOWS, error_among
from anek.drivers.field_names import KIND_KEYS, is_about_a_tool, is_marked_as_a_thought, kind_words
from anek.drivers.paths import WHOLE, ReplyPath
from anek.drivers.reply_builder import ReplyBuilder

# A bubble's status is likely that of an order, and its error is read with the bubble.
_OF_AN_ORDER = frozenset({"status", "state", "code", "result", "level"})
_NOT_ERRORS_IN_A_BUBBLE = _OF_AN_ORDER | {"error", "success", "ok"}


class PathWalker:
    """Each object on the way may report an error, or hold buttons and cards.

    `ignored` are the names that the config passes over, and `taken` the keys of other paths.
    """

    def __init__(
        self,
        reply: ReplyBuilder,
        bubbles: BubbleReader,
        ignored: frozenset[str],
        taken: Collection[str],
    ) -> None:
        self._reply, self._bubbles, self._ignored, self._taken = reply, bubbles, ignored, taken
        self.is_whole = False
        """What it walks is a whole reply, and no piece of one."""

    def follow(self, path: ReplyPath, data: Any) -> None:
        is_one_key = "." in path.text and isinstance(data, dict) and path.text in data
        if path.is_dotted:
            self._walk(data, [path.text] if is_one_key else path.keys, "")
            return
        if path.holder:
            for holder in path.holder.items(data):
                self._walk_bubble(holder, path.keys[-1:], f"{path.holder.text}.")
        else:
            self._bubbles.read(path.find(data), path.text)
        for holder in {id(each): each for each in path.objects_above(data)}.values():
            self._check_holder(holder, _NOT_ERRORS_IN_A_BUBBLE - {"error"})
        self.read_around(data, path.keys[:1])

    def read_around(self, fields: Any, text_keys: list[str], where: str = "") -> None:
        """All that an object holds besides the way to the text."""
        if isinstance(fields, dict):
            self._bubbles.read_all_beside(fields, where, (*self._taken, *text_keys))
            self.check_for_error(fields)

    def check_for_error(self, fields: Any, also_ignored: frozenset[str] = frozenset()) -> None:
        if isinstance(fields, dict) and not self._reply.has_failed:
            ignored = (*self._ignored, *also_ignored, *(() if self.is_whole else MORE_FOLLOWS))
            if error := error_among(fields, ignored):
                self._reply.error(error)

    def _check_holder(self, value: Any, ignored: frozenset[str] = _OF_AN_ORDER) -> None:
        """An object that holds the text. No order has the status "error", but a tool may."""
        if not isinstance(value, dict):
            return
        if not is_about_a_tool(kind_words(map(value.get, (*KIND_KEYS, "role")))):
            is_an_error = str(value.get("status")).lower() == "error"
            self.check_for_error(value, ignored - {"status"} if is_an_error else ignored)

    def _walk(self, value: Any, keys: list[str], where: str) -> None:
        if not keys:
            self._bubbles.read(value, where.rstrip(".") or WHOLE)
            self._check_holder(value)
            return
        key, *rest = keys
        if is_marked_as_a_thought(value):
            self._bubbles.think(value)
        elif isinstance(value, dict):
            self._walk(value.get(key), rest, f"{where}{key}.")
            self.read_around(value, [key], where)
        elif isinstance(value, list) and not key.removeprefix("-").isdecimal():
            for item in value:
                self._walk_bubble(item, keys, where)
        elif isinstance(value, list) and -len(value) <= int(key) < len(value):
            self._walk(value[int(key)], rest, f"{where}{key}.")

    def _walk_bubble(self, bubble: Any, keys: list[str], where: str) -> None:
        """An item of a list. One that lacks the next key is a bubble of another shape."""
        key, *rest = keys
        if not isinstance(bubble, dict) or bubble.get(key) in (None, ""):
            self._bubbles.read(bubble, where.rstrip(".") or WHOLE)
        elif not self._bubbles.read_if_no_message(bubble):
            self._walk(bubble[key], rest, f"{where}{key}.")
            self._bubbles.read_card_beside(bubble, key)
            self._bubbles.read_all_beside(bubble, where, (*self._taken, key))
        self._check_holder(bubble, _NOT_ERRORS_IN_A_BUBBLE)
