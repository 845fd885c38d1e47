"""`type: http`, and any plain URL."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from anek.config.agents import SESSION_HEADER, Method, Statuses
from anek.drivers.connection import Call
from anek.drivers.entry import AgentEntry
from anek.drivers.faults import headers_that_came
from anek.drivers.reading import PathReader
from anek.drivers.remote import RemoteDriver
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.templated import TemplatedAgent, TemplatedConversation, TemplatedEndpoint
from anek.errors import AgentFault
from anek.inputs.headers import merge_headers
from anek.inputs.validation import AnyCase


class HttpAgent(TemplatedAgent):
    """JSON over HTTP, answered whole or as an SSE or NDJSON stream."""

    type: Annotated[Literal["http"], AnyCase]
    method: Method = Field("POST", description="The HTTP method.")
    form: dict[str, str] | None = Field(None, description="Form fields to send, in place of JSON.")
    session_header: str | None = Field(None, description=SESSION_HEADER)
    accept_statuses: Statuses = Field([], description="Statuses beyond 2xx that carry a reply.")

    @model_validator(mode="after")
    def _has_one_body(self) -> Self:
        if self.form is not None and (self.body is not None or self.message_field):
            raise ValueError('takes "form" in place of "body" and "message_field"')
        return self

    def driver(self, entry: AgentEntry) -> "RemoteDriver[HttpConversation]":
        endpoint = TemplatedEndpoint(entry, self, self.body if self.form is None else self.form)
        if self.session_header:
            endpoint.is_given_sessions = True
            returned = {self.session_header: "{{session_id}}"}
            entry.check_headers(returned, endpoint.placeholders, "session_header")
            endpoint.headers = merge_headers(returned, endpoint.headers)
        if self.method == "GET" and endpoint.body is not None:
            hint = 'Put the line in the URL, as in "?q={{message}}", and give no body.'
            entry.complain(["method"], "a GET request has no body", hint)
        return RemoteDriver(endpoint, HttpConversation)


class HttpConversation(TemplatedConversation[HttpAgent]):
    async def exchange(self, line: str, reply: ReplyBuilder) -> None:
        config, layout = self.config, self.endpoint.layout

        def make_call() -> Call:
            return self.call(
                body=self.body_for(line),
                method=config.method,
                as_form=config.form is not None,
                accept_statuses=config.accept_statuses,
            )

        reader = PathReader(layout, reply)
        has_ended = await self.read(make_call, reply, reader.take)
        if layout.marks_its_end and not has_ended and not reply.has_failed:
            raise AgentFault("the stream broke off before its end (end_event, end_path)")
        if config.session_header:
            self._keep_session_from(config.session_header)
        self.finish(reader, reply)

    def _keep_session_from(self, header: str) -> None:
        came = self.connection.last_headers
        self.session_id = came.get(header) or self.session_id
        if self.session_id is None:
            self._lost_session = AgentFault(
                f'the agent issued no id in session_header "{header}", so the conversation '
                f"cannot go on. {headers_that_came(came)}"
            )
