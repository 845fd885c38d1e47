from tests.support.agent_runs import converse, fault_of, says
from tests.support.servers import Response


def issuing(request):
    return Response({"reply": "ok"}, headers={} if request.headers["X-Chat"] else {"x-chat": "c7"})


def test_the_id_goes_back_in_its_header_and_as_the_placeholder(project, serve):
    server = serve(issuing)
    agent = {"type": "http", "url": server.url, "session_header": "X-Chat"}
    assert converse(project, agent, *says("a", "b", "c")).code == 0
    sent = [(r.headers["X-Chat"], r.json.get("session_id")) for r in server.requests]
    assert sent == [(None, None), ("c7", "c7"), ("c7", "c7")]


def test_a_setup_request_can_issue_it(project, serve):
    server = serve(issuing)
    setup = {"url": "/open", "session_header": "X-Chat"}
    agent = {"type": "http", "url": server.url + "/{{session_id}}", "setup": setup}
    assert converse(project, agent).code == 0
    sent = [(request.path, request.headers["X-Chat"]) for request in server.requests]
    assert sent == [("/open", None), ("/c7", "c7")]


def test_with_no_id_the_conversation_does_not_start_afresh(project, serve):
    server = serve(issuing)
    agent = {"type": "http", "url": server.url, "session_header": "X-Session"}
    assert (converse(project, agent, *says("a", "b")).code, len(server.requests)) == (1, 1)
    assert "x-chat" in fault_of(project)
