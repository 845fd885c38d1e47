"""What the http and websocket types share: a body template going out, and paths coming back."""

import re
from collections.abc import Mapping
from typing import Any, Self, TypeVar

from pydantic import Field, model_validator

from anek.config.agents import Body, RemoteAgent
from anek.drivers.conversation import Conversation
from anek.drivers.endpoint import Endpoint
from anek.drivers.entry import AgentEntry
from anek.drivers.events import what_came
from anek.drivers.protocol import Ability
from anek.drivers.reading import PathReader, ReplyLayout, explain_no_text
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.templates import fill_body, placeholders, with_fields, without_message
from anek.errors import AgentFault
from anek.inputs.validation import TextList

_LINE = {"message", "history"}


class TemplatedAgent(RemoteAgent):
    """An agent with its own shape of request and reply."""

    body: Body = Field(
        None, description="The JSON to send, with {{message}}, {{session_id}} and {{history}}."
    )
    message_field: str | None = Field(None, description="Where the default body takes the line.")
    response_path: str | None = Field(
        None, description="Where the reply's text is: a.b, JSONPath, or $ for the whole body."
    )
    session_path: str | None = Field(None, description="Where the server issues {{session_id}}.")
    tool_calls_path: str | None = Field(None, description="Where the reply lists its tool calls.")
    context_path: str | None = Field(None, description="Where the reply lists what it retrieved.")
    usage_path: str = Field("usage", description="Where the reply counts its tokens.")
    response_event: TextList = Field([], description="Read text from these events only.")
    tool_calls_event: TextList = Field([], description="Read tool calls from these events only.")
    context_event: TextList = Field([], description="Read context from these events only.")
    end_event: TextList = Field([], description="The event that ends a streamed reply.")
    end_path: str | None = Field(None, description="A field that is true in a reply's last event.")

    @model_validator(mode="after")
    def _places_the_line_once(self) -> Self:
        if self.message_field and self.body is not None:
            raise ValueError('takes "body" or "message_field", not both')
        return self


Config = TypeVar("Config", bound=TemplatedAgent)


class TemplatedEndpoint(Endpoint[Config]):
    def __init__(self, entry: AgentEntry, config: Config, body: Any, **more: Any) -> None:
        super().__init__(entry, config, {"first_token"}, **more)
        self.layout = ReplyLayout(entry, config)
        self.is_given_sessions |= bool(config.session_path)
        self.body = self._choose_body(entry, body)
        entry.check_template(self.url, self.placeholders | _LINE, "url")
        entry.check_template(self.body, self.placeholders | _LINE, "body")
        self.named = placeholders([self.url, self.body])
        if not self.named & _LINE and not entry.problems:
            hint = 'Put "{{message}}" where the line goes.'
            entry.complain(["body"], "the request never holds the user's line", hint)

    def _choose_body(self, entry: AgentEntry, body: Any) -> Any:
        config = self.config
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
        if ability == "history":
            return None if "history" in self.named else "Put {{history}} in the agent's body."
        if ability in ("tools", "context"):
            return self.layout.lacks(ability)
        return super().lacks(ability)


class TemplatedConversation(Conversation[Config]):
    endpoint: TemplatedEndpoint[Config]

    def __init__(
        self, endpoint: Endpoint[Config], headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> None:
        super().__init__(endpoint, headers, fields)
        self._lost_session: AgentFault | None = None

    def body_for(self, line: str) -> Any:
        if self._lost_session:
            raise self._lost_session
        history = [{"role": past.role, "content": past.text} for past in self.history]
        # A template with no {{message}} has only the history to carry the line.
        if "message" not in self.endpoint.named:
            history.append({"role": "user", "content": line})
        self.values |= {"message": line, "history": history}
        return self.with_fields(fill_body(self.endpoint.body, self.values))

    def keep_session(self, reader: PathReader) -> None:
        if reader.session_id is not None:
            self.session_id = reader.session_id

    def finish(self, reader: PathReader, reply: ReplyBuilder) -> None:
        reader.finish()
        self.keep_session(reader)
        if (path := self.endpoint.layout.session) and self.session_id is None:
            self._lost_session = AgentFault(
                f'the agent issued no id at session_path "{path.text}", so the conversation '
                f"cannot go on. {what_came(reply.events, self.secrets)}"
            )

    def explain_silence(self, reply: ReplyBuilder) -> str:
        return explain_no_text(reply.events, self.endpoint.layout.text, self.secrets)
