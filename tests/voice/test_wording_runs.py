"""The voice as `anek run` and `anek personas preview` use it."""

import json
import shutil
import time
from itertools import count
from pathlib import Path

import pytest
import yaml

from tests.support.model_server import ModelServer
from tests.support.voices import lines_of, reword

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"
CHECK = 'Then the response should contain "ok"'
REFUND = "refund $42.50 on order A-1093"
ANA = "name: ana\ndescription: Writes briefly.\nrules: {casing: upper}\n"


def says(*lines):
    return [*(f'When the user says "{line}"' for line in lines), CHECK]


@pytest.fixture
def agent(bot):
    return bot(lambda message: "ok, code Z-77")


@pytest.fixture
def model(closing):
    """Gives another wording on every call, unless the test sets `model.change`."""
    numbers = count(1)

    def answer(call):
        mark = "m" * next(numbers)
        return reword(call, server.change or (lambda line: f"u{mark}, {line}"))

    server = closing(ModelServer(answer))
    server.change = None
    return server


@pytest.fixture
def run(project, agent, model):
    project.write("personas/ana.yaml", ANA)

    def run(*flags, personas="ana"):
        agent.requests.clear()
        model.calls.clear()
        return project.anek(
            "run", "--agent", agent.chat, "--personas", personas, *model.flags, *flags
        )

    return run


def locked(project):
    return yaml.safe_load((project.root / "anek.lock").read_bytes())["wordings"]


def voices(project):
    return [turn["voice"] for trial in project.results["trials"] for turn in trial["turns"]]


def test_one_call_words_a_scenario_and_a_rerun_makes_none(project, run, agent, model):
    project.scenario(*says("hello", REFUND), 'When the user says exactly "raw"', CHECK)
    assert run().code == 0
    heard = agent.heard
    assert heard == ["um, hello", f"um, {REFUND}", "raw"]
    [call] = model.calls
    assert f'Copy exactly: "A-1093"\nline_2: "{REFUND}"' in call.prompt
    assert voices(project) == ["model", "model", "as_written"]
    assert (run().code, agent.heard, model.calls) == (0, heard, [])
    assert voices(project) == ["lock", "lock", "as_written"]


def test_the_baseline_needs_no_model_and_no_lock(project, run, agent, model):
    project.scenario(*says("hello"))
    assert run("--frozen", personas="neutral_baseline").code == 0
    assert (agent.heard, model.calls, (project.root / "anek.lock").exists()) == (
        ["hello"],
        [],
        False,
    )


def test_editing_a_line_rewords_only_that_line(project, run, agent, model):
    project.scenario(*says("hello", "bye"))
    run()
    project.scenario(*says("hello", "goodbye"))
    run()
    assert list(map(lines_of, model.calls)) == [["goodbye"]]
    assert agent.heard == ["um, hello", "umm, goodbye"]


def test_editing_a_persona_rewords_only_that_persona(project, run, model):
    project.scenario(*says("hello"))
    project.write("personas/bo.yaml", "name: bo\ndescription: Rambles on.")
    run(personas="ana,bo")
    project.write("personas/bo.yaml", "name: bo\ndescription: Rambles on and on.")
    same_voice = "# New.\nname: ana\nbehaviour: vague\ndescription: |\n  Writes\n  briefly."
    project.write("personas/ana.yaml", same_voice)
    run(personas="ana,bo")
    assert ["Rambles on and on." in call.prompt for call in model.calls] == [True]


def test_a_hand_edit_is_sent_unless_it_loses_a_fact(project, run, agent):
    project.scenario(*says(REFUND))
    run()
    lock = project.root / "anek.lock"
    lock.write_text(lock.read_text().replace("um, refund", "gimme"))
    assert (run().code, agent.heard) == (0, ["gimme $42.50 on order A-1093"])
    lock.write_text(lock.read_text().replace("gimme $42.50", "gimme $45"))
    result = run()
    assert (result.code, agent.heard) == (2, [])
    assert "anek.lock:6: the wording of" in result.output
    assert 'must keep "$42.50", and must not add "$45"' in result.output


def test_fresh_rewords_what_was_selected_and_keeps_the_rest(project, run, agent):
    project.scenario(*says("hello"))
    run()
    project.scenario(*says("bye"), name="features/other.feature")
    run()
    run("--fresh", "features/test.feature")
    assert agent.heard == ["ummm, hello"]
    assert [block["says"] for block in locked(project)] == ["umm, bye", "ummm, hello"]


