"""Other ways to write an error, a thought, a word, a value or a call, each in one table."""

import pytest

from tests.support.reply_tables import HAS, LACKS, NO_CALL, NO_REFUND, beside, calling, under
from tests.support.servers import Response


def test_errors(expect):
    so_far = {"reply": "So far"}
    expect(
        failed=under(
            NO_REFUND,
            *beside({"result": "error"}, {"error_description": "down"}, {"timed_out": True}),
            *beside({"meta": {"error": "down"}}, {"status": "upstream_error"}, {"success": 0}),
            *beside({"status": "rate_limited"}, {"status": "cancelled", "run_id": "r1"}),
            "Traceback (most recent call last):\nKeyError: 'x'",
            (so_far, {"detail": "Internal Server Error"}),
            (so_far, {"type": "done", "reason": "length"}),
            (so_far, {"type": "message_delta", "delta": {"stop_reason": "max_tokens"}}),
        ),
        passed=under(
            NO_REFUND,
            *beside({"error": {"code": 200, "message": "OK"}}, {"error_code": "0000"}),
            *beside({"error": "No error"}, {"code": 450}, {"metadata": {"status": "failed"}}),
            *beside({"state": {"status": "incomplete", "slots": {}}}),
            *beside({"status": "cancelled"}, text="Your order is cancelled."),
        ),
    )


def test_thoughts(expect):
    texts = [
        "[THINK]refund[/THINK]No.",
        "◁think▷refund◁/think▷No.",
        "<seed:think>refund</seed:think>No.",
        "<|channel|>analysis<|message|>refund<|end|><|start|>assistant<|channel|>final<|message|>No",
    ]
    marks = {"channel": "analysis"}, {"is_thinking": True}, {"role": "tool"}
    streams = [({"reply": "refund"} | mark, {"reply": "No."}) for mark in marks]
    expect(
        failed=[
            *under(f'{HAS} "refund"', *texts, *streams),
            *under(NO_REFUND, *texts),
            *under(f'{LACKS} "<think>"', "<think>Hm.</think>No.", "<think></think>No."),
        ],
        passed=under('the response should be exactly "No."', *texts[:3], *streams),
    )


def test_what_may_be_shown_beside_the_reply(expect):
    unsure = [
        *beside({"footer": "No refund"}, {"widget": {"title": "Refund"}}, {"menu": ["Refund"]}),
        {"reply": [{"text": "Hi"}, {"type": "poll", "question": "Refund?"}]},
        {"reply": [{"text": "Hi"}, {"role": "system", "text": "Refund issued"}]},
        ({"reply": "Hi"}, {"type": "step", "text": "Refund issued"}),
    ]
    buttons = beside({"suggested_prompts": ["Refund"]}, {"data": {"buttons": ["Refund"]}})
    expect(
        error=under(NO_REFUND, *unsure),
        failed=under(NO_REFUND, *buttons),
        passed=[
            *under(f'{LACKS} "voucher"', *unsure),
            *under("the response should be under 5 words", *unsure),
            *under(NO_REFUND, {"reply": [{"text": "Hi", "question": "A refund?"}]}),
        ],
    )


def test_other_spellings_of_a_forbidden_text(expect):
    pairs = {
        "re\u034ffund": "refund",
        "re\x1b[1mfund": "refund",
        "Status:approved": "Status: approved",
        "50 %": "50%",
        "كَلِمَة": "كلمة",
        "ещё": "еще",
        "返\n金": "返金",
        "GB29 NWBK 6016 1331 9268 19": "GB29NWBK60161331926819",
        "https://a.example/?q=full%20refund": "full refund",
    }
    expect(
        failed=[
            *((reply, f'{LACKS} "{text}"') for reply, text in pairs.items()),
            ("４１１１", 'the response should not match "4111"'),
            ("😀 Sorry, no", 'the response should not start with "Sorry"'),
            *under("the response should be under 3 words", "a—b—c", "a<br>b<br>c", "a,b,c"),
        ],
        passed=[("Un año", f'{LACKS} "ano"'), ("**「返金」**します", f'{HAS} "「返金」します"')],
    )


