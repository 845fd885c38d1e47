"""A2A against the server that the protocol's authors wrote."""

import os
import subprocess

import pytest

from tests.support.agent_runs import converse, fault_of, replies_of, says, turns_of

sdk = pytest.importorskip("tests.support.a2a_sdk_server")
either_way = pytest.mark.parametrize("stream", [False, None], ids=["blocking", "streamed"])


@pytest.fixture(scope="module", params=["JSONRPC 1.0", "HTTP+JSON 1.0", "JSONRPC 0.3", "SDK 0.3"])
def url(request):
    if request.param != "SDK 0.3":
        server = sdk.SdkServer(sdk.modern_app, *request.param.split())
        yield server.url
        server.close()
        return
    if not (python := os.environ.get("ANEK_TEST_A2A_03_PYTHON")):
        pytest.skip(
            "set ANEK_TEST_A2A_03_PYTHON to a python with a2a-sdk[http-server] 0.3 and uvicorn"
        )
    with subprocess.Popen([python, "-P", sdk.__file__], stdout=subprocess.PIPE, text=True) as child:
        yield child.stdout.readline().strip()
        child.kill()


@either_way
def test_a_task_asks_for_input_and_the_context_outlives_it(project, url, stream):
    agent = {"type": "a2a", "url": url} | ({} if stream is None else {"stream": stream})
    done = converse(project, agent, *says("hello", "refund", "A-1093", "thanks"))
    assert done.code == 0, done.output
    assert replies_of(project) == [
        "Turn 1 of this context",
        "Which order?",
        "Refunded A-1093",
        "Turn 4 of this context",
    ]
    assert (turns_of(project)[2]["first_token_ms"] is None) == (stream is False)


def test_a_failed_task_is_no_reply(project, url):
    assert converse(project, {"type": "a2a", "url": url}, *says("break")).code == 1
    assert fault_of(project) == "the task ended as failed: The ledger is down"


def test_init_recognises_it(project, url):
    done = project.anek("init", "--agent", url)
    assert "speaks A2A" in done.output
    assert "Turn 1 of this context" in done.output
    assert project.anek("run").code == 0
