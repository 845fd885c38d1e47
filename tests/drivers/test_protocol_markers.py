"""Seeded properties of each known protocol: a marker is seen, and a damaged reply is no pass."""

import json
import random
import re
from urllib.parse import unquote_plus

import pytest

from tests.support import protocol_wires as wires
from tests.support.agent_peers import SSE
from tests.support.agent_runs import configure
from tests.support.markers import assert_markers_are_seen, chunked, make_cases
from tests.support.servers import Response

SAID = ("text", "inline_thought", "odd")
AGENTIC = (*SAID, "thought", "tool_name", "tool_arguments")
# The keys that each type needs, and what its replies can carry.
PROTOCOLS = {
    "ag_ui": ({}, (*AGENTIC, "choice", "draft")),
    "vercel": ({}, (*AGENTIC, "choice")),
    "adk": ({"app": "a"}, (*AGENTIC, "draft")),
    "langgraph": ({"assistant": "a"}, (*AGENTIC, "choice", "draft")),
    "responses": ({}, AGENTIC),
    "agno": ({"agent": "a"}, (*AGENTIC, "choice", "draft")),
    "rasa": ({}, (*SAID, "choice", "card")),
    "gradio": ({}, (*SAID, "thought", "choice", "draft")),
    "direct_line": ({}, (*SAID, "choice", "card")),
    "twilio": ({}, SAID),
}
GRADIO_PAGE = {
    "components": [
        {"id": kind, "type": kind, "props": {}} for kind in ("chatbot", "textbox", "state", "json")
    ],
    "dependencies": [
        {"id": 0, "api_name": "chat", "inputs": ["textbox", "state"], "outputs": ["json", "state"]}
    ],
}


def speaking(protocol, write):
    """A server's handler, where `write(line, rng)` gives the events or messages of the reply."""
    lines = {}

    def handle(request):
        sent = unquote_plus(f"{request.path} {request.body.decode()}")
        if request.path == "/config":
            return GRADIO_PAGE
        if request.path.endswith(("/sessions", "/conversations")):
            return dict.fromkeys(["id", "conversationId"], re.search(r"[\w-]{36}", sent)[0])
        if protocol in ("gradio", "direct_line"):
            session = re.search(r"[\w-]{36}", sent)[0]
            if request.method == "POST":
                lines[session] = sent
                return {"id": "own", "event_id": "e"}
            sent = lines[session]
        line = re.findall(r"case \d+", sent)[-1]
        written = list(write(line, rng := random.Random(line)))
        if protocol == "twilio":
            return Response(f"<Response>{''.join(written)}</Response>")
        if protocol in ("rasa", "direct_line"):
            return written if protocol == "rasa" else {"activities": written, "watermark": "9"}
        return Response(iter(chunked(wires.as_sse(written), rng)), headers=SSE)

    return handle


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_markers_are_seen(project, serve, protocol):
    keys, carries = PROTOCOLS[protocol]
    cases, write = make_cases(protocol, carries), getattr(wires, protocol)
    server = serve(speaking(protocol, lambda line, rng: write(cases[line].pieces, line, rng)))
    assert_markers_are_seen(project, {"type": protocol, "url": server.url, **keys}, cases)


def run_damaged(project, serve, protocol, damage, each):
    """The trials of a check that any whole reply passes."""
    keys, carries = PROTOCOLS[protocol]
    cases, write = make_cases(protocol, carries, each), getattr(wires, protocol)

    def write_damaged(line, rng):
        return damage(list(write(cases[line].pieces, line, rng)), rng)

    server = serve(speaking(protocol, write_damaged))
    configure(project, {"type": protocol, "url": server.url, **keys})
    steps = 'When I say exactly "{0}"\nThen the response should not contain "forbidden"'
    scenarios = [f"Scenario: {line}\n{steps.format(line)}" for line in cases]
    project.write("features/damage.feature", "\n".join(["Feature: Damage", *scenarios]).encode())
    project.anek("run", "--concurrency", 10)
    return project.results["trials"]


def with_junk(value, rng):
    """One field or item, at any depth, is of another type."""
    if isinstance(value, dict | list) and value and rng.random() < 0.8:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = with_junk(value[key], rng)
        return value
    return rng.choice([None, 7, True, "junk", [], {}, [None], ["junk"], {"a": []}, [{"a": 1}]])


@pytest.mark.parametrize("protocol", [name for name in PROTOCOLS if name != "twilio"])
def test_a_value_of_the_wrong_type_is_never_a_crash(project, serve, protocol):
    def damage(events, rng):
        # Direct Line would be polled until the timeout if its last activity were lost.
        for at in rng.choices(range(len(events) - (protocol == "direct_line")), k=4):
            name, data = events[at] if isinstance(events[at], tuple) else (None, events[at])
            if isinstance(junk := with_junk(json.loads(json.dumps(data)), rng), dict | list):
                events[at] = (name, junk) if name else junk
        return events

    for trial in run_damaged(project, serve, protocol, damage, each=4):
        assert (trial["fault"] or {}).get("source") in (None, "agent", "setup"), trial["fault"]


@pytest.mark.parametrize("protocol", ["ag_ui", "vercel", "responses", "agno", "gradio"])
def test_a_stream_that_stops_before_its_end_event_fails(project, serve, protocol):
    def damage(events, rng):
        whole = [event for event in events if event != "[DONE]"]
        return whole[: rng.randrange(len(whole))]

    trials = run_damaged(project, serve, protocol, damage, each=1)
    assert {trial["status"] for trial in trials} == {"failed"}
