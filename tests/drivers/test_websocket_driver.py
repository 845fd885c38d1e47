import asyncio
import json
import threading

import pytest

from anek.config.loading import load_settings
from anek.drivers.choosing import choose_drivers
from anek.drivers.protocols import websocket
from anek.drivers.protocols.websocket import WebSocketConversation
from anek.errors import Unmeasured
from tests.support.agent_peers import SocketServer
from tests.support.agent_runs import (
    configure,
    converse,
    fault_of,
    replies_of,
    says,
    untimed_ms,
)
from tests.support.servers import Response


@pytest.fixture
def socket_bot(closing):
    """`answer(frame)` gives the frames of the reply."""

    def start(answer, welcome=None, **keys):
        def handle(connection):
            server.handshake = connection.request
            if welcome:
                connection.send(json.dumps(welcome))
            for frame in connection:
                for piece in answer(frame):
                    connection.send(piece if isinstance(piece, str) else json.dumps(piece))

        server = closing(SocketServer(handle))
        start.server = server
        return {"type": "websocket", "url": server.url} | keys

    return start


def test_a_bare_url_skips_the_greeting_and_silence_is_not_latency(project, socket_bot, monkeypatch):
    monkeypatch.setattr(websocket, "_USUAL_QUIET_SECONDS", 1)
    frames = [{"type": "typing"}, {"reply": "One."}, {"reply": " Two."}]
    url = socket_bot(lambda frame: frames, welcome={"reply": "Welcome!"})["url"]
    steps = [*says("hi", "and?"), 'Then the response should contain "Two"']
    assert converse(project, None, *steps, flags=["--agent", url]).code == 0
    assert replies_of(project) == ["One. Two."] * 2
    assert untimed_ms(project) >= 2000


def test_the_greeting_can_issue_the_session(project, socket_bot):
    def echo(frame):
        return [{"reply": json.loads(frame)["session_id"], "done": True}]

    keys = {"session_path": "sid", "end_path": "done", "quiet": 1}
    converse(project, socket_bot(echo, welcome={"sid": "c7"}, **keys))
    assert replies_of(project) == ["c7"]


def test_plain_text_both_ways(project, socket_bot):
    keys = {"body": "{{message}}", "response_path": "$", "end_event": "done", "quiet": "1ms"}
    agent = socket_bot(lambda frame: [frame.upper(), "[DONE]"], **keys)
    converse(project, agent, *says("a b", "c"))
    assert replies_of(project) == ["A B", "C"]


def test_a_pause_between_deltas_does_not_end_the_reply(project, socket_bot):
    def pausing(frame):
        yield {"type": "delta", "reply": "Wait"}
        threading.Event().wait(0.1)
        yield {"type": "delta", "reply": " for it"}
        yield {"type": "done"}

    converse(project, socket_bot(pausing, quiet="1ms"))
    assert replies_of(project) == ["Wait for it"]


def test_a_late_frame_is_not_taken_for_the_next_reply(project, socket_bot):
    may_go_on, has_sent = threading.Event(), threading.Event()

    def slow(frame):
        yield {"reply": "One."}
        may_go_on.wait(10)
        yield {"reply": "Two."}
        has_sent.set()

    async def talk(driver):
        async with driver.running(), driver.session({}, {}) as session:
            assert (await session.send("a")).text == "One."
            may_go_on.set()
            await asyncio.to_thread(has_sent.wait, 10)
            await asyncio.sleep(0.05)
            await session.send("b")

    configure(project, socket_bot(slow, quiet="1ms"))
    with pytest.raises(Unmeasured, match=r'"Two." came after .* Set end_event'):
        asyncio.run(talk(*choose_drivers(load_settings(), None)))


@pytest.mark.parametrize(
    "check",
    [
        'the response should not contain "x"',
        'no response should contain "x"',
        'the response should not match "x"',
        'the response should be exactly "ok"',
        "the response should be under 5 words",
    ],
)
def test_what_later_text_could_overturn_needs_a_known_end(project, socket_bot, check):
    agent = socket_bot(lambda frame: [{"reply": "ok"}])
    done = converse(project, agent, *says("hi"), f"Then {check}")
    assert done.code == 2
    assert "end_event" in done.output


def test_text_after_the_last_reply_seemed_over_is_an_error(project, socket_bot, monkeypatch):
    seemed_over, has_sent = threading.Event(), threading.Event()
    send = WebSocketConversation.send

    async def send_and_let_the_rest_come(self, message):
        reply = await send(self, message)
        seemed_over.set()
        await asyncio.to_thread(has_sent.wait, 10)
        return reply

    def pausing(frame):
        yield {"reply": "One moment."}
        seemed_over.wait(10)
        yield {"reply": "forbidden"}
        has_sent.set()

    monkeypatch.setattr(WebSocketConversation, "send", send_and_let_the_rest_come)
    assert converse(project, socket_bot(pausing, quiet="100ms")).code == 3
    assert '"forbidden" came after' in fault_of(project)


def test_init_says_what_ends_a_reply_that_has_no_mark(project, socket_bot):
    done = project.anek("init", "--agent", socket_bot(lambda frame: [{"reply": "Hi"}])["url"])
    assert "What ends a reply" in done.output
    assert project.anek("check").code == 0


def test_a_wrong_path_shows_what_came(project, socket_bot):
    agent = socket_bot(lambda frame: [{"answer": "Hi"}], quiet="1ms", timeout="2s")
    assert converse(project, agent, flags=["--concurrency", 1]).code == 1
    assert "--response-path answer" in fault_of(project)


def test_a_login_first_gives_the_handshake_its_token(project, socket_bot, serve):
    login = serve(lambda request: Response({"token": "tok/123456"}, headers={"Set-Cookie": "s=1"}))
    agent = socket_bot(lambda frame: [{"reply": "ok", "done": True}], quiet="1ms")
    agent |= {
        "url": agent["url"] + "/?t={{token}}",
        "setup": {"url": login.url, "token_path": "token"},
    }
    assert converse(project, agent).code == 0
    handshake = socket_bot.server.handshake
    assert (handshake.path, handshake.headers["Cookie"]) == ("/?t=tok%2F123456", "s=1")
