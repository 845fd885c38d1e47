"""`anek compare`, on saved runs."""

import json

import pytest

from anek.analysis.analyse import analyse
from anek.records import BASELINE, Gates
from tests.support.runs import make_run, save_run


def failing(indexes, otherwise="passed", status="failed"):
    return lambda _, index: status if index in indexes else otherwise


def by_agent(**outcomes):
    return {"agents": list(outcomes), "outcome": lambda t, index: outcomes[t.agent](t, index)}


@pytest.fixture
def save(project):
    def save(run_id, scenarios=20, personas=(BASELINE,), *, edit=None, **options):
        run = make_run(scenarios, personas, run_id=run_id, **{"outcome": failing(()), **options})
        if edit:
            edit(run)
        save_run(run, project.root / "anek-results")

    return save


@pytest.fixture
def compare(project):
    def compare(*words):
        finished = project.anek("compare", *words, "--json")
        data = json.loads(finished.stdout)
        assert (data["exit_code"], data["passed"]) == (finished.code, finished.code == 0)
        return data

    return compare


def test_two_agents_of_a_run(project, save, compare):
    save("ab", spans=True, **by_agent(old=failing(range(1, 13)), new=failing({0})))
    (duel,) = compare()["head_to_heads"]
    assert [duel[key] for key in ("wins", "ties", "losses", "basis")] == [12, 7, 1, "pass"]
    assert duel["interval"]["low"] > 0.5
    assert (duel["win_rate"], duel["finding"]) == (0.775, "better")
    assert [change["title"] for change in duel["newly_failing"]] == ["Forgotten password"]
    assert len(duel["newly_passing"]) == 12

    finished = project.anek("compare", "ab")
    assert finished.code == 0
    for shown in (
        "ahead in 12, level in 7",
        "Newly failing: 1 scenario",
        "2 more",
        "Median",
        "$0.0160",
    ):
        assert shown in finished.output
    assert finished.output.splitlines()[-1].startswith("new is better than old: it newly fails 1")


def test_no_detectable_difference_is_an_answer(project, save):
    save("ab", **by_agent(old=failing({1, 2, 3}), new=failing({0, 1})))
    finished = project.anek("compare")
    assert finished.code == 0
    assert "No detectable difference between new and old" in finished.output


def test_rubric_scores_decide_where_both_trials_have_them(project, save, compare):
    def lift(run):
        for grading in run.gradings.values():
            for score in grading.scores:
                if score.metric == "support":
                    score.value = 0.9 if "-new-" in grading.trial else 0.7

    save(
        "ab",
        scores=True,
        edit=lift,
        **by_agent(old=failing(()), new=failing({0}, status="crashed")),
    )
    (duel,) = compare()["head_to_heads"]
    assert [duel[key] for key in ("wins", "ties", "losses", "basis")] == [19, 0, 1, "mixed"]
    criteria = {own["name"]: own for own in duel["by_criterion"]}
    assert criteria["support"]["difference"] == pytest.approx(0.2)
    assert criteria["support"]["finding"] == "better"
    assert criteria["goal_completion"]["finding"] == "no_difference"
    assert "+0.20 (" in project.anek("compare").output


def test_differences_by_persona(save, compare):
    def only_maria(trial, _):
        return "failed" if trial.persona == "maria_garcia" else "passed"

    save("ab", personas=[BASELINE, "maria_garcia"], **by_agent(old=failing(()), new=only_maria))
    (duel,) = compare()["head_to_heads"]
    found = [(own["name"], own["difference"], own["finding"]) for own in duel["by_persona"]]
    assert found == [(BASELINE, 0, "no_difference"), ("maria_garcia", -1, "worse")]


