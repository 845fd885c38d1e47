"""`type: http`, and any plain URL."""

import re
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from anek.config.agents import SESSION_HEADER, Body, Method, Statuses
from anek.drivers.addresses import public_url, resolve
from anek.drivers.connection import Call
from anek.drivers.entry import AgentEntry
from anek.drivers.events import Event, read_event, what_came
from anek.drivers.faults import headers_that_came
from anek.drivers.field_names import is_set
from anek.drivers.paths import ReplyPath
from anek.drivers.reading import PathReader
from anek.drivers.remote import RemoteDriver
from anek.drivers.reply_builder import ReplyBuilder
from anek.drivers.templated import TemplatedAgent, TemplatedConversation, TemplatedEndpoint
from anek.drivers.templates import as_text, fill_body, fill_url, placeholders
from anek.errors import AgentFault
from anek.inputs.headers import merge_headers
from anek.inputs.validation import AnyCase, Input, TextList

_SENT = "sent."


class PollRequest(Input):
    """A request that is repeated, after the line was sent, until its answer holds the reply."""

    url: str = Field(description="A URL or a path, with {{sent.PATH}} from the line's answer.")
    method: Method = Field("GET", description="The HTTP method.")
    body: Body = Field(None, description="The JSON to send.")
    until: str = Field(description="The path that is set once the reply is whole.")
    equals: TextList = Field([], description="What that path then holds, if not just any value.")


class HttpAgent(TemplatedAgent):
    """JSON over HTTP, answered whole or as an SSE or NDJSON stream."""

    type: Annotated[Literal["http"], AnyCase]
    method: Method = Field("POST", description="The HTTP method.")
    form: dict[str, str] | None = Field(None, description="Form fields to send, in place of JSON.")
    session_header: str | None = Field(None, description=SESSION_HEADER)
    accept_statuses: Statuses = Field([], description="Statuses beyond 2xx that carry a reply.")

    poll: PollRequest | None = Field(None, description="Where to ask for a reply that comes later.")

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
        until = entry.path(self.poll.until if self.poll else None, "poll", "until")
        if self.poll:
            asked = [self.poll.url, self.poll.body]
            from_the_answer = {name for name in placeholders(asked) if name.startswith(_SENT)}
            entry.check_template(asked, endpoint.placeholders | from_the_answer, "poll")
        return RemoteDriver(endpoint, partial(HttpConversation, until))


class HttpConversation(TemplatedConversation[HttpAgent]):
    def __init__(self, until: ReplyPath | None, *rest: Any) -> None:
        super().__init__(*rest)
        self._until = until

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
        if config.poll:
            has_ended = await self._send_then_poll(make_call, config.poll, reader, reply)
        else:
            has_ended = await self.read(make_call, reply, reader.take)
        if layout.marks_its_end and not has_ended and not reply.has_failed:
            raise AgentFault("the stream broke off before its end (end_event, end_path)")
        if not has_ended:
            reader.require_an_end()
        if config.session_header:
            self._keep_session_from(config.session_header)
        self.finish(reader, reply)

    async def _send_then_poll(
        self, send: Callable[[], Call], poll: PollRequest, reader: PathReader, reply: ReplyBuilder
    ) -> bool:
        await self.read(send, reply, lambda _: True)
        if self.config.session_header:
            self._keep_session_from(self.config.session_header)
        sent = reply.events[-1] if reply.events else read_event("", streamed=False)
        reader.take_receipt(sent)
        if reply.has_failed:
            return True
        self.keep_session(reader)
        call = self._poll_call(poll, sent)
        self.watch.stall_hint = lambda: (
            f'"{poll.until}" never said that the reply was whole (poll.until, poll.equals). '
            + what_came(reply.events[-1:], self.secrets)
        )

        def take(event: Event) -> bool:
            if event.streamed:  # The request that was to be repeated gives the reply as a stream.
                return reader.take(event)
            found = self._until.items(event.data) if self._until else []
            spelled = {as_text(value).lower() for value in found}
            if spelled & set(map(str.lower, poll.equals)) if poll.equals else is_set(found):
                return reader.take(event)
            reader.take_receipt(event)
            return reply.has_failed

        has_ended = False

        async def is_over() -> bool:
            nonlocal has_ended
            reply.events.clear()
            has_ended = await self.read(call, reply, take)
            return has_ended or any(event.streamed for event in reply.events)

        await self.poll(is_over)
        return has_ended

    def _poll_call(self, poll: PollRequest, sent: Event) -> Call:
        values = dict(self.values)
        for name in placeholders([poll.url, poll.body]) - values.keys():
            values[name] = ReplyPath(name.removeprefix(_SENT)).word(sent.data)
            if values[name] is None:
                came = what_came([sent], self.secrets)
                raise AgentFault(f"the answer to the line has nothing for {{{{{name}}}}}. {came}")
        # A placeholder alone is a whole address, so it is not escaped.
        is_address = re.fullmatch(r"\{\{[^{}]*\}\}", poll.url)
        url = str(fill_body(poll.url, values)) if is_address else fill_url(poll.url, values)
        url = resolve(self.call().url, url)
        if is_address and not self.trusts(url):
            shown = public_url(url, self.secrets)
            raise AgentFault(f"the agent says to poll {shown}, which is on another origin")
        return Call(poll.method, url, body=fill_body(poll.body, values))

    def _keep_session_from(self, header: str) -> None:
        came = self.connection.last_headers
        self.session_id = came.get(header) or self.session_id
        if self.session_id is None:
            self._lost_session = AgentFault(
                f'the agent issued no id in session_header "{header}", so the conversation '
                f"cannot go on. {headers_that_came(came)}"
            )
