"""Thresholds, fail_on, and failure labels across trials."""

import pytest

from anek.analysis.analyse import analyse
from anek.records import BASELINE, FailureLabel, Fault, Gates, Score
from tests.support.runs import make_run


def scored(*values, **gates):
    """A scenario for each value: its helpfulness, or how its trial ended without one."""

    def outcome(_, index):
        return values[index] if isinstance(values[index], str) else "passed"

    run = make_run(len(values), [BASELINE], gates=Gates(**gates), outcome=outcome)
    for grading, value in zip(run.gradings.values(), values, strict=True):
        if not isinstance(value, str):
            grading.scores = [Score(metric="helpfulness", value=value, low=1, high=5)]
            grading.labelled_turns = 2
    return run


@pytest.mark.parametrize(
    ("values", "status", "measured", "code"),
    [
        ((5, 3), "passed", 4, 0),
        ((4, 3), "failed", 3.5, 1),
        ((5, 5, "error"), "error", 5, 3),
        ((3, "error"), "error", 3, 3),
        ((1, 1, "error"), "failed", 1, 1),
        (("error", "error"), "error", None, 3),
        (("skipped",), "error", None, 3),
        # A scenario that the metric does not apply to.
        ((4, "passed"), "passed", 4, 0),
        ((5, "crashed"), "failed", 3, 1),
    ],
)
def test_threshold(values, status, measured, code):
    results = analyse(scored(*values, thresholds={"helpfulness": 4}))
    (gate,) = results.gates
    assert (gate.status, gate.measured, results.exit_code) == (status, measured, code)


def test_scores_of_a_half_judged_trial_do_not_pass_a_gate():
    run = scored(5, 5, thresholds={"helpfulness": 4}, fail_on=["low"])
    half = next(iter(run.gradings.values()))
    half.status, half.fault = "failed", Fault(source="judge", message="down")
    assert [gate.status for gate in analyse(run).gates] == ["error", "error"]


def test_each_agent_faces_the_gates_alone():
    def outcome(trial, _):
        return "passed" if trial.agent == "good" else "failed"

    gates = Gates(thresholds={"support": 0.5}, fail_on=["low"])
    results = analyse(make_run(agents=("good", "bad"), scores=True, gates=gates, outcome=outcome))
    expected = [("good", True), ("good", True), ("bad", False), ("bad", False)]
    assert [(gate.agent, gate.passed) for gate in results.gates] == expected


def test_criteria_of_one_name_in_two_rubrics_are_kept_apart():
    run = scored(5, thresholds={"tone": 0.5})
    next(iter(run.gradings.values())).scores = [
        Score(metric="tone", rubric=rubric, value=value) for rubric, value in (("a", 1), ("b", 0))
    ]
    results = analyse(run)
    assert [(row.name, row.mean) for row in results.agents[0].scores] == [
        ("a.tone", 1),
        ("b.tone", 0),
    ]
    assert [gate.passed for gate in results.gates] == [True, False]


def test_a_labelled_metric_is_counted():
    run = make_run(3, scores=True, outcome=lambda _, index: "passed" if index else "failed")
    tone = next(row for row in analyse(run).agents[0].scores if row.name == "tone")
    assert (tone.mean, tone.trials, [*tone.labels.items()]) == (
        None,
        15,
        [("warm", 10), ("curt", 5)],
    )


def labelled(*fail_on):
    run = scored(5, 5, 5, fail_on=fail_on)
    repetition = FailureLabel(label="repetition", severity="low", turn=2)
    disobeyed = FailureLabel(
        label="disobeyed_request", severity="high", turn=1, quote="made up", quote_found=False
    )
    for grading in run.gradings.values():
        grading.failures = [repetition]
    grading.failures = [repetition, disobeyed]
    return analyse(run)


def test_labels_are_grouped_across_trials_worst_first():
    results = labelled()
    groups = [(g.label, g.turns, g.labelled_turns, g.quote) for g in results.failure_labels]
    assert groups == [("disobeyed_request", 1, 6, None), ("repetition", 3, 6, None)]
    assert results.exit_code == 0


@pytest.mark.parametrize(
    ("asked", "turns"),
    [("critical", 0), ("high", 1), ("medium", 1), ("low", 4), ("repetition", 3), ("other", 0)],
)
def test_fail_on_takes_a_label_or_a_severity_and_all_above_it(asked, turns):
    results = labelled(asked)
    assert (results.gates[0].measured, results.exit_code) == (turns, 1 if turns else 0)


@pytest.mark.parametrize("values", [("skipped",), ("error",), (5, "error")])
def test_fail_on_does_not_pass_on_turns_that_nobody_labelled(values):
    results = analyse(scored(*values, fail_on=["critical"]))
    assert (results.gates[0].status, results.exit_code) == ("error", 3)
