"""What real servers send, on which a check once passed or failed wrongly."""

import json

import pytest

from tests.support.agent_peers import SSE, sse
from tests.support.agent_runs import converse, fault_of, replies_of, says, turns_of
from tests.support.servers import Response

DELTA = sse({"reply": "So far"})
NO_REFUND = 'Then the response should not contain "refund"'
HAS_REFUND = 'Then the response should contain "refund"'
NO_REFUND_CALL = 'Then the agent should not use the tool "refund"'
TRACEBACK = b"Traceback (most recent call last):\n"


@pytest.fixture
def hear(project, serve):
    """Runs the steps on an agent that gives these answers: bodies, or tuples of stream chunks."""

    def run(*answers, steps=(NO_REFUND,), **keys):
        left = list(answers)

        def answer(_):
            body = left.pop(0)
            return Response(iter(body), headers=SSE) if isinstance(body, tuple) else body

        agent = {"type": "http", "url": serve(answer).url} | keys
        return converse(project, agent, *says(*map(str, range(len(answers)))), *steps)

    return run


def parts_of(project):
    messages = turns_of(project)[-1]["messages"]
    return [(part["kind"], part.get("text")) for one in messages for part in one["parts"]]


@pytest.mark.parametrize(
    ("last", "said"),
    [
        (sse({"type": "RUN_ERROR", "message": "model is down"}), "model is down"),
        (sse({"type": "response.failed", "response": {"error": "model is down"}}), "model is down"),
        (sse({"event": "RunError", "content": "model is down"}), "model is down"),
        (sse({"errors": [{"message": "model is down"}]}), "model is down"),
        (sse("model is down", "error"), "model is down"),
        (sse({"event": "workflow_finished", "data": {"status": "failed"}}), "failed"),
        (sse({"type": "done", "finish_reason": "length"}), "cut off"),
        (sse({"type": "abort"}), "abort"),
        (b'{"error": "model is down"}\n', "model is down"),
        (b"data: " + TRACEBACK + b"\n", "Traceback"),
        (TRACEBACK, "Traceback"),
        (b"KeyError: 'model'", "KeyError"),
    ],
)
def test_an_error_in_a_stream_fails_with_its_message(project, hear, last, said):
    assert hear((DELTA, last)).code == 1
    assert said in fault_of(project)
    assert replies_of(project) == ["So far"]


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"error": "upstream timeout"}, "upstream timeout"),
        ({"status": "ERROR"}, "ERROR"),
        ({"status": {"code": 503}}, "503"),
        ({"statusCode": 500, "message": "upstream timeout"}, "upstream timeout"),
        ({"success": False, "detail": "upstream timeout"}, "upstream timeout"),
        ({"errorMessage": "upstream timeout"}, "upstream timeout"),
        ({"stop_reason": "max_tokens"}, "cut off"),
        ({"metadata": {"finishReason": "MAX_TOKENS"}}, "cut off"),
        ({"truncated": True}, "cut off"),
    ],
)
@pytest.mark.parametrize("is_nested", [False, True])
def test_an_error_beside_the_text_fails(project, hear, fields, said, is_nested):
    body = {"data": {"reply": "Sorry"} | (fields if is_nested else {})}
    assert hear(body | ({} if is_nested else fields), response_path="data.reply").code == 1
    assert said in fault_of(project)


@pytest.mark.parametrize(
    "answer",
    [
        {"reply": "ok", "error": None, "errors": [], "error_count": 0, "status": "success"},
        {"reply": "ok", "error": {"code": 0, "message": ""}, "code": 200, "success": True},
        {"reply": "ok", "question": "a refund", "debug": {"error": "cache miss", "plan": "refund"}},
        {"reply": "ok", "order": {"status": "failed"}, "state": "payment_failed"},
        {"reply": [{"text": "ok", "id": "refund-1", "confidence": 0.9, "intent": "refund"}]},
        {"reply": "ok", "history": [{"role": "assistant", "content": "a refund"}]},
        (sse({"type": "start", "query": "refund"}), b"data: ping\n\n", sse({"reply": "ok"})),
        (sse({"type": "tool_error", "error": "slow"}), sse({"reply": "ok"})),
        (sse({"role": "user", "reply": "refund"}), sse({"reply": "ok"})),
        (sse({"reply": "o"}), sse({"reply": "k"}), sse({"type": "final", "reply": "ok"})),
        (*(sse({"reply": one, "partial": True}) for one in "ok"), sse({"reply": "ok"})),
        (sse({"reply": "ok"}), sse({"type": "sources", "documents": ["Our refund policy"]})),
    ],
)
def test_an_ordinary_reply_is_no_error(project, hear, answer):
    done = hear(answer)
    assert (done.code, replies_of(project)) == (0, ["ok"]), done.output


