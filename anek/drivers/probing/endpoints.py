"""Works out what one URL takes, from how it answers a greeting."""

import re
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

from anek.drivers.addresses import public_url
from anek.drivers.events import Event, excerpt, what_came
from anek.drivers.paths import is_html
from anek.drivers.probing import listings
from anek.drivers.probing.guessing import guess_paths
from anek.drivers.probing.openapi import post_routes
from anek.drivers.probing.request_shape import (
    RequestShape,
    fields_asked_for,
    mistakes_in,
    shape_with,
)
from anek.drivers.probing.server import Heard, LikelyEntry, UnknownServer, path_of
from anek.drivers.probing.unsupported import refuse_if_named
from anek.drivers.templates import as_text, fill_body, fill_url
from anek.drivers.timing import Stopwatch

_QUIET_SECONDS = 1
_WRONG_SHAPE = (400, 406, 415, 422, 500)
# The name of each protocol that is one endpoint, and what gives it away in an answer or a refusal.
_SIGNS = {
    "vercel": ("Vercel's UI message stream", r"'trigger'|submit-message|UIMessage|\"text-delta\""),
    "ag_ui": ("AG-UI", r"\"RUN_(STARTED|ERROR)\"|RunAgentInput|\brunId\b"),
    "twilio": ("Twilio's webhook", r"<Response[ />]|\"(Body|From)\"\]|[Tt]wilio"),
}


def is_wrong_place(heard: Heard) -> bool:
    return heard.status in (404, 405, 501) or (not heard.refusal and is_html(heard.text))


async def at_endpoint(server: UnknownServer, url: str, heard: Heard) -> AsyncIterator[LikelyEntry]:
    """`heard` is the answer to anek's usual body."""
    server.has_a_route = True
    shape = usual = RequestShape(url)
    if known := await _recognise(server, url, heard):
        yield known
        return
    if heard.refusal and heard.status not in _WRONG_SHAPE:
        is_twilio = heard.status == 403 and re.search("sms|whatsapp|twilio", path_of(url))
        hint = " For a webhook that checks Twilio's signature, use type: twilio with auth_token."
        server.said.append(f"{heard.refusal}{hint if is_twilio else ''}")
        return
    if names := [at[7:] for at in mistakes_in(heard.text) if at.startswith("header.")]:
        _note(server, usual, heard)
        server.said.append("Add " + " ".join(f'--header "{name}: ..."' for name in names))
        return
    routes = await post_routes(server, url)
    fields = next((one.fields for one in routes if path_of(one.url) == path_of(url)), {})
    if fields or _is_refused(heard):
        given = {f"query.{key}" for key in parse_qs(urlsplit(url).query)}
        fields = {k: must for k, must in fields.items() if k not in given}
        shape = shape_with(url, fields or fields_asked_for(heard.text), heard.text)
        if shape != usual and _is_refused(heard):
            _note(server, usual, heard)
        if shape.unfilled:
            server.said.append(f"anek cannot tell what to send as {', '.join(shape.unfilled)}.")
            server.nearest = LikelyEntry(shape.url, {"type": "http", **shape.keys}, "http")
            return
        heard = heard if shape == usual else await server.greet(shape)
        if known := await _recognise(server, url, heard):
            yield known
            return
    if _is_refused(heard):
        _note(server, shape, heard)
    elif candidate := _describe(server, "http", shape, heard.events):
        yield candidate
        return
    for kind, (protocol, _) in _SIGNS.items():
        yield LikelyEntry(url, {"type": kind}, protocol, is_a_guess=True)


def _is_refused(heard: Heard) -> bool:
    return bool(heard.refusal or (isinstance(heard.data, dict) and heard.data.get("error")))


