"""Turns --agent, the config and Python objects into drivers."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from anek.config.agents import AgentConfig, BaseAgent
from anek.config.settings import Settings
from anek.drivers.addresses import public_url
from anek.drivers.entry import AgentEntry
from anek.drivers.protocol import Driver
from anek.drivers.protocols.http import HttpAgent
from anek.drivers.protocols.websocket import WebSocketAgent
from anek.drivers.python.driver import PythonAgent, PythonDriver
from anek.drivers.python.target import name_of
from anek.errors import Problem, Problems, Refused, did_you_mean

if TYPE_CHECKING:
    from anek.llm.models import Models

_COPY = re.compile(r"#\d+$")
_URL_WITHOUT_SCHEME = re.compile(r"localhost\b|[\w.-]+(:\d+|\.\w+/)|[\w-]+(\.[\w-]+){2,}")


def choose_drivers(
    settings: Settings, models: "Models", objects: Sequence[object] = ()
) -> list[Driver]:
    """One driver for each agent of the run. It touches no network."""
    drivers: list[Driver] = []
    problems = Problems()
    given = settings.agent or ([] if objects else [_default_agent(settings)])
    for text in given:
        with problems.gather():
            entry, config = _look_up(text.strip(), settings)
            entry.name = _unique(entry.name, drivers)
            drivers.append(_build(entry, config, models))
            problems.extend(entry.problems)
    for target in objects:
        with problems.gather():
            name = _unique(name_of(target), drivers)
            drivers.append(PythonDriver(name, target, name_of(target), settings.timeout, settings))
    problems.refuse_if_any()
    return drivers


def _default_agent(settings: Settings) -> str:
    settings.require("default_agent_endpoint")
    if settings.default_agent_endpoint:
        return settings.default_agent_endpoint
    if len(settings.agents) == 1:
        return next(iter(settings.agents))
    if settings.agents:
        hint = f"Pass --agent with one of: {', '.join(settings.agents)}."
        raise Refused(Problem("the config has several agents, and none was chosen", hint))
    hint = (
        "Pass --agent URL, or set default_agent_endpoint in anek.config.yaml.\n"
        "`anek init --agent URL` works out the config for you."
    )
    raise Refused(Problem("no agent was given", hint))


def _look_up(text: str, settings: Settings) -> tuple[AgentEntry, AgentConfig]:
    # "bot#2" is how a run names an agent that it was given twice, and a rerun passes it back.
    bare = text if text in settings.agents else _COPY.sub("", text)
    alike = [key for key in settings.agents if key.casefold() == bare.casefold()]
    if bare in settings.agents or len(alike) == 1:
        key = bare if bare in settings.agents else alike[0]
        settings.require("agents", key)
        return AgentEntry(key + text[len(bare) :], settings, key), settings.agents[key]
    if "://" in bare:
        settings.require("headers")
        settings.secrets.add_url(bare)
        entry = AgentEntry(public_url(bare, settings.secrets) + text[len(bare) :], settings)
        if bare.lower().startswith("ws"):
            return entry, WebSocketAgent(type="websocket", url=bare, headers=settings.headers)
        return entry, HttpAgent(type="http", url=bare, headers=settings.headers)
    if re.fullmatch(r".+\.py:\w+", bare):
        return AgentEntry(text, settings), PythonAgent(type="python", target=bare)
    shown = public_url(f"http://{text}", settings.secrets)
    hint = "Give a URL that starts with http://, or name the agent under agents: in the config."
    if _URL_WITHOUT_SCHEME.match(shown.removeprefix("http://")):
        hint = f'Did you mean "{shown}"?'
    elif settings.agents:
        hint = did_you_mean(text, settings.agents)
    at = ("agent",) if settings.agent else ("default_agent_endpoint",)
    message = f'"{shown.removeprefix("http://")}" is neither a URL nor an agent in the config'
    raise Refused(settings.problem(at, message, hint))


def _unique(name: str, drivers: Sequence[Driver]) -> str:
    taken = {driver.agent.name for driver in drivers}
    copies = (f"{name}#{number}" for number in range(2, len(taken) + 3))
    return name if name not in taken else next(copy for copy in copies if copy not in taken)


def _build(entry: AgentEntry, config: AgentConfig, models: "Models") -> Driver:
    if isinstance(config, BaseAgent):
        return config.driver(entry)
    from anek.drivers.hosted.driver import HostedDriver

    return HostedDriver(entry, config, models)
