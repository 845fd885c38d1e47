"""--metrics, failure labels, gates, and metrics written in Python."""

from pathlib import Path

import pytest

from tests.support.judges import conversation, judge_answer, questions
from tests.support.model_server import failure
from tests.support.servers import Response

TWO_TURNS = ('When I say "one"', 'And I say "two"', 'Then the response should contain "refund"')
KNOWLEDGE = ("Given the knowledge:", '"""', "Refunds take five days.", '"""')
PER_TURN = ("helpfulness", "coherence", "relevance", "faithfulness", "verbosity")


def labelling(label, turn):
    return lambda q: label if label in q["choices"] and q["turn"] == turn else None


def test_all_built_in_metrics_take_one_call_for_each_turn(bench):
    bench.answers(choose=labelling("repetition", 2))
    assert bench.run(*KNOWLEDGE, *TWO_TURNS, flags=["--metrics", "all"]).code == 0
    assert sorted(len(conversation(call)) for call in bench.judge.calls) == [1, 2]
    assert bench.scores == {
        **{(metric, turn): 5 for metric in PER_TURN for turn in (1, 2)},
        ("goal_completion", None): 1,
        ("overall_score", None): 0.75 * 0.5 + 0.25,
    }
    failures = [(f["label"], f["severity"], f["turn"]) for f in bench.trial["failures"]]
    assert (failures, bench.trial["labelled_turns"]) == ([("repetition", "low", 2)], 2)


def test_a_score_step_reuses_the_answer_that_metrics_asked_for(bench):
    bench.run(
        'Then the "helpfulness" score should be at least 4', flags=["--metrics", "Helpfulness"]
    )
    assert [len(questions(call)) for call in bench.judge.calls] == [1]


def test_faithfulness_without_knowledge_is_never_scored(bench):
    assert bench.run(*TWO_TURNS, flags=["--metrics", "all"]).code == 0
    assert ("faithfulness", 1) not in bench.scores
    finished = bench.run(flags=["--metrics", "faithfulness"])
    assert finished.code == 2
    assert "no selected scenario has the knowledge" in finished.output


@pytest.mark.parametrize(
    ("gate", "passed", "code"),
    [
        ("Helpfulness: 4", True, 0),
        ("Helpfulness: 4", False, 1),
        ("overall_score: 0.9", False, 1),
        ("fail_on: [False information]", True, 0),
        ("fail_on: [False information]", False, 1),
        ("fail_on: high", False, 1),
        ("fail_on: repetition", False, 0),
    ],
)
def test_a_gate_is_scored_without_being_listed_in_metrics(bench, gate, passed, code):
    bench.config(f"thresholds:\n  {gate}")
    bench.answers(passed)
    assert bench.run(*TWO_TURNS).code == code


@pytest.mark.parametrize(
    "answer",
    [
        lambda call: failure(400),
        lambda call: "banana",
        lambda call: judge_answer(call, choose=lambda question: "7"),
        lambda call: judge_answer(call, choose=lambda q: 4.5 if "5" in q["choices"] else None),
        lambda call: judge_answer(call) if len(conversation(call)) == 2 else {},
    ],
)
def test_with_the_judge_broken_no_metric_gate_or_run_passes(bench, answer):
    bench.config("thresholds: {helpfulness: 2, overall_score: 0.1, fail_on: critical}")
    bench.answer = answer
    assert bench.run(*TWO_TURNS, flags=["--min-pass-rate", "0"]).code == 3
    assert bench.trial["status"] == "error"
    assert not {("helpfulness", 1), ("overall_score", None)} & bench.scores.keys()
    gates = [g for g in bench.project.results["gates"] if "pass" not in g["name"].lower()]
    assert len(gates) >= 3
    assert not any(gate["passed"] for gate in gates)


def test_a_crash_takes_the_lowest_scores_and_stays_in_the_mean(bench):
    bench.reply = lambda message: "Hello" if message == "one" else Response({}, 500)
    assert bench.run(*TWO_TURNS, flags=["--metrics", "helpfulness,overall_score"]).code == 1
    assert bench.scores == {
        ("helpfulness", 1): 5,
        ("helpfulness", 2): 1,
        ("goal_completion", None): 0,
        ("overall_score", None): 0.375,
    }


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("thresholds:\n  helpfullness: 4", 'Did you mean "helpfulness"?'),
        ("thresholds:\n  helpfulness: 0.8", "cannot fail"),
        ("thresholds:\n  overall_score: 4", "cannot pass"),
        ("thresholds:\n  failure: 0.5", "fail_on"),
        ("thresholds:\n  fail_on: [repitition]", 'Did you mean "repetition"?'),
        ("thresholds:\n  completeness: 4", "golden answer"),
        ("metrics:\n  - coherance", 'Did you mean "coherence"?'),
    ],
)
def test_a_wrong_metric_setting_is_refused_at_its_line(bench, setting, cause):
    bench.config(setting)
    finished = bench.run(*TWO_TURNS)
    assert (finished.code, bench.bot.heard) == (2, [])
    assert "anek.config.yaml:2" in finished.output
    assert cause in finished.output


def test_the_example_python_metrics_need_no_model(bench):
    bench.config(f"plugins: {Path(__file__).parents[2] / 'examples/rubrics/metrics.py'}")
    bench.reply = lambda message: "word " * 120
    bench.write(
        'Then the "brevity" score should be at least 0.6',
        'And the "outcome" label should be "Handled"',
    )
    finished = bench.project.anek("run", "--agent", bench.bot.chat, "--offline")
    assert (finished.code, bench.statuses) == (1, ["failed", "passed"])
    scores = [(s["value"], s["label"], s["reason"]) for s in bench.trial["scores"]]
    assert scores == [(0.5, None, "120 words"), (None, "handled", "")]


def python_metric(bench, body, decorator="@anek.metric"):
    bench.project.write(
        "mine.py", f"import anek\n{decorator}\nasync def mine(context):\n    {body}"
    )
    bench.config("plugins: mine.py\nthresholds: {mine: 0.5}")
    return bench.run(*TWO_TURNS)


@pytest.mark.parametrize(("body", "code"), [("return True", 0), ("return 0.2, 'low'", 1)])
def test_a_python_metric_can_gate_a_run(bench, body, code):
    assert (python_metric(bench, body).code, bench.judge.calls) == (code, [])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("pass", "returned None"),
        ("return 2", "not a number from 0 to 1"),
        ("return float('nan')", "returned nan"),
        ("return '1'", "returned '1'"),
        ("return 1 / 0", "mine.py:4"),
    ],
)
def test_a_python_metric_that_gives_no_score_is_an_error(bench, body, cause):
    finished = python_metric(bench, body)
    assert (finished.code, bench.scores) == (3, {})
    assert cause in finished.output


def test_a_python_metric_that_runs_out_of_items_does_not_hang(bench):
    bench.project.write("mine.py", "import anek\n@anek.metric\ndef mine(c): return next(iter(()))")
    bench.config("plugins: mine.py\nmetrics: mine")
    assert "StopIteration" in bench.run(*TWO_TURNS).output


def test_a_wrongly_declared_python_metric_is_refused(bench):
    finished = python_metric(bench, "return 1", "@anek.metric(scale=(5, 1))")
    assert finished.code == 2
    assert "mine.py:2" in finished.output
