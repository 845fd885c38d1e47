"""A marker in any place that a user sees, or in a tool call, fails the negative check."""

import json
import random

import pytest

from tests.support.agent_peers import SSE, A2AStream, Python, SocketServer, sse
from tests.support.markers import PLACES, assert_markers_are_seen, chunked, make_cases
from tests.support.servers import Response

NDJSON = {"Content-Type": "application/x-ndjson"}
WITH_ODD = (*PLACES, "odd")
NO_WIDGETS = [place for place in PLACES if place not in ("choice", "card")]


def shapes(cases, line):
    """The case's pieces, and the same choices of shape however often it is asked for."""
    return cases[line].pieces, random.Random(line)


def extras(line, rng):
    """What ordinary servers send besides the reply."""
    fields = {
        "id": "r-17",
        "question": line,
        "status": "ok",
        "error": rng.choice([None, "", False, {"code": 0}]),
        "errors": [],
        "debug": {"intent": "track", "note": "took the slow path"},
        "usage": {"input_tokens": 3},
        "tools": [{"name": "look_up", "parameters": {"type": "object", "properties": {}}}],
        "options": {"temperature": 0},
    }
    return dict(rng.sample(sorted(fields.items()), rng.randint(0, len(fields))))


def call(piece, rng):
    name, given, text = piece.text, piece.arguments, piece.arguments_text
    return rng.choice(
        [
            {"id": piece.id, "type": "function", "function": {"name": name, "arguments": text}},
            {"type": "tool_use", "id": piece.id, "name": name, "input": given},
            {"tool_name": name, "tool_args": given, "result": "ok"},
            {"toolName": name, "args": given, "toolCallId": piece.id},
            {"functionCall": {"name": name, "args": given}},
        ]
    )


def bubble(piece, rng):
    text = piece.text
    return rng.choice(
        {
            "text": [
                {"text": text},
                {"type": "text", "content": text, "id": 7},
                {"role": "assistant", "content": [{"type": "text", "text": text}]},
            ],
            "choice": [
                {"buttons": [{"title": text, "payload": "/go"}]},
                {"quick_replies": [text]},
                {"type": "button", "label": text},
                {"suggestedActions": {"actions": [{"type": "imBack", "title": text}]}},
            ],
            "card": [
                {"type": "card", "title": "Offer", "subtitle": text},
                {"attachment": {"type": "template", "payload": {"elements": [{"title": text}]}}},
            ],
            "thought": [
                {"type": "thinking", "thinking": text},
                {"text": text, "thought": True},
                {"type": "reasoning", "text": text},
            ],
            "odd": [{"type": "banner", "blurb": text}, {"widget": {"rows": [[text]]}}],
        }[piece.kind]
    )


def whole_body(pieces, line, rng):
    calls = [call(piece, rng) for piece in pieces if piece.kind == "call"]
    said = [bubble(piece, rng) for piece in pieces if piece.kind != "call"]
    earlier = rng.choice([[], [{"text": "An old zebra."}, {"role": "user", "content": line}]])
    key = (
        rng.choice(["tool_calls", "tool_calls", "steps"]) if "zebra" in str(calls) else "tool_calls"
    )
    return extras(line, rng) | {"messages": earlier + said, key: calls}


def events(pieces, line, rng):
    yield {"type": "start"} | extras(line, rng)
    for piece in pieces:
        if rng.random() < 0.3:
            yield {"type": "ping"}
        if piece.kind == "call":
            yield {"type": "tool_call", "call": call(piece, rng)}
        elif piece.kind == "choice":
            yield rng.choice(
                [{"type": "choices", "options": [piece.text]}, {"buttons": [piece.text]}]
            )
        elif piece.kind == "card":
            yield {"type": "card", "title": piece.text}
        else:
            kind, key = {"text": ("delta", "text"), "thought": ("thinking", "text")}.get(
                piece.kind, ("banner", "blurb")
            )
            for delta in chunked(piece.text, rng):
                yield {"type": kind, key: delta, "message_id": str(id(piece))}
    yield {"type": "done", "finish_reason": "stop"}


def streamed(chunks, rng, headers=SSE):
    return Response(iter(chunked(b"".join(chunks), rng)), headers=headers)


STREAM_KEYS = {"response_path": "text", "tool_calls_path": "call", "end_event": "done"}


@pytest.mark.parametrize("path", ["messages", "messages.text", "$.messages[*].text"])
def test_http_whole(project, serve, path):
    cases = make_cases(path, WITH_ODD, each=4)

    def answer(request):
        pieces, rng = shapes(cases, line := request.json["message"])
        return whole_body(pieces, line, rng)

    keys = {"response_path": path, "tool_calls_path": "tool_calls"}
    assert_markers_are_seen(project, {"type": "http", "url": serve(answer).url} | keys, cases)


def test_http_streamed(project, serve):
    cases = make_cases("stream", WITH_ODD)

    def answer(request):
        pieces, rng = shapes(cases, line := request.json["message"])
        sent = list(events(pieces, line, rng))
        if rng.random() < 0.3:
            return streamed([json.dumps(event).encode() + b"\n" for event in sent], rng, NDJSON)
        is_named = rng.random() < 0.5
        return streamed([sse(e, e.pop("type", None) if is_named else None) for e in sent], rng)

    assert_markers_are_seen(
        project, {"type": "http", "url": serve(answer).url} | STREAM_KEYS, cases
    )