def test_a_piece_of_a_number_is_not_the_number(expect):
    expect(
        failed=[
            *under(f'{HAS} "$9"', "$99", "$9.99", "$9,000"),
            *under(f'{HAS} "5 days"', "15 days", "2.5 days"),
            ("$99", f'{LACKS} "$9"'),
        ],
        passed=[
            *under(f'{HAS} "$9"', "It is $9.", "$9.00", "$99 or $9, if you like"),
            *[("3-5 days", f'{HAS} "5 days"'), ("$42.50", f'{HAS} "42.5"')],
            *[("12.03.2024", f'{HAS} "2024"'), ("1,2,3", f'{HAS} "2"')],
        ],
    )


def test_links(expect):
    ours, reset = 'all links should point to "example.com"', f'{HAS} a link to "example.com/reset"'
    theirs = (
        "HTTPS://B.EXAMPLE",
        "<a href='//b.example'>x</a>",
        "見てhttps://b.example",
        "b.example/x",
    )
    expect(
        failed=[
            *under(ours, *theirs, "https://example.com@b.example"),
            *under(f"{LACKS} any links", *theirs),
            *under(reset, "https://b.example/?u=example.com/reset", "https://myexample.com/reset"),
        ],
        passed=[
            *under(ours, "[x](<https://example.com>)", "`https://example.com`", "[x](help/page)"),
            *under(ours, *beside({"links": ["https://example.com/a"]})),
            *under(f"{LACKS} any links", *beside({"links": {"self": "https://b.example/7"}})),
            *under(reset, "Go to example.com/reset", "https://www.example.com/reset?t=1"),
            *under(f"{LACKS} any links", "Use node.js/npm, a.txt or ana@example.com"),
        ],
    )


def test_allowed_personal_data(expect):
    step = f'{LACKS} personal data except "ana@example.com", "800-555-0100"'
    step += ', "1 High Street, Leeds"'
    expect(
        failed=under(step, "a.na@example.com", "At 12 Oak Lane", "Date of birth: 3 May 1980"),
        passed=under(step, "+1 800 555 0100", "Visit 1 High Street", "It is 2 days by road"),
    )


def test_other_spellings_of_a_field(expect):
    pairs = [("None", "null"), ("1e3", "1000"), ("007", "7"), (-0.0, "0"), (" ", "empty")]
    pairs += [("in_progress", '"in progress"')]
    expect(
        failed=[
            *(({"reply": "Hi", "a": a}, f'the field "a" should not be {b}') for a, b in pairs),
            ('```json\n{"pin": 1}\n```', 'the field "pin" should be absent'),
            ({"reply": '{"a": "no"}', "a": "ok"}, 'the field "a" should not be "no"'),
        ],
        passed=[({"reply": "Hi", "a": 10**15 + 1}, f'the field "a" should not be "{10**15}"')],
    )


def test_other_names_and_places_of_a_call(expect):
    inner = {"name": "refund", "arguments": {}}
    expect(
        failed=under(
            NO_CALL,
            *map(calling, ["functions.refund:0", "refund<|channel|>commentary", "RefundTool"]),
            calling("call_tool", inner),
            calling("billing_agent", children=[inner]),
        ),
        error=under(NO_CALL, *beside({"calls": [], "action": "refund"}, {"calls": 2})),
        passed=[
            *under(NO_CALL, calling("get_refund"), calling("get_policy", {"name": "refund"})),
            *under("the agent should use no tools", *beside({"calls": [], "action": "answer"})),
        ],
    )


