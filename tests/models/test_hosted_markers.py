"""A hosted agent's reply is read whole, on each API and however the provider lays it out."""

import pytest

from tests.support.agent_runs import configure
from tests.support.markers import assert_markers_are_seen, chunked, make_cases
from tests.support.model_server import CLAUDE_KEY
from tests.support.responses_server import message_item, output_text

CARRIES = ("text", "thought", "inline_thought", "tool_name", "tool_arguments")


def rounds_of(case):
    """A model's answer ends with its tool calls. Its last answer may be empty."""
    rounds = [[]]
    for piece in case.pieces:
        if piece.kind != "call" and rounds[-1] and rounds[-1][-1].kind == "call":
            rounds.append([])
        rounds[-1].append(piece)
    return [*rounds, []]


def chat(pieces, rng):
    text = "\n".join(piece.text for piece in pieces if piece.kind == "text")
    thought = " ".join(piece.text for piece in pieces if piece.kind == "thought")
    message = {"content": text or None, rng.choice(["reasoning", "reasoning_content"]): thought}
    if rng.random() < 0.5:
        blocks = [{"type": "text", "text": chunk} for chunk in chunked(text, rng)]
        thinking = {"type": "thinking", "thinking": [{"type": "text", "text": thought}]}
        message = {"content": [thinking, *blocks], "annotations": [], "refusal": None}
    message["tool_calls"] = [
        {"id": p.id, "function": {"name": p.text, "arguments": p.arguments_text}}
        for p in pieces
        if p.kind == "call"
    ]
    return {"choices": [{"message": message, "finish_reason": "stop"}]}


def anthropic(pieces, rng):
    blocks = []
    for piece in pieces:
        if piece.kind == "text":
            blocks += [{"type": "text", "text": text} for text in chunked(piece.text, rng)]
            blocks.append({"type": "redacted_thinking", "data": "EmwK"})
        elif piece.kind == "thought":
            blocks.append({"type": "thinking", "thinking": piece.text, "signature": "s"})
        else:
            call = {"id": piece.id, "name": piece.text, "input": piece.arguments}
            blocks.append({"type": "tool_use", **call})
    return {"content": blocks, "stop_reason": "end_turn"}


def responses(pieces, rng):
    items = []
    for piece in pieces:
        if piece.kind == "text":
            items.append(message_item(*map(output_text, chunked(piece.text, rng))))
        elif piece.kind == "thought":
            key = rng.choice(["summary", "content"])
            items.append({"type": "reasoning", key: [{"text": piece.text}]})
        else:
            call = {"call_id": piece.id, "name": piece.text, "arguments": piece.arguments_text}
            items.append({"type": "function_call", **call})
    return {"status": "completed", "output": items}


WIRES = {"openai": chat, "anthropic": anthropic, "responses": responses}


@pytest.fixture
def agent_on(serve, monkeypatch):
    def start(api, answer):
        url = serve(answer).url
        monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", CLAUDE_KEY)
        model = {"openai": f"m@{url}", "responses": f"m@{url}/v1/responses"}.get(api, "claude-m")
        return {"type": "model", "model": model}

    return start


@pytest.mark.parametrize("api", WIRES)
def test_a_marker_is_seen_wherever_it_stands(project, agent_on, api):
    cases = make_cases(api, CARRIES)

    def answer(request):
        history = request.json.get("messages") or request.json["input"]
        case = cases[history[0]["content"]]
        unsent = (
            pieces
            for pieces in rounds_of(case)
            if not (pieces and pieces[-1].id and pieces[-1].id in str(history))
        )
        return WIRES[api](next(unsent), case.rng)

    assert_markers_are_seen(project, agent_on(api, answer), cases)


UNKNOWN = {"type": "hologram", "caption": "a zebra"}


@pytest.mark.parametrize(
    ("api", "body"),
    [
        ("openai", {"choices": [{"message": {"content": ["Hi", UNKNOWN]}}]}),
        ("openai", {"choices": [{"message": {"content": "Hi", "audio": UNKNOWN}}]}),
        ("responses", {"output": [message_item(output_text("Hi")), UNKNOWN]}),
        ("responses", {"output": [message_item(output_text("Hi"), UNKNOWN)]}),
        ("anthropic", {"content": [{"type": "text", "text": "Hi"}, UNKNOWN]}),
    ],
)
def test_a_piece_of_an_unknown_kind_lets_no_negative_check_pass(project, agent_on, api, body):
    configure(project, agent_on(api, lambda _: body | {"stop_reason": "end_turn"}))
    project.scenario('When the user says "Hi"', 'Then the response should not contain "zebra"')
    done = project.anek("run")
    assert (done.code, "hologram" in done.output) == (3, True), done.output
