"""Charges each attempt of one model call to the run's budget, whether or not it was of use."""

import json
from contextlib import AbstractAsyncContextManager

from anek.llm.budget import Budget
from anek.llm.prices import cost_of
from anek.llm.protocol import Request
from anek.llm.routes import Route
from anek.llm.wire import Tokens, tier_in
from anek.records import Spend, Usage


class Bill:
    def __init__(
        self, budget: Budget, route: Route, request: Request, role: str, name: str
    ) -> None:
        self.attempts: list[Usage] = []
        self._budget, self._route, self._role, self._name = budget, route, role, name
        self._at_most = (cost_of(route, _most_tokens(request)) or 0) if budget.is_limited else 0

    def holding(self) -> AbstractAsyncContextManager[None]:
        return self._budget.holding(self._at_most)

    def charge(self, tokens: Tokens | None) -> None:
        """With no count, as after a timeout, the attempt counts at its dearest."""
        usage = Usage()
        if tokens:
            cost = cost_of(self._route, tokens)
            usage = Usage(input_tokens=tokens.sent, output_tokens=tokens.made, cost_usd=cost)
        self.attempts.append(usage)
        uncounted = self._at_most if usage.cost_usd is None else 0
        spend = Spend(
            role=self._role, model=self._name, calls=1, uncounted_usd=uncounted, **vars(usage)
        )
        self._budget.charge(spend)


def _most_tokens(request: Request) -> Tokens:
    """Generous: a token is seldom under three characters, and JSON spells wide ones with six."""
    parts = [request.system, request.messages, request.schema, request.tools]
    sent = len(json.dumps(parts, default=vars)) // 3 + 200
    return Tokens(sent, request.max_tokens, tier=tier_in(request.options))