def _note(server: UnknownServer, shape: RequestShape, heard: Heard) -> None:
    values = server.values | {"session_id": "ID"}
    sent = as_text(fill_body(shape.body, values)) or "a POST"
    said = heard.refusal or f"it answered with an error. {what_came(heard.events, server.secrets)}"
    # Each item of such a list repeats the request, so an excerpt would show only the first.
    listed = [f"{at}: {one['msg']}" for at, one in mistakes_in(heard.text).items() if "msg" in one]
    if listed and heard.refusal:
        said = f"it answered {heard.status}. {excerpt('; '.join(listed), server.secrets, 1000)}"
    shown = public_url(fill_url(shape.url, values), server.secrets)
    server.said.append(f"To {sent} at {shown}, {said}")


async def _recognise(server: UnknownServer, url: str, heard: Heard) -> LikelyEntry | None:
    match heard.events[0].data if heard.events else None:
        case [{"recipient_id": _}, *_]:
            return listings.rasa(url)
        case {"jsonrpc": _} if card := await listings.by_card(server, url):
            return card
    is_prose = not _is_refused(heard) and isinstance(heard.data, dict) and len(heard.events) == 1
    if not is_prose:  # A plain reply may mention any of these.
        refuse_if_named(heard.text)
    if "x-vercel-ai-ui-message-stream" in heard.headers:
        return LikelyEntry(url, {"type": "vercel"}, _SIGNS["vercel"][0])
    for kind, (protocol, sign) in _SIGNS.items():
        if not is_prose and re.search(sign, heard.text):
            return LikelyEntry(url, {"type": kind}, protocol)
    return None


async def at_socket(server: UnknownServer, url: str) -> AsyncIterator[LikelyEntry]:
    from anek.drivers.sockets import open_socket

    events: list[Event] = []
    shape = RequestShape(url)
    headers, endpoint = server.conversation.headers(), server.conversation.endpoint
    async with (
        Stopwatch(endpoint.timeout) as watch,
        aclosing(await open_socket(endpoint.url, headers, (), endpoint, watch)) as socket,
    ):
        while welcome := await socket.receive(_QUIET_SECONDS / 2):
            watch.count(len(welcome.text))
            refuse_if_named(welcome.text)
        await socket.send(as_text(fill_body(shape.body, server.values)))
        has_text = False
        while event := await socket.receive(_QUIET_SECONDS if has_text else None):
            watch.count(len(event.text))
            refuse_if_named("" if isinstance(event.data, dict) else event.text)
            events += [] if event.is_done else [event]
            has_text = has_text or "response_path" in guess_paths([event], "")
    if candidate := _describe(server, "websocket", shape, events):
        if not candidate.config.keys() & {"end_event", "end_path"}:
            candidate.config["quiet"] = _QUIET_SECONDS
            candidate.unknown.append(
                f"What ends a reply. {_QUIET_SECONDS} s of silence is set (quiet): if the agent "
                "can pause for longer, raise that, or set end_event or end_path."
            )
        yield candidate


def _describe(
    server: UnknownServer, kind: str, shape: RequestShape, events: list[Event]
) -> LikelyEntry | None:
    paths = guess_paths(events, server.values["session_id"])
    if "session_path" in paths and "session_id" in (shape.body or ()):
        issued_as = paths["session_path"].replace(".id", "_id").rpartition(".")[2]
        body = {issued_as if key == "session_id" else key: one for key, one in shape.body.items()}
        shape = replace(shape, body=body)
    form = "as a stream" if events and events[0].streamed else "whole"
    protocol = f"its own format over {'HTTP' if kind == 'http' else 'a WebSocket'}, answered {form}"
    candidate = LikelyEntry(shape.url, {"type": kind, **shape.keys, **paths}, protocol)
    if "response_path" not in paths:
        came = what_came(events, server.secrets)
        server.said.append(f"anek cannot tell where its text is, so set response_path. {came}")
        server.nearest = candidate
        return None
    if "tool_calls_path" not in paths:
        candidate.unknown.append("Where it reports tool calls, if it does (tool_calls_path).")
    return candidate
