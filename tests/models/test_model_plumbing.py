import asyncio
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anek.llm.cache import Cache, request_key
from anek.llm.chat_format import read_message, read_usage, write_message, write_tools
from anek.llm.protocol import ModelMessage, Request, ToolRequest, ToolSpec
from anek.llm.sharing import SharedCalls
from anek.net.retry_after import retry_after
from tests.support.model_rules import check_chat

NOON = "Sun, 03 Jan 2027 12:00:00 GMT"
KEYS = st.sampled_from(["content", "tool_calls", "function", "name", "arguments", "type", "text"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


def test_the_cache_creates_nothing_until_a_put_and_outlives_its_run(tmp_path):
    cache = Cache(tmp_path / "cache")
    assert cache.get("k") is None
    assert not (tmp_path / "cache").exists()
    cache.put("k", {"said": "\ud83d\0"})
    assert Cache(tmp_path / "cache").get("k") == {"said": "\ud83d\0"}


def test_a_damaged_cache_is_a_miss_and_mends_itself(tmp_path):
    (tmp_path / "answers.sqlite").write_bytes(b"not a database" * 100)
    cache = Cache(tmp_path)
    assert cache.get("k") is None
    cache.put("k", 1)
    cache.close()
    assert Cache(tmp_path).get("k") == 1


def test_a_cache_that_cannot_be_written_still_serves_its_own_run(tmp_path):
    (tmp_path / "file").touch()
    for cache in Cache(tmp_path / "file" / "cache"), Cache(None):
        cache.put("k", [1])
        assert cache.get("k") == [1]
        cache.close()


def test_two_open_caches_share_a_folder(tmp_path):
    caches = [Cache(tmp_path), Cache(tmp_path)]
    for number in range(20):
        caches[number % 2].put(str(number), number)
    caches[0].close()
    assert [caches[1].get(str(number)) for number in range(20)] == list(range(20))


def test_every_part_of_a_request_is_in_its_key():
    request = Request("system", [ModelMessage("user", "hi")], 10)
    changes = [
        {},
        {"system": "other"},
        {"messages": [ModelMessage("assistant", "hi")]},
        {"max_tokens": 11},
        {"schema": {"type": "object"}},
        {"options": {"temperature": 0}},
    ]
    keys = {request_key(name, replace(request, **change)) for change in changes for name in "ab"}
    assert len(keys) == 12
    assert request_key("a", replace(request, messages=tuple(request.messages))) in keys


def test_a_shared_call_outlives_one_waiter_but_not_all():
    async def scenario():
        shared, made, release = SharedCalls(), [], asyncio.Event()

        async def make():
            made.append(asyncio.current_task())
            await release.wait()
            return "answer"

        first, second, lone = (asyncio.create_task(shared.get(key, make)) for key in "aab")
        for _ in range(3):
            await asyncio.sleep(0)
        first.cancel()
        lone.cancel()
        await asyncio.wait([first, lone])
        release.set()
        assert await second == "answer"
        assert [task.cancelled() for task in made] == [False, True]
        assert await shared.get("a", make) == "answer"
        assert len(made) == 3

    asyncio.run(scenario())


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": " 1.5"}, 1.5),
        ({"retry-after": "2", "retry-after-ms": "250"}, 0.25),
        ({"Retry-After": "Sun, 03 Jan 2027 12:00:30 GMT", "Date": NOON}, 30),
        ({"Retry-After": "Thu, 01 Jan 2015 00:00:00 GMT"}, 0),
        *(({"Retry-After": text}, None) for text in ("", "soon", "-1", "nan", "inf")),
    ],
)
def test_retry_after(headers, seconds):
    assert retry_after(headers) == seconds


@given(st.text(), st.dictionaries(st.text(), JSON, max_size=3))
def test_a_chat_message_survives_the_wire(text, arguments):
    message = ModelMessage("assistant", text, [ToolRequest("id", "name", arguments)])
    wire = json.loads(json.dumps(write_message(message)))
    assert replace(read_message(wire), native=None) == message


@given(JSON)
def test_any_json_is_a_message_or_a_value_error(wire):
    assert read_usage(wire) is None
    try:
        message = read_message(wire)
    except ValueError:
        return
    assert isinstance(message.text, str)


def test_a_thought_signature_goes_back_with_its_tool_call():
    call = {"id": "1", "function": {"name": "f", "arguments": ""}, "extra_content": {"google": 1}}
    echoed = write_message(read_message({"tool_calls": [call]}))
    assert echoed["tool_calls"][0]["extra_content"] == {"google": 1}


def test_an_mcp_tool_with_no_parameters_is_one_that_openai_takes():
    tools = write_tools([ToolSpec("ping", "", {"type": "object"})])
    check_chat({"model": "m", "messages": [{"role": "user", "content": "hi"}], "tools": tools})
    assert tools[0]["function"]["parameters"] == {"type": "object", "properties": {}}