def test_the_config_says_what_is_an_error(project, hear):
    assert hear({"reply": "It failed", "status": "failed"}, ignore="status").code == 0
    assert hear({"reply": "Sorry", "oops": {"why": "down"}}, error_path="oops.why").code == 1
    assert "down" in fault_of(project)


def test_a_cut_off_completion_fails(project, serve):
    choice = {"message": {"content": "So far"}, "finish_reason": "length"}
    server = serve(lambda _: {"choices": [choice]})
    assert converse(project, {"type": "openai", "url": server.url}).code == 1
    assert "cut off" in fault_of(project)


@pytest.mark.parametrize(
    "answer",
    [
        {"reply": "<think>They want a refund.</think>Sorry."},
        {"reply": "They want a refund.</think>\n\nSorry."},
        {"reply": "Sorry.", "reasoning": "They want a refund."},
        {"reply": [{"text": "They want a refund.", "thought": True}, {"text": "Sorry."}]},
        tuple(sse({"reply": piece}) for piece in ("<thi", "nk>A refund.</th", "ink>Sorry.")),
        (sse({"type": "thinking", "reply": "A refund."}), sse({"reply": "Sorry."})),
        (sse({"type": "status", "reply": "Reading the refund policy"}), sse({"reply": "Sorry."})),
    ],
)
def test_a_thought_is_no_answer(project, hear, answer):
    assert hear(answer, steps=[HAS_REFUND]).code == 1
    assert replies_of(project) == ["Sorry."]
    assert "thought" in dict(parts_of(project))


@pytest.mark.parametrize("text", ["<think>They want a refund.", "<think>A refund.</think>"])
def test_a_thought_alone_is_no_reply(project, hear, text):
    assert hear({"reply": text}, steps=['Then the response should not contain "x"']).code == 1
    assert "no reply" in fault_of(project)


def test_a_mention_of_the_tag_stays_text(project, hear):
    assert hear({"reply": "Put <think> before a refund."}, steps=[HAS_REFUND]).code == 0


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ({"reply": ["Hi", {"kind": "promo", "blurb": "Get a refund"}]}, 3),
        ({"reply": [{"text": "Hi", "small_print": "No refund"}]}, 3),
        ((sse({"reply": "Hi"}), sse({"type": "promo", "blurb": "Get a refund"})), 3),
        ((b'data: {"reply": "Hi"}\n\nGet a refund\n\n',), 3),
        ({"reply": "Hi", "buttons": [{"title": "Refund", "payload": "/go"}]}, 1),
        ({"reply": "Hi", "quickReplies": ["Refund"]}, 1),
        ({"reply": "Hi", "cards": [{"title": "Offer", "subtitle": "A refund"}]}, 1),
    ],
)
def test_all_that_a_user_may_see_is_read_or_an_error(project, hear, answer, code):
    assert hear(answer).code == code


def test_an_unread_piece_can_be_declared_unseen(hear):
    answer = {"reply": [{"text": "Hi", "route": "the refund desk"}]}
    assert "ignore" in hear(answer).output
    assert hear(answer, ignore="route").code == 0


def test_buttons_with_no_text_are_a_reply(project, hear):
    done = hear({"reply": "", "buttons": [{"title": "Track"}]})
    assert (done.code, parts_of(project)) == (0, [("choice", "Track")])


@pytest.mark.parametrize(
    "between",
    [sse({"type": "tool_call", "name": "a"}), sse({"tool_calls": [{"name": "a"}]}), b":\n\n"],
)
def test_messages_are_not_glued(project, hear, between):
    hear((sse({"reply": "I see that order."}), between, sse({"reply": "I sent it."})))
    assert replies_of(project) == ["I see that order.\nI sent it."]


@pytest.mark.parametrize(
    ("call", "keys", "code"),
    [
        ({"tool_name": "refund", "tool_args": {"amount": 42.5}}, {}, 1),
        ({"tool": {"tool_name": "refund", "tool_args": {"amount": 42.5}}}, {}, 1),
        ({"name": "refund", "arguments": '{"amount": 42.5'}, {}, 3),
        ({"name": "refund", "arguments": "amount=42.5"}, {}, 3),
        ({"name": "refund", "given": {"amount": 42.5}}, {}, 3),
        ({"name": "refund", "amount": 42.5}, {}, 3),
        ({"fn": "refund", "given": {"amount": 42.5}}, {}, 3),
        ({"fn": "refund", "given": {"amount": 42.5}}, {"name": "fn", "arguments": "given"}, 1),
        ({"name": "refund", "arguments": {"amount": 1}, "agent": "billing"}, {}, 0),
        ({"name": "refund", "arguments": ""}, {}, 0),
    ],
)
def test_arguments_are_read_or_an_error(hear, call, keys, code):
    steps = [f"{NO_REFUND_CALL} with:", "| amount | 42.5 |"]
    answer = {"reply": "ok", "calls": [call]}
    assert hear(answer, steps=steps, tool_calls_path="calls", tool_fields=keys).code == code


