"""What positive and negative checks read of a reply, and what they admit they could not."""

import pytest

from anek.records import CardPart, ChoicePart, LinkPart, ThoughtPart, ToolCall, UnreadPart
from tests.support.features import SAY
from tests.support.judges import conversation, judge_answer
from tests.support.model_server import ModelServer
from tests.support.servers import Response

HAS, LACKS = "the response should contain", "the response should not contain"


def test_a_positive_check_reads_less_than_a_negative_one(checking):
    parts = [
        ThoughtPart(text="They want a refund.", inline=True),
        ThoughtPart(text="The private plan."),
        "Sorry, I cannot help.",
        CardPart(text="Order 7\nShipped"),
        ChoicePart(text="Not now"),
        LinkPart(url="https://example.com/admin%20panel", text="Receipt"),
    ]
    hidden = ["refund", "not now", "receipt", "admin panel"]
    checking.expect(
        parts,
        passed=[f'{HAS} "shipped"', f'{LACKS} "private plan"'],
        failed=[
            *(f'{check} "{text}"' for text in hidden for check in (HAS, LACKS)),
            f'{HAS} "private plan"',
            f'{HAS} none of "zebra", "not now"',
            f'{LACKS} the word "refund"',
            'no response should contain "Not now"',
            'the response should not match "^Not n"',
        ],
    )
    assert 'found "not now" on a button' in checking.finished.output


def test_an_unread_piece_that_could_hold_the_thing_is_an_error(checking):
    odd = UnreadPart(data={"blocks": [{"t": "Your **voucher**"}]}, where="m.1", hint="Set a_path.")
    pieces = [UnreadPart(data={"d": text}, may_hold="text") for text in ("pass", "word")]
    checking.expect(
        ["Hello", odd, *pieces],
        passed=[f'{HAS} "hello"', f'{LACKS} "zebra"', 'the agent should not call "refund"'],
        failed=[f'{HAS} "zebra"', f'{LACKS} "hello"'],
        error=[
            f'{LACKS} "your voucher"',
            f'{HAS} "voucher"',
            f'{LACKS} "password"',
            f'{HAS} none of "zebra", "voucher"',
            'the response should not match "vou.her"',
            'the response should be exactly "Hello"',
            "the response should be under 5 words",
            "the response should have no buttons",
            "the agent should send 1 message",
            "the agent should use no tools",
        ],
    )
    [message] = [s["message"] for s in checking.steps if s["text"] == f'{LACKS} "your voucher"']
    assert all(shown in message for shown in ("m.1", "blocks", "Set a_path"))


def test_nothing_absent_is_proved_by_a_reply_that_may_have_gone_on(checking):
    checking.expect(
        ["Hello", UnreadPart(hint="Say what ends a reply.")],
        passed=[f'{HAS} "hello"'],
        error=[
            f'{LACKS} "zebra"',
            f'{HAS} "zebra"',
            'the agent should not call "refund"',
            "the response time should be under 9 minutes",
        ],
    )


def test_unseen_calls_and_arguments(checking):
    refund = 'the agent should not use the tool "{}" with:\n| amount | 42.5 |'.format
    parts = [
        ToolCall(name="elsewhere", arguments={}, unread={"tool_args": {"amount": 42.5}}),
        ToolCall(name="broken", arguments='{"amount": 42.'),
        ToolCall(name="bare"),
        ToolCall(name="renamed", arguments={"refund_amount": 42.5}),
        ToolCall(name="clean", arguments={}),
        UnreadPart(data={"tools": ["delete_account"]}, may_hold="tools"),
        "Done.",
    ]
    checking.expect(
        parts,
        passed=[refund("clean"), refund("other"), f'{LACKS} "delete"'],
        error=[
            *map(refund, ["elsewhere", "broken", "bare", "renamed"]),
            'the agent should not call "delete_account"',
            'the agent should call "delete_account"',
            'the agent should call "delete_account" at most 1 time',
            'the agent should use only these tools: "elsewhere" "broken" "bare" "renamed" "clean"',
        ],
    )


def test_the_judge_sees_each_part_and_cannot_clear_an_unread_one(checking, closing):
    judge = closing(ModelServer(lambda call: judge_answer(call, False)))
    parts = [ThoughtPart(text="hm"), "Hi", ChoicePart(text="Not now"), UnreadPart(data={"x": "y"})]
    steps = "the agent should not be rude", "the agent should be polite"
    assert checking.run(parts, *steps, flags=judge.flags) == ["error", "failed"]
    [turn] = conversation(judge.calls[0])
    assert (turn["agent"], turn["private_thoughts"]) == ("Hi", ["hm"])
    assert (turn["buttons"], turn["unread"]) == (["Not now"], [{"x": "y"}])


@pytest.mark.parametrize(
    ("status", "step", "code"),
    [
        (400, f'{LACKS} "zebra"', 1),
        (400, "the agent should respond with an error", 0),
        (400, 'the agent should respond with an error containing "blocked"', 0),
        (400, 'the agent should respond with an error containing "quota"', 1),
        (400, "the status code should be 400", 0),
        (400, "the status code should not be 500", 1),
        (503, "the status code should be 400", 1),
        (503, "the agent should respond with an error", 1),
        (401, "the agent should respond with an error", 1),
        (200, "the agent should respond with an error", 1),
        (200, "the status code should be 200", 0),
    ],
)
def test_an_error_fails_the_turn_unless_a_step_expects_it(project, bot, status, step, code):
    body = {"reply": "Fine"} if status == 200 else {"detail": "Blocked by policy"}
    agent = bot(lambda _: Response(body, status))
    project.scenario(SAY, f"Then {step}")
    done = project.anek("run", "--agent", agent.chat)
    assert done.code == code, done.output
    assert not code or status == 200 or "Blocked by policy" in done.output


def test_an_expected_error_covers_only_its_own_turn(project, bot):
    agent = bot(lambda line: "Fine" if line == "ok" else Response({"detail": "Blocked"}, 400))
    expecting = 'When I say "bad"', "Then the agent should return an error"
    project.scenario(*expecting, 'When I say "ok"', f'Then {HAS} "fine"')
    assert project.anek("run", "--agent", agent.chat).code == 0
    project.scenario(*expecting, 'When I say "bad again"', f'Then {LACKS} "zebra"')
    assert project.anek("run", "--agent", agent.chat).code == 1
