import json
import os
import socket
import subprocess
import sys
from threading import Event

import pytest

from tests.support import mcp_shop
from tests.support.model_server import Says, failure

TOOLS = '''\
    import threading
    from datetime import date

    import anek

    @anek.tool
    def lookup_order(order_id: str, verbose: bool = False) -> dict:
        """Finds an order."""
        return {"id": order_id, "ships": date(2027, 1, 4)}

    @anek.tool(name="refund", description="Gives money back.")
    async def give_back(cents: int):
        raise RuntimeError("the till is shut")

    @anek.tool
    def hang():
        threading.Event().wait(20)

    def helper(*names):
        pass
'''
ASK = 'When the user says "Where is A-1?"'
LOOKUP = ("lookup_order", {"order_id": "A-1"})
REFUND = ("refund", {"cents": 5})
STDIO = {"command": sys.executable, "args": [mcp_shop.__file__], "env": {"WAREHOUSE": "Leeds"}}


def using(*tools):
    """A model that calls these tools for each line, then repeats what they gave."""

    def answer(call):
        if call.messages[-1]["role"] == "user" and tools:
            return Says("One moment.", tools=list(tools), thinking="hmm")
        results = [message["content"] for message in call.messages if message["role"] == "tool"]
        return f"Got: {' | '.join(results)}"

    return answer


@pytest.fixture
def host(project):
    """Runs the steps against a hosted agent with these settings."""
    project.write("tools.py", TOOLS)

    def run(model, *steps, flags=(), **settings):
        agent = {"type": "model", "model": model, "tools": "tools.py", **settings}
        project.write("anek.config.yaml", json.dumps({"agents": {"bot": agent}}, indent=1))
        project.scenario(*(steps or (ASK, 'Then the response should contain "Got"')))
        return project.anek("run", *flags)

    return run


@pytest.fixture
def shop_url():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        number = listener.fileno()
        command = [sys.executable, mcp_shop.__file__, str(number)]
        process = subprocess.Popen(
            command, pass_fds=[number], env=os.environ | {"WAREHOUSE": "Leeds"}
        )
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
    yield url
    process.kill()
    process.wait()


def test_a_model_with_tools_holds_a_conversation(on_either_api, host, project):
    server = on_either_api(using(LOOKUP, REFUND))
    project.write("prompt.md", "\ufeffYou are ShopBot.")
    done = host(
        server.chosen,
        ASK,
        'Then the agent should use the tool "lookup_order"',
        'And the response should contain "2027-01-04"',
        'When the user says "And now?"',
        'Then the response should contain "the till is shut (tools.py:13)"',
        system_file="prompt.md",
    )
    assert (done.code, server.rejected) == (0, []), done.output
    assert server.calls[0].system == "You are ShopBot."
    assert server.calls[0].tools == ["lookup_order", "refund", "hang"]
    assert "Finds an order." in str(server.calls[0].body["tools"])
    assert server.calls[2].prompt == "Where is A-1?"
    assert "hmm" in str(server.calls[1].body["messages"])
    turn = project.results["trials"][0]["turns"][0]
    assert turn["tool_calls"][0]["result"] == {"id": "A-1", "ships": "2027-01-04"}
    assert turn["usage"]["input_tokens"] == 200
    spans = turn["spans"]
    assert [span["kind"] for span in spans] == ["model", "tool", "tool", "model"]
    assert [bool(span["error"]) for span in spans] == [False, False, True, False]
    assert spans[0]["duration_ms"] > 0
    assert spans[0]["start_ms"] < spans[1]["start_ms"] <= spans[3]["start_ms"] < turn["latency_ms"]


def test_trials_share_no_history_and_options_are_sent(provider, host):
    server = provider(using())
    done = host(server.spec, flags=["--repeat", "3"], options={"temperature": 0.2}, max_tokens=50)
    assert done.code == 0, done.output
    assert [len(call.messages) for call in server.calls] == [1, 1, 1]
    assert (server.calls[0].body["temperature"], server.calls[0].body["max_tokens"]) == (0.2, 50)


def test_the_model_is_told_of_its_own_mistakes(provider, host, project):
    mistakes = [("nope", {}), ("refund", {"cents": "lots"}), ("lookup_order", '{"order_')]
    assert host(provider(using(*mistakes)).spec).code == 0
    reply = project.results["trials"][0]["turns"][0]["reply"]
    for told in ('no tool "nope"', "cents: Input should be a valid integer", "not a JSON object"):
        assert told in reply


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        (Says(tools=[LOOKUP]), "after 2 rounds"),
        (Says("Got half", stop="cut_off"), "cut off"),
        (Says(""), "empty"),
    ],
)
def test_no_proper_reply_fails_the_trial(on_either_api, host, answer, says):
    server = on_either_api(answer)
    done = host(server.chosen, max_tool_rounds=2)
    assert (done.code, len(server.calls)) == (1, 3 if answer.tools else 1)
    assert says in done.output


