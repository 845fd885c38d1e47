"""The asyncio sockets under httpx. The drivers' tests cover TLS and broken replies."""

import asyncio
import socket
import threading

import httpcore
import httpcore2
import httpx
import httpx2
import pytest

from anek.llm import tcp
from tests.support.servers import Response, Server

pytestmark = pytest.mark.parametrize(("http", "core"), [(httpx, httpcore), (httpx2, httpcore2)])


def post(http, core, url, bodies, between=lambda: None):
    async def send():
        async with http.AsyncClient(trust_env=False) as client:
            tcp.use_asyncio_sockets(client, core)
            responses = []
            for body in bodies:
                responses.append(await client.post(url, content=body))
                between()
            return responses

    return asyncio.run(send())


def test_large_bodies_go_both_ways_on_one_connection(http, core, closing):
    server = closing(Server(lambda request: Response(request.body)))
    bodies = [bytes(range(256)) * 20_000, b"small"]
    responses = post(http, core, server.url, bodies)
    assert [response.content for response in responses] == bodies
    (stream,) = {response.extensions["network_stream"] for response in responses}
    assert type(stream).__module__ == tcp.__name__


def test_a_connection_that_closed_while_the_loop_was_busy_is_not_used_again(http, core):
    answered, closed = threading.Semaphore(0), threading.Semaphore(0)

    def serve():
        for _ in range(2):
            with listener.accept()[0] as peer:
                peer.recv(65536)
                peer.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
                answered.acquire(timeout=20)
            closed.release()

    def wait_for_the_close():
        answered.release()
        assert closed.acquire(timeout=20)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        responses = post(http, core, url, [b"1", b"2"], wait_for_the_close)
    assert [response.text for response in responses] == ["ok", "ok"]


def test_a_name_with_two_closed_addresses_is_refused(http, core, monkeypatch):
    with socket.socket() as first, socket.socket() as second:
        addresses = []
        for unused in (first, second):
            unused.bind(("127.0.0.1", 0))
            addresses.append((socket.AF_INET, socket.SOCK_STREAM, 0, "", unused.getsockname()))
        monkeypatch.setattr(socket, "getaddrinfo", lambda *_: addresses)
        with pytest.raises(http.ConnectError, match="connection refused"):
            post(http, core, f"http://localhost:{first.getsockname()[1]}", [b"1"])