@pytest.mark.parametrize("more", [[], ["--offline"]])
def test_frozen_refuses_a_line_that_the_lock_lacks(project, run, agent, model, more):
    project.scenario(*says("hello"))
    run()
    assert run("--frozen", *more).code == 0
    project.scenario(*says("hello", "bye"))
    result = run("--frozen", *more)
    assert (result.code, agent.heard, model.calls, len(locked(project))) == (2, [], [], 1)
    assert 'has no wording of "bye" for ana' in result.output
    assert "With no model, use --offline in its place" in result.output


def test_fresh_and_frozen_are_refused_together(project, run):
    project.scenario(*says("hello"))
    result = run("--fresh", "--frozen")
    assert (result.code, "only one of the two" in result.output) == (2, True)


def test_offline_takes_the_lock_and_then_the_rules(project, run, agent, model):
    project.scenario(*says("hello"))
    run()
    project.scenario(*says("hello", REFUND))
    assert run("--offline").code == 0
    assert (agent.heard, model.calls) == (["um, hello", "REFUND $42.50 ON ORDER A-1093"], [])
    assert (voices(project), len(locked(project))) == (["lock", "rules"], 1)


def test_offline_refuses_a_persona_with_no_rules(project, run, agent):
    project.scenario(*says("hello"))
    project.write("personas/bo.yaml", "name: bo\ndescription: Rambles.")
    result = run("--offline", personas="bo")
    assert (result.code, agent.heard) == (2, [])
    assert "personas/bo.yaml:1: bo has lines that anek.lock lacks" in result.output


def test_each_repetition_is_worded_by_itself(project, run, agent, model):
    project.scenario(*says("hello"))
    run("--repeat", 2)
    run("--repeat", 3)
    [call] = model.calls
    assert '"um, hello"' in call.prompt and '"umm, hello"' in call.prompt
    assert len(set(agent.heard)) == 3
    assert [block.get("repetition") for block in locked(project)] == [None, 2, 3]


def test_scenarios_and_agents_with_the_same_line_hear_what_the_lock_holds(
    project, run, agent, model, bot
):
    other, marks = bot(lambda message: "ok"), count(1)
    model.change = lambda line: time.sleep(0.05) or f"{line}{'!' * next(marks)}"
    project.scenario(*says("hello", "bye"))
    project.scenario(*says("hello", "ciao"), name="features/other.feature")
    assert run("--agent", other.chat).code == 0
    asked = [line for call in model.calls for line in lines_of(call)]
    assert (len(model.calls), sorted(asked)) == (2, ["bye", "ciao", "hello"])
    assert set(agent.heard) == set(other.heard) == {block["says"] for block in locked(project)}


@pytest.mark.parametrize(
    ("wording", "why"),
    [
        ("refund my $42.50", 'must keep "A-1093" exactly'),
        (f"{REFUND} and A-2000", 'must not add "A-2000"'),
        ("Sure, how can I help you today?", "not as the assistant"),
        (f"{REFUND} (Note: I kept it brief)", "no note, label or JSON"),
        (f"{REFUND} as the customer who is described", "must not copy the instructions"),
        (f"{REFUND}, wanna switch my seat pls", "must not copy a sample"),
        (None, "is missing"),
    ],
)
def test_a_bad_wording_is_asked_for_again_and_then_is_an_error(
    project, run, agent, model, wording, why
):
    project.scenario(*says(REFUND))
    model.change = lambda line: wording
    assert (run().code, agent.heard, len(model.calls)) == (3, [], 3)
    assert why in model.calls[-1].messages[-1]["content"]
    [trial] = project.results["trials"]
    assert (trial["status"], trial["fault"]["source"]) == ("error", "voice")
    assert not (project.root / "anek.lock").exists()


def test_a_wording_that_is_mended_is_sent(project, run, agent, model):
    project.scenario(*says(REFUND))
    answers = iter(["refund it", '"A-1093: $42.50 back pls"'])
    model.change = lambda line: next(answers)
    assert (run().code, agent.heard) == (0, ["A-1093: $42.50 back pls"])


