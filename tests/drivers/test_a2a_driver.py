import pytest

from tests.support.agent_runs import converse, fault_of, replies_of, says
from tests.support.servers import Response


def task(state, *artifacts, said=None):
    status = {"state": state} | ({"message": {"parts": [{"text": said}]}} if said else {})
    made = [{"artifactId": text, "parts": [{"text": text}]} for text in artifacts]
    return {
        "result": {
            "kind": "task",
            "id": "t1",
            "contextId": "c",
            "status": status,
            "artifacts": made,
        }
    }


@pytest.fixture
def legacy(serve):
    """A 0.3 agent that gives these results in order."""

    def start(*results, card_path="/.well-known/agent-card.json", **card):
        left = list(results)

        def handle(request):
            if request.method == "POST":
                return left.pop(0)
            found = request.path == card_path
            return {"url": server.url, "capabilities": {}} | card if found else Response({}, 404)

        server = serve(handle)
        return server

    return start


def test_a_working_task_is_polled_and_the_message_is_sent_once(project, legacy):
    server = legacy(task("working", said="Hold on"), task("working"), task("completed", "Done"))
    assert converse(project, {"type": "a2a", "url": server.url}).code == 0
    assert replies_of(project) == ["Done"]
    methods = [request.json["method"] for request in server.requests[1:]]
    assert methods == ["message/send", "tasks/get", "tasks/get"]


def test_an_earlier_artifact_is_not_a_later_reply(project, legacy):
    server = legacy(task("input-required", "Draft", said="OK?"), task("completed", "Draft", "Sent"))
    converse(project, {"type": "a2a", "url": server.url}, *says("write", "yes"))
    assert replies_of(project) == ["Draft\nOK?", "Sent"]


def test_a_reply_that_is_only_in_the_history_is_read_whole(project, legacy):
    said = [("agent", "Old"), ("user", "hi"), ("agent", "One"), ("agent", "Two")]
    answer = task("completed")
    answer["result"]["history"] = [{"role": r, "parts": [{"text": text}]} for r, text in said]
    converse(project, {"type": "a2a", "url": legacy(answer).url})
    assert replies_of(project) == ["One\nTwo"]


def test_a_stream_is_asked_for_by_its_media_type(project, legacy):
    server = legacy(task("completed", "Done"), capabilities={"streaming": True})
    converse(project, {"type": "a2a", "url": server.url})
    assert server.requests[-1].headers["Accept"] == "text/event-stream"


def test_a_protocol_error_fails(project, legacy):
    server = legacy({"jsonrpc": "2.0", "error": {"code": -32603, "message": "Internal error"}})
    assert converse(project, {"type": "a2a", "url": server.url}).code == 1
    assert "-32603" in fault_of(project)


def test_the_card_is_read_once_and_found_at_its_older_address(project, legacy):
    server = legacy(*[task("completed", "Done")] * 3, card_path="/.well-known/agent.json")
    assert converse(project, {"type": "a2a", "url": server.url}, flags=["--repeat", 3]).code == 0
    assert [request.path for request in server.requests].count("/.well-known/agent.json") == 1


def test_no_card_says_where_it_looked(project, legacy):
    server = legacy(card_path="/nowhere")
    assert converse(project, {"type": "a2a", "url": server.url}).code == 1
    assert f"no agent card at {server.url}/.well-known/agent-card.json" in fault_of(project)


def test_a_binding_that_anek_lacks_is_not_the_agents_fault(project, legacy):
    assert (
        converse(project, {"type": "a2a", "url": legacy(preferredTransport="GRPC").url}).code == 3
    )
    assert "offers GRPC" in fault_of(project)


def test_credentials_reach_another_origin_only_by_the_config(project, legacy, serve):
    elsewhere = serve(
        lambda request: task("completed", "Done") if request.headers["X-Key"] else Response({}, 401)
    )
    url = legacy(url=elsewhere.url).url.replace("://", "://me:hunter22@")
    agent = {"type": "a2a", "url": url, "headers": {"X-Key": "k-123456"}}
    assert converse(project, agent).code == 1
    assert not {"X-Key", "Authorization"} & set(elsewhere.requests[0].headers)
    assert "set endpoint" in fault_of(project)
    assert converse(project, agent | {"endpoint": elsewhere.url}).code == 0
