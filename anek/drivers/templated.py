"""What the http and websocket drivers share: a body template going out, and paths coming back."""

import re
from collections.abc import Mapping
from typing import Any

from anek.config.agents import TemplatedAgent
from anek.drivers.entry import Entry
from anek.drivers.protocol import Ability
from anek.drivers.reading import Reader, Shape, what_came
from anek.drivers.remote import Conversation, RemoteDriver
from anek.drivers.templates import fill_body, placeholders, with_fields, without_message
from anek.errors import AgentFault
from anek.records import Reply

_LINE = {"message", "history"}


class TemplatedDriver(RemoteDriver):
    def __init__(self, entry: Entry, config: TemplatedAgent, kind: str, body: Any) -> None:
        super().__init__(entry, config, kind)
        response_path = entry.choose("response_path", config.response_path)
        self.shape = Shape(
            text=entry.place(response_path, "response_path", config.response_event),
            tool_calls=entry.place(
                config.tool_calls_path, "tool_calls_path", config.tool_calls_event
            ),
            context=entry.place(config.context_path, "context_path", config.context_event),
            usage=entry.path(config.usage_path, "usage_path"),
            session=entry.path(config.session_path, "session_path"),
            end_events=frozenset(map(str.lower, config.end_event)),
            end_path=entry.path(config.end_path, "end_path"),
        )
        self.body = self._choose_body(entry, config, body)
        entry.check_template(self.url, self.known | _LINE, "url")
        entry.check_template(self.body, self.known | _LINE, "body")
        self.named = placeholders([self.url, self.body])
        if not self.named & _LINE and not entry.problems:
            hint = 'Put "{{message}}" where the line goes.'
            entry.complain(["body"], "the request never holds the user's line", hint)

    def _choose_body(self, entry: Entry, config: TemplatedAgent, body: Any) -> Any:
        line = {entry.choose("message_field", config.message_field): "{{message}}"}
        if body is not None:
            is_moved = "message_field" in entry.settings.flags and isinstance(body, dict)
            return with_fields(without_message(body), line) if is_moved else body
        if "message" in placeholders(self.url):
            return None
        default = with_fields({}, line) | {"session_id": "{{session_id}}"}
        # A server that issues "conversation_id" wants it back under that name.
        for path in (config.session_path, *(setup.session_path for setup in config.setup)):
            if issued_as := re.search(r"\w+(_id|Id|ID)$", path or ""):
                default[issued_as[0]] = "{{session_id}}"
        return default

    def lacks(self, ability: Ability) -> str | None:
        if ability == "fields" and not isinstance(self.body, dict):
            return 'Give the agent a body of "key: value" lines in the config.'
        return super().lacks(ability)


class TemplatedConversation(Conversation):
    driver: TemplatedDriver

    def __init__(
        self, driver: TemplatedDriver, headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> None:
        super().__init__(driver, headers, fields)
        self._history: list[dict[str, str]] = []
        self._lost_session: AgentFault | None = None

    def body_for(self, message: str) -> Any:
        if self._lost_session:
            raise self._lost_session
        earlier, self._history = (
            self._history,
            [*self._history, {"role": "user", "content": message}],
        )
        # A template with no {{message}} has only the history to carry the line.
        history = earlier if "message" in self.driver.named else self._history
        self.values |= {"message": message, "history": history}
        return with_fields(fill_body(self.driver.body, self.values), self.fields)

    def keep_session(self, reader: Reader) -> None:
        if reader.session_id is not None:
            self.values["session_id"] = reader.session_id

    def reply_from(self, reader: Reader) -> Reply:
        reply = reader.reply()
        self._history = [*self._history, {"role": "assistant", "content": reply.text}]
        self.keep_session(reader)
        if (path := self.driver.shape.session) and self.values["session_id"] is None:
            self._lost_session = AgentFault(
                f'the agent issued no id at session_path "{path.text}", so the conversation '
                f"cannot go on. {what_came(reader.events, self.secrets)}"
            )
        return reply
