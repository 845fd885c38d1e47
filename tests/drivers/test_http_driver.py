import json
import time
from itertools import count
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.agent_peers import SSE, sse
from tests.support.agent_runs import (
    configure,
    converse,
    fault_of,
    replies_of,
    says,
    turns_of,
    untimed_ms,
)
from tests.support.servers import Response


def http(server, **keys):
    return {"type": "http", "url": server.url} | keys


def streaming(*events):
    return lambda request: Response(iter(events), headers=SSE)


def test_a_bot_with_auth_sessions_streams_and_tools_needs_only_config(project, serve, monkeypatch):
    threads = {}

    def support_bot(request):
        if request.headers["Authorization"] != "Bearer s3cret-token":
            return Response({"detail": "who are you?"}, 401)
        thread = request.json.get("thread", f"t{len(threads)}")
        threads[thread] = turn = threads.get(thread, 0) + 1
        events = [sse({"thread": thread}, "meta")]
        if turn == 2:
            events += [
                sse({"call": {"id": "1", "name": "refund", "arguments": {"order": "A-1093"}}}),
                sse(
                    {"call": {"id": "1", "result": "ok", "duration_ms": 12}, "sources": ["Policy"]}
                ),
            ]
        words = ["Which order?", "Refunded A-1093.", "You are welcome."][turn - 1].partition(" ")
        events += [sse({"delta": word}) for word in words]
        events += [sse({"usage": {"input_tokens": 7, "output_tokens": 3}}), sse("[DONE]")]
        return Response(iter(events), headers=SSE)

    monkeypatch.setenv("BOT_TOKEN", "s3cret-token")
    project.write(
        "anek.config.yaml",
        f"""
        agents:
          support:
            type: http
            url: {serve(support_bot).url}/chat
            headers:
              Authorization: Bearer ${{BOT_TOKEN}}
            body:
              text: "{{{{message}}}}"
              thread: "{{{{session_id}}}}"
            response_path: delta
            session_path: thread
            tool_calls_path: call
            context_path: sources
        """,
    )
    done = converse(
        project,
        None,
        'When the user says "I want a refund"',
        "Then the agent should use no tools",
        'When the user says "A-1093"',
        'Then the agent should use the tool "refund"',
        'And the response should contain "Refunded A-1093"',
        'When the user says "Thanks"',
        'Then the response should contain "welcome"',
        "And the first token should arrive within 20 seconds",
    )
    assert done.code == 0, done.output
    turn = turns_of(project)[1]
    assert turn["tool_calls"] == [
        {
            "kind": "tool_call",
            "unread": None,
            "paused": False,
            "name": "refund",
            "arguments": {"order": "A-1093"},
            "result": "ok",
            "error": None,
            "duration_ms": 12,
        }
    ]
    assert (turn["context"], turn["usage"]["input_tokens"]) == (["Policy"], 7)
    assert "s3cret-token" not in project.everything_saved()


def test_a_plain_url_gets_its_own_session_id_and_cookies_for_each_trial(project, serve):
    numbers = count()
    server = serve(
        lambda r: Response({"reply": "ok"}, headers={"Set-Cookie": f"n={next(numbers)}"})
    )
    flags = ["--agent", server.url, "--repeat", 2, "--concurrency", 1]
    assert converse(project, None, *says("a", "b"), flags=flags).code == 0
    assert [request.headers["Cookie"] for request in server.requests] == [None, "n=0", None, "n=2"]
    a, b, c, d = (request.json["session_id"] for request in server.requests)
    assert a == b != c == d
    assert server.requests[0].json == {"message": "a", "session_id": a}


