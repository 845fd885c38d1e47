"""Agents whose HTTP is legal, or common, but unusual."""

import json
import socket
import threading

from tests.support.servers import Response

STEPS = [*['When I say "hi"'] * 5, 'Then the response should contain "ok"']


def test_header_names_keep_their_case_and_a_long_cookie_is_taken(project, serve):
    cookie = "session=" + "c" * 20_000
    agent = serve(lambda _: Response({"reply": "ok"}, headers={"Set-Cookie": cookie}))
    project.scenario(*STEPS)
    assert project.anek("run", "--agent", agent.url, "--header", "X-Team: a").code == 0
    assert {"X-Team": "a", "Cookie": cookie}.items() <= dict(agent.requests[-1].headers).items()


def raw_agent(listener, answer, times):
    def serve():
        for _ in range(times):
            with listener.accept()[0] as peer, peer.makefile("rb") as request:
                head = b"".join(iter(request.readline, b"\r\n")).lower()
                request.read(int(head.split(b"content-length:")[1].split()[0]))
                peer.sendall(answer)

    threading.Thread(target=serve, daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


def test_a_body_that_ends_with_the_connection_is_a_reply(project):
    answer = b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps({"reply": "ok"}).encode()
    project.scenario(*STEPS)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert project.anek("run", "--agent", raw_agent(listener, answer, 5)).code == 0


def test_an_answer_that_is_not_http_fails_the_agent(project):
    project.scenario(*STEPS)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert project.anek("run", "--agent", raw_agent(listener, b"hello\r\n\r\n", 1)).code == 1