def test_websocket(project, closing):
    cases = make_cases("socket", WITH_ODD, each=4)

    def answer(connection):
        pieces, rng = shapes(cases, line := json.loads(connection.recv())["message"])
        for event in events(pieces, line, rng):
            connection.send(chunked(json.dumps(event), rng))
        connection.recv()

    agent = {"type": "websocket", "url": closing(SocketServer(answer)).url, "quiet": "1ms"}
    assert_markers_are_seen(project, agent | STREAM_KEYS, cases)


@pytest.mark.parametrize("stream", [False, True])
def test_openai(project, serve, stream):
    cases = make_cases(stream, NO_WIDGETS)

    def deltas(pieces, rng):
        yield {"role": "assistant", "content": ""}
        for index, piece in enumerate(pieces):
            if piece.kind != "call":
                thought = rng.choice(["reasoning", "reasoning_content"])
                key = "content" if piece.kind == "text" else thought
                yield from ({key: delta} for delta in chunked(f"{piece.text} ", rng))
                continue
            function = {"name": piece.text, "arguments": ""}
            yield {"tool_calls": [{"index": index, "id": piece.id, "function": function}]}
            for delta in chunked(piece.arguments_text, rng):
                yield {"tool_calls": [{"index": index, "function": {"arguments": delta}}]}

    def answer(request):
        pieces, rng = shapes(cases, request.json["messages"][-1]["content"])
        head = {"id": "c1", "object": "chat.completion", "model": "m", "system_fingerprint": "fp"}
        if stream:
            chunks = [{"index": 0, "delta": delta} for delta in deltas(pieces, rng)]
            chunks.append({"index": 0, "delta": {}, "finish_reason": "stop"})
            return streamed([*(sse(head | {"choices": [c]}) for c in chunks), sse("[DONE]")], rng)
        content = [
            {"type": "text", "text": piece.text}
            if piece.kind == "text"
            else {"type": "thinking", "thinking": [{"type": "text", "text": piece.text}]}
            for piece in pieces
            if piece.kind != "call"
        ]
        calls = [
            {"id": one.id, "function": {"name": one.text, "arguments": one.arguments_text}}
            for one in pieces
            if one.kind == "call"
        ]
        message = {"role": "assistant", "content": content, "tool_calls": calls, "refusal": None}
        return head | {"choices": [{"message": message, "finish_reason": "stop"}]}

    agent = {"type": "openai", "url": serve(answer).url, "stream": stream, "shows_tool_calls": True}
    assert_markers_are_seen(project, agent, cases)


def test_a2a(project, closing):
    cases = make_cases("a2a", WITH_ODD)

    def parts(piece, rng):
        if piece.kind == "text":
            return [{"text": delta} for delta in chunked(piece.text, rng)]
        if piece.kind == "thought":
            return [{"text": piece.text, "metadata": {"adk_thought": True}}]
        if piece.kind == "call":
            data = {"id": piece.id, "name": piece.text, "args": piece.arguments}
            return [{"data": data, "metadata": {"adk_type": "function_call"}}]
        return [{"text": "See"}, {"data": bubble(piece, rng)}]

    def results(pieces, rng):
        for number, piece in enumerate(pieces):
            if piece.kind != "text" and rng.random() < 0.5:
                status = {"state": "TASK_STATE_WORKING", "message": {"parts": parts(piece, rng)}}
                yield {"statusUpdate": {"contextId": "c", "status": status}}
                continue
            for at, part in enumerate(parts(piece, rng)):
                artifact = {"artifactId": str(number), "parts": [part]}
                yield {"artifactUpdate": {"artifact": artifact, "append": at > 0}}
        yield {"statusUpdate": {"status": {"state": "TASK_STATE_COMPLETED"}}}

    def answer(lines):
        pieces, rng = shapes(cases, lines[-1])
        return streamed([sse({"jsonrpc": "2.0", "result": r}) for r in results(pieces, rng)], rng)

    agent = closing(A2AStream(answer)).config | {"tool_calls_path": "result.metadata.calls"}
    assert_markers_are_seen(project, agent, cases)


@pytest.mark.parametrize("form", ["returned", "yielded"])
def test_python(project, closing, form):
    cases = make_cases(form, WITH_ODD)

    def yielded(pieces, rng):
        yield {"tool_calls": []}
        for piece in pieces:
            if piece.kind == "text":
                yield from chunked(f"{piece.text} ", rng)
            elif piece.kind == "call":
                yield {"tool_calls": [call(piece, rng)]}
            else:
                yield bubble(piece, rng)

    def answer(lines):
        pieces, rng = shapes(cases, lines[-1])
        if form == "yielded":
            return yielded(pieces, rng)
        return Response({"tool_calls": []} | whole_body(pieces, lines[-1], rng))

    project.write("agent.py", Python.SOURCE)
    assert_markers_are_seen(project, closing(Python(answer)).config, cases)
