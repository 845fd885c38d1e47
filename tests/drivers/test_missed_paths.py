import pytest

from tests.support.agent_peers import SSE, sse
from tests.support.agent_runs import converse, fault_of, says
from tests.support.servers import Response

NO_TOOLS = (*says("hi"), "Then the agent should use no tools")
CALL = {"name": "refund", "arguments": {}}
NOTE = "No tool call of bot was seen"


@pytest.fixture
def answering(serve):
    def start(fields, **keys):
        return {"type": "http", "url": serve(lambda _: {"reply": "ok"} | fields).url} | keys

    return start


@pytest.mark.parametrize(
    ("fields", "keys", "found"),
    [
        ({"steps": [CALL]}, {"tool_calls_path": "tools"}, "steps"),
        ({"a": {"function_call": {"name": "b"}}}, {"tool_calls_path": "tools"}, "a.function_call"),
        ({"actions": []}, {"tool_calls_path": "actoins"}, "actions"),
        ({"data": {"toolCalls": []}}, {"tool_calls_path": "tool_calls"}, "data.toolCalls"),
        ({"sources": [], "t": []}, {"tool_calls_path": "t", "context_path": "source"}, "sources"),
    ],
)
def test_a_reply_that_shows_the_path_to_be_wrong(project, answering, fields, keys, found):
    assert converse(project, answering(fields, **keys), *NO_TOOLS).code == 3
    assert f"at {found}" in fault_of(project).replace('"', "")


@pytest.mark.parametrize(
    "keys", [{"tool_calls_path": "$", "tool_calls_event": "toolcal"}, {"tool_calls_path": "call"}]
)
def test_a_tool_event_that_is_not_read(project, serve, keys):
    events = [sse({"name": "refund"}, "tool_call"), sse({"reply": "ok"})]
    server = serve(lambda _: Response(iter(events), headers=SSE))
    assert converse(project, {"type": "http", "url": server.url} | keys, *NO_TOOLS).code == 3
    assert '"tool_call" event' in fault_of(project)


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"tool_calls": None, "tool_call_ids": []},
        {"tool_calls": [], "earlier": [CALL]},
        {"tools": [{"name": "refund", "parameters": {}}]},
    ],
)
def test_a_reply_with_no_call_passes_and_the_run_says_what_is_unproven(project, answering, fields):
    done = converse(project, answering(fields, tool_calls_path="tool_calls"), *NO_TOOLS)
    assert done.code == 0
    assert NOTE in done.output


def test_one_call_proves_the_path(project, answering):
    agent = answering({"calls": [CALL]}, tool_calls_path="calls")
    done = converse(project, agent, *says("hi"), 'Then the agent should not use the tool "erase"')
    assert done.code == 0
    assert NOTE not in done.output


def test_a_tool_event_with_an_empty_list_has_no_call(project, serve):
    events = sse({"reply": "ok"}) + sse({"type": "tool_calls", "calls": []})
    server = serve(lambda _: Response(events, headers=SSE))
    agent = {"type": "http", "url": server.url, "tool_calls_path": "calls"}
    assert converse(project, agent, *NO_TOOLS).code == 0
