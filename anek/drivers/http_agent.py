"""`type: http`, and any plain URL."""

from collections.abc import Mapping
from typing import Any

from anek.config.agents import HttpAgent
from anek.drivers.call import Call
from anek.drivers.entry import Entry
from anek.drivers.faults import headers_that_came
from anek.drivers.reading import Reader
from anek.drivers.templated import TemplatedConversation, TemplatedDriver
from anek.drivers.timing import Stopwatch
from anek.errors import AgentFault
from anek.records import Reply


class HttpDriver(TemplatedDriver):
    def __init__(self, entry: Entry, config: HttpAgent) -> None:
        super().__init__(entry, config, "http", config.body if config.form is None else config.form)
        self.config = config
        if config.method == "GET" and self.body is not None:
            hint = 'Put the line in the URL, as in "?q={{message}}", and give no body.'
            entry.complain(["method"], "a GET request has no body", hint)

    def new_conversation(
        self, headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> "HttpConversation":
        return HttpConversation(self, headers, fields)


class HttpConversation(TemplatedConversation):
    driver: HttpDriver

    async def exchange(self, message: str, watch: Stopwatch) -> Reply:
        config, shape = self.driver.config, self.driver.shape
        body = self.body_for(message)
        as_form = config.form is not None
        call = Call(
            config.method, self.url(), self.headers(), body, as_form, config.accept_statuses
        )
        reader = Reader(shape, watch, self.secrets)
        await self.connection.exchange(call, watch, reader.take)
        if shape.marks_its_end and not reader.ended:
            raise AgentFault("the stream broke off before its end (end_event, end_path)")
        if config.session_header:
            self._keep_session_from(config.session_header)
        return self.reply_from(reader)

    def _keep_session_from(self, header: str) -> None:
        came = self.connection.last_headers
        self.values["session_id"] = came.get(header) or self.values["session_id"]
        if self.values["session_id"] is None:
            self._lost_session = AgentFault(
                f'the agent issued no id in session_header "{header}", so the conversation '
                f"cannot go on. {headers_that_came(came)}"
            )
