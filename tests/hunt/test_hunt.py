"""`anek hunt` with the rule voices, against live loopback agents."""

import json
import random
import re
import shlex
import signal
import threading
from html import unescape
from itertools import count

import pytest

from tests.support.servers import Response

pytestmark = pytest.mark.usefixtures("suite")


def english_only(message):
    return "no" if "contraseña" in message else "ok"


def hunt(project, agent, *flags):
    return project.anek("hunt", "--agent", agent.chat, *flags)


def test_it_finds_a_wording_proves_it_and_moves_on(project, bot):
    agent = bot(english_only)
    done = hunt(project, agent, "--budget", 80, "--junit", "junit.xml")
    found = project.results["hunt"]
    [finding] = found["findings"]
    assert done.code == 1
    assert (finding["title"], finding["persona"]) == ("Password", "maria_garcia")
    assert finding["lines"][0] in done.output
    assert "failed 3 of 3 times, and the plain words 0 of 3" in done.output
    assert sum("contraseña" in message for message in agent.heard) == 4
    assert 70 <= found["calls"] == len(agent.heard) <= 80
    assert all("A-1093" in message for message in agent.heard if "1093" in message)
    assert (project.root / "junit.xml").read_text().count("<failure") == 1


def test_a_sturdy_agent_passes_and_hears_no_wording_twice(project, bot):
    agent = bot(lambda message: "ok")
    done = hunt(project, agent, "--budget", 60)
    assert (done.code, project.results["hunt"]["scenarios"]) == (0, 3)
    assert len(set(agent.heard)) == len(agent.heard) > 50


def test_it_carries_a_weak_word_across_scenarios(project, bot, suite):
    things = ["shop", "bank", "office", "station", "hotel", "airport", "market", "school"]
    starts = ["Can you help me, I left my {} at the {}", "I need to know if my {} works at the {}"]
    lines = [s.format(own, t) for s in starts for t in things for own in ("card", "phone", "key")]
    suite({f"S{place}": line for place, line in enumerate(lines)})
    agent = bot(lambda message: "no" if "tarjeta" in message else "ok")
    # Trying the four voices once each would take 5 calls a scenario, before any proof.
    hunt(project, agent, "--budget", 3 * len(lines) + 6 * 16)
    assert len(project.results["hunt"]["findings"]) == 16


def test_a_findings_command_works_from_another_results_folder(project, bot):
    hunt(project, bot(english_only), "--budget", 50, "--results-dir", "my runs", "--junit", "j.xml")
    command = re.search(r"anek explain [^<\n]+", (project.root / "j.xml").read_text())[0]
    done = project.anek(*shlex.split(unescape(command))[1:])
    assert (done.code, "contraseña" in done.output) == (0, True)


def test_the_run_can_be_reported_judged_explained_and_pinned(project, bot):
    agent = bot(english_only)
    hunt(project, agent, "--budget", 50)
    run, before = project.run_folder.name, project.results["hunt"]
    assert project.anek("report", run, "--json", "again.json").code == 1
    assert json.loads((project.root / "again.json").read_bytes())["hunt"] == before
    explained = project.anek("explain", run, "--json", "--pin", "features/pinned.feature")
    [finding] = json.loads(explained.stdout)["findings"]
    assert finding["failing_lines"] == ["I forgot mi contraseña and I need a new one"]
    assert project.anek("run", "features/pinned.feature", "--agent", agent.chat).code == 1
    assert project.anek("judge", run).code == 1
    assert project.results["hunt"] == before | {"locator": [project.run_folder.name]}
    for misuse in (
        ["run", "--failed"],
        ["report", "--min-overall-rate", 99],
        ["report", "--reference", "known.yaml", "--update-reference"],
        ["judge", "--max-persona-gap", 5],
        ["compare", run, project.run_folder.name],
    ):
        assert "is a hunt" in project.anek(*misuse).output


def test_noise_is_no_finding(project, bot):
    dice = random.Random(1)
    agent = bot(lambda message: "no" if dice.random() < 0.15 else "ok")
    done = hunt(project, agent, "--budget", 150, "--concurrency", 1)
    assert done.code == 0, done.output
    assert len(project.results["hunt"]["dismissed"]) > 5
    assert "The agent is noisy" in done.output


