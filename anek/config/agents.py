"""The entries under `agents:`."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator
from pydantic_core import from_json

from anek.config.hosted import ModelAgent
from anek.errors import did_you_mean
from anek.inputs.validation import AnyCase, Input, Json, Seconds, TextList, as_json, fold_name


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
_SESSION_HEADER = "The response header that issues {{session_id}}, and that takes it back."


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
    session_header: str | None = Field(None, description=_SESSION_HEADER)
    reuse: bool = Field(False, description="Share the token among trials, until it expires.")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.body is not None and self.form is not None:
            raise ValueError('takes "body" or "form", not both')
        if self.reuse and (self.session_path or self.session_header or not self.token_path):
            raise ValueError('can reuse only a token: it needs "token_path", and opens no session')
        return self


class _Agent(Input):
    timeout: Seconds | None = Field(
        None, description="Seconds that one whole reply may take. Else the top-level `timeout`."
    )


class RemoteAgent(_Agent):
    """What every agent behind a URL has."""

    url: str = Field(description="Where the agent listens.")
    headers: dict[str, str] = Field(
        {}, description="Headers for every request. They may hold {{token}} and {{session_id}}."
    )
    setup: Annotated[
        list[SetupRequest], BeforeValidator(lambda one: [one] if isinstance(one, dict) else one)
    ] = Field([], description="Requests that fetch a token or open the session first.")
    tls: Tls | None = Field(None, description="A private CA and a client certificate.")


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


class HttpAgent(TemplatedAgent):
    """JSON over HTTP, answered whole or as an SSE or NDJSON stream."""

    type: Annotated[Literal["http"], AnyCase]
    method: Method = Field("POST", description="The HTTP method.")
    form: dict[str, str] | None = Field(None, description="Form fields to send, in place of JSON.")
    session_header: str | None = Field(None, description=_SESSION_HEADER)
    accept_statuses: Statuses = Field([], description="Statuses beyond 2xx that carry a reply.")

    @model_validator(mode="after")
    def _has_one_body(self) -> Self:
        if self.form is not None and (self.body is not None or self.message_field):
            raise ValueError('takes "form" in place of "body" and "message_field"')
        return self


class WebSocketAgent(TemplatedAgent):
    """A socket for each trial."""

    type: Annotated[Literal["websocket"], AnyCase]
    subprotocols: TextList = Field([], description="Subprotocols to offer.")
    quiet: Seconds | None = Field(
        None, description="Seconds of silence that end a greeting, or a reply with no end marker."
    )


class OpenAIAgent(RemoteAgent):
    """Chat Completions. The url is a base, such as http://host/v1, or the full path."""

    type: Annotated[Literal["openai"], AnyCase]
    model: str | None = Field(None, description="The request's `model`.")
    api_key: str | None = Field(None, description="Sent as a bearer token.")
    system: str | None = Field(None, description="A system message to start with.")
    stream: bool = Field(False, description="Ask for a stream, which shows the first token.")
    options: dict[str, Json] = Field({}, description="More request fields, such as temperature.")
    tools: list[Json] = Field([], description="The request's `tools`, as the API takes them.")
    tool_results: dict[str, Json] = Field(
        {}, description="What anek answers when the agent asks it to run a tool, by tool name."
    )
    context_path: str | None = Field(None, description="Where the reply lists what it retrieved.")


class A2AAgent(RemoteAgent):
    """A2A 1.0 or 0.3. The url is the agent's base, or its card."""

    type: Annotated[Literal["a2a"], AnyCase]
    endpoint: str | None = Field(None, description="Send here, in place of the card's address.")
    stream: bool | None = Field(None, description="Whether to stream. Else as the card says.")
    tool_calls_path: str | None = Field(None, description="Where a result lists its tool calls.")
    context_path: str | None = Field(None, description="Where a result lists what it retrieved.")


class PythonAgent(_Agent):
    """A function or class that runs in anek's process."""

    type: Annotated[Literal["python"], AnyCase]
    target: str = Field(description="file.py:name, with the file relative to the config.")


_TYPES: dict[str, type[Input]] = {
    "http": HttpAgent,
    "openai": OpenAIAgent,
    "a2a": A2AAgent,
    "websocket": WebSocketAgent,
    "python": PythonAgent,
    "model": ModelAgent,
}


def _read_agent(data: Any) -> Any:
    """Picks the model by `type`, so that mistakes are worded for that type alone."""
    if isinstance(data, Input):
        return data
    if not isinstance(data, dict):
        raise ValueError('should be "key: value" lines, such as "type: http" and "url: ..."')
    typed = next((value for key, value in data.items() if fold_name(key) == "type"), None)
    if not isinstance(typed, str):
        raise ValueError(f'needs a line such as "type: http". Choose from: {", ".join(_TYPES)}')
    if fold_name(typed) not in _TYPES:
        raise ValueError(f'has the unknown type "{typed}". {did_you_mean(typed, _TYPES)}')
    model = _TYPES[fold_name(typed)]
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


AgentConfig = Annotated[
    HttpAgent | OpenAIAgent | A2AAgent | WebSocketAgent | PythonAgent | ModelAgent,
    BeforeValidator(_read_agent),
]