def test_three_agents_get_a_matrix_and_gates_against_the_first(project, save, compare):
    save("abc", **by_agent(a=failing(range(16)), b=failing(()), c=failing({0})))
    data = compare("--min-win-rate", "88")
    assert data["matrix"][1] == [0.9, None, pytest.approx(0.525)]
    assert data["matrix"][0][1] == pytest.approx(0.1)
    assert [(gate["agent"], gate["passed"]) for gate in data["gates"]] == [
        ("b", True),
        ("c", False),
    ]
    assert data["conclusion"] == (
        "b is better than a. c is better than a. No detectable difference for b against c."
    )
    assert "Win rate of each row against each column" in project.anek("compare").output


@pytest.mark.parametrize(
    ("repeat", "code", "said"),
    [
        (1, 3, 'Newly failing, or noise: "Forgotten password"'),
        (3, 1, 'Newly failing: "Forgotten password"'),
    ],
)
def test_a_flip_is_a_regression_once_it_is_told_from_noise(
    project, save, compare, repeat, code, said
):
    save("before", repeat=repeat, outcome=failing({1, 2}))
    save("after", repeat=repeat, outcome=failing({0}))
    assert compare("before", "after")["exit_code"] == 0
    finished = project.anek("compare", "before", "after", "--fail-on-regression")
    assert (finished.code, said in finished.output) == (code, True)
    assert ("--confirm" in finished.output) == (code == 3)


def test_one_flake_is_no_regression_but_many_are(save, compare):
    def flaking(count):
        return lambda t, index: "failed" if index < count and t.repetition == 2 else "passed"

    for run_id, count in (("none", 0), ("one", 1), ("many", 18)):
        save(run_id, repeat=3, outcome=flaking(count))
    data = compare("none", "one", "--fail-on-regression")
    assert (data["exit_code"], len(data["head_to_heads"][0]["newly_flaky"])) == (0, 1)
    assert compare("none", "many", "--fail-on-regression")["exit_code"] == 1


def test_a_small_suite_that_turns_flaky_is_a_regression(save, compare):
    save("steady", 2, repeat=10)
    save("flaky", 2, repeat=10, outcome=lambda t, _: "passed" if t.repetition % 3 else "failed")
    data = compare("steady", "flaky", "--fail-on-regression")
    assert data["head_to_heads"][0]["finding"] == "no_difference"
    assert data["gates"][0]["message"].startswith("Worse overall: 70% of tries pass, against 100%.")
    assert data["exit_code"] == 1


def test_a_fall_too_large_for_chance_is_newly_failing(save, compare):
    for run_id, failures in (("a", 1), ("b", 17)):
        save(
            run_id,
            1,
            repeat=20,
            outcome=lambda t, _, n=failures: "failed" if t.repetition <= n else "passed",
        )
    (change,) = compare("a", "b")["head_to_heads"][0]["newly_failing"]
    assert (change["before"], change["after"]) == ("19 of 20", "3 of 20")


def test_errors_are_neither_losses_nor_passed_gates(save, compare):
    save("a")
    save("b", outcome=failing(range(5), status="error"))
    data = compare("a", "b", "--min-win-rate", "40", "--fail-on-regression")
    (duel,) = data["head_to_heads"]
    assert (duel["losses"], duel["ties"], duel["unmeasured"]) == (0, 15, 5)
    assert ([gate["status"] for gate in data["gates"]], data["exit_code"]) == (["error"] * 2, 3)


def test_trials_that_only_one_run_has_are_reported(project, save, compare):
    save("a", 3, [BASELINE, "maria_garcia"])
    save("b", 5, outcome=failing({4}))
    (duel,) = compare("a", "b")["head_to_heads"]
    assert (duel["ties"], len(duel["only_first"]), len(duel["only_second"])) == (3, 3, 2)
    assert "2 trials that only b has, 1 of them failed" in project.anek("compare", "a", "b").output


def test_runs_with_nothing_in_common_do_not_pass(save, compare):
    save("a")
    save("b", personas=["maria_garcia"])
    data = compare("a", "b")
    assert data["exit_code"] == 3
    assert "cannot be compared" in data["conclusion"]


