"""Reads flat rows: finds the columns that hold the text, the speaker and the conversation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from anek.errors import Problem, Refused, did_you_mean, shorten
from anek.logs.reading.messages import (
    LISTS,
    SPEAKERS,
    Fields,
    Said,
    Speaker,
    field_key,
    intent_name,
    messages_within,
    read_call,
    unpacked,
)
from anek.logs.reading.pieces import CHAT_IDS, RowContent

# For each column, its usual names. A later group counts only where no earlier one is there.
_USUAL = {
    "text": (
        "usermessage userinput usertext userquery customermessage question query utterance prompt",
        "text message content body sentence msg messagetext messagebody messagecontent messages",
        "input request",
        "user customer human",
    ),
    "reply": (
        "reply response answer botresponse botreply botmessage agentresponse agentreply "
        "agentmessage assistantmessage assistantresponse completion output",
        "assistant bot agent",
    ),
    "role": (
        "role speaker sendertype authortype authorrole senderrole direction",
        "isbot isagent frombot isuser fromuser iscustomer inbound",
        "sender author from",
    ),
    "conversation": (" ".join(CHAT_IDS), "conversation session chat thread ticketid senderid"),
    "intent": ("intent intentname", "label", "topic category"),
    "tools": ("toolcalls tools tool toolname",),
    "time": ("timestamp createdat time datetime sentat ts",),
}
_ALL_USUAL = " ".join(group for groups in _USUAL.values() for group in groups).split()
HEADER_NAMES = {*_ALL_USUAL, *LISTS, "traceid", "runtype", "typename"} - SPEAKERS.keys()
"""What marks a CSV's header. "user" and "bot" do not, since the rows below hold them too."""
_NONE = "none"


@dataclass(frozen=True)
class ColumnFlags:
    """What the user says of a log's columns. "none" says that there is no such column."""

    text_column: str | None = None
    reply_column: str | None = None
    role_column: str | None = None
    conversation_column: str | None = None
    intent_column: str | None = None
    user_role: Sequence[str] = ()
    agent_role: Sequence[str] = ()

    @property
    def named(self) -> set[str]:
        names = (getattr(self, each.name) for each in fields(self) if "column" in each.name)
        return {field_key(name) for name in names if name}


def flattened(row: Fields) -> Fields:
    """Adds the fields of each nested object, so that `message.text` is a column."""
    nested = [(key, value) for key, value in row.items() if isinstance(value, dict)]
    inner = {key + field_key(name): item for key, value in nested for name, item in value.items()}
    return inner | row if inner else row


class Columns:
    """Chosen from the first rows of one file."""

    def __init__(self, head: Sequence[Fields], flags: ColumnFlags, path: str) -> None:
        self._flags, self._path = flags, path
        self._head = [flattened(row) for row in head]
        self.present = list(dict.fromkeys(key for row in self._head for key in row))
        self._roles: dict[str, Speaker] = dict.fromkeys(map(field_key, flags.user_role), "user")
        self._roles |= dict.fromkeys(map(field_key, flags.agent_role), "agent")
        self.text = self._choose("text") or (self.present[0] if len(self.present) == 1 else None)
        self.role = self._choose("role", self._columns_of_roles())
        self.reply = None if self.role else self._choose("reply")
        self.chat, self.intent = self._choose("conversation"), self._choose("intent")
        self.tools, self.time = self._choose("tools"), self._choose("time")
        if not flags.text_column and self.text in ("user", "customer") and not self.reply:
            self.text = None
        self._asked = 0

    def read(self, row: Fields) -> RowContent:
        row = flattened(row)
        if self.text not in row and self.reply not in row:
            raise ValueError("the row has no message")
        speaker = self._speaker(row.get(self.role)) if self.role else "user"
        text, intent = row.get(self.text or "", ""), intent_name(row.get(self.intent or ""))
        if isinstance(text, dict | list):
            said = messages_within(text, speaker)[-1:]
        else:
            said = [Said(speaker, str(text))]
        said = [each._replace(intent=intent) for each in said] if intent else said
        if listed := unpacked(row.get(self.tools or "")):
            listed = re.split(r"\s*[,;|]\s*", listed) if isinstance(listed, str) else listed
            calls = map(read_call, listed if isinstance(listed, list) else [listed])
            said.append(Said("agent", "", tuple(calls)))
        if self.reply and self.reply in row:
            reply = row[self.reply]
            is_text = isinstance(reply, str)
            said += [Said("agent", reply)] if is_text else messages_within(reply, "agent")
        chat: Any = str(row.get(self.chat or "", ""))
        if not chat:
            # With no conversation, the agent's rows answer the user's row above them.
            self._asked += speaker == "user"
            chat = (self._path, self._asked) if self.role else None
        return RowContent(said, chat, row.get(self.time or ""), fields=None if chat else row)

    def advice(self) -> str:
        """For a file in which no message of a user was found."""
        if self.text and self.role:
            return (
                f'Say which values of "{self.role}" mean what, with --user-role or --agent-role.\n'
                "If every row is a user's, give --role-column none."
            )
        return "Name the column that holds the messages, with --text-column."

    def _speaker(self, value: Any) -> Speaker:
        word, role = field_key(str(value)), self.role or ""
        if speaker := self._roles.get(word):
            return speaker
        if self._flags.user_role:
            return SPEAKERS[word] if SPEAKERS.get(word) in ("tool", "system") else "agent"
        if speaker := SPEAKERS.get(word):
            return speaker
        if self._flags.agent_role:
            return "user"
        if role in _USUAL["role"][1].split() and word in ("true", "false", "1", "0", "yes", "no"):
            of_the_agent = role.endswith(("bot", "agent"))
            return "agent" if (word in ("true", "1", "yes")) == of_the_agent else "user"
        raise ValueError(f'"{role}" is not user, agent or tool')

    def _columns_of_roles(self) -> list[str]:
        """Whatever its name, a column that holds both "user" and "bot" tells the speaker."""
        known = SPEAKERS | self._roles
        return [
            key
            for key in self.present
            if key != self.text
            and {known.get(field_key(str(row.get(key))[:30])) for row in self._head}
            >= {"user", "agent"}
        ]

    def _choose(self, what: str, evident: Sequence[str] = ()) -> str | None:
        flag = f"--{what}-column"
        if named := getattr(self._flags, f"{what}_column", None):
            if field_key(named) in self.present:
                return field_key(named)
            if field_key(named) == _NONE:
                return None
            hint = did_you_mean(field_key(named), self.present)
            raise Refused(Problem(f'has no column "{named}" for {flag}', hint, self._path))
        groups = ([key for key in self.present if key in each.split()] for each in _USUAL[what])
        found = evident or next(filter(None, groups), [])
        # Of `message` and its own `message.text`, the inner one is meant.
        found = [key for key in found if not any(o != key and self._holds(key, o) for o in found)]
        if len(found) > 1 and what in ("text", "reply", "role"):
            message = f"any of {shorten(', '.join(found), 200)} could be the {what} column"
            raise Refused(Problem(message, f"Choose one, as in {flag} {found[0]}.", self._path))
        return found[0] if found else None

    def _holds(self, outer: str, inner: str) -> bool:
        return inner.startswith(outer) and any(isinstance(r.get(outer), dict) for r in self._head)