@pytest.mark.parametrize(
    ("path", "body", "text"),
    [
        ("data.text", {"data": {"text": "hi"}}, "hi"),
        ("choices.0.message", {"choices": [{"message": "hi"}]}, "hi"),
        ("$.turns[-1].text", {"turns": [{"text": "old"}, {"text": "hi"}]}, "hi"),
        (
            "$.all[?@.by == 'bot'].t",
            {"all": [{"by": "me", "t": "x"}, {"by": "bot", "t": "hi"}]},
            "hi",
        ),
        ("reply", {"reply": ["One.", "Two."]}, "One.\nTwo."),
        ("reply", {"reply": [{"text": "One."}, {"image": "x"}, {"text": "Two."}]}, "One.\nTwo."),
        ("text", [{"text": "One."}, {"text": "Two."}], "One.\nTwo."),
        ("reply", {"reply": 0}, "0"),
        ("reply", '\ufeff{"reply": "hi"}', "hi"),
        ("$", "Plain text", "Plain text"),
        ("$", {"score": 3}, '{"score": 3}'),
    ],
)
def test_response_paths(project, serve, path, body, text):
    flags = ["--agent", serve(lambda request: body).url, "--response-path", path]
    assert converse(project, None, flags=flags).code == 0
    assert replies_of(project) == [text]


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ({"id": "7", "data": {"answer": "Hi"}}, "--response-path data.answer"),
        ("Hi", "--response-path '$'"),
    ],
)
def test_a_reply_in_another_place_gets_the_flag_to_set(project, serve, body, advice):
    assert converse(project, http(serve(lambda request: body))).code == 1
    assert advice in fault_of(project)


@pytest.mark.parametrize("body", [{}, [], "null", {"reply": {"error": "x"}}, "<html>Down</html>"])
def test_nothing_is_a_reply_that_holds_no_text(project, serve, body):
    path = "reply" if body and isinstance(body, dict) else "$"
    assert converse(project, http(serve(lambda request: body), response_path=path)).code == 1


def test_flags_beat_a_named_agent(project, serve):
    server = serve(lambda request: {"b": "ok"})
    agent = http(
        server,
        headers={"X-A": "1", "X-B": "1"},
        body={"q": "{{message}}", "n": 1},
        response_path="a",
    )
    flags = ["--header", "x-a: 2", "--response-path", "b", "--message-field", "input.text"]
    assert converse(project, agent, flags=flags).code == 0
    [request] = server.requests
    assert request.json == {"n": 1, "input": {"text": "hi"}}
    assert (request.headers.get_all("X-A"), request.headers["X-B"]) == (["2"], "1")


@pytest.mark.parametrize(
    ("body", "second"),
    [
        ({"q": "{{message}}", "past": "{{history}}"}, ["a", "ok"]),
        ({"past": "{{history}}"}, ["a", "ok", "b"]),
        (
            {"past": [{"content": "Be kind"}, "{{history}}", {"content": "{{message}}"}]},
            ["Be kind", "a", "ok", "b"],
        ),
        ('{"past": "{{history}}"}', ["a", "ok", "b"]),
    ],
)
def test_history(project, serve, body, second):
    server = serve(lambda request: {"reply": "ok"})
    converse(project, http(server, body=body), *says("a", "b"))
    assert [turn["content"] for turn in server.requests[1].json["past"]] == second


def test_the_line_can_go_in_a_query_or_a_form(project, serve):
    server, line = serve(lambda request: {"reply": "ok"}), "a&b=c #é/+"
    converse(project, http(server, method="get", url=server.url + "?q={{message}}"), *says(line))
    converse(project, http(server, form={"Body": "{{message}}"}), *says(line))
    get, post = server.requests
    assert (parse_qs(urlsplit(get.path).query), get.body) == ({"q": [line]}, b"")
    assert parse_qs(post.body.decode()) == {"Body": [line]}


def test_an_issued_id_goes_back_under_its_own_name_with_no_template(project, serve):
    server = serve(lambda request: {"reply": "ok", "conversation_id": 7})
    converse(project, http(server, session_path="conversation_id"), *says("a", "b"))
    assert server.requests[0].json == {"message": "a"}
    assert server.requests[1].json["conversation_id"] == 7


def test_a_conversation_does_not_go_on_without_its_id(project, serve):
    server = serve(lambda request: {"reply": "ok", "thread": "t"})
    assert converse(project, http(server, session_path="sid"), *says("a", "b")).code == 1
    assert len(server.requests) == 1
    assert "reply, thread" in fault_of(project)


def test_an_accepted_status_is_a_reply(project, serve):
    server = serve(lambda request: Response({"reply": "Blocked"}, 400))
    assert converse(project, http(server, accept_statuses=[400])).code == 0
    assert converse(project, http(server, accept_statuses="403, 422")).code == 1