def test_dataset_rows_are_paired_by_what_they_say_not_by_position(save, compare):
    def swap(run):
        first, second = run.header.plan.scenarios[:2]
        first.script, second.script = second.script, first.script
        first.steps, second.steps = second.steps, first.steps
        run.header.plan.scenarios[2].steps[1].args = {"text": "more"}
        new = run.header.plan.scenarios[3]
        new.script.actions[0].text = new.steps[0].text = "A new question"

    save("a", 0, rows=4, outcome=failing({0}))
    save("b", 0, rows=4, outcome=failing({1}), edit=swap)
    (duel,) = compare("a", "b")["head_to_heads"]
    assert (duel["ties"], duel["newly_failing"], len(duel["only_second"])) == (3, [], 1)
    assert "The steps of 1 scenario differ between the runs." in duel["notes"]


def test_a_run_that_skipped_the_judge_wins_nothing_by_it(save, compare):
    save("a", outcome=failing(range(10)))
    save("b", outcome=failing((), otherwise="skipped"))
    (duel,) = compare("a", "b")["head_to_heads"]
    assert (duel["wins"], duel["skipped"], duel["finding"]) == (0, 20, "no_data")


def test_agents_of_two_runs_meet_their_namesakes(save, compare):
    save("a", agents=["x", "y"])
    save("b", agents=["y", "z"])
    data = compare("a", "b")
    assert [(own["first"], own["second"]) for own in data["head_to_heads"]] == [("y (a)", "y (b)")]
    assert [note.split()[0] for note in data["notes"]] == ["x", "z"]


def test_gates_come_from_the_flags_then_the_config_then_the_run(project, save, compare):
    save("ab", agents=["x", "y"], gates=Gates(min_win_rate=0.9))
    assert compare()["exit_code"] == 1
    project.write("anek.config.yaml", "min_win_rate: 50")
    assert compare()["exit_code"] == 0
    assert compare("--min-win-rate", "60%")["exit_code"] == 1


def test_a_comparison_gate_on_a_run_of_one_agent_does_not_pass():
    run = make_run(outcome=failing(()), gates=Gates(min_win_rate=0.5, fail_on_regression=True))
    results = analyse(run)
    assert ([gate.passed for gate in results.gates], results.exit_code) == ([False, False], 3)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["b"], "anek compare a b"),
        (["b", "latest"], "both names are the run b"),
        (["a", "b", "a"], "one run or two"),
        (["a", "nope"], '"nope" names no saved run'),
        (["a", "b", "--min-win-rate", "150"], "percentage from 0 to 100"),
    ],
)
def test_refusals(project, save, words, message):
    save("a", 1)
    save("b", 1)
    finished = project.anek("compare", *words)
    assert finished.code == 2
    assert message in finished.output


def test_hostile_names_stay_text(project, save):
    outcomes = {"[/bold]\x1b[2J": failing({1}), "[red]b": failing({0}), "c": failing(())}
    save("ab", 2, hostile=True, scores=True, **by_agent(**outcomes))
    output = project.anek("compare", "--fail-on-regression").output
    assert "[/help] [reset link]" in output
    assert "[red]b against [/bold]\\x1b[2J" in output
    assert not {"\x1b", "\x00"} & set(output)


def test_a_real_run_of_two_agents(project, bot):
    good, bad = bot(lambda *_: "Here is your reset link"), bot(lambda *_: "Sorry")
    project.scenario('When the user says "help"', 'Then the response should contain "reset link"')
    flags = ["--min-pass-rate", "0", "--fail-on-regression", "--repeat", "4"]
    assert project.anek("run", "--agent", bad.url, "--agent", good.url, *flags).code == 0
    finished = project.anek("run", "--agent", good.url, "--agent", bad.url, *flags)
    assert finished.code == 1
    assert "Example as neutral_baseline: 4 of 4 → 0 of 4" in finished.output
    assert project.anek("compare").code == 1
