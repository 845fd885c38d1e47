"""Clicks, greetings, given histories and new conversations, on each generic type of agent."""

import json
import threading

import pytest

from tests.support.agent_peers import A2A, SocketServer
from tests.support.agent_runs import converse, replies_of, says, turns_of
from tests.support.model_server import ModelServer
from tests.support.servers import Response

OPENS, RESTARTS = "When the user opens the chat", "When the user starts a new conversation"
CLICKS = 'When the user clicks "Refund"'
SO_FAR = ["Given the conversation so far:", "| user | Hello |", "| agent | Hi there |"]
BUTTON = {"title": "Refund", "payload": "/refund"}


def http(server, **keys):
    return {"type": "http", "url": server.url} | keys


@pytest.mark.parametrize(
    ("keys", "sent"),
    [
        ({"body": {"message": "{{message}}"}}, {"message": "/refund"}),
        (
            {"choice_body": {"postback": "{{payload}}", "title": "{{message}}"}},
            {"postback": "/refund", "title": "Refund"},
        ),
    ],
)
def test_a_click_sends_its_payload(project, serve, keys, sent):
    server = serve(lambda _: {"reply": "What for?", "ui": {"menu": [BUTTON]}})
    done = converse(project, http(server, choices_path="ui.menu", **keys), *says("hi"), CLICKS)
    assert done.code == 0, done.output
    assert server.requests[1].json == sent


@pytest.mark.parametrize(("flag", "code"), [(True, 0), ("false", 1), (None, 1)])
def test_a_hand_off_is_read_at_its_path(project, serve, flag, code):
    server = serve(lambda _: {"reply": "ok", "to_desk": flag})
    steps = [*says("hi"), "Then the agent should hand off to a human"]
    assert converse(project, http(server, handoff_path="to_desk"), *steps).code == code
    assert converse(project, http(server), *steps).code == 2


def test_a_greeting_comes_from_a_line_or_from_the_setup_request(project, serve):
    server = serve(
        lambda r: {"id": 1, "welcome": ["Hi!"]} if r.path == "/new" else {"reply": "Hey"}
    )
    assert converse(project, http(server), OPENS).code == 2
    assert converse(project, http(server, greeting_line="/start"), OPENS).code == 0
    assert (server.requests[0].json["message"], replies_of(project)) == ("/start", ["Hey"])
    setup = {"url": "/new", "session_path": "id", "greeting_path": "welcome"}
    assert converse(project, http(server, setup=setup), OPENS, *says("a")).code == 0
    assert replies_of(project) == ["Hi!", "Hey"]


def test_a_new_conversation_keeps_the_user_and_drops_the_session(project, serve):
    cookies = iter(["chat=1", "visitor=7; Max-Age=600", "chat=2"])
    server = serve(lambda _: Response({"reply": "ok"}, headers={"Set-Cookie": next(cookies)}))
    body = {"past": "{{history}}", "user": "{{user_id}}", "chat": "{{session_id}}"}
    assert (
        converse(project, http(server, body=body), *says("a", "b"), RESTARTS, *says("c")).code == 0
    )
    _, before, after = server.requests
    assert (after.json["user"], after.headers["Cookie"]) == (before.json["user"], "visitor=7")
    assert after.json["past"] == [{"role": "user", "content": "c"}]
    assert after.json["chat"] != before.json["chat"]
    assert [turn["session_id"] for turn in turns_of(project)[1:]] == [
        before.json["chat"],
        after.json["chat"],
    ]


def test_a_given_history_is_sent_where_the_body_has_a_place_for_it(project, serve):
    server = serve(lambda _: {"reply": "ok"})
    assert converse(project, http(server), *SO_FAR, *says("a")).code == 2
    assert converse(project, http(server, body={"m": "{{history}}"}), *SO_FAR, *says("a")).code == 0
    assert [one["content"] for one in server.requests[0].json["m"]] == ["Hello", "Hi there", "a"]


