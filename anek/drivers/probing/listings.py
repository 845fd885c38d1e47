"""Recognises servers by the routes that list their apps, graphs, agents or models."""

import re
from collections.abc import AsyncIterator, Sequence
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlsplit

from anek.drivers.addresses import public_url, same_origin, under
from anek.drivers.events import excerpt
from anek.drivers.paths import ReplyPath
from anek.drivers.probing.server import LikelyEntry, UnknownServer, path_of, with_path
from anek.drivers.protocols.a2a import card_urls
from anek.drivers.protocols.a2a_wire import choose_interface, is_card
from anek.drivers.protocols.gradio import find_chats
from anek.drivers.protocols.rasa import WEBHOOK
from anek.errors import AgentFault, Problem, Refused

# The routes of these servers that a user may give in place of the base. A group is an id.
_OWN_ROUTE = re.compile(
    r"/(?:run|run_sse|list-apps|dev-ui|docs|apps/([^/]+)(?:/users/.*)?"
    r"|(?:agents|teams)(?:/([^/]+)(?:/runs)?)?"
    r"|threads(?:/.*)?|runs(?:/stream|/wait)?|assistants(?:/search|/([^/]+))?"
    r"|(?:gradio_api/)?(?:call/(?:v2/)?([^/]+)|queue/join)|gradio_api)$"
)
# Each protocol's name, and the route that takes an id, where that is not the plural of its key.
_LISTERS = {
    "adk": ("Google ADK", ""),
    "agno": ("Agno AgentOS", ""),
    "gradio": ("Gradio", "call"),
    "langgraph": ("LangGraph", ""),
}
_GRADIO_LOGIN = (
    'Give an entry of "type: gradio" a setup request to its /login, '
    "with username and password under form."
)
_OPENAI_ROUTE = re.compile(r"/(?:responses|chat/completions)$")
_NO_CHAT_MODEL = re.compile("embed|rerank|whisper|tts|moderation|dall-e", re.IGNORECASE)


async def by_route(server: UnknownServer, url: str) -> AsyncIterator[LikelyEntry]:
    """For a URL whose path is that of a known protocol."""
    path = path_of(url)
    if found := re.match(r"(.*/directline)(/conversations.*|/tokens/.*)?$", path):
        yield direct_line(with_path(url, found[1]))
    elif re.search(r"/webhooks/\w+/webhook$", path):
        yield rasa(url)
    elif _OPENAI_ROUTE.search(path) or path.endswith("/v1"):
        async for candidate in by_models(server, url):
            yield candidate
    elif path.endswith(".json") and (card := await by_card(server, url)):
        yield card
    elif found := _OWN_ROUTE.search(path):
        base, named = with_path(url, path[: found.start()]), "".join(found.groups(""))
        if found[0] == "/dev-ui":
            base, named = (
                base.partition("?")[0],
                "".join(parse_qs(urlsplit(url).query).get("app", "")),
            )
        if listed := await by_listing(server, base, unquote(named)):
            yield listed


async def by_listing(server: UnknownServer, base: str, named: str = "") -> LikelyEntry | None:
    """Refused if the server is of a known kind, and has no such chat."""

    def refuse(why: str, hint: str = "") -> Refused:
        return Refused(Problem(server.secrets.scrub(why), f"Nothing was written. {hint}".strip()))

    def choosing(kind: str, key: str, names: Sequence[str]) -> LikelyEntry:
        protocol, route = _LISTERS[kind]
        listed = excerpt(", ".join(names), server.secrets, 2000)
        if named and named not in names:
            raise refuse(f'the {protocol} server has no {key} "{named}"', f"Choose from: {listed}")
        chosen = [named] if named else names
        entry = LikelyEntry(base, {"type": kind, key: chosen[0]}, protocol)
        entry.unknown = _which(key, chosen, server)
        if len(names) > 1:
            url = public_url(under(base, f"{route or f'{key}s'}/NAME"), server.secrets)
            entry.how_to_choose = f"That was {chosen[0]}. For another of {listed}, give {url}"
        return entry

    page = await server.look(under(base, "config"))
    if chats := list(find_chats(page.data)):
        if len(chats) > 1:
            return choosing("gradio", "api_name", chats)
        return LikelyEntry(base, {"type": "gradio"}, "Gradio")
    if page.status == 401 and "auth_message" in page.text:
        raise refuse("the Gradio app wants a login", _GRADIO_LOGIN)
    match page.data:
        case {"components": _, "dependencies": _}:
            hint = 'Call it with gradio_client from an agent of "type: python".'
            raise refuse("the Gradio app has no ChatInterface", hint)
        case {"os_id": _}:
            agents, teams = (_texts(f"{key}.id", page.data) for key in ("agents", "teams"))
            if agents and named not in teams:
                candidate = choosing("agno", "agent", agents)
                if teams and not named:
                    listed = excerpt(", ".join(teams), server.secrets)
                    candidate.unknown.append(f"Whether to test a team (team, not agent): {listed}")
                return candidate
            if teams:
                return choosing("agno", "team", teams)
            raise refuse("the Agno AgentOS lists no agent and no team")
    match (await server.look(under(base, "list-apps"))).data:
        case [str(), *_] as apps:
            return choosing("adk", "app", [str(app) for app in apps])
    match (await server.look(under(base, "info"))).data:
        case {"flags": {"assistants": _}}:
            if graphs := await _chat_graphs(server, base, named):
                return choosing("langgraph", "assistant", graphs)
            hint = server.lockout() or ""
            raise refuse('the LangGraph server lists no graph that takes "messages"', hint)
    if (await server.look(base)).text.startswith("Hello from Rasa"):
        return rasa(under(base, WEBHOOK))
    return await by_card(server, base)


