"""Tries what a URL may speak, likeliest first, until a chat works. It stays on that host."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from textwrap import indent
from typing import Any

from anek.config.settings import Settings
from anek.drivers.addresses import public_url, under
from anek.drivers.entry import AgentEntry
from anek.drivers.events import excerpt
from anek.drivers.faults import INIT_HINT
from anek.drivers.probing import listings, unsupported
from anek.drivers.probing.endpoints import at_endpoint, at_socket, is_wrong_place
from anek.drivers.probing.entry_text import EntryText
from anek.drivers.probing.openapi import post_routes
from anek.drivers.probing.proof import Proof, prove
from anek.drivers.probing.request_shape import RequestShape
from anek.drivers.probing.server import LikelyEntry, UnknownServer, path_of
from anek.drivers.protocols.http import HttpAgent
from anek.drivers.protocols.websocket import WebSocketAgent
from anek.drivers.remote import RemoteDriver
from anek.errors import AgentFault, Problem, Refused

_USUAL_ROUTES = ("chat", "api/chat", "agent", "ag-ui", "agui", "sms", "whatsapp")
_SESSION_FIELDS = ("sender", "user", "user_id", "conversation_id", "thread_id", "chat_id")
_CAMEL_SESSION_FIELDS = ("sessionId", "userId", "conversationId", "threadId", "chatId")
_MOST_ROUTES = 3


async def probe(url: str, settings: Settings) -> Proof:
    """Refused, with what the server said, when no chat works."""
    settings.secrets.add_url(url)
    entry = AgentEntry(public_url(url, settings.secrets), settings)
    is_socket = url.lower().startswith("ws")
    config = (
        WebSocketAgent(type="websocket", url=url) if is_socket else HttpAgent(type="http", url=url)
    )
    driver: RemoteDriver[Any] = config.driver(entry)
    entry.problems.refuse_if_any()
    unsupported.refuse_by_path(url)
    async with driver.running(), driver.session({}, {}) as conversation:
        server = UnknownServer(conversation)
        try:
            if proof := await _first_that_works(server, _candidates(server, url), settings):
                return proof
        except AgentFault as fault:
            server.said.append(str(fault))
        if not (server.nearest or server.has_a_route):
            await unsupported.refuse_by_route(server, url)
    raise _refusal("no chat with the agent worked", server, settings)


async def _first_that_works(
    server: UnknownServer, candidates: AsyncGenerator[LikelyEntry, None], settings: Settings
) -> Proof | None:
    async with aclosing(candidates):
        async for candidate in candidates:
            proof = await prove(candidate, settings)
            if proof.shares_memory and "body" in candidate.config:
                again = await prove(_with_every_session_field(candidate), settings)
                proof = proof if again.failure else again
            if not proof.failure:
                return proof
            if proof.shares_memory or not candidate.is_a_guess or "answered 4" not in proof.failure:
                server.said.append(f"As {candidate.protocol}: {proof.failure}")
            if proof.shares_memory or not candidate.is_a_guess:
                server.nearest = server.nearest or candidate
            if proof.shares_memory:
                raise _refusal("the agent does not keep its sessions apart", server, settings)
    return None


def _with_every_session_field(candidate: LikelyEntry) -> LikelyEntry:
    names = (*_SESSION_FIELDS, *_CAMEL_SESSION_FIELDS)
    body = candidate.config["body"] | dict.fromkeys(names, "{{user_id}}") | candidate.config["body"]
    note = (
        "Which field keeps its sessions apart. With session_id alone they shared one memory, "
        "so body sends the id under each usual name. Remove those that it does not use."
    )
    config = candidate.config | {"body": body}
    return replace(candidate, config=config, unknown=[note, *candidate.unknown])


async def _candidates(server: UnknownServer, url: str) -> AsyncGenerator[LikelyEntry, None]:
    if url.lower().startswith("ws"):
        async for candidate in at_socket(server, url):
            yield candidate
        return
    async for candidate in listings.by_route(server, url):
        yield candidate
    if server.nearest and not path_of(url).endswith(("/v1", "/responses")):
        return
    heard = await server.greet(RequestShape(url))
    if not is_wrong_place(heard):
        async for candidate in at_endpoint(server, url, heard):
            yield candidate
    elif listed := await listings.by_listing(server, url):
        yield listed
    elif not server.nearest:
        async for candidate in _under_base(server, url):
            yield candidate
        if not (server.has_a_route or server.nearest):
            said = server.lockout() or heard.refusal or "it answered with a web page."
            server.said.insert(0, str(said))


async def _under_base(server: UnknownServer, base: str) -> AsyncGenerator[LikelyEntry, None]:
    async for candidate in listings.by_models(server, base):
        yield candidate
    routes = await post_routes(server, base)
    urls = [route.url for route in routes if route.is_for_chat]
    if not routes:
        # A route that takes only POST answers a GET with 405.
        usual = [under(base, route) for route in _USUAL_ROUTES]
        urls = [url for url in usual if (await server.look(url)).status == 405]
    for url in urls[:_MOST_ROUTES]:
        others = ", ".join(path_of(other) or "/" for other in urls if other != url)
        note = f"Which route to test. It also has: {excerpt(others, server.secrets)}"
        heard = await server.greet(RequestShape(url))
        if is_wrong_place(heard):
            server.said.append(f"At {path_of(url) or '/'}, {heard.refusal or 'it has a web page.'}")
        else:
            async for candidate in at_endpoint(server, url, heard):
                candidate.unknown += [note] if others else []
                yield candidate
    if routes and not (urls or server.lockout()):
        listed = excerpt(", ".join(dict.fromkeys(path_of(r.url) for r in routes)), server.secrets)
        server.said.append(f"Give the URL of its chat route. Its OpenAPI document lists: {listed}")
    elif not (routes or urls):
        for route in ("directline", "v3/directline"):
            yield listings.direct_line(under(base, route), is_a_guess=True)


def _refusal(why: str, server: UnknownServer, settings: Settings) -> Refused:
    hint = "Nothing was written. Mend that, and run this again."
    if server.nearest:
        hint += f"\n{server.nearest.how_to_choose}".rstrip()
        entry = indent(EntryText(settings).write(server.nearest), "    ")
        hint += f"\nOr start from this entry, under agents: in anek.config.yaml\n  bot:\n{entry}"
    said = "".join(f"\n  {line}" for line in dict.fromkeys(server.said)).replace(INIT_HINT, "")
    return Refused(Problem(settings.secrets.scrub(f"{why}.{said}"), hint))
