"""Keeps earlier turns out of a reply, for a server that returns the whole thread."""

from typing import Any, Literal

from anek.drivers.field_names import kind_words
from anek.drivers.reply_builder import PendingCall, ReplyBuilder

_ROLE_KEYS = ("role", "sender", "author", "from", "speaker", "type", "event", "message_type")
_USERS = {"user", "human", "customer", "visitor"}
# Help desks tell the customer's lines by their direction.
_INWARD = {"direction": "inbound", "message_type": "incoming"}
_SHORTEST_UNIQUE_ID = 12
_SAY_WHICH = (
    "They repeat the last reply's calls. Set tool_calls_cover to turn if the agent made them "
    "again, or to conversation if it lists every call so far."
)


def may_hold_a_thread(json_text: str) -> bool:
    """A quick look, which spares most events a walk."""
    return any(map(json_text.lower().__contains__, (*_USERS, *_INWARD.values())))


def is_the_users(message: Any) -> bool:
    if not isinstance(message, dict):
        return False
    if any(message.get(key) == value for key, value in _INWARD.items()):
        return True
    # With no type beside it, a source is that of a document.
    keys = (*_ROLE_KEYS, "source") if "type" in message else _ROLE_KEYS
    for role in filter(None, map(message.get, keys)):
        name = role.get("role") or role.get("type") if isinstance(role, dict) else role
        words = kind_words([name])
        if words & _USERS and words <= _USERS | {"role", "message", "uttered"}:
            return not _carries_a_tool_result(message)
    return message.get("is_user") is True or message.get("isUser") is True


def _carries_a_tool_result(message: dict[str, Any]) -> bool:
    """Anthropic's and Gemini's formats give those the user's role."""
    parts = message.get("content") or message.get("parts")
    return isinstance(parts, list) and any(
        isinstance(part, dict) and (part.get("type") == "tool_result" or "functionResponse" in part)
        for part in parts
    )


def this_turn(messages: list[Any]) -> list[Any]:
    """The list with None for the user's last line and all before it, so that positions hold."""
    lines = [at for at, message in enumerate(messages) if is_the_users(message)]
    if not lines:
        return messages
    if lines[-1] == len(messages) - 1:  # The newest is first.
        return messages[: lines[0]]
    return [None] * (lines[-1] + 1) + messages[lines[-1] + 1 :]


def without_earlier_turns(data: Any) -> Any:
    """`data` itself, or a copy in which each thread is cut to this turn. Messages are shared."""
    if isinstance(data, list):
        if (cut := this_turn(data)) is not data:
            return cut
        items = list(map(without_earlier_turns, data))
        return data if all(a is b for a, b in zip(items, data, strict=True)) else items
    if not isinstance(data, dict) or data.keys() & {"arguments", "args"}:
        return data
    fields = {key: without_earlier_turns(value) for key, value in data.items()}
    return data if all(fields[key] is data[key] for key in data) else fields


class EarlierCalls:
    """The tool calls that a conversation's replies have listed so far."""

    def __init__(self, cover: Literal["turn", "conversation"] | None = None) -> None:
        self._cover = cover
        self._last: list[tuple[Any, ...]] = []
        self._with_unique_id: set[str] = set()

    def drop_stale(self, calls: list[PendingCall], reply: ReplyBuilder) -> None:
        """Where a call may be either stale or made again, it is unread."""
        listed = [(call.id, call.name, call.given) for call in calls]
        last, self._last = self._last, listed
        for call, identity in zip(calls, map(repr, listed), strict=True):
            if len(str(call.id or "")) >= _SHORTEST_UNIQUE_ID:
                call.is_stale = identity in self._with_unique_id
                self._with_unique_id.add(identity)
        repeated = [call for call in calls[: len(last)] if not call.is_stale]
        if self._cover == "turn" or not repeated or listed[: len(last)] != last:
            return
        has_grown, has_ids = len(listed) > len(last), all(call.id for call in repeated)
        if has_grown and has_ids:
            self._cover = "conversation"
        # The same bare names again are what an agent that searches on every turn sends.
        if self._cover or has_grown or has_ids or any(call.given for call in repeated):
            for call in repeated:
                call.is_stale = True
            if not self._cover:
                data = [{"name": call.name, "arguments": call.given} for call in repeated]
                reply.unread(data, "tool_calls_path", "tools", _SAY_WHICH)