async def _chat_graphs(server: UnknownServer, base: str, named: str) -> list[str]:
    """A graph that takes no messages, such as an indexer, should not be started by a greeting."""
    assistants = (await server.look(under(base, "assistants/search"), {"limit": 100})).data
    ids = _texts("assistant_id", assistants)
    if named in ids:
        return [named]
    graphs = []
    for graph, own_id in dict(zip(_texts("graph_id", assistants), ids, strict=False)).items():
        schemas = await server.look(under(base, f"assistants/{quote(own_id, safe='')}/schemas"))
        match schemas.data:
            case {"input_schema": {"properties": dict(keys)}} | {
                "state_schema": {"properties": dict(keys)}
            } if "messages" not in keys:
                continue
        graphs.append(graph)
    return sorted(graphs)


async def by_card(server: UnknownServer, url: str) -> LikelyEntry | None:
    for card_url in card_urls(url):
        if not is_card(card := (await server.look(card_url)).data):
            continue
        try:
            interface = choose_interface(card)
        except AgentFault as fault:
            server.said.append(f"It has an A2A agent card, but {fault}")
            return None
        candidate = LikelyEntry(
            url, {"type": "a2a"}, f"A2A {'0.3' if interface.is_legacy else '1.0'}"
        )
        if "://" in interface.url and not same_origin(interface.url, url):
            # A card often names the address inside its container, so try its path on this host.
            candidate.config["endpoint"] = urlsplit(interface.url).path or "/"
            shown = public_url(interface.url, server.secrets)
            candidate.unknown.append(
                f"Whether to use {shown}, where its card points. That is another origin, so it was "
                "sent nothing, and endpoint is set to the same path on this one."
            )
        return candidate
    return None


async def by_models(server: UnknownServer, url: str) -> AsyncIterator[LikelyEntry]:
    """Responses comes first, since only it shows the tools that the server runs."""
    route = _OPENAI_ROUTE.search(path := path_of(url))
    base = with_path(url, path[: route.start()] if route else path or "/v1")
    listed = _texts("data.id", (await server.look(under(base, "models"))).data)
    if not (listed or route or path.endswith("/v1")):
        return
    models = [name for name in listed if not _NO_CHAT_MODEL.search(name)]
    named, unknown = {"model": models[0]} if models else {}, _which("model", models, server)
    if not route:
        has_responses = (await server.look(under(base, "responses"), {})).status in (400, 422)
    if route[0] == "/responses" if route else has_responses:
        yield LikelyEntry(url, {"type": "responses", **named}, "OpenAI Responses", [*unknown])
    if not route or route[0] != "/responses":
        for stream in ({}, {"stream": True}):
            config = {"type": "openai", **named, **stream}
            yield LikelyEntry(url, config, "Chat Completions", [*unknown], is_a_guess=bool(stream))


def rasa(url: str) -> LikelyEntry:
    return LikelyEntry(url, {"type": "rasa"}, "Rasa's REST channel")


def direct_line(url: str, *, is_a_guess: bool = False) -> LikelyEntry:
    return LikelyEntry(url, {"type": "direct_line"}, "Direct Line", is_a_guess=is_a_guess)


def _texts(path: str, data: Any) -> list[str]:
    return [name for name in ReplyPath(path).items(data) if isinstance(name, str)]


def _which(key: str, names: Sequence[str], server: UnknownServer) -> list[str]:
    listed = excerpt(", ".join(names), server.secrets, 2000)
    return [f"Which {key} to test. The first is set, of: {listed}"] if len(names) > 1 else []