def test_a_redirect_within_the_origin_is_followed(project, serve):
    moved = Response({}, 307, {"Location": "/chat/"})
    server = serve(lambda request: {"reply": "ok"} if request.path == "/chat/" else moved)
    assert converse(project, http(server)).code == 0
    assert converse(project, http(serve(lambda request: moved))).code == 1
    assert "loop" in fault_of(project)


def test_a_loopback_agent_is_not_sent_through_the_proxy(project, serve, monkeypatch):
    proxy = serve(lambda request: {"reply": "from the proxy"})
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    converse(project, http(serve(lambda request: {"reply": "direct"})))
    assert replies_of(project) == ["direct"]


def test_health_gets_credentials_at_the_agent_only(project, serve):
    server, other = serve(lambda request: {"reply": "ok"}), serve(lambda request: Response({}, 503))
    steps = [f'Given the agent is available at "{url}"' for url in ("/health", other.url)]
    agent = http(server, url=f"{server.url}/v2/chat", headers={"X-Key": "k-123456"})
    assert converse(project, agent, *steps, *says("hi")).code == 1
    assert [(r.path, r.headers["X-Key"]) for r in server.requests] == [("/health", "k-123456")]
    assert other.requests[0].headers["X-Key"] is None
    assert "503" in fault_of(project)


@pytest.mark.parametrize(
    ("keys", "events"),
    [
        ({"response_path": "$"}, [sse("It is"), sse(" 4"), sse("2"), sse("[DONE]"), sse("after")]),
        ({"response_path": "$"}, [sse({"run": 1}, "metadata"), sse('"It is"'), sse('" 42"')]),
        ({}, [b": ping\n\n", sse("ping", "ping"), sse({"reply": "It is 42"}), b"data: [DONE]"]),
        (
            {"response_event": "delta", "end_event": "Final"},
            [sse({"reply": "It is 42"}, "delta"), sse({"type": "final", "reply": "It is 42"})],
        ),
    ],
)
def test_stream_styles(project, serve, keys, events):
    assert converse(project, http(serve(streaming(*events)), **keys)).code == 0
    assert replies_of(project) == ["It is 42"]


def test_a_stream_without_its_declared_end_fails(project, serve):
    server = serve(streaming(sse({"reply": "So far", "done": False})))
    assert converse(project, http(server, end_path="done")).code == 1
    assert replies_of(project) == ["So far"]


def test_tool_calls_in_common_shapes(project, serve):
    calls = [
        {"id": "1", "function": {"name": "a", "arguments": json.dumps({"x": 1})}},
        {"tool": "b", "input": {"x": 2}, "error": {"code": 5}},
        "c",
        "c",
    ]
    converse(project, http(serve(lambda r: {"reply": "ok", "used": calls}), tool_calls_path="used"))
    seen = [(c["name"], c["arguments"], c["error"]) for c in turns_of(project)[0]["tool_calls"]]
    assert seen == [("a", {"x": 1}, None), ("b", {"x": 2}, '{"code": 5}'), *[("c", None, None)] * 2]


def test_streamed_tool_events_pair_up_and_a_tools_error_is_not_the_agents(project, serve):
    def call(order, **more):
        return {"id": "same", "name": "refund", "arguments": json.dumps({"order": order})} | more

    events = [sse(call(1), "act"), sse(call(1, error="late"), "acted"), sse(call(2), "act")]
    server = serve(streaming(*events, sse({"reply": "ok"})))
    agent = http(server, tool_calls_path="$", tool_calls_event=["act", "acted"])
    assert converse(project, agent).code == 0
    seen = [(call["arguments"], call["error"]) for call in turns_of(project)[0]["tool_calls"]]
    assert seen == [({"order": 1}, "late"), ({"order": 2}, None)]


def test_a_scenario_sets_its_own_header_and_field(project, serve):
    server = serve(lambda request: {"reply": "ok"})
    steps = [
        'Given the header "X-Tier" is "gold"',
        'And the body field "user.tier" is "{{message}}"',
    ]
    done = converse(project, http(server, headers={"x-tier": "free"}), *steps, *says("hi"))
    assert done.code == 0, done.output
    [request] = server.requests
    assert (request.headers.get_all("X-Tier"), request.json["user"]) == (
        ["gold"],
        {"tier": "{{message}}"},
    )