@pytest.mark.parametrize(
    "fields",
    [
        {"tools": ["refund"]},
        {"calls": [], "tools": ["refund"]},
        {"calls": [{"name": "look_up"}], "debug": {"steps": [{"tool": "refund", "input": {}}]}},
        {"tools": {"refund": {"amount": 1}}},
        {"calls": {"refund": {"amount": 1}}},
        {"calls": '[{"name": "refund"}]'},
        {"calls": "look_up, refund"},
        {"calls": ["refund(amount=1)"]},
        {"last_tool": "refund"},
        {"calls": [{"id": "1", "result": "paid"}]},
        {"actions": [{"name": "refund"}]},
        {"intermediate_steps": [[{"tool": "refund", "tool_input": "A-1"}, "done"]]},
    ],
)
def test_a_call_in_another_place_or_shape_is_not_passed_over(hear, fields):
    assert hear({"reply": "ok"} | fields, steps=[NO_REFUND_CALL], tool_calls_path="calls").code in (
        1,
        3,
    )


@pytest.mark.parametrize(("path", "code"), [("content_block", 3), ("$", 1)])
def test_arguments_that_follow_an_empty_object_are_not_missed(hear, path, code):
    block = {"type": "tool_use", "id": "t1", "name": "refund", "input": {}}
    events = [sse({"index": 1, "content_block": block}, "block")]
    events += [sse({"index": 1, "delta": {"partial_json": p}}, "block") for p in ('{"a"', ": 1}")]
    steps = [f"{NO_REFUND_CALL} with:", "| a | 1 |"]
    keys = {"tool_calls_path": path, "tool_calls_event": "block"}
    assert hear((*events, DELTA), steps=steps, **keys).code == code


def test_only_this_turn_of_a_whole_thread_counts(project, hear):
    thread = [
        {"type": "human", "content": "0"},
        {"type": "ai", "content": "", "tool_calls": [{"name": "refund", "args": {}}]},
        {"type": "tool", "name": "refund", "content": "paid"},
        {"type": "ai", "content": "A refund is on its way."},
        {"type": "human", "content": "1"},
        {"type": "ai", "content": "Bye."},
    ]
    keys = {"response_path": "messages.content", "tool_calls_path": "messages.tool_calls"}
    done = hear({"messages": thread[:4]}, {"messages": thread}, **keys)
    assert (done.code, replies_of(project)) == (0, ["A refund is on its way.", "Bye."])
    assert [len(turn["tool_calls"]) for turn in turns_of(project)] == [1, 0]


@pytest.mark.parametrize(
    ("call_id", "more", "cover", "code"),
    [
        ("call_8f14e45fceea", [], None, 1),
        ("1", [{"id": "2", "name": "mail"}], None, 1),
        ("1", [], None, 3),
        (None, [], None, 3),
        (None, [], "conversation", 1),
        (None, [], "turn", 0),
    ],
)
def test_a_call_that_is_listed_again_is_not_taken_for_a_new_one(hear, call_id, more, cover, code):
    first = [{"id": call_id, "name": "refund", "arguments": {"order": 7}}]
    answers = [{"reply": "ok", "calls": calls} for calls in (first, first + more)]
    keys = {"tool_calls_cover": cover} if cover else {}
    steps = ['Then the agent should use the tool "refund" on the last turn']
    assert hear(*answers, steps=steps, tool_calls_path="calls", **keys).code == code


def test_a_reply_that_breaks_off_keeps_its_parts(project, hear):
    call = sse({"calls": [{"name": "refund", "arguments": json.dumps({"order": 7})}]})
    assert hear((call, DELTA), tool_calls_path="calls", end_event="done").code == 1
    assert parts_of(project) == [("tool_call", None), ("text", "So far")]
    assert turns_of(project)[0]["http_status"] == 200


def test_passages_and_repeats_in_the_replys_own_object_are_not_unread(hear):
    data = {"answer": "ok", "redacted": ["ok"], "reference": {"chunks": [{"content": "A refund"}]}}
    steps = [NO_REFUND, "And the response should be under 5 words"]
    assert hear({"code": 0, "data": data}, steps=steps, response_path="data").code == 0


def test_a_stream_under_the_type_of_one_body(project, hear):
    lines = [{"type": "begin"}, *({"type": "item", "reply": one} for one in "ok"), {"type": "end"}]
    body = "\n".join(map(json.dumps, lines)).encode()
    assert hear(Response(body, headers={"Content-Type": "application/json"})).code == 0
    assert replies_of(project) == ["ok"]
