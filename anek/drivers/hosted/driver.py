"""Sets a hosted agent up: its model, its prompt and its tools."""

from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.util import find_spec
from typing import Any

from anek.config.hosted import ModelAgent
from anek.drivers.entry import AgentEntry
from anek.drivers.hosted.session import HostedSession
from anek.drivers.hosted.tools import Tool, load_tools
from anek.drivers.protocol import Ability, Session
from anek.errors import Refused, Unmeasured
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
    "greeting": "An agent of type model never speaks first. Start with a line of the user.",
    "handoff": "An agent of type model hands off only through a tool. Check that tool instead.",
    "health": "An agent of type model runs inside anek and has no address. Remove this step.",
}


class HostedDriver:
    def __init__(self, entry: AgentEntry, config: ModelAgent, models: Models) -> None:
        self._config, self._models = config, models
        self._base, self._secrets = entry.settings.base, entry.settings.secrets
        self._timeout = entry.choose("timeout", config.timeout)
        self._model = models.model("agent", config.model, at=("agents", entry.key or "", "model"))
        route = models.route(self._model)
        self.agent = Agent(name=entry.name, type="model", target=route.spec)
        entry.problems.extend(filter(None, [models.unavailable(self._model)]))
        if unfit := unfit_options(route, config.options):
            entry.complain(["options"], f"{route.spec} {unfit[0]}", unfit[1])
        self._system = config.system or ""
        if config.system_file:
            with entry.problems.gather():
                self._system = read_text(self._base / config.system_file)
        self._python_tools = [tool for file in config.tools for tool in _load(file, entry)]
        if clash := _first_clash(self._python_tools):
            entry.complain(["tools"], clash, 'Rename one: @anek.tool(name="...").')
        if config.mcp_servers and not find_spec("mcp"):
            hint = 'Install it: pip install "mcp>=2.4,<3"'
            entry.complain(["mcp_servers"], "MCP servers need the mcp package", hint)
        self._tools: dict[str, Tool] = {}
        self._not_started: str | None = None

    def lacks(self, ability: Ability) -> str | None:
        return _LACKS.get(ability)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await self._models.prepare(self._model)
        async with AsyncExitStack() as stack:
            tools = list(self._python_tools)
            try:
                for name, server in self._config.mcp_servers.items():
                    from anek.drivers.hosted.mcp_tools import connected

                    link = connected(name, server, self._base, self._secrets)
                    tools += await stack.enter_async_context(link)
                self._not_started = _first_clash(tools)
            except Unmeasured as fault:
                self._not_started = str(fault)
            self._tools = {tool.spec.name: tool for tool in tools}
            yield

    @asynccontextmanager
    async def session(
        self, headers: Mapping[str, str], fields: Mapping[str, Any]
    ) -> AsyncIterator[Session]:
        if self._not_started:
            raise Unmeasured("setup", self._not_started, stops_run=True)
        config = self._config
        specs = [tool.spec for tool in self._tools.values()]
        # A limit of the agent's own beats one among its provider's options.
        options = config.model_dump(include={"max_tokens"}, exclude_unset=True) | config.options
        request = Request(self._system, (), config.max_tokens, tools=specs, options=options)
        session = HostedSession(
            config, self._model, request, self._tools, self._timeout, self._secrets
        )
        yield session
        session.finish()

    async def check_health(self, url: str) -> None:
        raise Unmeasured("setup", _LACKS["health"])


def _load(target: str, entry: AgentEntry) -> list[Tool]:
    try:
        return load_tools(target, entry.settings.base)
    except Refused as refusal:
        for problem in refusal.problems:
            if problem.path:
                entry.problems.append(problem)
            else:
                entry.complain(["tools"], problem.message, problem.hint)
        return []


def _first_clash(tools: Iterable[Tool]) -> str | None:
    seen: dict[str, Tool] = {}
    for tool in tools:
        if (first := seen.setdefault(tool.spec.name, tool)) is not tool:
            return f'two tools are called "{tool.spec.name}": in {first.origin} and {tool.origin}'
    return None