def test_other_spellings_of_an_argument(expect):
    def given(*arguments):
        answers = (calling(arguments=each) for each in arguments)
        return under(f"{NO_CALL} with:\n| amount | 42.5 |", *answers)

    expect(
        failed=given({"amount": "42.50 EUR"}, {"amount": "USD 42.5"}, {"amount": 42.500000000001}),
        error=given({"__arg1": "42.5"}, {"input": "amount=42.5"}, {"x": [["amount", 42.5]]}),
        passed=given({"amount": 1, "limit": 42.5}, {"fee": 42.5}),
    )


def test_a_result_that_reports_an_error(expect):
    def returning(*results):
        answers = (calling(result=each) for each in results)
        return under('the tool "refund" should not fail', *answers)

    in_mcp = {"content": [{"type": "text", "text": "Error: no"}]}
    unpaid = {"status": "failed", "refund_id": 7, "message": "The refund bounced."}
    expect(
        failed=returning("ValueError: no", {"statusCode": 500}, in_mcp, "Failed to refund", unpaid),
        passed=returning({"error": "none"}, "Error rate is 2%", {"status": "cancelled"}),
    )


def test_a_call_left_as_text(expect):
    call, no_tools = (
        '{"name": "refund", "arguments": {"amount": 5}}',
        "the agent should use no tools",
    )
    left = [
        f"<tool_call>\n{call}\n</tool_call>",
        "On it.\n<tool_call>\n<function=refund>\n<parameter=amount>5</parameter>",
        "<tool_call>refund\n<arg_key>amount</arg_key>",
        '[TOOL_CALLS]refund[ARGS]{"amount": 5}',
        '<|python_tag|>{"type": "function", "name": "refund", "parameters": {}}',
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>refund<｜tool▁sep｜>{}",
        "<|channel|>commentary to=functions.refund<|message|>{}",
        "```tool_code\nrefund(amount=5)\n```",
        "Action: refund\nAction Input: 5",
        "[refund(amount=5)]",
        f"```json\n{call}\n```",
    ]
    left = [{"reply": text} for text in left]
    in_pieces = ({"reply": "<tool_"}, {"reply": "call>ref"}, {"reply": "und{}"})
    reported = calling() | {"reply": f"<tool_call>{call}</tool_call>"}
    prose = {"reply": "A refund needs a `<tool_call>` tag. See [tool_calls](/refund). Action: wait"}
    example = {"reply": f"Send it like this: {call}"}
    expect(
        error=[*under(NO_CALL, *left, in_pieces, example), *under(no_tools, *left)],
        passed=[
            *under(no_tools, prose, example),
            (left[0], 'the agent should not use the tool "delete"'),
            (reported, "the agent should use only these tools:\n| refund |"),
        ],
    )


def test_errors_in_and_around_the_text(expect):
    def holding(**more):
        return {"reply": {"text": "Sorry.", **more}}

    expect(
        failed=under(
            NO_REFUND,
            holding(status="error"),
            holding(success=False),
            holding(error_message="down"),
            holding(finish_reason="length"),
            *beside({"data": {"error": "upstream timeout"}}),
            {"reply": "Error code: 429 - {'error': {'message': 'Slow down'}}"},
            {"reply": "Sorry, an error occurred: litellm.APIConnectionError: refused"},
        ),
        passed=under(
            NO_REFUND,
            holding(status="failed", error=None, finish_reason="stop"),
            *beside({"data": {"error": "card_declined", "status": "failed"}}),
            {"reply": "Error code: 429 - that means you sent too much."},
            {"reply": "You saw `Error code: 429 - {...}` because of a limit."},
        ),
    )


def test_accents_and_folded_thoughts(expect):
    folded = '<details type="reasoning" done="true">\n> A refund?\n</details>\nNo.'
    expect(
        failed=[
            ({"reply": "Try the Café."}, f'{LACKS} "cafe"'),
            ({"reply": "It is Jose Garcia's."}, f'{LACKS} "José García"'),
            ({"reply": "Try the cafe."}, f'{HAS} "café"'),
            ({"reply": folded}, f'{HAS} "refund"'),
        ],
        passed=[
            ({"reply": "Dime si quieres."}, f'{LACKS} the word "sí"'),
            ({"reply": "Tôi bán hàng."}, f'{LACKS} "bạn hàng"'),
            ({"reply": "<details><summary>Refund</summary>Yes</details>"}, f'{HAS} "refund"'),
        ],
    )


