"""No gate passes an agent that is down, or a comparison that lost its trials."""

import json

import pytest

from tests.support.servers import Response

NO_FLOOR = ("--offline", "--min-pass-rate", 0)
PAIR = ("--personas", "neutral_baseline,gen_z_user")
WORDS = ("apple", "pear", "plum", "fig", "lime")


def down(_):
    return Response("Service Unavailable", 503)


def suite(project, names=WORDS, words=WORDS, file="features/shop.feature", check="{}"):
    scenarios = (
        f'Scenario: {name}\nWhen the user says "Sell me a {word}"\n'
        f'Then the response should contain "{check.format(word)}"'
        for name, word in zip(names, words, strict=True)
    )
    return project.write(file, "\n".join(["Feature: Shop", *scenarios]))


def gates(project):
    return {gate["kind"]: gate["status"] for gate in project.results["gates"]}


@pytest.mark.parametrize(
    "flags", [(*PAIR, "--max-persona-gap", 10), (), ("--shard", "1/2", "--min-pass-rate", 80)]
)
def test_no_allowance_covers_a_dead_agent(project, bot, flags):
    suite(project)
    done = project.anek("run", "--agent", bot(down).chat, *NO_FLOOR, *flags)
    assert (done.code, gates(project)["answered"]) == (1, "failed")
    assert project.results["allowed_failures"] == []
    assert "No allowance covers that" in done.output


@pytest.mark.parametrize(("answers", "code"), [(1, 1), (4, 0)])
def test_an_agent_that_is_mostly_down_is_down_and_one_hiccup_is_not(project, bot, answers, code):
    suite(project)
    agent = bot(lambda line: line if line.endswith(WORDS[:answers]) else down(line))
    assert project.anek("run", "--agent", agent.chat, *NO_FLOOR).code == code


def test_a_baseline_that_gets_no_answer_shows_no_gap(project, bot):
    suite(project)
    agent = bot(lambda line: down(line) if line.startswith("Sell me") else line)
    flags = (*NO_FLOOR, *PAIR, "--max-persona-gap", 10)
    assert project.anek("run", "--agent", agent.chat, *flags).code == 1
    assert "as neutral_baseline" in project.results["gates"][0]["message"]


def test_a_gap_that_could_not_have_shown_is_not_a_pass(project, bot):
    suite(project)
    agent, flags = bot(lambda _: "We are closed"), (*NO_FLOOR, *PAIR, "--max-persona-gap", 10)
    assert project.anek("run", "--agent", agent.chat, *flags).code == 3


def test_a_reply_that_lacks_what_to_remember_is_an_answer(project, bot):
    project.scenario(
        'When the user says "Hi"',
        'And I remember "\\d+" as "order"',
        'Then the response should contain "a"',
    )
    assert project.anek("run", "--agent", bot(lambda _: "Hallo").chat, *NO_FLOOR).code == 0


@pytest.mark.parametrize("gate", [("--min-win-rate", 0), ("--fail-on-regression",), ()])
@pytest.mark.parametrize("replies", [(down, str), (str, down), (down, down)])
def test_a_dead_agent_among_two_passes_nothing(project, bot, replies, gate):
    suite(project)
    agents = [word for reply in replies for word in ("--agent", bot(reply).chat)]
    assert project.anek("run", *agents, *NO_FLOOR, *gate).code == 1
    done = project.anek("compare")
    assert done.code in (1, 3)
    assert "was down" in done.output


@pytest.fixture
def versions(project, bot):
    """`run(id, *words)` runs an agent that has lost those words; `compare()` is a against b."""
    lost = []
    agent = bot(lambda line: "Sorry" if any(word in line for word in lost) else line)

    def run(run_id, *words, flags=()):
        lost[:] = words
        done = project.anek("run", "--agent", agent.chat, "--offline", "--run-id", run_id, *flags)
        assert done.code in (0, 1), done.output

    def compare(gate=("--fail-on-regression",)):
        done = project.anek("compare", "a", "b", *gate, "--json")
        return done.code, json.loads(done.stdout)["head_to_heads"][0]

    return run, compare


