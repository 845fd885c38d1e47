"""What the http and websocket types share: a body template going out, and paths coming back."""

import re
from collections.abc import Collection
from typing import Any, Self, TypeVar
from uuid import UUID, uuid5

from pydantic import Field, model_validator

from anek.config.agents import Body, RemoteAgent
from anek.drivers.conversation import Conversation
from anek.drivers.earlier_turns import EarlierCalls
from anek.drivers.endpoint import Endpoint
from anek.drivers.entry import AgentEntry
from anek.drivers.events import what_came
from anek.drivers.layout import ReplyKeys, ReplyLayout, ToolKeys
from anek.drivers.missed import explain_no_text
from anek.drivers.protocol import Ability
from anek.drivers.reading import PathReader
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.templates import fill_body, placeholders, with_fields, without_message
from anek.errors import AgentFault
from anek.inputs.validation import TextList
from anek.records import ChoicePart

_LINE = {"message", "history"}
_USUAL_HISTORY_ITEM = {"role": "{{role}}", "content": "{{text}}"}


class TemplatedAgent(ToolKeys, ReplyKeys, RemoteAgent):
    """An agent with its own shape of request and reply."""

    body: Body = Field(
        None, description="The JSON to send, with {{message}}, {{session_id}} and {{history}}."
    )
    history_item: Body = Field(
        None,
        description="Each item of {{history}}, with {{role}}, {{text}} and {{id}}. "
        "Or one under `user` and one under `assistant`.",
    )
    choice_body: Body = Field(None, description="The JSON that a click sends, with {{payload}}.")
    message_field: str | None = Field(None, description="Where the default body takes the line.")
    response_path: str | None = Field(
        None, description="Where the reply's text is: a.b, JSONPath, or $ for the whole body."
    )
    session_path: str | None = Field(None, description="Where the server issues {{session_id}}.")
    choices_path: str | None = Field(None, description="Where the reply lists its buttons.")
    error_path: str | None = Field(None, description="Where the reply reports an error.")
    usage_path: str = Field("usage", description="Where the reply counts its tokens.")
    response_event: TextList = Field([], description="Read text from these events only.")
    tool_calls_event: TextList = Field([], description="Read tool calls from these events only.")
    context_event: TextList = Field([], description="Read context from these events only.")
    handoff_event: TextList = Field([], description="Read a hand-off from these events only.")
    end_event: TextList = Field([], description="The event that ends a streamed reply.")
    end_path: str | None = Field(None, description="A field that is true in a reply's last event.")

    @model_validator(mode="after")
    def _places_the_line_once(self) -> Self:
        if self.message_field and self.body is not None:
            raise ValueError('takes "body" or "message_field", not both')
        return self


Config = TypeVar("Config", bound=TemplatedAgent)


class TemplatedEndpoint(Endpoint[Config]):
    url_also_holds = _LINE

    def __init__(
        self,
        entry: AgentEntry,
        config: Config,
        body: Any,
        can: Collection[Ability] = (),
        **more: Any,
    ) -> None:
        super().__init__(entry, config, {"first_token", *can}, **more)
        self.layout = ReplyLayout.of(entry, config)
        self._by_path = self.layout.lacks(has_events=True)
        self.is_given_sessions |= bool(config.session_path)
        self.body = self._choose_body(entry, body)
        entry.check_template(self.body, self.placeholders | _LINE, "body")
        entry.check_template(config.history_item, {"role", "text", "id"}, "history_item")
        entry.check_template(
            config.choice_body, self.placeholders | _LINE | {"payload"}, "choice_body"
        )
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
        if ability in self._by_path:
            return self._by_path[ability] or self._hints.get(ability)
        return super().lacks(ability)


class TemplatedConversation(Conversation[Config]):
    endpoint: TemplatedEndpoint[Config]

    _clicked: ChoicePart | None = None

    async def open(self) -> None:
        self._lost_session: AgentFault | None = None
        self._earlier_calls = EarlierCalls(self.config.tool_calls_cover)

    async def click(self, choice: ChoicePart, reply: ReplyBuilder) -> None:
        if self.config.choice_body is None:
            await super().click(choice, reply)
            return
        self._clicked = choice
        try:
            await self.exchange(choice.text, reply)
        finally:
            self._clicked = None

    def body_for(self, line: str) -> Any:
        if self._lost_session:
            raise self._lost_session
        template = self.config.choice_body if self._clicked else self.endpoint.body
        said = [(past.role, past.text) for past in self.history]
        # A template with no {{message}} has only the history to carry the line.
        if "message" not in self.endpoint.named:
            said.append(("user", line))
        history = [self._history_item(at, *one) for at, one in enumerate(said)]
        payload = self._clicked and (self._clicked.payload or self._clicked.text)
        self.values |= {"message": line, "history": history, "payload": payload}
        return self.with_fields(fill_body(template, self.values))

    def _history_item(self, position: int, role: str, text: str) -> Any:
        template = self.config.history_item or _USUAL_HISTORY_ITEM
        if isinstance(template, dict) and template.keys() == {"user", "assistant"}:
            template = template[role]
        # The same on every turn, since a server that stores messages tells them apart by it.
        message_id = uuid5(UUID(self.user_id), f"{self.session_id}/{position}")
        return fill_body(template, {"role": role, "text": text, "id": str(message_id)})

    def keep_session(self, reader: PathReader) -> None:
        if reader.session_id is not None:
            self.session_id = reader.session_id

    def finish(self, reader: PathReader, reply: ReplyBuilder) -> None:
        reader.finish(self._earlier_calls, self.values.get("message", ""))
        self.keep_session(reader)
        if (path := self.endpoint.layout.session) and self.session_id is None:
            self._lost_session = AgentFault(
                f'the agent issued no id at session_path "{path.text}", so the conversation '
                f"cannot go on. {what_came(reply.events, self.secrets)}"
            )

    def explain_silence(self, reply: ReplyBuilder) -> str:
        return explain_no_text(reply.events, self.endpoint.layout.text, self.secrets)