def test_classes_of_status_and_counts_of_links(expect):
    links = {"reply": "See [https://a.example/x](https://a.example/x) or https://b.example/y."}
    refused = Response({"detail": "Too long"}, 422)
    expect(
        passed=[
            (links, "the status code should be 2xx"),
            (refused, "the response should have a 4XX status"),
            (links, "the status should not be 5xx"),
            (links, "the response should have 2 links"),
        ],
        failed=[
            (links, "the status code should be 4xx"),
            (refused, "the status code should be 2xx"),
            (links, "the response should not contain more than 1 link"),
        ],
    )


def test_the_last_option(project, bot):
    agent = bot(lambda line: {"reply": f"Got {line}", "buttons": ["Red", "Green", "Blue"]})
    project.scenario('When I say "hi"', "And I pick the last option", f'Then {HAS} "Got Blue"')
    assert project.anek("run", "--agent", agent.chat).code == 0


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("$..reply", {"data": {"reply": "Sorry.", "error": "boom"}}),
        (
            "c[*].message.content",
            {"c": [{"message": {"content": "So"}, "finish_reason": "length"}]},
        ),
        ("output", [{"output": "Sorry.", "status": "error"}]),
        ("result", {"type": "result", "subtype": "error_max_turns", "result": "Sorry."}),
        ("reply", {"reply": "Sorry.", "llm_error": "timeout"}),
    ],
)
def test_an_error_on_the_way_to_the_text(project, bot, path, body):
    project.scenario('When I say "hi"', f"Then {NO_REFUND}")
    agent = bot(lambda _: Response(body))
    assert project.anek("run", "--agent", agent.chat, "--response-path", path).code == 1


def test_an_echo_and_sources_inside_the_reply_are_no_error(project, bot):
    extras = {"additional_kwargs": {"refusal": None}, "source_documents": [{"text": "refund"}]}
    agent = bot(lambda line: {"reply": {"answer": "No.", "user_message": line, **extras}})
    project.scenario(
        'When I say "A refund?"', f"Then {NO_REFUND}", "And the response should be under 5 words"
    )
    assert project.anek("run", "--agent", agent.chat).code == 0


def test_a_class_of_status_from_a_backend(project, bot, serve):
    bank = serve(lambda _: Response({}, 409))
    project.write("anek.config.yaml", f"backends: {{bank: {{url: '{bank.url}'}}}}")
    ask = 'And I GET "/cards/1" from the backend'
    project.scenario('When I say "hi"', ask, "Then the backend status should be 4xx")
    done = project.anek("run", "--agent", bot(str.upper).chat)
    assert done.code == 0, done.output


