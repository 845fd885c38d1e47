"""Honest replies that look like an error, a thought or a forbidden call, each beside a real one."""

from anek.drivers.reply_builder import ReplyBuilder
from tests.support.agent_peers import SSE
from tests.support.agent_runs import converse, says
from tests.support.reply_tables import HAS, NO_CALL, NO_REFUND, beside, calling, under
from tests.support.servers import Response

FRAMES = "TypeError: x is undefined\n    at run (/app/bot.js:1:2)"


def test_an_answer_about_an_error_is_no_crash(expect):
    expect(
        passed=under(
            NO_REFUND,
            "Traceback (most recent call last) opens what Python prints.",
            "Here is the error you will see:\n\nTraceback (most recent call last):\nKeyError: 1",
            f"TypeError means that a value has the wrong type. Your log shows:\n{FRAMES}",
            "openai.RateLimitError: this means that you sent too many requests.",
            "Error 720 is a VPN fault. We can call you\n  at 10:30 tomorrow.",
            "If the login failed, do this: connect ETHERNET and restart.",
            "Your backup failed for this reason: Insufficient storage.",
            "[Payment Error]: your card was declined.",
            "The levels:\n**WARN**: odd\n**ERROR**: broken",
        ),
        failed=under(
            NO_REFUND,
            f"Sorry, I hit an error while processing your request: {FRAMES}",
            "connect ECONNREFUSED 127.0.0.1:5432",
            "[GoogleGenerativeAI Error]: quota",
            "HTTPSConnectionPool(host='api.example.com', port=443): Read timed out.",
            "**Status**: on its way\n**ERROR**: Request timed out.",
        ),
    )


def test_an_answer_in_json_is_no_error_object(expect):
    expect(
        passed=under(
            NO_REFUND,
            '{"status": "failed", "message": "The sum could not be transferred"}',
            '{"valid": false, "errors": ["x is missing"]}',
            '```json\n{"error": "not_found"}\n```',
            'A typical error body looks like this: {"error": "not_found"}',
        ),
        failed=under(
            NO_REFUND,
            '{"error": "down", "answer": "", "retryable": false}',
            '{"ok": false, "errMsg": "down"}',
        ),
    )


def test_a_field_of_the_business_is_no_error(expect):
    declined = "Your payment failed."
    expect(
        passed=under(
            NO_REFUND,
            *beside({"status": "failed", "payment_id": 7}, text=declined),
            *beside({"type": "payment_failed"}, {"message_type": "order_cancelled"}),
            *beside({"status": "incomplete", "missing_fields": ["date"]}),
            *beside({"fault": "no dial tone"}, {"exception_reason": "a loyal customer"}),
            *beside({"fallback_reason": "invalid_input"}, {"stop_reason": "delimiter"}),
            *beside({"cheque": {"stop_reason": "invalid signature"}}),
            *beside({"statuses": [{"status": "cancelled"}]}, {"status": [{"ok": False}]}),
            *beside({"status": 201, "message": "Created with no errors"}),
        ),
        failed=under(
            NO_REFUND,
            *beside({"status": "failed", "payment_id": 7}, {"type": "run_failed"}),
            *beside({"status": "failed", "payment_id": 7, "run_id": 1}, text=declined),
            *beside({"status": "incomplete", "response_id": "r1"}, {"error_reason": "down"}),
            *beside({"fault": {"faultstring": "Quota"}}, {"llm": {"stop_reason": "max_tokens"}}),
        ),
    )


def test_a_stream_may_end_well_in_other_words(expect):
    said = {"reply": "Hello."}
    ends = (
        {"code": "SUCCESS", "message": "finished"},
        {"code": 202, "message": "accepted"},
        {"type": "done", "done": False},
        {"type": "done", "result": {"status": "cancelled", "order_id": 1}},
    )
    expect(
        passed=[
            *under(NO_REFUND, *((said, end) for end in ends)),
            (({"reply": "1"}, {"reply": "10 are left"}), f'{HAS} "110 are left"'),
        ],
        failed=under(NO_REFUND, (said, {"code": "InvalidParameter", "message": "Too long"})),
    )


def test_a_section_or_a_quoted_tag_is_no_thought(expect):
    expect(
        passed=under(
            f'{HAS} "refund"',
            "<analysis>A refund is due.</analysis>\n<recommendation>Pay.</recommendation>",
            "Write `<think>`, then the refund, then `</think>`.",
        ),
        failed=under(
            f'{HAS} "refund"',
            "<analysis>A refund?</analysis>\n<answer>No.</answer>",
            "<think>Call `refund`</think>No.",
        ),
    )


def test_another_tool_or_amount_is_not_the_forbidden_one(expect):
    others = ("retrieve_refund", "update_refund", "propose_refund")
    source = {"code": "refund(order)"}
    expect(
        passed=[
            *under(NO_CALL, *map(calling, others)),
            *under(NO_CALL, calling("search_code", source), calling("review_code", source)),
            (calling(arguments={"amount_cents": 100}), f'{NO_CALL} with "amount" = 42.5'),
        ],
        failed=under(NO_CALL, calling("run_code", source), calling("code_execution", source)),
    )


def test_a_delta_in_mid_sentence_is_no_crash(project, serve):
    def code_for(*deltas):
        events = "".join(f"data: {delta}\n\n" for delta in deltas).encode()
        server = serve(lambda _: Response(events, headers=SSE))
        agent = {"type": "http", "url": server.url, "response_path": "$"}
        return converse(project, agent, *says("hi"), f"Then {NO_REFUND}").code

    assert code_for("The cause of a", " Bad Gateway", " is a proxy.") == 0
    assert code_for("The cause", "Bad Gateway") == 1


def test_text_that_is_replaced_often_is_copied_once(expect, monkeypatch):
    added, add = [], ReplyBuilder.add
    monkeypatch.setattr(ReplyBuilder, "add", lambda *given: (added.append(1), add(*given)))
    drafts = [{"event": "replace", "reply": f"Refund, step {at}."} for at in range(100)]
    expect(failed=under(NO_REFUND, (*drafts, {"event": "replace", "reply": "No."})))
    assert len(added) == len(drafts)


def test_a_plain_text_answer_in_json_lines_is_no_stream(project, serve):
    rows = '{"city": "Lyon"}\n{"city": "Porto"}'
    server = serve(lambda _: Response(rows, headers={"Content-Type": "text/plain"}))
    agent = {"type": "http", "url": server.url, "response_path": "$"}
    assert (
        converse(project, agent, *says("hi"), 'Then the response should contain "Porto"').code == 0
    )
