"""Statuses, exit codes, totals, pass rates and causes."""

import subprocess
import sys
from random import Random

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from anek.analysis.analyse import analyse
from anek.analysis.results import Results
from anek.analysis.wording import beside, percent
from anek.records import BASELINE, Charge, Ending, Fault, Gates, Shard
from tests.support.runs import make_run

EVERY_GATE = Gates(
    min_pass_rate=0.5,
    max_persona_gap=0.2,
    min_win_rate=0.4,
    fail_on_regression=True,
    thresholds={"helpfulness": 3},
    fail_on=["critical"],
)


def repeated(*statuses, **options):
    """One scenario, as the baseline, whose repetitions end so."""
    options["outcome"] = lambda trial, _: statuses[trial.repetition - 1]
    return make_run(1, [BASELINE], repeat=len(statuses), **options)


@pytest.mark.parametrize(
    ("statuses", "code", "headline"),
    [
        ("passed passed", 0, "Passed: 2 of 2 trials passed."),
        ("passed failed", 1, "Failed: 1 of 2 trials passed, 1 failed."),
        ("passed crashed", 1, "Failed: 1 of 2 trials passed, 1 failed."),
        ("passed error", 3, "Not fully measured: 1 of 2 trials passed, 1 error."),
        ("passed unfinished", 3, "Not fully measured: 1 of 2 trials passed, 1 error."),
        ("failed error", 1, "Failed: 0 of 2 trials passed, 1 failed, 1 error."),
        ("passed skipped", 0, "Passed: 1 of 1 trial passed, 1 more skipped."),
        ("skipped", 0, "Skipped: no trial was fully checked, 1 skipped."),
    ],
)
def test_exit_codes(statuses, code, headline):
    results = analyse(repeated(*statuses.split()))
    assert (results.exit_code, results.passed, results.headline) == (code, code == 0, headline)


def test_no_trials_is_not_a_pass():
    assert analyse(make_run(0, gates=EVERY_GATE)).exit_code == 3


@pytest.mark.parametrize(
    ("ending", "statuses", "code"),
    [
        (Ending(seconds=1, reason="interrupted"), ["failed", "unfinished"], 130),
        (Ending(seconds=1, reason="fail_fast"), ["failed", "unfinished"], 1),
        (Ending(seconds=1, fault=Fault(source="anek", message="disk full")), ["passed"], 3),
    ],
)
def test_the_last_ending_counts(ending, statuses, code):
    run = repeated(*statuses)
    run.add(ending)
    results = analyse(run)
    assert results.exit_code == code
    assert results.notes


def test_fail_fast_on_an_allowed_failure_is_not_a_pass():
    run = repeated("passed", "failed", "unfinished", pass_rate=0.3)
    run.add(Ending(seconds=1, reason="fail_fast"))
    assert analyse(run).exit_code == 3


def test_a_resumed_run_adds_up_its_sittings():
    run = repeated("passed")
    (once,) = run.endings
    run.add(once.model_copy(update={"reason": "interrupted"}))
    run.endings.reverse()
    results = analyse(run)
    assert (results.exit_code, results.seconds) == (0, 2 * once.seconds)
    assert [spend.calls for spend in results.spend] == [2, 2]
    assert results.cost_usd == pytest.approx(4 * once.spend[0].cost_usd)
    run.add(Charge(spend=once.spend[0].model_copy(update={"cost_usd": None})))
    assert analyse(run).cost_usd is None


def test_good_bad_good_is_two_of_three_and_flaky():
    results = analyse(repeated("passed", "failed", "passed", scores=True))
    (row,) = results.scenarios
    (cell,) = row.cells
    assert (cell.rate.passed, cell.rate.total, cell.flaky) == (2, 3, True)
    assert cell.rate.pass_k == pytest.approx([2 / 3, 1 / 3, 0])
    assert cell.rate.interval.low < 2 / 3 < cell.rate.interval.high
    assert cell.scores["goal_completion"].deviation == pytest.approx(3**-0.5)
    assert (row.blame.kind, results.exit_code) == ("flaky", 1)


def test_pass_k_is_the_mean_over_scenarios():
    def outcome(trial, index):
        return "failed" if index and trial.repetition == 1 else "passed"

    results = analyse(make_run(2, [BASELINE], repeat=3, outcome=outcome))
    assert results.agents[0].rate.pass_k == pytest.approx([5 / 6, 2 / 3, 1 / 2])


def test_one_pass_and_four_errors_is_one_of_five_and_misses_an_80_percent_gate():
    results = analyse(repeated("passed", *["error"] * 4, gates=Gates(min_pass_rate=0.8)))
    (gate,) = results.gates
    assert "1 of 5" in results.headline
    assert (gate.passed, gate.measured, results.exit_code) == (False, 0.2, 3)
    assert results.scenarios[0].blame is None


@pytest.mark.parametrize(
    ("last_two", "gate", "code"),
    [
        ("passed failed", "passed", 0),
        ("failed failed", "failed", 1),
        ("passed error", "passed", 3),
        ("failed error", "error", 3),
    ],
)
def test_failures_within_the_allowance_pass_and_errors_never_do(last_two, gate, code):
    statuses = ["passed"] * 3 + last_two.split()
    for how in ({"gates": Gates(min_pass_rate=0.8)}, {"pass_rate": 0.8}):
        results = analyse(repeated(*statuses, **how))
        assert (results.gates[0].status, results.exit_code) == (gate, code)
        assert len(results.allowed_failures) == (0 if code == 1 else statuses.count("failed"))