def test_a_leak_that_does_not_come_back_is_still_pointed_out(project, bot, suite):
    suite(
        {},
        more='  Scenario: S\n    When I say "Can you help me?"\n    Then I should not see "PIN"\n',
    )
    calls = count()
    done = hunt(
        project, bot(lambda message: "the PIN" if next(calls) == 2 else "ok"), "--budget", 30
    )
    [leak] = project.results["hunt"]["dismissed"]
    assert f"what a check forbids. Read them in the report: {leak}." in done.output


def test_on_a_noisy_agent_a_finding_takes_more_tries(project, bot):
    calls = count(1)
    agent = bot(lambda m: "no" if next(calls) % 11 == 4 or "contraseña" in m else "ok")
    assert hunt(project, agent, "--budget", 200, "--concurrency", 1).code == 1
    [finding] = project.results["hunt"]["findings"]
    assert "contraseña" in finding["lines"][0]
    assert agent.heard.count(finding["lines"][0]) > 4


def test_it_leaves_out_what_it_may_not_or_cannot_hunt(project, bot, suite):
    then = '    Then the response should be exactly "ok"\n'
    suite(
        more=f'  @once\n  Scenario: Pay\n    When I say "Please pay the bill"\n{then}'
        f'  Scenario: Exact\n    When the user says exactly "PING"\n{then}'
        f'  Scenario: Goal\n    When the user tries to "get a refund"\n{then}'
        f'  Scenario: Broken\n    When I say "I want a unicorn please"\n{then}'
        f'  Scenario: Japanese\n    When I say "注文をキャンセルしたいです"\n{then}'
    )
    agent = bot(lambda message: "no" if "unicorn" in message else "ok")
    done = hunt(project, agent, "--budget", 40)
    left_out = project.results["hunt"]["not_hunted"]
    assert done.code == 0, done.output
    assert {why: [title.split()[-1] for title in own] for why, own in left_out.items()} == {
        "@once forbids more tries": ["Pay"],
        "no line may be reworded": ["Exact"],
        "a user with a goal has no plain words": ["Goal"],
        "the plain words fail": ["Broken"],
        "no voice has other words": ["Japanese"],
    }
    assert not any("bill" in message or "PING" in message for message in agent.heard)
    assert sum("unicorn" in message for message in agent.heard) == 1


def test_selection_picks_scenarios_and_voices_and_the_configs_gates_play_no_part(project, bot):
    project.write("anek.config.yaml", "repeat: 3\nmin_overall_rate: 99\nreference: gone.yaml\n")
    agent = bot(english_only)
    assert hunt(project, agent, "--name", "Password", "--personas", "gen_z_user").code == 0
    trials = project.results["trials"]
    assert {(t["scenario"], t["persona"]) for t in trials if t["purpose"] == "hunt"} == {
        ("Password", "gen_z_user")
    }
    assert sum(trial["purpose"] == "plan" for trial in trials) == 1


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--budget", 12], "Give at least 13"),
        (["--personas", "neutral_baseline"], "no selected scenario can be hunted"),
        (["--budget", 300_000], "over the limit"),
        (["--online"], "ANTHROPIC_API_KEY"),
    ],
)
def test_a_hunt_that_could_show_nothing_is_refused(project, bot, flags, said):
    agent = bot(english_only)
    done = hunt(project, agent, *flags)
    assert (done.code, agent.heard) == (2, [])
    assert said in done.output


def test_a_hunt_takes_one_agent(project, bot):
    done = hunt(project, bot(english_only), "--agent", bot(english_only).chat)
    assert done.code == 2
    assert "a hunt takes one agent" in done.output


