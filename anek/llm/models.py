"""The models of one run. Choosing one imports no SDK and touches no network."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from anek.config.settings import Settings
from anek.errors import Problem, Refused
from anek.llm.budget import Budget
from anek.llm.client import ModelClient
from anek.llm.prices import cost_of
from anek.llm.protocol import Model, Role
from anek.llm.providers import BUILT_IN, BY_URL, DEFAULT_MODELS, variable
from anek.llm.readiness import obstacle, unknown_price
from anek.llm.retries import Caller
from anek.llm.routes import Route, find_route
from anek.llm.throttle import Throttle
from anek.llm.wire import Tokens, Wire
from anek.net.proxies import Proxies
from anek.records import Spend

# Local servers are given keys such as "none" and "ollama", which are also ordinary words.
_SHORTEST_REAL_KEY = 8


class Models:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._budget = Budget(settings.max_cost)
        self._models: dict[tuple[Role, str], ModelClient] = {}
        self._callers: dict[str, Caller] = {}
        self._throttles: dict[str, Throttle] = {}
        keys = [name for known in (*BUILT_IN.values(), BY_URL) for name in known.key_variables]
        for name in (*keys, "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
            if len(key := variable(name) or "") >= _SHORTEST_REAL_KEY:
                settings.secrets.add(key)
        for known in BUILT_IN.values():
            settings.secrets.add_url(variable(known.url_variable) or "")

    def model(self, role: Role, spec: str | None = None, *, at: tuple[str, ...] = ()) -> Model:
        """The role's own setting, else `model`, else Claude. `at` is where a spec was written."""
        if not spec:
            settings = self._settings
            own = {"voice": settings.voice_model, "judge": settings.judge_model}.get(role)
            spec = own or settings.model or DEFAULT_MODELS[role]
            at = ("model",) if role == "agent" or (settings.model and not own) else ()
        if (role, spec) not in self._models:
            self._models[role, spec] = ModelClient(
                role,
                find_route(self._settings, spec, at or (f"{role}_model",)),
                secrets=self._settings.secrets,
                budget=self._budget,
                connect=self._connect,
            )
        return self._models[role, spec]

    def route(self, model: Model) -> Route:
        return next(known.route for known in self._models.values() if known is model)

    def unavailable(self, model: Model) -> Problem | None:
        """Why the model cannot be called, and which setting mends that."""
        route = self.route(model)
        if problem := obstacle(self._settings, route, model.role) or self._key_in_doubt(route):
            return problem
        if self._budget.is_limited and cost_of(route, Tokens(1, 1)) is None:
            return unknown_price(route, model.role)
        return None

    async def prepare(self, model: Model) -> None:
        """Does the slow imports now, so that none lands in an agent's latency. Raises Refused."""
        with self._setting_up(model):
            await self._connect(model).wire.warm_up()

    def track_spend(self, earlier: Iterable[Spend], save: Callable[[Spend], None]) -> None:
        """Counts `earlier` toward --max-cost, and has `save` called for each call from now on."""
        for spend in earlier:
            self._budget.deduct(spend)
        self._budget.on_charge = save

    async def aclose(self) -> None:
        self._throttles.clear()
        while self._callers:
            await self._callers.popitem()[1].wire.aclose()

    def _connect(self, model: Model) -> Caller:
        route = self.route(model)
        if route.spec not in self._callers:
            if problem := self.unavailable(model):
                raise Refused(problem)
            cost_of(route, Tokens(1, 1))  # Loads the price list.
            throttle = self._throttles.setdefault(
                route.provider_name, Throttle(route.config.concurrency, route.config.timeout)
            )
            with self._setting_up(model):
                wire = _open_wire(route, Proxies(self._settings.secrets))
            self._callers[route.spec] = Caller(route, wire, throttle)
        return self._callers[route.spec]

    @contextmanager
    def _setting_up(self, model: Model) -> Iterator[None]:
        try:
            yield
        except Refused:
            raise
        except Exception as error:
            # A cloud SDK with no credentials or region, or a bad proxy.
            message = f"the {model.role} model {model.name} cannot be set up: {error}"
            hint = {
                "bedrock": "Set AWS credentials, and AWS_REGION or providers.bedrock.region.",
                "vertex": "Set GOOGLE_APPLICATION_CREDENTIALS, and providers.vertex.project.",
            }.get(self.route(model).provider.api, "Check the proxy variables.")
            raise Refused(Problem(self._settings.secrets.scrub(message), hint)) from None

    def _key_in_doubt(self, route: Route) -> Problem | None:
        routes = [model.route for model in self._models.values()]
        hosts = {urlsplit(r.provider_name)[:2] for r in routes if r.provider is BY_URL}
        if route.provider is not BY_URL or not route.key or len(hosts) == 1:
            return None
        message = f"{route.key_setting} is set, but the models are on {len(hosts)} servers"
        return Problem(message, "Name each server, with its own api_key, under providers:.")


def _open_wire(route: Route, proxies: Proxies) -> Wire:
    if route.provider.api == "openai":
        from anek.llm.openai_wire import OpenAIWire

        return OpenAIWire(route, proxies)
    from anek.llm.claude_wire import ClaudeWire

    return ClaudeWire(route, proxies)