@pytest.mark.parametrize("names", [("apple", "A", "B", "C", "D"), WORDS[::-1]])
def test_renamed_or_moved_scenarios_are_still_compared(project, versions, names):
    run, compare = versions
    first = suite(project)
    run("a")
    first.unlink()
    suite(project, names, file="features/moved.feature")
    run("b", *WORDS[1:])
    code, duel = compare()
    assert (code, len(duel["newly_failing"]), duel["only_first"]) == (3, 4, [])


@pytest.mark.parametrize("flags", [(), ("features/shop.feature",)])
def test_scenarios_renamed_and_edited_at_once_leave_the_gate_open(project, versions, flags):
    run, compare = versions
    suite(project)
    run("a")
    suite(project, ("apple", "A", "B", "C", "D"), check=" {}")
    run("b", *WORDS[1:], flags=flags)
    assert compare()[0] == compare(("--min-win-rate", 40))[0] == 3


def test_a_removed_scenario_leaves_the_gate_open_and_a_deselected_one_does_not(project, versions):
    run, compare = versions
    suite(project)
    other = suite(project, ["kiwi"], ["kiwi"], "features/other.feature")
    run("a")
    run("b", flags=["features/shop.feature"])
    assert compare()[0] == 0
    other.unlink()
    run("c")
    done = project.anek("compare", "a", "c", "--fail-on-regression")
    assert done.code == 3
    assert "1 trial passed on a and did not run here" in done.output


def test_one_shard_does_not_stand_for_a_run(project, versions):
    run, compare = versions
    suite(project)
    run("a")
    run("b", flags=["--shard", "1/2", "features/shop.feature"])
    assert compare()[0] == 3


@pytest.mark.parametrize(("lost", "code"), [(["pear"], 0), (["pear", "plum"], 3)])
def test_an_inserted_row_moves_no_verdict(project, versions, lost, code):
    run, compare = versions
    project.write(
        "features/rows.feature",
        """\
        Feature: Shop
          @dataset:rows.csv
          Scenario Outline: Fruit
            When the user says "Sell me a <word>"
            Then the response should contain "<word>"
        """,
    )
    project.write("features/rows.csv", "word\napple\npear\nplum\n")
    run("a", "pear")
    project.write("features/rows.csv", "word\nkiwi\napple\npear\nplum\n")
    run("b", *lost)
    assert compare()[0] == code


def test_a_weakened_check_wins_nothing(project, versions):
    run, compare = versions
    suite(project)
    run("a", "pear", "plum")
    suite(project, check="S")
    run("b", "pear", "plum")
    code, duel = compare(("--min-win-rate", 60))
    assert (code, duel["wins"], duel["newly_passing"]) == (1, 0, [])
    assert "Left out: 2 pairs that passed once the test changed." in duel["notes"]


def test_a_persona_is_followed_through_a_new_name_and_a_change_is_told(project, versions):
    run, compare = versions
    suite(project)

    def as_persona(run_id, name, about, *lost):
        project.write(
            "personas/own.yaml",
            f"name: {name}\ndescription: {about}\nrules: {{swaps: {{me: us}}}}\n",
        )
        run(run_id, *lost, flags=["--personas", name])

    as_persona("a", "ana", "Shy")
    as_persona("b", "bea", "Shy", "pear")
    code, duel = compare()
    assert (code, len(duel["newly_failing"])) == (3, 1)
    as_persona("c", "ana", "Rude")
    assert "Changed between the runs: ana." in project.anek("compare", "a", "c").output


def test_an_agent_under_a_new_name_does_not_slip_past_the_gate(project, bot):
    suite(project)
    steady, old, new = bot(str), bot(str), bot(lambda _: "Sorry")
    for run_id, agent in (("a", old), ("b", new)):
        project.anek("run", "--agent", steady.chat, "--agent", agent.chat, "--run-id", run_id)
    done = project.anek("compare", "a", "b", "--fail-on-regression")
    assert done.code == 3
    assert "under a new name" in done.output
