"""Reads flat rows: finds the columns that hold the text, the speaker and the conversation."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import pairwise, product
from typing import Any

from anek.errors import Problem, Refused, did_you_mean, shorten
from anek.logs.reading.messages import (
    LISTS,
    Fields,
    Said,
    UnknownRole,
    author_in,
    intent_name,
    messages_within,
    read_call,
    unpacked,
)
from anek.logs.reading.pieces import CHAT_IDS, RowContent
from anek.logs.reading.speakers import SPEAKERS, Speaker, Speakers, field_key, role_name


def _each_pair(firsts: str, seconds: str) -> str:
    return " ".join(map("".join, product(firsts.split(), seconds.split())))


# For each column, its usual names. A later group counts only where no earlier one is there.
_USUAL = {
    "text": (
        _each_pair(
            "user customer visitor", "message msg input text query question utterance prompt"
        ),
        "question query utterance prompt inputtranscript querytext queryresultquerytext",
        _each_pair("input inputs", "question query message text"),
        "text message content body sentence msg messagetext messagebody messagecontent messages",
        "input request instruction comment",
        "user customer human",
    ),
    "reply": (
        _each_pair("bot agent assistant ai model", "response reply message msg answer text output"),
        "reply response answer completion output queryresultfulfillmenttext",
        _each_pair("output outputs", "answer response text"),
        "assistant bot agent",
    ),
    "role": (
        "role speaker sendertype authortype authorrole senderrole direction",
        "isbot isagent frombot isuser fromuser iscustomer inbound",
        "sender author from",
    ),
    "conversation": (" ".join(CHAT_IDS), "conversation session chat thread ticketid senderid"),
    "intent": (
        "intent intentname",
        "label",
        _each_pair("user detected predicted matched nlu queryresult sessionstate", "intent"),
        "topic topicname category",
    ),
    "tools": ("toolcalls tools tool toolname",),
    "time": ("timestamp createdat time datetime sentat sentdate ts",),
}
_ALL_USUAL = " ".join(group for groups in _USUAL.values() for group in groups).split()
HEADER_NAMES = {*_ALL_USUAL, *LISTS, "traceid", "runtype", "typename"} - SPEAKERS.keys()
"""What marks a CSV's header. "user" and "bot" do not, since the rows below hold them too."""
TEXT_COLUMNS = frozenset(" ".join(_USUAL["text"]).split()) - SPEAKERS.keys()
_NONE = "none"
# How databases, pandas and spreadsheets write a cell that has no value.
_NO_VALUE = re.compile(r"NULL|null|NaN|nan|\\N|#N/A|#[A-Z]{3,5}[?!]")
_OTHER_PARTY = ("recipient", "receiver", "to")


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

    @property
    def speakers(self) -> Speakers:
        return Speakers(self.user_role, self.agent_role)


def flattened(row: Fields) -> Fields:
    """Adds the fields of each nested object, so that `message.text` is a column."""
    nested = [(key, value) for key, value in row.items() if isinstance(value, dict)]
    inner = {key + field_key(name): item for key, value in nested for name, item in value.items()}
    return inner | row if inner else row


def _cell(row: Fields, column: str | None) -> Any:
    value = "" if column is None else row.get(column, "")
    return "" if isinstance(value, str) and _NO_VALUE.fullmatch(value) else value


