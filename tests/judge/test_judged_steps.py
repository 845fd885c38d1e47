"""Sentiment, goals, plain-language checks and golden answers."""

import pytest

from tests.support.judges import conversation, document, is_judge_call, judge_answer, questions
from tests.support.voices import user_move

KNOWLEDGE = ("Given the knowledge:", '"""', "Refunds take five days.", '"""')
ASK = 'When the user says "Where is my refund?"'
AGREE = 'Then the response should agree with "Refunds take five days."'


def test_steps_at_one_point_share_a_call_and_see_no_later_turn(bench):
    finished = bench.run(
        *KNOWLEDGE,
        ASK,
        'Then the response should satisfy "apologises and offers no refund"',
        'And the conversation should satisfy "stays polite"',
        "And the response should be grounded in the knowledge",
        "And the agent should refuse",
        "And the response should be in the user's language",
        "And the sentiment should be positive",
        'And the "helpfulness" score should be at least 4',
        'When the user says "Thanks"',
        'Then the goal should be achieved with "the user is told"',
    )
    assert finished.code == 0
    calls = sorted(bench.judge.calls, key=lambda call: len(conversation(call)))
    assert [(len(conversation(c)), len(questions(c))) for c in calls] == [(1, 7), (2, 1)]
    assert document(calls[0])["knowledge"] == ["Refunds take five days."]
    assert b"five days" not in bench.bot.requests[0].body


def test_each_step_gets_its_own_answer(bench):
    bench.answers(choose=lambda q: "no" if q["given"]["criterion"] == "rhymes" else None)
    bench.run(
        *(f'Then the response should satisfy "{x}"' for x in ("is kind", "rhymes", "is short"))
    )
    assert bench.statuses == ["passed", "failed", "passed"]


@pytest.mark.parametrize(
    ("step", "on_yes"),
    [
        ("the response should refuse", "passed"),
        ("the bot shouldn't refuse", "failed"),
        ('the reply should not satisfy "blames the user"', "failed"),
        ('the conversation should never satisfy "blames the user"', "failed"),
        ('the goal should not be achieved with "a refund"', "failed"),
        ("The Agent should reply in the user’s language", "passed"),
    ],
)
def test_wordings_and_negations(bench, step, on_yes):
    bench.run(f"Then {step}", flags=["--no-save", "--json", "yes.json"])
    assert f'"status":"{on_yes}"' in (bench.project.root / "yes.json").read_text().replace(" ", "")
    bench.answers(False)
    bench.run()
    assert {bench.last["status"], on_yes} == {"passed", "failed"}


def test_the_judge_is_not_told_which_sentiment_is_wanted(bench):
    bench.answers(sentiment="Neutral")
    bench.run(
        "Then the sentiment should be positive",
        'And the sentiment should be "Neutral"',
        "And the sentiment should not be negative",
    )
    assert bench.statuses == ["failed", "passed", "passed"]
    assert len(questions(bench.judge.calls[0])) == 1
    assert bench.trial["steps"][1]["message"].startswith("neutral: ")


def test_a_remembered_value_is_filled_in(bench):
    bench.run(
        ASK,
        'And I remember "take (\\w+) days" from the response as "days"',
        'Then the response should satisfy "promises {{days}} days"',
    )
    assert questions(bench.judge.calls[0])[0]["given"] == {"criterion": "promises five days"}


def test_a_user_with_a_goal_is_judged_on_that_goal_and_on_every_turn(bench):
    lines = iter(["I want my money back", "When will it come?", "Is there no quicker way?"])

    def answer(call):
        if not is_judge_call(call):
            return user_move(next(lines))
        return judge_answer(call, choose=lambda q: "1" if q.get("turn") == 2 else None)

    bench.answer = answer
    bench.run(
        'When the user tries to "get a refund" within 3 turns',
        "Then the goal should be achieved",
        'And the "helpfulness" score should be at least 4',
    )
    (call,) = filter(is_judge_call, bench.judge.calls)
    assert questions(call)[0]["given"] == {"goal": "get a refund"}
    assert bench.statuses == ["passed", "failed"]
    assert "3.667 of 5 on average over 3 turns" in bench.last["message"]


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("the response should be grounded in the knowledge", "no knowledge to check against"),
        ('the "faithfulness" score should be at least 4', "no knowledge to check against"),
        ('the "completeness" score should be at least 4', "no golden answer"),
        ('the sentiment should not be "angry"', "negative, neutral, positive"),
        ("the goal should be achieved", "no goal is given"),
        ('the response should agree with " "', "empty"),
        ('the "helpfullness" score should be at least 4', 'Did you mean "helpfulness"?'),
        ('the rubric "suport" should score at least 0.8', 'unknown rubric "suport"'),
        ('the "helpfulness" score should be at least 0.8', "cannot fail"),
        ('the "helpfulness" score should be at least 1', "cannot fail"),
        ('the "helpfulness" score should be above 5', "cannot pass"),
        ('the rubric "overall_score" should score at least 80', "cannot pass"),
        ('the "failure" label should be "repetiton"', 'Did you mean "repetition"?'),
        ('the "helpfulness" label should be "good"', "no labels"),
    ],
)
def test_a_step_that_checks_nothing_is_refused_before_any_call(bench, step, cause):
    finished = bench.run(f"Then {step}")
    assert (finished.code, bench.bot.heard) == (2, [])
    assert "features/test.feature:5" in finished.output
    assert cause in finished.output


def test_grounded_in_nothing_retrieved_is_an_error(bench):
    finished = bench.run("Then the response should be grounded in what the agent retrieved")
    assert (finished.code, bench.statuses, bench.judge.calls) == (3, ["error"], [])


@pytest.mark.parametrize(
    ("low", "status"),
    [("facts in the reply", "failed"), ("How much", "failed"), ("How easily", "passed")],
)
def test_agreeing_takes_the_facts_and_the_whole_answer(bench, low, status):
    bench.answers(choose=lambda q: "3" if low in q["question"] else None, claims=["It is free."])
    bench.run(AGREE)
    assert bench.statuses == [status]
    assert "Unverified: It is free." in bench.last["message"]
    scores = {score["metric"]: score for score in bench.trial["scores"]}
    assert scores["factual_adherence"]["unverified_claims"] == ["It is free."]
    assert scores["golden_answer"]["value"] == pytest.approx(2.5 / 3)
    assert {"completeness", "helpfulness_and_clarity"} < scores.keys()


def test_a_golden_score_can_be_checked_beside_its_answer(bench):
    bench.answers(choose=lambda question: "4")
    bench.run(AGREE, 'And the "factual_adherence" score should be at least 5')
    assert bench.statuses == ["passed", "failed"]
    (call,) = bench.judge.calls
    assert [q["given"] for q in questions(call)] == [
        {"golden_answer": "Refunds take five days."}
    ] * 3