@pytest.mark.parametrize(("keys", "code"), [({}, 2), ({"tool_calls_path": "tool_call"}, 1)])
def test_tool_calls_that_cannot_be_seen_are_not_no_tool_calls(project, serve, keys, code):
    server = serve(lambda request: {"reply": "ok", "tool_calls": [{"name": "refund"}]})
    done = converse(
        project, http(server, **keys), *says("hi"), "Then the agent should use no tools"
    )
    assert done.code == code
    assert ("tool_calls_path" if code == 2 else "refund") in done.output


def test_a_token_is_fetched_and_a_session_opened_first(project, serve):
    login = serve(lambda request: {"access_token": "tok-abcdef123456", "expires_in": 3600})
    ids = count()

    def agent(request):
        if request.path == "/sessions":
            time.sleep(0.3)
            return {"id": f"s/{next(ids)}"}
        return {"reply": f"You sent {request.headers['Authorization']}"}

    server = serve(agent)
    setup = [
        {
            "url": login.url,
            "form": {"client_secret": "shh-shh"},
            "token_path": "access_token",
            "reuse": True,
        },
        {"url": "/sessions", "session_path": "id"},
    ]
    headers = {"Authorization": "Bearer {{token}}", "X-Tenant": "acme"}
    config = http(server, url=server.url + "/sessions/{{session_id}}", headers=headers, setup=setup)
    done = converse(project, config, *says("a", "b"), flags=["--repeat", 2])
    assert done.code == 0, done.output
    [fetch] = login.requests
    assert (fetch.body, fetch.headers["X-Tenant"]) == (b"client_secret=shh-shh", None)
    assert sorted(r.path for r in server.requests) == sorted(
        ["/sessions", "/sessions/s%2F0", "/sessions/s%2F1"] * 2
    )
    assert {r.headers["Authorization"] for r in server.requests} == {"Bearer tok-abcdef123456"}
    assert untimed_ms(project) >= 300
    assert "tok-abcdef123456" not in done.output + project.everything_saved()


def test_an_expired_token_is_fetched_again(project, serve):
    login = serve(lambda request: {"token": "tok-abcdef", "expires_in": 0})
    setup = {"url": login.url, "token_path": "token", "reuse": True}
    converse(project, http(serve(lambda request: {"reply": "ok"}), setup=setup), *says("a", "b"))
    assert len(login.requests) == 2


def test_a_login_server_that_fails_is_not_the_agent_and_leaks_nothing(project, serve):
    login = serve(lambda request: {"data": {"jwt": "tok-abcdef123456"}})
    agent = http(
        serve(lambda request: {"reply": "ok"}), setup={"url": login.url, "token_path": "token"}
    )
    done = converse(project, agent)
    assert done.code == 3
    assert "data.jwt" in fault_of(project)
    assert "tok-abcdef" not in done.output + project.everything_saved()


def test_secrets_in_a_url_are_used_and_not_shown(project, serve):
    server = serve(lambda request: {"reply": f"{request.headers['Authorization']} {request.path}"})
    url = server.url.replace("://", "://me:hunter%4022@") + "/chat?lang=en&api_key=k-987654321"
    done = converse(project, None, flags=["--agent", url, "--verbose"])
    assert server.requests[0].headers["Authorization"] == "Basic bWU6aHVudGVyQDIy"
    assert server.requests[0].path.endswith("k-987654321")
    assert project.results["trials"][0]["agent"] == f"{server.url}/chat?lang=en"
    for secret in ("hunter", "bWU6aHVudGVyQDIy", "k-987654321"):
        assert secret not in done.output + project.everything_saved()


def test_no_request_pays_for_an_import(project, serve):
    project.write(
        "watch.py",
        """
        import sys
        from anek.drivers.conversation import Conversation

        async def send(self, message, send=Conversation.send):
            before = set(sys.modules)
            reply = await send(self, message)
            reply.messages[0].parts[0].text = f"imported {sorted(set(sys.modules) - before)}"
            return reply

        Conversation.send = send
        """,
    )
    server = serve(streaming(sse({"reply": "ok", "usage": {"input_tokens": 1}, "calls": ["a"]})))
    url = server.url.replace("127.0.0.1", "localhost")
    configure(project, http(server, url=url, tool_calls_path="calls"), plugins="watch.py")
    project.scenario(*says("hi"), 'Then the response should contain "imported"')
    project.spawn("run").communicate()
    assert replies_of(project) == ["imported []"]
