"""Sets a hosted agent up: its model, its prompt and its tools."""

from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.util import find_spec
from typing import Any

from anek.config.hosted import ModelAgent
from anek.config.settings import Settings
from anek.drivers.hosted.session import HostedSession
from anek.drivers.hosted.tools import Tool, load_tools
from anek.drivers.protocol import Ability, Session
from anek.errors import Problem, Problems, Refused, Unmeasured
from anek.inputs.text import read_text
from anek.llm.models import Models
from anek.llm.protocol import Request
from anek.llm.readiness import unfit_options
from anek.records import Agent

_LACKS: dict[Ability, str] = {
    "first_token": "An agent of type model does not stream. Check the response time instead.",
    "raw": "An agent of type model has only text and tool calls. Check those instead.",
    "headers": "An agent of type model takes none. Its provider does, under providers:.",
    "fields": "An agent of type model takes none for one scenario. Set them in its options.",
    "health": "An agent of type model runs inside anek and has no address. Remove this step.",
}


class HostedDriver:
    def __init__(self, name: str, config: ModelAgent, settings: Settings, models: Models) -> None:
        self._config = config
        self._settings = settings
        self._models = models
        self._at = ("agents", name)
        self._system = config.system or ""
        self._python_tools: list[Tool] = []
        self._tools: dict[str, Tool] = {}
        self._not_started: Unmeasured | None = None
        problems = Problems()
        with problems.gather():
            self._model = models.model("agent", config.model, at=(*self._at, "model"))
            self._check_model()
        if config.system_file:
            with problems.gather():
                self._system = read_text(settings.base / config.system_file)
        for target in config.tools:
            with problems.gather():
                self._python_tools += self._load(target)
        if clash := _first_clash(self._python_tools):
            problems.append(self._problem("tools", clash, 'Rename one: @anek.tool(name="...").'))
        if config.mcp_servers and not find_spec("mcp"):
            hint = 'Install it: pip install "mcp>=2.4,<3"'
            problems.append(self._problem("mcp_servers", "MCP servers need the mcp package", hint))
        problems.refuse_if_any()
        self.agent = Agent(name=name, type="model", target=models.route(self._model).spec)

    def lacks(self, ability: Ability) -> str | None:
        return _LACKS.get(ability)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._models.prepare(self._model)
        async with AsyncExitStack() as stack:
            try:
                tools = self._python_tools + await self._connect_servers(stack)
                if clash := _first_clash(tools):
                    raise Unmeasured("setup", clash, stops_run=True)
                self._tools = {tool.spec.name: tool for tool in tools}
            except Unmeasured as fault:
                self._not_started = fault
            yield

    @asynccontextmanager
    async def session(
        self, headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> AsyncIterator[Session]:
        if self._not_started:
            raise Unmeasured("setup", str(self._not_started), stops_run=True)
        config, settings = self._config, self._settings
        specs = [tool.spec for tool in self._tools.values()]
        options = (
            {"max_tokens": config.max_tokens} if "max_tokens" in config.model_fields_set else {}
        )
        options |= config.options
        request = Request(self._system, (), config.max_tokens, tools=specs, options=options)
        timeout = config.timeout or settings.timeout
        session = HostedSession(
            config, self._model, request, self._tools, timeout, settings.secrets
        )
        yield session
        session.finish()

    async def check_health(self, url: str) -> None:
        raise Unmeasured("setup", _LACKS["health"])

    async def _connect_servers(self, stack: AsyncExitStack) -> list[Tool]:
        tools = []
        for name, server in self._config.mcp_servers.items():
            from anek.drivers.hosted.mcp_tools import connected

            tools += await stack.enter_async_context(connected(name, server, self._settings))
        return tools

    def _check_model(self) -> None:
        route = self._models.route(self._model)
        problems = Problems(filter(None, [self._models.unavailable(self._model)]))
        if unfit := unfit_options(route, self._config.options):
            problems.append(self._problem("options", f"{route.spec} {unfit[0]}", unfit[1]))
        problems.refuse_if_any()

    def _load(self, target: str) -> list[Tool]:
        try:
            return load_tools(target, self._settings.base)
        except Refused as refusal:
            placed = (
                problem if problem.path else self._problem("tools", problem.message, problem.hint)
                for problem in refusal.problems
            )
            raise Refused(*placed) from None

    def _problem(self, key: str, message: str, hint: str | None) -> Problem:
        return self._settings.problem((*self._at, key), message, hint)


def _first_clash(tools: Iterable[Tool]) -> str | None:
    seen: dict[str, Tool] = {}
    for tool in tools:
        if (first := seen.setdefault(tool.spec.name, tool)) is not tool:
            return f'two tools are called "{tool.spec.name}": in {first.origin} and {tool.origin}'
    return None
