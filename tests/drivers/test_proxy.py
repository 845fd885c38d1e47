"""Every hop is a loopback server. The agent gets a name, since loopback is never proxied."""

import socket
import ssl
import threading
from base64 import b64encode
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import pytest
import trustme

from anek.net.proxies import Proxies
from anek.secrets import Secrets
from tests.support.agent_peers import SocketServer
from tests.support.agent_runs import converse, fault_of, replies_of

HOST = "agent.test"
LOGIN = "me:proxy-password"


class _Relay(StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        head = b"".join(iter(self.rfile.readline, b"\r\n"))
        method, target, _ = head.decode().split(maxsplit=2)
        self.server.asked.append(method)
        if b64encode(LOGIN.encode()) not in head:
            self.wfile.write(b"HTTP/1.1 407 Who are you\r\nContent-Length: 0\r\n\r\n")
            return
        if self.server.is_cut_off:
            self.wfile.write(b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n")
            return
        port = urlsplit(f"//{target}" if method == "CONNECT" else target).port
        with socket.create_connection(("127.0.0.1", port)) as agent:
            if method == "CONNECT":
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                agent.sendall(head + b"\r\n")
            threading.Thread(target=_pump, args=(agent, self.request), daemon=True).start()
            _pump(self.request, agent)


def _pump(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


class Proxy(ThreadingTCPServer):
    daemon_threads = True
    is_cut_off = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.asked = []
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


@pytest.fixture
def proxy(closing, monkeypatch):
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *a, **k: look_up("127.0.0.1", *a, **k))
    return closing(Proxy())


@pytest.fixture(params=["http", "https", "ws", "wss"])
def agent(request, project, serve, closing):
    def answer(connection):
        connection.recv()
        connection.send('{"reply": "ok"}')

    context, keys = None, {}
    if request.param in ("https", "wss"):
        ca, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        ca.issue_cert(HOST).configure_cert(context)
        ca.cert_pem.write_to_path("ca.pem")
        keys = {"tls": {"ca_file": "ca.pem"}}
    if request.param.startswith("http"):
        server = serve(lambda _: {"reply": "ok"}, ssl_context=context)
        keys |= {"type": "http"}
    else:
        server = closing(SocketServer(answer, ssl_context=context))
        keys |= {"type": "websocket", "end_path": "reply", "quiet": "1ms"}
    return keys | {"url": server.url.replace("127.0.0.1", HOST)}


@pytest.mark.parametrize("for_all", [False, True])
def test_the_line_goes_through_the_proxy(project, agent, proxy, monkeypatch, for_all):
    own = "HTTPS_PROXY" if "tls" in agent else "http_proxy"
    monkeypatch.setenv("ALL_PROXY" if for_all else own, f"{LOGIN}@{proxy.address}")
    done = converse(project, agent)
    assert (done.code, replies_of(project)) == (0, ["ok"]), done.output
    assert proxy.asked == ["POST" if agent["url"].startswith("http:") else "CONNECT"]


@pytest.mark.parametrize("exempt", [".test", "*.test"])
def test_no_proxy_exempts_a_host(project, agent, proxy, monkeypatch, exempt):
    monkeypatch.setenv("ALL_PROXY", f"http://{proxy.address}")
    monkeypatch.setenv("NO_PROXY", f"[::1], fd00::/8, {exempt}")
    assert (converse(project, agent).code, proxy.asked) == (0, [])


@pytest.mark.parametrize(
    ("exempt", "url", "is_exempt"),
    [
        ("192.0.2.0/24", "http://192.0.2.7:8000/chat", True),
        ("192.0.2.0/24", "http://198.51.100.7", False),
        ("2001:db8::/32", "wss://[2001:db8::7]", True),
        ("a.test *.CORP.example", "https://bot.corp.example", True),
        ("corp.example", "https://notcorp.example", False),
        ("bot.test:8000", "http://bot.test:8000", True),
        ("bot.test:8000", "http://bot.test", False),
        ("a.test,*", "http://bot.test", True),
    ],
)
def test_the_forms_of_no_proxy(monkeypatch, exempt, url, is_exempt):
    """Only the choice is made: nothing is sent."""
    monkeypatch.setenv("ALL_PROXY", "http://proxy.test")
    monkeypatch.setenv("NO_PROXY", exempt)
    assert (Proxies(Secrets()).choose(url) is None) == is_exempt


def test_a_proxys_own_502_is_not_the_agents(project, agent, proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"http://{LOGIN}@{proxy.address}")
    proxy.is_cut_off = True
    assert converse(project, agent).code == 3
    assert "502" in fault_of(project)


def test_loopback_is_never_proxied(project, bot, proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"http://{proxy.address}")
    done = converse(project, {"type": "http", "url": bot(lambda _: "ok").chat})
    assert (done.code, proxy.asked) == (0, [])


@pytest.mark.parametrize("cause", ["407", "connection refused"])
def test_the_proxys_fault_is_not_the_agents(project, agent, proxy, monkeypatch, cause):
    monkeypatch.setenv("ALL_PROXY", f"http://me:wrong-password@{proxy.address}")
    if cause != "407":
        proxy.close()
    done = converse(project, agent)
    assert done.code == 3, done.output
    assert f"the proxy http://{proxy.address}" in fault_of(project)
    assert cause in fault_of(project)
    assert "wrong-password" not in done.output + project.everything_saved()
