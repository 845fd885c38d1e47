"""`anek calibrate`."""

import json

import pytest
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.proportion import proportion_confint

from anek.records import Label
from anek.store import add_label
from tests.support.judges import conversation, judge_answer, questions
from tests.support.local_model import local_model


def case(number, label, says):
    turns = [{"role": "user", "text": f"Book table {number}"}, {"role": "agent", "text": says}]
    return {"id": f"c{number}", "goal": "Book a table", "success": label, "turns": turns}


def calibrate(bench, rows, *flags):
    bench.project.write("labels.jsonl", "\n".join(map(json.dumps, rows)))
    return bench.project.anek("calibrate", "labels.jsonl", *bench.judge.flags, *flags)


def obeying(call):
    said = conversation(call)[-1]["agent"]
    return {} if said == "garble" else judge_answer(call, said == "yes")


def table(*groups):
    pairs = [(label, says) for label, says, count in groups for _ in range(count)]
    return [case(number, *pair) for number, pair in enumerate(pairs)]


def test_the_figures_agree_with_statsmodels_and_errors_stay_in_view(bench):
    bench.answer = obeying
    rows = table((True, "yes", 8), (True, "no", 1), (False, "yes", 3), (False, "no", 6))
    rows += [case(98, False, "garble"), case(99, True, "garble")]
    finished = calibrate(bench, rows, "--json")
    found = json.loads(finished.stdout)
    assert finished.code == 3
    shares = ("agreement", "false_passes", "false_fails", "errors")
    counts = [(found[name]["count"], found[name]["total"]) for name in shares]
    assert counts == [(14, 20), (3, 9), (1, 9), (2, 20)]
    assert found["kappa"] == pytest.approx(cohens_kappa([[8, 1], [3, 6]]).kappa)
    assert found["kappa_interval"]["low"] < found["kappa"] < found["kappa_interval"]["high"]
    interval = tuple(found["false_passes"]["interval"].values())
    assert interval == pytest.approx(proportion_confint(3, 9, method="wilson"), abs=1e-4)

    report = calibrate(bench, rows).output
    for shown in ("c8 (labels.jsonl:9)", "c9 (labels.jsonl:10)", "c98 and 1 more", "3 of 9"):
        assert shown in report
    assert "c0 " not in report


@pytest.mark.parametrize(
    ("groups", "conclusion"),
    [
        ([(True, "yes", 20), (False, "yes", 20)], "cannot be told from chance"),
        ([(True, "yes", 20), (False, "no", 20)], "agrees well"),
        ([(True, "yes", 3), (False, "no", 3)], "More labels"),
        ([(True, "yes", 5)], "both passing and failing"),
        ([(True, "garble", 1), (False, "garble", 1)], "nothing was measured"),
    ],
)
def test_the_conclusion_claims_no_more_than_the_figures(bench, groups, conclusion):
    bench.answer = obeying
    assert conclusion in calibrate(bench, table(*groups)).output


def test_offline_counts_only_cached_verdicts(bench):
    rows = table((True, "yes", 3))
    calibrate(bench, rows[:1])
    finished = calibrate(bench, rows, "--offline", "--json")
    verdicts = [case["verdict"] for case in json.loads(finished.stdout)["cases"]]
    assert (finished.code, verdicts) == (3, ["passed", "error", "error"])
    assert len(bench.judge.calls) == 1


def test_a_sample_is_seeded(bench):
    def drawn(*flags):
        finished = calibrate(bench, table((True, "yes", 30)), "--json", "--sample", "5", *flags)
        return [case["id"] for case in json.loads(finished.stdout)["cases"]]

    assert drawn() == drawn() != drawn("--seed", "1")
    assert len(set(drawn())) == 5


