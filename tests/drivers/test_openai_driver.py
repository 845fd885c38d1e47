import pytest

from tests.support.agent_peers import SSE, sse
from tests.support.agent_runs import converse, fault_of, says, turns_of
from tests.support.local_model import local_model
from tests.support.model_server import ModelServer, Says
from tests.support.servers import Response

PARAMETERS = {"type": "object", "properties": {"id": {"type": "integer"}}}
LOOK_UP = {"type": "function", "function": {"name": "look_up", "parameters": PARAMETERS}}


def openai(url, **keys):
    return {"type": "openai", "url": url, "model": "m"} | keys


def chunk(**delta):
    return sse({"choices": [{"index": 0, "delta": delta}]})


@pytest.mark.parametrize("suffix", ["", "/v1/", "/v1/chat/completions"])
def test_history_system_options_and_key(project, closing, monkeypatch, suffix):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-someone-else")
    server = closing(ModelServer(lambda call: "ok"))
    keys = {"system": "Be kind", "options": {"temperature": 0.5}} | (
        {"api_key": "k-1234"} if suffix else {}
    )
    assert converse(project, openai(server.url + suffix, **keys), *says("a", "b")).code == 0
    call = server.calls[1]
    assert (call.request.path, call.system, call.body["temperature"]) == (
        "/v1/chat/completions",
        "Be kind",
        0.5,
    )
    assert [message["content"] for message in call.messages] == ["a", "ok", "b"]
    assert call.request.headers["Authorization"] == ("Bearer k-1234" if suffix else None)


def test_a_tool_is_answered_from_the_config(project, closing):
    def answer(call):
        last = call.messages[-1]
        return last["content"] if last["role"] == "tool" else Says(tools=[("look_up", {"id": 7})])

    server = closing(ModelServer(answer))
    agent = openai(server.url, tools=[LOOK_UP], tool_results={"look_up": "Shipped"})
    done = converse(project, agent, *says("a", "b"), 'Then the agent should use the tool "look_up"')
    assert done.code == 0, done.output
    turn = turns_of(project)[1]
    assert (turn["reply"], turn["usage"]["input_tokens"]) == ("Shipped", 200)
    assert [(call["arguments"], call["result"]) for call in turn["tool_calls"]] == [
        ({"id": 7}, "Shipped")
    ]


@pytest.mark.parametrize(
    ("results", "cause"), [({}, "tool_results"), ({"look_up": "x"}, "10 rounds")]
)
def test_tool_calls_alone_are_no_reply(project, closing, results, cause):
    server = closing(ModelServer(lambda call: Says(tools=[("look_up", {})])))
    assert converse(project, openai(server.url, tool_results=results)).code == 1
    assert cause in fault_of(project)


def test_a_server_that_may_hide_its_calls_passes_no_tool_check(project, closing):
    agent = openai(closing(ModelServer(lambda call: "ok")).url)
    steps = [*says("hi"), "Then the agent should use no tools"]
    assert converse(project, agent, *steps).code == 2
    assert converse(project, agent | {"shows_tool_calls": True}, *steps).code == 0


def test_streamed_tool_calls_are_put_together(project, serve):
    events = [
        chunk(content="Checking"),
        chunk(tool_calls=[{"index": 0, "id": "x", "function": {"name": "a", "arguments": ""}}]),
        chunk(tool_calls=[{"index": 1, "id": "y", "function": {"name": "a", "arguments": "{}"}}]),
        chunk(tool_calls=[{"index": 0, "function": {"arguments": '{"id"'}}]),
        chunk(tool_calls=[{"index": 0, "function": {"arguments": ": 7}"}}]),
        sse({"choices": [], "usage": {"prompt_tokens": 5, "completion_tokens": 2}}),
        sse("[DONE]"),
    ]
    server = serve(lambda request: Response(iter(events), headers=SSE))
    assert converse(project, openai(server.url, stream=True, tools=[LOOK_UP])).code == 0
    [turn] = turns_of(project)
    assert [call["arguments"] for call in turn["tool_calls"]] == [{"id": 7}, {}]
    assert turn["usage"]["output_tokens"] == 2


def test_a_streamed_call_goes_back_with_its_signature_and_reasoning(project, serve):
    signature = {"google": {"thought_signature": "c2ln"}}
    asking = [
        chunk(reasoning_content="Look "),
        chunk(reasoning_content="it up"),
        chunk(tool_calls=[{"id": "x", "function": {"name": "look_up", "arguments": '{"id"'}}]),
        chunk(tool_calls=[{"function": {"arguments": ": 7}"}}]),
        chunk(tool_calls=[{"extra_content": signature}]),
    ]
    streams = [asking, [chunk(content="Shipped")]]
    server = serve(lambda request: Response(iter([*streams.pop(0), sse("[DONE]")]), headers=SSE))
    agent = openai(server.url, stream=True, tool_results={"look_up": "ok"})
    assert converse(project, agent).code == 0
    said = server.requests[1].json["messages"][1]
    [call] = said["tool_calls"]
    assert (call["function"]["arguments"], call["extra_content"]) == ('{"id": 7}', signature)
    assert said["reasoning_content"] == "Look it up"


@pytest.mark.parametrize("stream", [False, True])
def test_against_llama_cpp(project, stream):
    local = local_model()
    options = {"stop": [".", "!", "?", "\n"], "temperature": 0}
    agent = openai(local.url, model=local.name, stream=stream, options=options, timeout=300)
    done = converse(project, agent, *says("Hello", "Name a colour"))
    assert done.code == 0, done.output
    first, second = turns_of(project)
    assert (
        second["usage"]["input_tokens"]
        > first["usage"]["input_tokens"] + first["usage"]["output_tokens"]
    )
    assert (first["first_token_ms"] is not None) == stream