def test_a_stubborn_line_spoils_only_its_own_scenario(project, run, agent, model):
    model.change = lambda line: time.sleep(0.02) or "hey"
    project.scenario(*says("hello", REFUND), name="features/a.feature")
    project.scenario(*says("hello"), name="features/b.feature")
    run()
    assert [trial["status"] for trial in project.results["trials"]] == ["error", "passed"]
    assert (agent.heard, [block["line"] for block in locked(project)]) == (["hey"], ["hello"])


def test_a_remembered_value_is_filled_in_after_wording(project, run, agent):
    remember = r'When I remember "Z-\d+" from the response as "code"'
    project.scenario(*says("hello"), remember, *says("it is {{code}}"))
    assert (run().code, agent.heard[1]) == (0, "um, it is Z-77")
    assert locked(project)[1]["says"] == "um, it is {{code}}"


def test_a_secret_in_a_line_reaches_only_the_agent(project, run, agent, model):
    project.scenario(*says("my token is opensesame-word"))
    header = ("--header", "Authorization: Bearer opensesame-word")
    assert (run(*header).code, agent.heard) == (0, ["um, my token is opensesame-word"])
    assert "opensesame" not in model.calls[0].prompt + (project.root / "anek.lock").read_text()
    assert (run(*header, "--frozen").code, agent.heard) == (0, ["um, my token is opensesame-word"])


def test_a_lock_that_cannot_be_written_is_refused_before_any_call(project, run, model):
    project.scenario(*says("hello"))
    project.write("file", "")
    project.write("anek.config.yaml", "lock_file: file/anek.lock")
    result = run()
    assert (result.code, model.calls) == (2, [])
    assert "file/anek.lock: cannot be written" in result.output


def test_a_line_past_the_limit_is_refused(project, run):
    project.scenario(*says("word " * 5000))
    result = run()
    assert (result.code, "limit of 20,000 characters" in result.output) == (2, True)


def test_a_lock_of_format_1_still_opens(project, agent):
    shutil.copy(FORMAT_1 / "anek.lock", project.root)
    flags = ("--personas-dir", FORMAT_1 / "lock_personas", "--frozen", "--repeat", 2)
    result = project.anek("run", FORMAT_1 / "locked.feature", "--agent", agent.chat, *flags)
    assert result.code == 0, result.output
    assert sorted(agent.heard) == [
        'Hola, I need the "reembolso" de $42.50 del pedido A-1093',
        "Hola, olvidé mi contraseña 😅",
        "No recuerdo my password.\nMe ayuda?",
        "Por favor, devuélvame $42.50 for order A-1093",
    ]


def test_preview_with_no_key_says_that_the_rules_spoke(project):
    result = project.anek("personas", "preview", "I want a refund of $42.50")
    assert result.code == 0
    assert (result.output.count(REFUND[7:13]), result.output.count("by rules")) == (5, 4)
    assert "has no key" in result.output
    assert list(project.root.iterdir()) == []


def test_preview_uses_the_lock_and_the_model_and_saves_nothing(project, run, model):
    project.scenario(*says("hello"))
    run()
    project.write("personas/bo.yaml", "name: bo\ndescription: Rambles.")
    heard = json.loads(project.anek("personas", "preview", "hello", "--json", *model.flags).stdout)
    assert [(each["persona"], each["voice"], each["text"]) for each in heard["samples"]] == [
        ("neutral_baseline", "as_written", "hello"),
        ("ana", "lock", "um, hello"),
        ("bo", "model", "umm, hello"),
    ]
    assert len(locked(project)) == 1


def test_preview_shows_the_others_when_one_persona_cannot_speak(project):
    project.write("personas/ana.yaml", ANA)
    project.write("personas/bo.yaml", "name: bo\ndescription: Rambles.")
    result = project.anek("personas", "preview", "help me")
    assert (result.code, "HELP ME" in result.output, "no rule voice" in result.output) == (3, 1, 1)


def test_a_wording_is_in_the_lock_before_the_agent_hears_it(project, model, bot):
    def reply(message):
        return "ok" if message in [block["says"] for block in locked(project)] else "unsaved"

    for number in "abcd":
        project.scenario(*says(f"hello {number}"), name=f"features/{number}.feature")
    result = project.anek(
        "run", "--agent", bot(reply).chat, "--personas", "gen_z_user", *model.flags
    )
    assert (result.code, len(model.calls)) == (0, 4)
    assert "pending" not in (project.root / "anek.lock").read_text()
