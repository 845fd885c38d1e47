"""Tokens that lapse, cookies, history templates and replies that must be polled for."""

from itertools import count

import pytest

from tests.support.agent_runs import converse, fault_of, replies_of, says, turns_of
from tests.support.servers import Response


def http(server, **keys):
    return {"type": "http", "url": server.url} | keys


@pytest.mark.parametrize("reuse", [True, False])
@pytest.mark.parametrize("place", ["headers", "body"])
def test_a_token_that_lapses_unannounced_is_fetched_again(project, serve, reuse, place):
    numbers, heard = count(), []
    login = serve(lambda _: {"token": f"token-{next(numbers)}"})

    def agent(request):
        if (request.headers["X-Token"] or request.json["token"]) != f"token-{len(heard)}":
            return Response({"detail": "expired"}, 401)
        heard.append(request.json["message"])
        return {"reply": "ok"}

    keys = {
        "headers": {"X-Token": "{{token}}"},
        "body": {"message": "{{message}}", "token": "{{token}}"},
    }
    setup = {"url": login.url, "token_path": "token", "reuse": reuse}
    config = http(serve(agent), setup=setup, **{place: keys[place]})
    assert converse(project, config, *says("a", "b", "c")).code == 0
    assert heard == ["a", "b", "c"]


def test_a_token_that_is_refused_when_new_is_the_agents_answer(project, serve):
    login, agent = serve(lambda _: {"token": "token-1"}), serve(lambda _: Response({}, 401))
    setup = {"url": login.url, "token_path": "token", "reuse": True}
    assert converse(project, http(agent, setup=setup)).code == 1
    assert (len(agent.requests), turns_of(project)[0]["http_status"]) == (2, 401)


@pytest.mark.parametrize("lifetime", [0.0, "0.0"])
def test_a_lifetime_need_not_be_a_whole_number(project, serve, lifetime):
    login = serve(lambda _: {"token": "token-1", "expires_in": lifetime})
    setup = {"url": login.url, "token_path": "token", "reuse": True}
    converse(project, http(serve(lambda _: {"reply": "ok"}), setup=setup), *says("a", "b"))
    assert len(login.requests) == 2


@pytest.mark.parametrize(
    "attributes", ["Domain=localhost", "Secure; HttpOnly", "domain=.localhost"]
)
def test_a_local_cookie_goes_back(project, serve, attributes):
    cookie = {"Set-Cookie": f"chat=7; {attributes}; Path=/"}
    server = serve(lambda _: Response({"reply": "ok"}, headers=cookie))
    converse(
        project, http(server, url=server.url.replace("127.0.0.1", "localhost")), *says("a", "b")
    )
    assert server.requests[1].headers["Cookie"] == "chat=7"


def test_history_items_follow_their_template(project, serve):
    server = serve(lambda _: {"reply": "ok"})
    item = {
        "user": {"id": "{{id}}", "role": "{{role}}", "parts": [{"text": "{{text}}"}]},
        "assistant": {"id": "{{id}}", "role": "model", "parts": [{"text": "{{text}}"}]},
    }
    converse(project, http(server, body={"m": "{{history}}"}, history_item=item), *says("a", "b"))
    first, second = (request.json["m"] for request in server.requests)
    said = [(one["role"], one["parts"][0]["text"]) for one in second]
    assert said == [("user", "a"), ("model", "ok"), ("user", "b")]
    assert (first[0], len({one["id"] for one in second})) == (second[0], 3)


@pytest.fixture
def jobs(serve):
    def start(*states, url="/jobs/{{sent.job.id}}", **keys):
        left = list(states)

        def answer(request):
            if request.method == "POST":
                return Response({"job": {"id": "a/1", "url": "/jobs/a%2F1"}, "reply": "Wait"}, 202)
            assert request.path == "/jobs/a%2F1"
            return left.pop(0) if left[1:] else left[0]

        start.server = serve(answer)
        return http(start.server, poll={"url": url, "until": "status", "equals": "Done"}, **keys)

    return start


@pytest.mark.parametrize("url", ["/jobs/{{sent.job.id}}", "{{sent.job.url}}"])
def test_a_reply_is_polled_for_and_the_line_is_sent_once(project, jobs, url):
    agent = jobs({"status": "busy", "reply": "Hal"}, {"status": "done", "reply": "Hallo"}, url=url)
    assert converse(project, agent).code == 0
    assert replies_of(project) == ["Hallo"]
    assert [request.method for request in jobs.server.requests] == ["POST", "GET", "GET"]


@pytest.mark.parametrize(
    ("state", "keys", "cause"),
    [
        ({"status": "failed", "message": "model is down"}, {}, "model is down"),
        ({"status": "finished", "reply": "Hi"}, {"timeout": "1s"}, "poll.equals"),
        ({}, {"url": "/jobs/{{sent.id}}"}, "nothing for {{sent.id}}"),
    ],
)
def test_a_poll_that_brings_no_reply_says_why(project, jobs, state, keys, cause):
    assert converse(project, jobs(state, **keys), flags=["--concurrency", 1]).code == 1
    assert cause in fault_of(project)