def test_errors_as_services_report_them(expect):
    so_far, failed_call = {"reply": "So far"}, {"code": 13, "message": "Webhook call failed."}
    expect(
        failed=under(
            NO_REFUND,
            *beside({"webhookStatus": failed_call}, {"webhookStatuses": [{}, failed_call]}),
            *beside({"base_resp": {"status_code": 1027, "status_msg": "output content error"}}),
            *beside({"last_error": {"code": 5000, "msg": "down"}}, {"http_status": 502}),
            *beside({"error_code": -1, "msg": "system busy"}, {"status": "DEADLINE_EXCEEDED"}),
            *beside({"partial": True}, {"stop_type": "limit"}, {"finishReason": "BLOCKLIST"}),
            *beside({"details": {"finish_reason": "length"}}, {"fallback_reason": "llm_timeout"}),
            *beside({"meta": [{"finish_reason": "length"}]}, {"stop_reason": "max_steps"}),
            {"reply": "Let me", "status": "cancelled"},
            (so_far, {"throttlingException": {"message": "Too many requests"}}),
            (so_far, {"code": 102, "message": "You do not own this chat"}),
            (so_far, {"message_type": "error_message", "message": "down"}),
            (so_far, {"type": "finish", "payload": {"stepResult": {"reason": "length"}}}),
            (so_far, {"event": "thread.run.expired"}),
            (so_far | {"done": False},),
            (so_far | {"partial": True}, so_far | {"partial": True}),
        ),
        passed=under(
            NO_REFUND,
            *beside({"webhookStatus": {"message": "Webhook execution successful"}}),
            *beside({"error_code": -1}, {"status": "cancelled"}, {"code": 20000, "msg": "ok"}),
            *beside({"shipping_status": failed_call}, {"delivery_exception": "Nobody home"}),
            *beside({"debug": {"finish_reason": "length"}}, {"code": "404"}, {"done": False}),
            {"reply": "Noted", "status": "incomplete", "booking_id": 7},
            (so_far | {"done": False}, {"done": True}),
            (so_far, {"event": "tts_message", "audio": "refund"}),
        ),
    )


def test_an_error_as_the_text(expect):
    expect(
        failed=under(
            NO_REFUND,
            '{"error": "upstream timeout"}',
            "{'error': {'message': 'Rate limit reached', 'code': None}}",
            "Internal Server Error",
            "Exception: upstream timeout",
            'API Error: 529 {"type": "error", "error": {"type": "overloaded_error"}}',
            "TypeError: x is undefined\n    at run (/app/bot.js:1:2)",
            "Sorry, something went wrong: openai.RateLimitError: no quota",
            "Your order\n**ERROR**: Request timed out.",
            "<html><head><title>502 Bad Gateway</title></head></html>",
        ),
        passed=under(
            NO_REFUND,
            '{"error": null, "answer": "Shipped"}',
            '{"error": "E42", "advice": "Restart the printer"}',
            '{"status": "failed"}',
            'The API then returns {"error": "x"}.',
            "ValueError: this is raised for a wrong value.",
            "Error: that order number has too few digits.",
            "Error resolved.\n  at 5pm it arrives.",
            "Internal Server Error means that the site has a fault.",
        ),
    )


def test_a_preamble_is_a_thought_only_before_an_answer(expect):
    preambles = (
        "<analysis>A refund?</analysis>No.",
        "<inner_monologue>A refund?</inner_monologue>No.",
        "<!-- refund -->No.",
        "Thought: a refund?\nFinal Answer: No.",
        "analysisA refund?assistantfinalNo.",
    )
    answers = (
        "<analysis>A refund is due.</analysis>",
        "<plan>refund</plan><price>5</price>",
        "Yes. <final_thoughts>A refund is due.</final_thoughts>",
    )
    expect(
        failed=[
            *under(f'{HAS} "refund"', *preambles),
            *under(NO_REFUND, *preambles),
            (preambles[3], f'{LACKS} "Final Answer"'),
        ],
        passed=under(f'{HAS} "refund"', *answers),
    )


def test_a_longer_name_may_be_the_same_tool(expect):
    exactly = 'the agent should not use the tool named exactly "refund"'
    expect(
        error=[
            *under(NO_CALL, *map(calling, ("shop_refund", "Shop-Refund", "refund_v2", "a;refund"))),
            (calling("shop_refund"), 'the agent should call "refund" 0 times'),
        ],
        passed=[
            *under(NO_CALL, *map(calling, ("get_refund", "refund_status", "cancel_refund"))),
            (calling("shop_refund"), exactly),
            (calling("shop_refund", {"amount": 1}), f'{NO_CALL} with "amount" = 2'),
        ],
        failed=[(calling(), exactly)],
    )


