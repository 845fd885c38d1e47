import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from tests.logs.conftest import ASKED
from tests.support.model_server import ModelServer
from tests.support.voices import meaning_verdicts

SUITE = """\
@persona:real_users
Feature: Support
  Scenario: Locked out
    When the user says "I forgot my password"
    Then the response should contain "reset"
    When the user says "Thank you. Can you also close my account, please?"
    Then the response should not be empty

  @invoice
  Scenario: Paperwork
    When the user says "I need my paperwork"
    Then the response should contain "Billing"

  Scenario: Lunch
    When the user says "Do you sell pizza?"
    Then the response should contain "no"
"""


@pytest.fixture
def agent(bot):
    return bot(lambda line: "reset" if "password" in line else "Billing" if "pdf" in line else "?")


@pytest.fixture
def adopt(project, labelled_log):
    def move(*flags, log=labelled_log, suite=SUITE):
        assert project.anek("draft", log, *flags).code == 0
        Path("personas").mkdir()
        Path("anek-drafts/real_users.yaml").rename("personas/real_users.yaml")
        project.write("features/support.feature", suite)

    return move


def openings(project):
    return [(t["scenario"], t["turns"][0]["sent"]) for t in project.results["trials"]]


def test_vouched_labels_word_openings_and_no_match_is_made_up(project, adopt, agent):
    adopt("--trust-labels")
    output = project.anek("run", "--agent", agent.chat, "--offline", "--repeat", 4).output
    said, results = openings(project), project.results
    assert {text for name, text in said if name == "Paperwork"} == set(ASKED["invoice"])
    assert len({text for name, text in said if name == "Locked out"} & {*ASKED["password"]}) == 4
    assert results["unmatched"] == ["features/support.feature:14 Lunch"]
    assert "1 scenario had no trial as real_users" in output
    first, later = results["trials"][0]["turns"]
    assert first["voice"] == "real"
    assert later["sent"].startswith("thank")
    [forecast] = results["forecast"]
    assert forecast["pass_rate"] == pytest.approx((6 * 1 + 4 * 0.25) / 10, abs=0.001)
    assert forecast["untested_share"] == pytest.approx(1 / 6, abs=0.001)


def test_the_lock_serves_a_machine_without_the_extra(project, adopt, agent):
    adopt("--trust-labels", suite=re.sub(r'.*"Thank you.*\n.*\n', "", SUITE))
    run = ["run", "--agent", agent.chat]
    assert "no match" in project.anek(*run, "--frozen").output
    assert (project.anek("check").code, Path("anek.lock").exists()) == (0, False)
    project.anek(*run, "--offline")
    before = openings(project), project.results["forecast"], project.results["unmatched"]
    code = "import sys; sys.modules['numpy'] = None; from anek.cli.main import main; main()"
    subprocess.run([sys.executable, "-c", code, *run, "--frozen", "--run-id", "z"], check=False)
    assert project.results["id"] == "z"
    assert (openings(project), project.results["forecast"], project.results["unmatched"]) == before
    locked = Path("anek.lock").read_text()
    assert project.anek("personas", "audit", "--offline", "--prune").code == 0
    assert Path("anek.lock").read_text() == locked


def test_labels_that_nobody_vouches_for_need_a_model(project, adopt, agent):
    adopt()
    finished = project.anek("run", "--agent", agent.chat, "--offline")
    assert (finished.code, "trust_labels: true" in finished.output, agent.heard) == (2, True, [])


def test_a_model_confirms_each_match(project, adopt, agent, closing):
    adopt(suite=re.sub(r'.*"Thank you.*\n.*\n', "", SUITE))
    same = {"cant remember my password", "locked out, lost password"}
    model = closing(ModelServer(lambda call: {}))
    model.check = partial(
        meaning_verdicts,
        difference=lambda line, wording: "" if wording in same and "password" in line else "no",
    )
    project.anek("run", "--agent", agent.chat, *model.flags, "--repeat", 2)
    assert {text for _, text in openings(project)} == same
    assert len(project.results["unmatched"]) == 2
    assert sum(each["calls"] for each in project.results["spend"]) == len(model.checks) > 0
    model.checks.clear()
    project.anek("run", "--agent", agent.chat, *model.flags, "--repeat", 2)
    assert model.checks == []


def test_a_match_has_the_lines_own_facts(project, adopt, agent, write_log):
    texts = ["wheres order B-77120", "where is my order", "order of 3 March, where is it"]
    log = write_log(({"text": text, "intent": "track"} for text in texts), "orders.jsonl")
    steps = 'When I say "Where is order A-1093?"\nThen the response should contain "x"'
    adopt(
        "--trust-labels",
        log=log,
        suite=f"@persona:real_users\nFeature: F\nScenario: Track\n{steps}",
    )
    project.anek("run", "--agent", agent.chat, "--offline", "--repeat", 3)
    assert set(agent.heard) == {"wheres order A-1093"}


def test_it_stays_out_of_all_personas_and_leaves_the_others_in(project, adopt, agent):
    adopt("--trust-labels", suite=SUITE.replace("@persona:real_users", "@all_personas"))
    before = {path.stem for path in (Path(__file__).parents[2] / "personas").glob("*.yaml")}
    project.anek("run", "--agent", agent.chat, "--offline")
    assert set(project.results["personas"]) == before


def test_under_pytest_an_unmatched_scenario_is_skipped(project, adopt, agent):
    adopt("--trust-labels")
    flags = f"--anek-args=--agent {agent.chat} --offline"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-rs", flags, "features"], capture_output=True
    )
    assert b"1 skipped" in done.stdout
    assert b"no real message matches" in done.stdout
