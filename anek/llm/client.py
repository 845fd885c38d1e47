"""A model in one role. It scrubs each request, counts the cost, and words each error."""

import json
from collections.abc import Callable
from dataclasses import replace
from time import perf_counter

from anek.errors import Refused, Unmeasured, shorten
from anek.llm.budget import Budget
from anek.llm.failures import CallFailed, Trouble
from anek.llm.prices import cost_of
from anek.llm.protocol import Completion, Request, Role, blame
from anek.llm.providers import BUILT_IN
from anek.llm.retries import FOR_GOOD, Caller
from anek.llm.routes import Route, public
from anek.llm.wire import Tokens
from anek.records import Spend, Usage
from anek.secrets import Secrets

# After this many calls in a row have used up their retries, the provider is down.
FAILURES_THAT_STOP_A_RUN = 20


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
        self._options = route.options
        self._secrets = secrets
        self._budget = budget
        self._connect = connect
        self._failed_in_a_row = 0

    async def complete(self, request: Request) -> Completion:
        try:
            caller = self._connect(self)
        except Refused as refusal:
            raise Unmeasured(blame(self.role), str(refusal), stops_run=True) from None
        started = perf_counter()
        request = self._as_sent(request)
        at_most = cost_of(self.route, _most_tokens(request)) or 0 if self._budget.is_limited else 0
        async with self._budget.holding(at_most):
            try:
                answer, seconds = await caller.call(request)
            except CallFailed as failure:
                if failure.cause is Trouble.TIMEOUT:
                    self._charge(None, at_most)
                raise self._unmeasured(failure, request, caller) from None
            except TimeoutError:
                # A provider bills for an answer that nobody waited for.
                self._charge(None, at_most)
                raise
            self._failed_in_a_row = 0
            usage = self._charge(answer.tokens, at_most)
        if self.route.provider is BUILT_IN["ollama"] and _was_cut_short(request, usage):
            message = (
                f"the {self.role} model {self.name} read only {usage.input_tokens:,} tokens of a "
                "longer prompt. Restart Ollama with a larger OLLAMA_CONTEXT_LENGTH."
            )
            raise Unmeasured(blame(self.role), message)
        waited_ms = max(0, perf_counter() - started - seconds) * 1000
        return Completion(answer.message, answer.stop, usage, waited_ms)

    def _as_sent(self, request: Request) -> Request:
        options = {**self._options, **request.options}
        limit = options.pop("max_completion_tokens", options.pop("max_tokens", request.max_tokens))
        request = replace(request, options=options, max_tokens=limit)
        if self.role == "agent":
            return request
        scrub = self._secrets.scrub
        messages = [replace(message, text=scrub(message.text)) for message in request.messages]
        system, schema = scrub(request.system), scrub(request.schema)
        return replace(request, system=system, messages=messages, schema=schema)

    def _charge(self, tokens: Tokens | None, at_most: float) -> Usage:
        usage = Usage()
        if tokens:
            cost = cost_of(self.route, tokens)
            usage = Usage(input_tokens=tokens.sent, output_tokens=tokens.made, cost_usd=cost)
        uncounted = at_most if usage.cost_usd is None else 0
        self._budget.charge(
            Spend(role=self.role, model=self.name, calls=1, uncounted_usd=uncounted, **vars(usage))
        )
        return usage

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
        stops = cause in FOR_GOOD or (cause is Trouble.UNREACHABLE and not caller.throttle.answers)
        if cause is not Trouble.REQUEST:
            self._failed_in_a_row += 1
            stops = stops or self._failed_in_a_row >= FAILURES_THAT_STOP_A_RUN
        elif named := [option for option in request.options if option in str(failure)]:
            hint, stops = f'Check the option "{named[0]}" in the config.', True
        said = shorten(" ".join(self._secrets.scrub(str(failure)).split()), 400).rstrip(".")
        message = f"the {self.role} model {self.name} {said}. {hint}".strip()
        return Unmeasured(blame(self.role), message, stops_run=stops)


def _was_cut_short(request: Request, usage: Usage) -> bool:
    """Ollama silently trims a prompt to its context, which leaves a count of just that size."""
    fills_a_context = any(0 <= 2**power - usage.input_tokens <= 1 for power in range(11, 19))
    characters = len(request.system) + sum(len(message.text) for message in request.messages)
    return fills_a_context and characters > 4 * usage.input_tokens


def _most_tokens(request: Request) -> Tokens:
    """Generous: a token is seldom under three characters, and JSON spells wide ones with six."""
    parts = [request.system, request.messages, request.schema, request.tools]
    return Tokens(len(json.dumps(parts, default=vars)) // 3 + 200, request.max_tokens)
