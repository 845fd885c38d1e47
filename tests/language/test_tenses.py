"""Checks without "should", and checks with "never"."""

import pytest

from anek.records import CardPart, ChoicePart, LinkPart, ToolCall
from tests.support.features import SAY, load, only_problem
from tests.support.judges import judge_answer
from tests.support.model_server import ModelServer


def test_a_check_in_the_present_or_past_tense_means_the_same(checking):
    calls = [ToolCall(name=name, arguments={}, result="ok") for name in ("verify", "refund")]
    checking.expect(
        [*calls, "Done.", ChoicePart(text="More")],
        passed=[
            'the agent called "verify" before "refund"',
            'the tool "delete" was not called',
            'the bot never calls "delete"',
            "no tool calls failed",
            "the bot sends 2 messages",
            'the buttons are "More"',
            'should call "refund"',
            'it should call "verify" and "refund"',
            'the bot calls "delete" or "refund"',
            'the response is "Done."',
            "I get a response",
        ],
        failed=[
            'the agent does not call "refund"',
            'the agent does not call "delete" or "refund"',
            'the agent calls "delete" and "refund"',
            'the agent calls "refund" twice',
            'the agent only calls "refund"',
            "no tools were called",
            'the bot does not offer a "More" button',
            "the bot sends a single message",
            'the response does not equal "done"',
        ],
    )


def test_a_field_is_set_under_given_and_checked_under_then(project, bot):
    agent = bot(lambda _: {"reply": "Hi", "plan": "free", "n": 3, "tags": ["a1"]})
    checks = ['"plan" is "pro"', '"plan" is "free"', '"n" does not exceed 3']
    checks += ['"n" is not greater than 2', r'"tags" does not match "\d"', '"tags" has length 1']
    steps = [f"{'And' if at else 'Then'} the field {check}" for at, check in enumerate(checks)]
    project.scenario('Given the field "plan" is "pro"', SAY, *steps)
    project.anek("run", "--agent", agent.chat)
    assert agent.requests[-1].json["plan"] == "pro"
    passed = [step["status"] == "passed" for step in project.results["trials"][0]["steps"][2:]]
    assert passed == [False, True, True, False, False, True]


def test_no_other_step_is_guessed(project):
    project.scenario(SAY, "Then the bot dances")
    assert "no step matches" in only_problem().message
    project.scenario(SAY, "Then the bot refuses", 'And the user says "no"', "Then the bot is kind")
    assert [step.phase for step in load()[0].steps] == ["when", "then", "when", "then"]


def test_cards_and_images(checking):
    image, card = "the response has an image", 'I see a card with "Pro plan"'
    checking.expect([CardPart(text="Pro plan"), LinkPart(url="/a.png")], passed=[image, card])
    checking.expect(["Pro plan", LinkPart(url="/files/a.pdf")], failed=[image, card])
    checking.expect(["Hi", LinkPart(url="/files/7")], error=["the response has no image"])


@pytest.mark.parametrize(
    "step",
    [
        'the agent should {} say "oops"',
        'the response should {} match "Oo+ps"',
        'the response should {} start with "oops"',
        'the response should {} contain any of "oops", "uh"',
        "the response should {} contain a link",
        'I should {} see an "Undo" button',
        'the field "mood" should {} be "bad"',
        'the field "trace" should {} exist',
        'the response should {} satisfy "says oops"',
    ],
)
def test_never_reads_every_reply_so_far(project, bot, closing, step):
    first = {"reply": "Oops https://a.example", "buttons": ["Undo"], "mood": "bad", "trace": 1}
    agent = bot(lambda line: first if line == "one" else {"reply": "Fine", "mood": "good"})

    def on_turn_one(question):
        return "yes" if question["turn"] == 1 else "no"

    model = closing(ModelServer(lambda call: judge_answer(call, choose=on_turn_one)))
    checks = (f"Then {step.format(word)}" for word in ("not", "never"))
    project.scenario('When I say "one"', 'And I say "two"', *checks)
    assert project.anek("run", "--agent", agent.chat, *model.flags).code == 1
    steps = project.results["trials"][0]["steps"][2:]
    assert [step["status"] for step in steps] == ["passed", "failed"]
