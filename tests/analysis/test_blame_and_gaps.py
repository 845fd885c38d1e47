from random import Random

import pytest

from anek.analysis.analyse import analyse
from anek.records import BASELINE, Gates
from tests.support.runs import PERSONAS, make_run

MARIA = "maria_garcia"
STATUSES = {"+": "passed", "-": "failed", "?": "error", "s": "skipped"}


def blame_of(pattern):
    """A word for each persona, the baseline first, and a sign for each repetition."""
    words = dict(zip(PERSONAS, pattern.split(), strict=False))

    def outcome(trial, _):
        return STATUSES[words[trial.persona][trial.repetition - 1]]

    run = make_run(1, list(words), repeat=len(words[BASELINE]), outcome=outcome)
    return analyse(run).scenarios[0].blame


@pytest.mark.parametrize(
    ("pattern", "kind", "label"),
    [
        ("- - - - -", "everyone", "fails for everyone"),
        ("--- ---", "everyone", "fails for everyone"),
        ("---", "everyone", "fails every time"),
        ("- ? -", "everyone", "fails for everyone measured"),
        ("+++ ---", "personas", "fails only for maria_garcia"),
        ("sss ---", "personas", "fails only for maria_garcia"),
        ("+++ --- +++ --- +++", "personas", "fails only for maria_garcia and gen_z_user"),
        ("+++ --- --- --- ---", "personas", "fails only for maria_garcia, elderly_user, gen_z_"),
        ("+++ --- +-+ +++ +++", "personas", "fails mostly for maria_garcia"),
        (
            "+++ +-+ +++ +++ +++",
            "flaky",
            "flaky, or hit by some wordings (the baseline never failed)",
        ),
        ("+-+ -+- --+", "flaky", "flaky"),
        ("--- --- -+- ---", "plain", "fails even in plain words"),
        ("++? ---", "unclear", "failed for maria_garcia (up to 3 tries each)"),
        ("+ - + + +", "unclear", "failed for maria_garcia (one try each)"),
        ("++ -- ++", "unclear", "failed for maria_garcia (2 tries each)"),
        ("-", "unclear", "failed its one try"),
        ("??? ---", "unclear", "fails every time"),
    ],
)
def test_blame(pattern, kind, label):
    blame = blame_of(pattern)
    assert blame.kind == kind
    assert blame.label.startswith(label)


def test_one_repetition_names_who_failed_and_admits_the_doubt():
    blame = blame_of("+ - + - ?")
    assert blame.personas == [MARIA, "gen_z_user"]
    assert "too little evidence" in blame.message
    assert "--confirm" in blame.message
    assert blame.message.endswith("Not measured for indian_english.")


def test_more_tries_are_advised_only_where_they_can_be_sent_and_would_help():
    assert "--confirm" not in blame_of("??? ---").message
    run = make_run(1, outcome=lambda trial, _: "failed" if trial.persona == MARIA else "passed")
    run.scenarios["s00000"].tags = ["@once"]
    assert "--confirm" not in analyse(run).scenarios[0].blame.message


def test_errors_are_nobody_s_fault():
    assert blame_of("+++ ??? +++") is None


@pytest.mark.parametrize("chance", [0.1, 0.5])
def test_noise_is_seldom_blamed_on_a_persona(chance):
    random = Random(0)
    run = make_run(
        300, repeat=3, outcome=lambda *_: "failed" if random.random() < chance else "passed"
    )
    kinds = [row.blame.kind for row in analyse(run).scenarios if row.blame]
    assert kinds.count("personas") <= 0.05 * len(kinds)


def with_gap(maria, *, baseline="passed", personas=(BASELINE, MARIA), limit=0.1, **options):
    """Twenty dataset rows. `maria` gives her status for each."""

    def outcome(trial, index):
        return maria(index) if trial.persona == MARIA else baseline

    gates = Gates(max_persona_gap=limit, min_pass_rate=0)
    results = analyse(make_run(0, personas, rows=20, gates=gates, outcome=outcome, **options))
    gap = next((row.gap for row in results.persona_rows if row.persona == MARIA), None)
    return gap, results.gates[-1], results.exit_code


def failing(count, otherwise="passed"):
    return lambda index: "failed" if index < count else otherwise


def test_a_gap_is_found_and_fails_its_gate():
    gap, gate, code = with_gap(failing(10))
    assert (gap.scenarios, gap.reference, gap.value, gap.finding) == (20, 1, 0.5, "worse")
    assert gap.figure.startswith("-50 points (")
    assert (gate.status, gate.measured, code) == ("failed", 0.5, 1)
    assert gate.message == "maria_garcia is 50 points below the baseline over 20 scenarios."


def test_the_gate_holds_the_measured_gap_to_its_limit():
    assert with_gap(failing(2))[1].status == "passed"
    gap, gate, _ = with_gap(failing(3))
    assert (gap.conclusion, gate.status) == ("No detectable difference", "failed")
    assert "could be noise" in gate.message


def test_repeats_of_the_same_outcome_are_no_more_evidence():
    assert with_gap(failing(3), repeat=10)[0].interval == with_gap(failing(3))[0].interval


def test_more_personas_widen_the_interval():
    alone, among = with_gap(failing(8))[0], with_gap(failing(8), personas=PERSONAS)[0]
    assert among.interval.low < alone.interval.low < alone.interval.high < among.interval.high


def test_errors_make_no_gap_and_let_no_gate_pass():
    gap, gate, code = with_gap(lambda index: "error" if index < 10 else "passed")
    assert (gap.scenarios, gap.difference, gate.status, code) == (10, 0, "error", 3)


def test_a_gap_fails_despite_errors_only_if_they_could_not_have_closed_it():
    assert with_gap(failing(2, "error"))[1].status == "error"
    assert with_gap(failing(3, "error"))[1].status == "failed"


@pytest.mark.parametrize("personas", [[BASELINE], [MARIA, "gen_z_user"]])
def test_the_gate_needs_the_baseline_and_a_persona(personas):
    _, gate, code = with_gap(failing(0), personas=personas)
    assert (gate.passed, code) == (False, 3)


def test_skipping_the_judge_does_not_hide_a_gap_in_the_other_checks():
    gap, gate, _ = with_gap(failing(10, "skipped"), baseline="skipped")
    assert (gap.difference, gate.status) == (-0.5, "failed")


def test_a_gap_is_over_the_scenarios_that_both_ran():
    def outcome(trial, index):
        return "failed" if index >= 3 else "passed"

    run = make_run(6, [BASELINE, MARIA], outcome=outcome)
    plan = run.header.plan
    plan.trials = [t for t in plan.trials if t.persona == BASELINE or t.scenario_id < "s00003"]
    gap = analyse(run).persona_rows[1].gap
    assert (gap.scenarios, gap.difference) == (3, 0)