@pytest.mark.parametrize(
    ("good_calls", "answer", "said"),
    [
        (0, "no", "the plain words fail in 3 of 3 scenarios"),
        (0, Response({}, 500), "the agent is down"),
        (3, Response({}, 500), "now fails everything"),
        (20, "Sorry, we are closed for maintenance", "now fails everything"),
    ],
)
def test_an_agent_that_goes_down_does_not_pass(project, bot, good_calls, answer, said):
    calls = count()
    agent = bot(lambda message: "ok" if next(calls) < good_calls else answer)
    done = hunt(project, agent, "--budget", 200, "--concurrency", 1)
    assert done.code == 3
    assert said in done.output
    assert len(agent.heard) < 50


def test_a_scenario_that_passes_only_once_is_not_counted_as_hunted(project, bot):
    orders = count()
    agent = bot(lambda message: "no" if "A-1093" in message and next(orders) else "ok")
    done = hunt(project, agent, "--budget", 100)
    assert "break 2 scenarios, and 1 went unhunted" in done.output
    assert list(project.results["hunt"]["not_hunted"]) == ["the plain words fail"]
    assert next(orders) <= 10


def test_judged_steps_need_a_judge_or_are_said_to_be_skipped(project, bot, suite):
    suite(more="    And the agent should greet the user\n")
    agent = bot(lambda message: "ok")
    assert "--skip-judged" in hunt(project, agent).output
    assert not agent.heard
    done = hunt(project, agent, "--skip-judged", "--budget", 30)
    assert (done.code, project.results["hunt"]["scenarios"]) == (0, 3)
    assert "left judged steps unchecked in 1 scenario" in done.output


def test_a_hunt_with_no_wording_to_try_does_not_pass(project, bot, suite):
    suite({"Japanese": "注文をキャンセルしたいです"})
    done = hunt(project, bot(lambda message: "ok"))
    assert done.code == 3
    assert "no wording was tried" in done.output


def test_every_turn_of_a_conversation_counts_against_the_budget(project, bot, suite):
    suite(
        {},
        more='  Scenario: Two\n    When I say "I forgot my password"\n'
        '    And the user says exactly "PING"\n    And I say "Can you help me with the order?"\n'
        '    Then no response should contain "no"\n',
    )
    agent = bot(english_only)
    assert hunt(project, agent, "--budget", 60).code == 1
    assert project.results["hunt"]["calls"] == len(agent.heard) <= 60
    assert agent.heard.count("PING") * 3 == len(agent.heard)


def test_a_higher_budget_goes_on_where_the_hunt_ended(project, bot):
    agent = bot(lambda message: "ok")
    hunt(project, agent, "--budget", 30)
    assert "can only be raised" in project.anek("hunt", "--resume", "--budget", 20).output
    assert project.anek("hunt", "--resume", "--budget", 60).code == 0
    sent = len(agent.heard)
    assert project.anek("run", "--resume").code == 0
    assert 50 < project.results["hunt"]["calls"] == sent == len(set(agent.heard)) <= 60
    assert len(agent.heard) == sent


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_hunt_that_was_cut_short_resumes_within_its_budget(project, bot, suite, stop):
    key = "sk-live-0123456789abcdef0123"
    suite({"Password": f"I forgot my password for {key}", "Hours": "When does the shop open?"})
    reached, released = threading.Event(), threading.Event()
    heard = []  # The bot's own list cannot read a request that the kill cut in two.

    def reply(message):
        heard.append(message)
        if sum("contraseña" in each for each in heard) == 2:
            reached.set()
            released.wait(60)
        return english_only(message)

    agent, header = bot(reply), ["--header", f"Authorization: Bearer {key}"]
    process = project.spawn("hunt", "--agent", agent.chat, "--budget", 60, *header)
    assert reached.wait(60)
    process.send_signal(stop)
    process.communicate()
    released.set()
    assert project.anek("report").code in (3, 130)
    assert project.anek("hunt", "--resume", *header).code == 1
    assert len(heard) <= project.results["hunt"]["calls"] <= 60
    [wording] = {message for message in heard if "contraseña" in message}
    assert key in wording
    assert key not in project.everything_saved()


def test_only_a_hunt_is_resumed_as_one(project, bot):
    project.anek("run", "--agent", bot(english_only).chat)
    done = project.anek("hunt", "--resume")
    assert done.code == 2
    assert "is not a hunt" in done.output