def test_one_deadline_covers_the_model_and_its_tools(provider, host):
    released = Event()
    for answer in using(("hang", {})), lambda _: released.wait(20) and "late":
        done = host(provider(answer).spec, timeout=0.2)
        assert (done.code, "timed out" in done.output) == (1, True), done.output
    released.set()


def test_waiting_for_the_provider_is_not_the_agents_time(provider, host, project):
    server = provider(failure(429, headers={"Retry-After": 1}), using())
    assert host(server.spec, timeout=0.95).code == 0
    turn = project.results["trials"][0]["turns"][0]
    assert turn["latency_ms"] < 1000 <= turn["waited_ms"]


def test_a_provider_that_is_down_is_an_error_and_not_the_agents_failure(provider, host):
    assert host(provider(failure(500)).spec).code == 3


@pytest.mark.parametrize(
    ("setting", "tools", "code"),
    [
        ("require_tool_use", [], 3),
        ("require_tool_use", [REFUND], 1),
        ("require_tool_success", [REFUND], 3),
        ("require_tool_success", [REFUND, LOOKUP], 1),
    ],
)
def test_a_trial_without_its_tools_is_never_scored(provider, host, setting, tools, code):
    check = 'Then the response should contain "a unicorn"'
    done = host(provider(using(*tools)).spec, ASK, check, **{setting: True})
    assert (done.code, setting in done.output) == (code, code == 3), done.output


def test_a_tool_call_in_any_turn_is_enough(provider, host):
    server = provider("Hello!", using(LOOKUP))
    steps = ('When the user says "Hi"', ASK, 'Then the response should contain "A-1"')
    assert host(server.spec, *steps, require_tool_use=True).code == 0


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"model": "claude-haiku-5-5", "options": {"temperature": 0}}, '"temperature"'),
        ({"model": "groq/m"}, "GROQ_API_KEY"),
        ({"model": "nobody/m"}, "agents.bot.model"),
        ({"tools": "missing.py"}, "missing.py"),
        ({"tools": "tools.py:helper"}, "arguments must have names"),
        ({"tools": ["tools.py", "tools.py:hang"]}, 'two tools are called "hang"'),
        ({"tools": [], "require_tool_use": True}, 'has no "tools"'),
        ({"system_file": "missing.md"}, "missing.md"),
        ({"mcp_servers": {"shop": {"args": ["x"]}}}, '"command" or "url"'),
    ],
)
def test_a_mistake_in_the_agent_is_refused(provider, host, settings, says):
    server = provider(using())
    done = host(**({"model": server.spec} | settings))
    assert (done.code, server.calls) == (2, [])
    assert says in done.output


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_mcp_tools_are_called_and_a_lost_server_is_never_scored(
    provider, host, project, request, transport
):
    shop = STDIO
    if transport == "http":
        url = request.getfixturevalue("shop_url")
        done = host(provider(using()).spec, mcp_servers={"shop": {"url": url}})
        assert (done.code, "it answered 401" in done.output) == (3, True), done.output
        shop = {"url": url, "headers": {"Authorization": "Bearer shop-token"}}
    calls = using(("orders_lookup", {"order_id": "A-1"}), ("broken", {}))
    server = provider(calls, calls, using(("die", {})))
    steps = (ASK, 'Then the agent should use the tool "orders.lookup"')
    flags = ["--repeat", "2", "--concurrency", "1"]
    done = host(server.spec, *steps, mcp_servers={"shop": shop}, flags=flags)
    first, second = project.results["trials"]
    assert (done.code, first["status"], second["status"]) == (3, "passed", "error"), done.output
    looked_up, broken = first["turns"][0]["tool_calls"]
    assert (looked_up["result"], bool(broken["error"])) == ("A-1 ships from Leeds", True)
    assert 'the MCP server "shop" was lost' in second["fault"]["message"]
    assert "Traceback" not in done.output
    assert "shop-token" not in project.everything_saved()


@pytest.mark.parametrize(
    ("shop", "says"),
    [
        ({"command": sys.executable, "args": ["-c", "exit('no database')"]}, "no database"),
        ({"command": "./no-such-server"}, "no-such-server"),
    ],
)
def test_an_mcp_server_that_does_not_start_is_an_error(provider, host, shop, says):
    server = provider(using())
    done = host(server.spec, mcp_servers={"shop": shop})
    assert (done.code, server.calls) == (3, [])
    assert says in done.output
