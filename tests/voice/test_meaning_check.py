"""The meaning check, as `anek run` and `anek personas audit` use it."""

import json

import pytest
import yaml

from tests.support.model_server import ModelServer, failure
from tests.support.voices import lines_of, meaning_verdicts, pairs_of, reword

CANCEL = "Cancel my subscription"
CHECK = 'Then the response should contain "ok"'


def says(*lines):
    return [*(f'When the user says "{line}"' for line in lines), CHECK]


def pausing_differs(call):
    return meaning_verdicts(call, lambda _, wording: "asks to pause" * ("pause" in wording))


@pytest.fixture
def agent(bot):
    return bot(lambda message: "ok")


@pytest.fixture
def model(closing):
    """It gives bo the wordings in `model.bo`, while they last."""

    def answer(call):
        is_scripted = "Rambles" in call.prompt and server.bo
        return reword(call, lambda line: server.bo.pop(0)) if is_scripted else reword(call)

    server = closing(ModelServer(answer))
    server.bo, server.check = [], pausing_differs
    return server


@pytest.fixture
def run(project, agent, model):
    project.write("personas/ana.yaml", "name: ana\ndescription: Brief.\nlanguage: Japanese")
    project.write("personas/bo.yaml", "name: bo\ndescription: Rambles.")
    project.scenario(*says(CANCEL))

    def run(*flags):
        for seen in (agent.requests, model.calls, model.checks):
            seen.clear()
        return project.anek(
            "run", "--agent", agent.chat, "--personas", "ana,bo", *model.flags, *flags
        )

    return run


def locked(project):
    return yaml.safe_load((project.root / "anek.lock").read_bytes())["wordings"]


def test_a_scenario_has_one_check_for_all_its_personas_and_a_rerun_has_none(project, run, model):
    project.scenario(*says("Where is my bill?", "Thanks"), name="features/other.feature")
    assert (run().code, len(model.calls), len(model.checks)) == (0, 4, 2)
    assert sum("Writes every message in: Japanese" in call.prompt for call in model.calls) == 2
    assert (run().code, model.calls, model.checks) == (0, [], [])


def test_a_changed_meaning_is_asked_for_again_with_every_earlier_attempt(run, agent, model):
    model.bo = ["pause my membership", "pause my plan", "end my membership"]
    assert (run().code, sorted(agent.heard)) == (0, ["end my membership", f"um, {CANCEL}"])
    assert (len(model.calls), len(model.checks)) == (4, 3)
    for attempt in ("pause my membership", "pause my plan"):
        assert f'"{attempt}", but it changes the meaning (asks to pause)' in model.calls[-1].prompt


def test_a_wording_that_never_keeps_the_meaning_is_not_sent_locked_or_blamed_on_the_agent(
    project, run, agent, model
):
    model.bo = ["pause it"] * 3
    assert (run().code, agent.heard, len(locked(project))) == (3, [f"um, {CANCEL}"], 1)
    fault = project.results["trials"][1]["fault"]
    assert (fault["source"], "asks to pause" in fault["message"]) == ("voice", True)


@pytest.mark.parametrize("same", [True, False])
def test_a_model_that_cannot_check_is_named_and_not_trusted(project, run, agent, model, same):
    model.check = lambda call: {
        "verdicts": [{"pair": n + 1, "same": same} for n in range(len(pairs_of(call)))]
    }
    result = run()
    assert (result.code, agent.heard, len(model.checks)) == (3, [], 1)
    assert "stand-in" in result.output and "cannot check what a wording means" in result.output
    assert not (project.root / "anek.lock").exists()


@pytest.mark.parametrize(
    "damage",
    [lambda found: found[1:], lambda found: [*found, found[0]], lambda found: "all the same"],
)
def test_an_answer_that_skips_or_repeats_a_pair_lets_nothing_through(run, agent, model, damage):
    model.check = lambda call: {"verdicts": damage(meaning_verdicts(call)["verdicts"])}
    assert (run().code, agent.heard) == (3, [])


def test_the_judges_model_checks_where_there_is_one(run, model, closing):
    judge = closing(ModelServer(None))
    assert run("--judge-model", judge.spec).code == 0
    assert (len(judge.checks), model.checks) == (1, [])


def test_a_wording_equal_to_its_line_is_not_counted_as_reworded(project, run, model):
    model.bo = [CANCEL]
    for source in ("model", "lock"):
        assert (run().code, project.results["voices"]) == (0, {source: 1, "unchanged": 1})


def test_only_a_line_that_leans_on_earlier_ones_is_worded_for_each_scenario(project, run, model):
    later = ("No, make it one o'clock", "My name is Sam Lee")
    project.scenario(*says("Book a table at noon", *later))
    project.scenario(*says("Book a taxi at noon", *later), name="features/taxi.feature")
    assert run().code == 0
    asked = [line for call in model.calls for line in lines_of(call)]
    assert [asked.count(line) for line in later] == [4, 2]
    shown = f'Earlier: "Book a taxi at noon"\nOriginal: "{later[0]}"'
    assert sum(shown in call.prompt for call in model.checks) == 1
    assert (run("--frozen").code, model.calls) == (0, [])


def test_a_lock_of_format_1_has_the_wording_of_such_a_line_too(project, run, agent):
    project.scenario(*says(CANCEL, "Yes, do it"))
    run()
    lock = project.root / "anek.lock"
    lines = lock.read_text().replace("format: 2", "format: 1").splitlines(keepends=True)
    lock.write_text("".join(line for line in lines if "after:" not in line))
    assert (run("--frozen").code, agent.heard.count("um, Yes, do it")) == (0, 2)
    assert project.anek("personas", "audit", "--offline", "--json").stdout.count("says") == 0


def test_audit_finds_wrong_wordings_and_prunes_only_what_nothing_uses(project, run, model):
    project.scenario(*says("Where is my bill?"), name="more/kept.feature")
    project.scenario(*says("An old line"), name="features/old.feature")
    run("features", "more")
    (project.root / "features/old.feature").unlink()
    lock = project.root / "anek.lock"
    text = lock.read_text().replace(f"um, {CANCEL}", "pause it", 1).replace(f"um, {CANCEL}", "{}")
    lock.write_text(text)

    result = project.anek("personas", "audit", *model.flags)
    assert (result.code, lock.read_text()) == (1, text)
    assert "anek.lock:10: ana changes the meaning (asks to pause)" in result.output
    assert "2 of 4 wordings wrong" in result.output and "2 unused blocks" in result.output

    found = json.loads(project.anek("personas", "audit", "--prune", "--offline", "--json").stdout)
    assert ([each["says"] for each in found["wrong"]], found["checked_by"]) == (["{}"], None)
    assert {block["line"] for block in locked(project)} == {CANCEL, "Where is my bill?"}


@pytest.mark.parametrize("config", ["repeat: 1", "offline_without_key: true"])
def test_audit_with_no_model_does_not_pass_as_if_it_had_checked(project, run, config):
    run()
    project.write("anek.config.yaml", config)
    result = project.anek("personas", "audit")
    assert (result.code, "--offline" in result.output) == (2, True)


def test_a_wording_that_was_paid_for_waits_for_its_check_in_the_next_run(project, run, model):
    model.check = lambda call: failure(401)
    assert (run().code, len(model.calls), (project.root / "anek.lock").exists()) == (3, 2, False)
    model.check = meaning_verdicts
    assert (run().code, model.calls, len(model.checks)) == (0, [], 1)
    (project.root / "anek.lock").unlink()
    assert (run().code, len(model.calls)) == (0, 2)