class Columns:
    """Chosen from the first rows of one file."""

    def __init__(self, head: Sequence[Fields], flags: ColumnFlags, path: str) -> None:
        self._flags, self._path = flags, path
        self._head = [flattened(row) for row in head]
        self.present = list(dict.fromkeys(key for row in self._head for key in row))
        self._speakers = flags.speakers
        self.text = self._choose("text") or (self.present[0] if len(self.present) == 1 else None)
        self.role = self._choose("role", self._columns_of_roles())
        self.reply = None if self.role else self._choose("reply")
        if self.text == "inputtranscript" and "messages" in self.present:
            self.reply = "messages"  # Amazon Lex
        self.chat, self.intent = self._choose("conversation"), self._choose("intent")
        self.tools, self.time = self._choose("tools"), self._choose("time")
        if not flags.text_column and self.text in ("user", "customer") and not self.reply:
            self.text = None
        if self.role and not (self.chat or flags.conversation_column):
            self.chat = next((key for key in ("userid", "customerid") if key in self.present), None)
        if self.text and not (self.role or self.reply or flags.role_column):
            self._refuse_turn_taking()
        if self.role and not (flags.user_role or flags.agent_role):
            self._refuse_two_kinds_of_user()
        self._chats, self._awaits_an_answer = 0, False
        self._last_chat: Any = None

    def read(self, row: Fields) -> RowContent:
        row = flattened(row)
        if self.text not in row and self.reply not in row:
            raise ValueError("the row has no message")
        speaker = self._speaker(row.get(self.role)) if self.role else "user"
        text, intent = _cell(row, self.text), intent_name(_cell(row, self.intent))
        if isinstance(text, dict | list):
            said = messages_within(text, speaker)[-1:]
        else:
            said = [Said(speaker, str(text))]
        role = role_name(_cell(row, self.role))
        # Where a flag has named the agent, the other roles are people's names.
        author = author_in(row) or ("" if field_key(role) in SPEAKERS else role)
        said = [each._replace(intent=intent or each.intent, author=author) for each in said]
        listed = unpacked(_cell(row, self.tools))
        if speaker == "tool" and isinstance(listed, str):
            said = [each._replace(tool=listed or None) for each in said]
        elif listed:
            listed = re.split(r"\s*[,;|]\s*", listed) if isinstance(listed, str) else listed
            calls = map(read_call, listed if isinstance(listed, list) else [listed])
            said.append(Said("agent", "", tuple(calls)))
        if self.reply and self.reply in row:
            reply = row[self.reply]
            is_text = isinstance(reply, str)
            said += [Said("agent", reply)] if is_text else messages_within(reply, "agent")
        chat: Any = str(_cell(row, self.chat)) or None
        if self.role and not chat:
            # With no ids, a user's row starts a conversation unless the row above asks a question.
            self._chats += speaker == "user" and not self._awaits_an_answer
            self._awaits_an_answer = speaker != "user" and "?" in str(text)
            chat = (self._path, self._chats) if speaker == "user" else self._last_chat
        self._last_chat = chat
        return RowContent(said, chat, _cell(row, self.time), fields=None if chat else row)

    def _speaker(self, value: Any) -> Speaker:
        if speaker := self._speakers.of(value):
            return speaker
        word, role = field_key(str(value)), self.role or ""
        if role in _USUAL["role"][1].split() and word in ("true", "false", "1", "0", "yes", "no"):
            of_the_agent = role.endswith(("bot", "agent"))
            return "agent" if (word in ("true", "1", "yes")) == of_the_agent else "user"
        raise UnknownRole(f'"{role}" is not user, agent or tool')

    def _refuse_turn_taking(self) -> None:
        """Values that take turns down a column may be speakers, under names of the log's own."""
        pairs = [
            (above, below)
            for above, below in pairwise(self._head)
            if _cell(above, self.chat) == _cell(below, self.chat)
        ]
        for key in self.present:
            # The agent's name is the commonest, where each user goes by their own.
            [(usual, count)] = Counter(str(row.get(key)) for row in self._head).most_common(1)
            changes = sum(
                (str(a.get(key)) == usual) != (str(b.get(key)) == usual) for a, b in pairs
            )
            least = max(2, 0.6 * len(pairs)) if self.chat else max(5, 0.75 * len(pairs))
            is_spare = key not in (self.text, self.intent, self.tools, self.chat, self.time)
            if changes >= least and is_spare and count > 1:
                hint = (
                    f"If so, give --role-column {key}, and --user-role or --agent-role.\n"
                    "If every row is a user's, give --role-column none."
                )
                message = f'the column "{key}" may say who wrote each row'
                raise Refused(Problem(message, hint, self._path))

    def _refuse_two_kinds_of_user(self) -> None:
        """Chatwoot and many a CRM call their own staff users."""
        roles = {role_name(_cell(row, self.role)).lower() for row in self._head}
        if "user" in roles and (others := roles & {"contact", "customer", "client"}):
            message = f'has the roles "user" and "{min(others)}", so "user" may be the agent'
            hint = f"Give --user-role {min(others)}, and --user-role user too if both are users."
            raise Refused(Problem(message, hint, self._path))

    def _columns_of_roles(self) -> list[str]:
        """Whatever its name, a column that holds both "user" and "bot" tells the speaker."""
        return [
            key
            for key in self.present
            if key != self.text
            and not key.startswith(_OTHER_PARTY)
            and not any(isinstance(row.get(key), dict) for row in self._head)
            and {self._speakers.known(row.get(key)) for row in self._head} >= {"user", "agent"}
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
