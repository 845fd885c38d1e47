"""A model in one role. It scrubs each request, counts the cost, and words each error."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from time import perf_counter
from urllib.parse import parse_qsl, urlsplit

from anek.errors import Refused, Unmeasured, shorten
from anek.llm.billing import Bill
from anek.llm.budget import Budget
from anek.llm.failures import CallFailed, Trouble
from anek.llm.ollama import was_cut_short
from anek.llm.protocol import Completion, Request, Role, blame
from anek.llm.providers import BUILT_IN, TOKEN_LIMITS
from anek.llm.retries import FOR_GOOD, Caller
from anek.llm.routes import Route, public
from anek.records import total_usage
from anek.secrets import Secrets

# After this many calls fail in a row, the provider is down or refuses every request.
FAILURES_THAT_STOP_A_RUN = 20
# A flagged or overlong prompt says little of the next, and nothing once any call was answered.
_WEIGHT_OF_A_REFUSED_PROMPT = 0.5
# A gateway may choose the model by a header or in the query.
_ROUTING = re.compile(r"(?i)model|provider|deployment|config|route|target")


class ModelClient:
    def __init__(
        self,
        role: Role,
        route: Route,
        *,
        secrets: Secrets,
        budget: Budget,
        connect: Callable[["ModelClient"], Caller],
    ) -> None:
        self.role: Role = role
        self.route = route
        self.name = secrets.scrub(route.name)
        # Not a part of `name`, since reports show that and an address may be private.
        self.identity = f"{route.name} at {public(route.url) if route.url else route.config.region}"
        sent = [*route.config.headers.items(), *parse_qsl(urlsplit(route.url or "").query)]
        routing = [f"{k}: {v}" for k, v in sent if _ROUTING.search(k)]
        self.identity += "".join(f", {header}" for header in sorted(secrets.scrub(routing)))
        self._options = route.options
        self._secrets = secrets
        self._budget = budget
        self._connect = connect
        self._failed_in_a_row = 0.0

    async def complete(self, request: Request) -> Completion:
        try:
            caller = self._connect(self)
        except Refused as refusal:
            raise Unmeasured(blame(self.role), str(refusal), stops_run=True) from None
        started = perf_counter()
        request = self._as_sent(request)
        bill = Bill(self._budget, self.route, request, self.role, self.name)

        async def count_tokens(padded: Request) -> int:
            await caller.call(padded, bill)
            return bill.attempts[-1].input_tokens

        try:
            answer, seconds = await caller.call(request, bill)
            read = bill.attempts[-1].input_tokens
            is_ollama = self.route.provider is BUILT_IN["ollama"]
            if is_ollama and await was_cut_short(request, read, count_tokens):
                raise CallFailed(
                    Trouble.CONTENT,
                    f"read only {read:,} tokens of a longer prompt. "
                    "Restart Ollama with a larger OLLAMA_CONTEXT_LENGTH",
                )
        except CallFailed as failure:
            raise self._unmeasured(failure, request, caller) from None
        self._failed_in_a_row = 0
        waited_ms = max(0, perf_counter() - started - seconds) * 1000
        usage = total_usage(bill.attempts)
        return Completion(answer.message, answer.stop, usage, answer.other_parts, waited_ms)

    def _as_sent(self, request: Request) -> Request:
        options = {**self._options, **request.options}
        limit = request.max_tokens
        for name in TOKEN_LIMITS:
            limit = options.pop(name, limit)
        request = replace(request, options=options, max_tokens=limit)
        if self.role == "agent":
            return request
        scrub = self._secrets.scrub
        messages = [replace(message, text=scrub(message.text)) for message in request.messages]
        # As one text, a schema is searched in a fraction of the time.
        written = json.dumps(request.schema)
        schema = request.schema if scrub(written) == written else scrub(request.schema)
        return replace(request, system=scrub(request.system), messages=messages, schema=schema)

    def _unmeasured(self, failure: CallFailed, request: Request, caller: Caller) -> Unmeasured:
        route, cause = self.route, failure.cause
        address = route.provider.url_variable or "its base URL"
        hint = {
            Trouble.KEY: f"{'Check' if route.key else 'Set'} {route.key_setting}.",
            Trouble.MODEL: f"Check {route.setting}, and {address} if you set it.",
            Trouble.ADDRESS: f"Check {address}.",
            Trouble.UNREACHABLE: f"Check {route.setting}, and that the server is running.",
            Trouble.CREDIT: "Check the account's credit and limits.",
            Trouble.GIVEN_UP: "Check the account's rate limits.",
            Trouble.TIMEOUT: "A slow server needs a longer timeout under providers: in the config.",
        }.get(cause, "")
        if "anthropic-workspace-id" in str(failure):
            hint = "Set ANTHROPIC_WORKSPACE_ID to the id of a workspace."
        stops = cause in FOR_GOOD or (cause is Trouble.UNREACHABLE and not caller.throttle.answers)
        named = [option for option in request.options if option in str(failure)]
        if cause is Trouble.REQUEST and named:
            hint, stops = f'Check the option "{named[0]}" in the config.', True
        if cause is not Trouble.CONTENT:
            self._failed_in_a_row += 1
        elif not caller.throttle.answers:
            self._failed_in_a_row += _WEIGHT_OF_A_REFUSED_PROMPT
        if not stops and self._failed_in_a_row >= FAILURES_THAT_STOP_A_RUN:
            hint, stops = f"Call after call has failed, so the run stops. {hint}", True
            caller.give_up(failure)
        said = shorten(" ".join(self._secrets.scrub(str(failure)).split()), 400).rstrip(".")
        message = f"the {self.role} model {self.name} {said}. {hint}".strip()
        return Unmeasured(blame(self.role), message, stops_run=stops)