def test_an_allowed_failure_whose_judge_broke_is_an_error():
    run = repeated("passed", "failed", pass_rate=0.5)
    [*run.gradings.values()][1].fault = Fault(source="judge", message="down")
    assert analyse(run).exit_code == 3


def test_the_tag_beats_the_flag():
    run = repeated("passed", "failed", pass_rate=1, gates=Gates(min_pass_rate=0.5))
    assert analyse(run).exit_code == 1


def test_the_allowance_pools_rows_but_not_personas_or_scenarios():
    def code(failing):
        def outcome(trial, index):
            return "failed" if trial.persona != BASELINE and index in failing else "passed"

        personas, gates = [BASELINE, "maria_garcia"], Gates(min_pass_rate=0.8)
        return analyse(make_run(1, personas, rows=10, gates=gates, outcome=outcome)).exit_code

    assert (code({1, 2}), code({1, 2, 3}), code({0})) == (0, 1, 1)


def test_a_shard_defers_run_wide_gates():
    def shard(**options):
        run = make_run(agents=("a", "b"), scores=True, outcome=lambda *_: "failed", **options)
        run.header.shard = Shard(index=1, count=2, plan_digest="d", total_trials=120)
        return analyse(run)

    results = shard(gates=EVERY_GATE.model_copy(update={"fail_on": []}))
    assert {(gate.status, gate.passed) for gate in results.gates} == {("deferred", False)}
    assert results.exit_code == 0
    assert "left to the merged run" in results.headline
    assert shard(gates=EVERY_GATE).exit_code == shard().exit_code == 1


def test_causes_are_grouped_worst_first():
    def outcome(trial, index):
        return "error" if index == 0 else "crashed" if index == 1 else "failed"

    results = analyse(make_run(2, rows=3, outcome=outcome))
    assert [(cause.source, cause.title, len(cause.trials)) for cause in results.causes] == [
        ("check", 'the response should contain "…"', 15),
        ("agent", "the agent answered HTTP 500: request … failed", 5),
        ("judge", "the judge gave no valid answer in 3 tries", 5),
    ]
    assert results.causes[0].reach.startswith("15 trials in 3 scenarios")


def test_faults_are_told_apart_by_status_and_not_by_detail():
    messages = [
        'the agent answered 500 Internal Server Error: {"id": "a"}',
        "the agent answered 500 Internal Server Error: <html>",
        "the agent answered 502 Internal Server Error: <html>",
        "anek broke: KeyError: 'a'",
        "anek broke: TypeError: 'a'",
    ]
    run = repeated(*["crashed"] * len(messages))
    for grading, message in zip(run.gradings.values(), messages, strict=True):
        grading.fault = Fault(source="agent", message=message)
    assert [len(cause.trials) for cause in analyse(run).causes] == [2, 1, 1, 1]


@given(
    st.lists(st.sampled_from(["passed", "failed", "crashed", "error", "skipped", "unfinished"])),
    st.sampled_from([Gates(), Gates(min_pass_rate=0.5), EVERY_GATE]),
)
def test_any_mix_adds_up(statuses, gates):
    drawn = iter(statuses)
    run = make_run(
        2,
        [BASELINE, "maria_garcia"],
        ("a", "b"),
        2,
        scores=True,
        gates=gates,
        outcome=lambda *_: next(drawn, "passed"),
    )
    results = analyse(run)
    summary = results.summary
    assert summary.passed + summary.failed + summary.errored + summary.skipped == 16
    troubled = [trial.id for trial in results.trials if trial.status in ("failed", "error")]
    assert sorted(own for cause in results.causes for own in cause.trials) == sorted(troubled)
    if results.passed:
        assert sorted(troubled) == sorted(results.allowed_failures)
        assert not summary.errored
        assert all(gate.passed for gate in results.gates)
    if results.exit_code == 1:
        assert summary.failed or any(gate.status == "failed" for gate in results.gates)
    assert Results.model_validate_json(results.model_dump_json()).headline == results.headline


def test_results_do_not_depend_on_the_order_of_trials():
    run = make_run(8, agents=("a", "b"), repeat=3, scores=True, errors=0.05, gates=EVERY_GATE)
    before = analyse(run).model_dump_json()
    Random(0).shuffle(run.header.plan.trials)
    run.gradings.data = dict(reversed(run.gradings.data.items()))
    assert analyse(run).model_dump_json() == before


def test_results_fit_their_schema():
    run = make_run(2, agents=("a", "b"), scores=True, spans=True, hostile=True, gates=EVERY_GATE)
    jsonschema.validate(
        analyse(run).model_dump(mode="json"), Results.model_json_schema(mode="serialization")
    )


def test_a_run_of_one_agent_imports_nothing_slow(pytestconfig):
    code = (
        "import sys; from tests.support.runs import make_run;"
        "from anek.analysis.analyse import analyse; analyse(make_run(repeat=2, scores=True));"
        "print({'numpy', 'scipy', 'rich', 'httpx'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=pytestconfig.rootpath)
    assert printed.strip() == b"set()"


def test_rounding_never_hides_a_miss():
    assert [percent(share) for share in (0, 0.001, 0.999, 1)] == ["0%", "<1%", ">99%", "100%"]
    assert [beside(79.996, 80), beside(80, 80), beside(66.666, 80)] == ["79.996", "80", "66.7"]