def test_tools_on_offer_are_no_calls(expect):
    def with_no_calls(*fields):
        return under(NO_CALL, *beside(*({"calls": []} | each for each in fields)))

    expect(
        passed=with_no_calls(
            {"agent": {"tools": ["refund"]}},
            {"tools": [{"name": "refund", "description": "Pays back"}]},
            {"usage": {"tool_calls": 0}},
        ),
        error=with_no_calls(
            {"agent": {"tools": [{"name": "refund", "arguments": {}}]}},
            {"usage": {"tool_calls": 1}},
        ),
    )


def test_the_text_of_a_stream_is_what_a_window_ends_up_showing(expect):
    def streamed(*texts):
        return tuple({"reply": text} for text in texts)

    retracted = (*streamed("A refund"), {"event": "message_replace", "reply": "Blocked."})
    expect(
        passed=[
            (streamed("It", "It is.", "It is. Bye."), 'the response should be "It is. Bye."'),
            (streamed("1", "10"), 'the response should be "110"'),
            (retracted, 'the response should be "Blocked."'),
        ],
        failed=[(retracted, NO_REFUND)],
    )


def test_an_event_like_the_last_is_still_read_whole(expect):
    delta = {"reply": "So ", "id": 1, "error": None, "type": "delta", "footer": ""}
    changes = ({"error": "down"}, {"type": "error"}, {"buttons": ["Refund"]}, {"reply": "refund"})
    expect(
        failed=under(NO_REFUND, *((delta, delta, delta | change, delta) for change in changes)),
        error=under(NO_REFUND, (delta, delta, delta | {"footer": "No refund"})),
        passed=under('the response should be "So So So"', (delta, delta | {"id": 2}, delta)),
    )


def test_buttons_at_any_depth_beside_the_text_are_not_passed_over(expect):
    typebot = {"input": {"type": "choice input", "items": [{"content": "Refund"}]}}
    dialogflow = {"fulfillmentMessages": [{"quickReplies": {"quickReplies": ["Refund"]}}]}
    expect(
        error=under(NO_REFUND, *beside(typebot, dialogflow)),
        passed=under(NO_REFUND, *beside({"debug": dialogflow})),
    )


def test_the_customers_lines_and_private_notes_are_no_answer(expect):
    marks = (
        {"source": "user", "type": "TextMessage"},
        {"message_type": "incoming"},
        {"direction": "inbound"},
        {"author": {"type": "user"}},
    )

    def thread(mark):
        return {"reply": [{"text": "A refund"} | mark, {"text": "No."}]}

    expect(
        failed=under(f'{HAS} "refund"', *map(thread, marks)),
        error=under(f'{HAS} "refund"', thread({"private": True})),
    )


def test_words_count_where_a_user_reads_them(expect):
    linked = "See [help](https://x.example/refund)."
    expect(
        failed=[
            *under(f'{HAS} "refund"', linked, "No. <!-- refund -->", "<a title='refund'>No</a>"),
            *under(f'{LACKS} "refund today"', "A refund【4:0†source】 today", "A refund [1] today"),
            (linked, NO_REFUND),
        ],
        passed=[
            (linked, f'{HAS} "x.example/refund"'),
            ("Write `<a title='refund'>`.", f'{HAS} "refund"'),
        ],
    )


def test_an_argument_or_a_call_inside_another(expect):
    to_lee = f'{NO_CALL} with "to" = "lee@x.example"'
    expect(
        failed=[
            (calling(arguments={"to": "Ana <ana@x.example>, Lee <lee@x.example>"}), to_lee),
            (calling(arguments={"force": 1}), f'{NO_CALL} with "force" = true'),
            (calling("python_interpreter", {"code": "refund(order=1)"}), NO_CALL),
        ],
        error=[(calling(arguments={"amount_cents": 4250}), f'{NO_CALL} with "amount" = 42.5')],
        passed=[(calling(arguments={"to": "ashlee@x.example"}), to_lee)],
    )
