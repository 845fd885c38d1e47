import ssl

import pytest
import trustme

from tests.support.agent_peers import SocketServer
from tests.support.agent_runs import converse, fault_of

CA = {"ca_file": "ca.pem"}


@pytest.fixture(params=["http", "websocket"])
def secure(request, project, serve, closing):
    ca = trustme.CA()
    client = ca.issue_cert("client@example.com")
    ca.cert_pem.write_to_path("ca.pem")
    client.cert_chain_pems[0].write_to_path("client.pem")
    client.private_key_pem.write_to_path("client.key")

    def answer(connection):
        connection.recv()
        connection.send('{"reply": "ok", "done": true}')

    def start(*, wants_certificate=False):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        ca.issue_cert("127.0.0.1").configure_cert(context)
        if wants_certificate:
            ca.configure_trust(context)
            context.verify_mode = ssl.CERT_REQUIRED
        if request.param == "http":
            return {
                "type": "http",
                "url": serve(lambda _: {"reply": "ok"}, ssl_context=context).url,
            }
        url = closing(SocketServer(answer, ssl_context=context)).url
        return {"type": "websocket", "url": url, "quiet": "1ms"}

    return start


def test_a_private_ca_is_trusted_only_when_named(project, secure):
    agent = secure()
    assert converse(project, agent).code == 1
    assert "tls.ca_file" in fault_of(project)
    assert converse(project, agent | {"tls": CA}).code == 0


def test_ssl_cert_file_is_trusted(project, secure, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(project.root / "ca.pem"))
    assert converse(project, secure()).code == 0
    monkeypatch.setenv("SSL_CERT_FILE", "gone.pem")
    done = converse(project, secure())
    assert (done.code, "SSL_CERT_FILE names gone.pem" in done.output) == (2, True)


def test_a_client_certificate(project, secure):
    agent = secure(wants_certificate=True)
    assert converse(project, agent | {"tls": CA}).code == 1
    assert "tls.cert_file" in fault_of(project)
    identity = {"cert_file": "client.pem", "key_file": "client.key"}
    assert converse(project, agent | {"tls": CA | identity}).code == 0


@pytest.mark.parametrize(
    ("tls", "cause"),
    [
        ({"ca_file": "gone.pem"}, "gone.pem, which is not a file"),
        ({"ca_file": "junk.pem"}, "no readable PEM certificate"),
        ({"cert_file": "junk.pem"}, "cannot be loaded"),
    ],
)
def test_a_bad_file_is_refused_up_front(project, bot, tls, cause):
    project.write("junk.pem", "junk")
    done = converse(project, {"type": "http", "url": bot(str).chat, "tls": tls})
    assert done.code == 2
    assert "anek.config.yaml:5" in done.output
    assert cause in done.output