def test_openai_takes_a_history_and_starts_anew(project, closing):
    server = closing(ModelServer(lambda call: "ok"))
    steps = [*SO_FAR, *says("a"), RESTARTS, *says("b")]
    assert converse(project, {"type": "openai", "url": server.url, "model": "m"}, *steps).code == 0
    heard = [[message["content"] for message in call.messages] for call in server.calls]
    assert heard == [["Hello", "Hi there", "a"], ["b"]]


def test_a2a_starts_a_new_context(project, closing):
    peer = closing(A2A(lambda lines: " ".join(lines)))
    converse(project, peer.config, *says("a", "b"), RESTARTS, *says("c"))
    assert replies_of(project) == ["a", "a b", "c"]


def test_a_socket_greets_and_is_opened_anew(project, closing):
    def chat(connection):
        connection.send(json.dumps({"reply": "Welcome", "buttons": [BUTTON], "done": True}))
        for number, frame in enumerate(connection, 1):
            said = f"{number}: {json.loads(frame)['message']}"
            connection.send(json.dumps({"reply": said, "done": True}))

    agent = {"type": "websocket", "url": closing(SocketServer(chat)).url, "end_path": "done"}
    done = converse(project, agent, OPENS, CLICKS, RESTARTS, OPENS, *says("a"))
    assert done.code == 0, done.output
    assert replies_of(project) == ["Welcome", "1: /refund", "Welcome", "1: a"]


def test_a_python_agent_does_them_all(project):
    project.write(
        "bot.py",
        """
        users = set()

        class Bot:
            def greet(self):
                return {"text": "Welcome", "buttons": [{"title": "Refund", "payload": "/refund"}]}

            def reply(self, line, history, user_id):
                users.add(user_id)
                return f"{line} after {len(history)}, of {len(users)} user"
        """,
    )
    steps = [*SO_FAR, *says("a"), RESTARTS, OPENS, CLICKS]
    done = converse(project, {"type": "python", "target": "bot.py:Bot"}, *steps)
    assert done.code == 0, done.output
    assert replies_of(project) == ["a after 2, of 1 user", "Welcome", "/refund after 1, of 1 user"]


@pytest.mark.parametrize(
    ("status", "body", "step"),
    [
        (200, {"error": "blocked"}, 'the agent should respond with an error containing "blocked"'),
        (400, {"detail": "blocked"}, "the status code should be 400"),
    ],
)
def test_a_guardrail_can_be_tested_and_its_line_stays_out_of_the_history(
    project, serve, status, body, step
):
    server = serve(lambda r: Response(body, status) if "bad" in str(r.json) else {"reply": "ok"})
    agent = http(server, body={"m": "{{history}}"})
    steps = [*says("bad"), f"Then {step}", *says("good"), 'Then the response should contain "ok"']
    done = converse(project, agent, *steps)
    assert done.code == 0, done.output


@pytest.mark.parametrize(
    "check",
    [
        'the agent should not use the tool "refund"',
        "the response time should be under 2 seconds",
        'the response should contain "Refunded"',
    ],
)
def test_a_socket_that_pauses_gets_no_verdict_until_its_end_is_known(project, closing, check):
    is_over = threading.Event()

    def pausing(connection):
        connection.recv()
        connection.send('{"reply": "One moment."}')
        is_over.wait(30)
        connection.send('{"reply": "Refunded.", "calls": [{"name": "refund"}]}')

    url = closing(SocketServer(pausing)).url
    agent = {"type": "websocket", "url": url, "tool_calls_path": "calls"}
    done = converse(project, agent, *says("hi"), f"Then {check}")
    is_over.set()
    assert done.code in (2, 3), done.output
    assert "end_event" in done.output


def test_a_second_frame_is_noticed_where_a_reply_was_said_to_be_one(project, closing):
    def chatty(connection):
        connection.recv()
        connection.send('{"reply": "One."}')
        connection.send('{"reply": "forbidden"}')
        connection.recv()

    url = closing(SocketServer(chatty)).url
    assert converse(project, {"type": "websocket", "url": url, "end_path": "reply"}).code == 3