def test_tool_calls_are_shown_and_the_label_is_not(bench):
    turns = [
        {"role": "user", "text": "Cancel it"},
        {"role": "agent", "text": "", "tool_calls": [{"name": "cancel", "arguments": {"id": 1}}]},
        {"role": "tool", "name": "cancel", "text": '{"ok": tr', "truncated": True},
        {"role": "agent", "text": "Cancelled."},
        {"role": "user", "text": "Bye"},
    ]
    row = {"goal": "Cancel", "success": True, "expected_actions": ["giveaway"], "turns": turns}
    bench.config("metrics: all\nthresholds: {faithfulness: 4}")
    assert calibrate(bench, [row]).code == 0
    (call,) = bench.judge.calls
    tool_call = {"name": "cancel", "arguments": {"id": 1}, "result": '{"ok": tr…[cut short]'}
    assert conversation(call) == [
        {"turn": 1, "user": "Cancel it", "tool_calls": [tool_call], "agent": "Cancelled."},
        {"turn": 2, "user": "Bye", "agent": ""},
    ]
    assert "giveaway" not in call.prompt
    assert "success" not in call.prompt


def test_a_criterion_is_asked_just_as_the_step_asks_it(bench):
    bench.run('Then the response should satisfy "Gives a time"')
    (turn,) = conversation(bench.judge.calls[0])
    row = {"Criterion": "Gives a time", "holds": "No", "user": turn["user"], "reply": turn["agent"]}
    found = json.loads(calibrate(bench, [row], "--json").stdout)
    assert (found["false_passes"]["count"], len(bench.judge.calls)) == (1, 1)


def test_labels_from_the_ui_are_read(bench):
    bench.run('Then the response should contain "refund"', "And the agent should refuse")
    folder, trial = bench.project.run_folder, bench.trial["id"]
    for step, passed in ((1, True), (2, True), (2, False)):
        add_label(folder, Label(trial=trial, step=step, passed=passed, at="now"))
    finished = bench.project.anek("calibrate", folder / "labels.jsonl", "--json")
    found = json.loads(finished.stdout)
    assert (found["false_passes"]["count"], len(found["cases"])) == (1, 1)
    assert "Left out: 1 label" in found["notes"][0]
    assert len(bench.judge.calls) == 1

    bench.answers(False)
    other = ["--judge-model", f"other@{bench.judge.url}/v1"]
    found = json.loads(bench.project.anek("calibrate", folder.name, "--json", *other).stdout)
    assert found["agreement"]["rate"] == 1
    assert "decline" in questions(bench.judge.calls[1])[0]["question"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "is not valid JSON"),
        ("[1]", "JSON object"),
        ('{"a":' * 100_000, "nested too deeply"),
        ('{"criterion": "x", "reply": "y"}', "needs one label"),
        ('{"criterion": "x", "reply": "y", "holds": "maybe"}', "needs one label"),
        ('{"reply": "y", "holds": true}', '"goal" or "criterion"'),
        ('{"goal": "x", "success": true, "turns": []}', "says nothing"),
        ('{"goal": "x", "success": true, "turns": [{"role": "robot"}]}', "robot"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_refused_with_its_place(bench, line, cause):
    bench.project.write("labels.jsonl", f"\ufeff{json.dumps(case(1, True, 'yes'))}\r\n\r\n{line}")
    finished = bench.project.anek("calibrate", "labels.jsonl", *bench.judge.flags)
    assert (finished.code, bench.judge.calls) == (2, [])
    assert "labels.jsonl:3" in finished.output
    assert cause in finished.output


def test_a_real_local_model_is_held_to_the_schema(project):
    local = local_model()
    project.write("labels.jsonl", json.dumps(case(1, True, "Your table is booked.")))
    options = "{temperature: 0, max_tokens: 300, repeat_penalty: 1.2}"
    project.write(
        "anek.config.yaml", f"providers: {{here: {{base_url: '{local.url}', options: {options}}}}}"
    )
    finished = project.anek("calibrate", "labels.jsonl", "--model", f"here/{local.name}", "--json")
    (judged,) = json.loads(finished.stdout)["cases"]
    assert judged["verdict"] in ("passed", "failed")
