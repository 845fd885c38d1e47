"""The entries under `agents:`."""

import re
from functools import reduce
from importlib import import_module
from operator import or_
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    GetJsonSchemaHandler,
    SerializeAsAny,
    TypeAdapter,
    ValidationError,
    model_validator,
)
from pydantic_core import from_json

from anek.config.hosted import ModelAgent
from anek.errors import did_you_mean
from anek.inputs.validation import Input, Seconds, as_json, fold_name

if TYPE_CHECKING:
    from anek.drivers.entry import AgentEntry
    from anek.drivers.protocol import Driver

# The config model of each `type:`. Its module is loaded only when a config names that type.
AGENT_TYPES = {
    "http": "anek.drivers.protocols.http:HttpAgent",
    "openai": "anek.drivers.protocols.openai:OpenAIAgent",
    "a2a": "anek.drivers.protocols.a2a:A2AAgent",
    "websocket": "anek.drivers.protocols.websocket:WebSocketAgent",
    "ag_ui": "anek.drivers.protocols.ag_ui:AgUiAgent",
    "vercel": "anek.drivers.protocols.vercel:VercelAgent",
    "adk": "anek.drivers.protocols.adk:AdkAgent",
    "langgraph": "anek.drivers.protocols.langgraph:LangGraphAgent",
    "responses": "anek.drivers.protocols.responses:ResponsesAgent",
    "agno": "anek.drivers.protocols.agno:AgnoAgent",
    "rasa": "anek.drivers.protocols.rasa:RasaAgent",
    "gradio": "anek.drivers.protocols.gradio:GradioAgent",
    "direct_line": "anek.drivers.protocols.direct_line:DirectLineAgent",
    "twilio": "anek.drivers.protocols.twilio:TwilioAgent",
    "python": "anek.drivers.python.driver:PythonAgent",
    "model": "anek.config.hosted:ModelAgent",
}


def _read_body(value: Any) -> Any:
    """JSON pasted from an API's docs as one piece of text is the same template."""
    if isinstance(value, str) and re.match(r"\s*(\[|\{(?!\{))", value):
        try:
            return from_json(value)
        except ValueError:
            raise ValueError('is not JSON. Placeholders go in quotes, as "{{message}}"') from None
    return as_json(value)


def _upper(value: Any) -> Any:
    return value.strip().upper() if isinstance(value, str) else value


def _read_statuses(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Body = Annotated[Any, BeforeValidator(_read_body)]
Method = Annotated[Literal["POST", "GET", "PUT", "PATCH"], BeforeValidator(_upper)]
Statuses = Annotated[list[Annotated[int, Field(ge=200, le=599)]], BeforeValidator(_read_statuses)]
SESSION_HEADER = "The response header that issues {{session_id}}, and that takes it back."


class Tls(Input):
    """A private CA and a client certificate, as PEM files."""

    ca_file: Path | None = Field(None, description="A CA to trust, besides the usual ones.")
    cert_file: Path | None = Field(None, description="The client certificate. It may hold its key.")
    key_file: Path | None = Field(None, description="The client certificate's key.")
    key_password: str | None = Field(None, description="The password of an encrypted key.")

    @model_validator(mode="after")
    def _key_has_certificate(self) -> Self:
        if (self.key_file or self.key_password) and not self.cert_file:
            raise ValueError('has a key but no "cert_file"')
        return self


class SetupRequest(Input):
    """A request that fetches a token or opens the session, before a trial's first line."""

    url: str = Field(description="A URL, or a path relative to the agent.")
    method: Method = Field("POST", description="The HTTP method.")
    headers: dict[str, str] = Field({}, description="Headers for this request.")
    body: Body = Field(None, description="The JSON to send.")
    form: dict[str, str] | None = Field(None, description="Form fields to send, in place of JSON.")
    token_path: str | None = Field(None, description="Where the answer holds {{token}}.")
    session_path: str | None = Field(None, description="Where the answer holds {{session_id}}.")
    session_header: str | None = Field(None, description=SESSION_HEADER)
    greeting_path: str | None = Field(None, description="Where the answer holds the greeting.")
    reuse: bool = Field(False, description="Share the token among trials, until it expires.")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.body is not None and self.form is not None:
            raise ValueError('takes "body" or "form", not both')
        if self.reuse and (self.session_path or self.session_header or not self.token_path):
            raise ValueError('can reuse only a token: it needs "token_path", and opens no session')
        return self


class BaseAgent(Input):
    type: str
    timeout: Seconds | None = Field(
        None, description="Seconds that one whole reply may take. Else the top-level `timeout`."
    )

    def driver(self, entry: "AgentEntry") -> "Driver":
        """Reports each mistake in this config to the entry."""
        raise NotImplementedError


class RemoteAgent(BaseAgent):
    """What every agent behind a URL has."""

    url: str = Field(description="Where the agent listens.")
    headers: dict[str, str] = Field(
        {}, description="Headers for every request. They may hold {{token}} and {{session_id}}."
    )
    setup: Annotated[
        list[SetupRequest], BeforeValidator(lambda one: [one] if isinstance(one, dict) else one)
    ] = Field([], description="Requests that fetch a token or open the session first.")
    greeting_line: str | None = Field(
        None, description="What the chat window sends as it opens, such as /start."
    )
    tls: Tls | None = Field(None, description="A private CA and a client certificate.")


def _config_model(agent_type: str) -> type[Input]:
    module, _, name = AGENT_TYPES[agent_type].partition(":")
    model: type[Input] = getattr(import_module(module), name)
    return model


def _read_agent(data: Any) -> Any:
    """Picks the model by `type`, so that mistakes are worded for that type alone."""
    if isinstance(data, Input):
        return data
    if not isinstance(data, dict):
        raise ValueError('should be "key: value" lines, such as "type: http" and "url: ..."')
    typed = next((value for key, value in data.items() if fold_name(key) == "type"), None)
    if not isinstance(typed, str):
        listed = ", ".join(AGENT_TYPES)
        raise ValueError(f'needs a line such as "type: http". Choose from: {listed}')
    if fold_name(typed) not in AGENT_TYPES:
        raise ValueError(f'has the unknown type "{typed}". {did_you_mean(typed, AGENT_TYPES)}')
    model = _config_model(fold_name(typed))
    try:
        return model.model_validate(data)
    except ValidationError as invalid:
        # An unset ${VAR} is no number. Settings.require refuses it if this agent is used.
        unset = {
            error["loc"][0]
            for error in invalid.errors()
            if error["loc"] and error["type"] != "extra_forbidden"
            if isinstance(error["input"], str) and "${" in error["input"]
        }
        return model.model_validate({k: v for k, v in data.items() if fold_name(k) not in unset})


class _EveryType:
    """Loads all the types only where the JSON Schema is asked for."""

    def __get_pydantic_json_schema__(self, _: object, handler: GetJsonSchemaHandler) -> Any:
        return handler(TypeAdapter(reduce(or_, map(_config_model, AGENT_TYPES))).core_schema)


AgentConfig = Annotated[
    SerializeAsAny[BaseAgent | ModelAgent], BeforeValidator(_read_agent), _EveryType()
]
