"""Causes are saved with the run, and `anek run --explain` does both steps."""

import json

import pytest

import anek
from anek.store import was_cut_short
from tests.explain.conftest import FORGOT, english_only, explained

PW = '"password" -> "pw"'


def picky(message):
    return "ok" if "password" in message else "no"


def titles(results):
    return [cause["title"] for cause in results["explanation"]["causes"]]


@pytest.fixture
def suite(project):
    project.scenario(*FORGOT, tags="@personas:neutral_baseline,gen_z_user")


def test_explain_saves_its_causes_and_the_run_stays_as_it_ended(project, failed_run):
    failed_run(english_only)
    before = project.results
    printed = explained(project)
    assert project.results["explanation"]["groups"] == printed["groups"]
    kept = ("status", "summary", "gates", "ending", "seconds", "spend", "trials")
    assert [project.results[key] for key in kept] == [before[key] for key in kept]
    assert not was_cut_short(project.run_folder)
    assert project.anek("report", "--json", "again.json").code == 1
    assert titles(json.loads((project.root / "again.json").read_bytes())) == titles(project.results)


def test_a_proven_cause_outlives_the_mending_of_the_agent(project, failed_run):
    replies = [english_only]
    failed_run(lambda message: replies[-1](message))
    explained(project)
    replies.append(lambda _: "ok")
    assert explained(project)["causes"] == []
    assert titles(project.results) == ['"my password" -> "mi contraseña"']


@pytest.mark.parametrize("flags", [(), ("--no-save",), ("--fail-fast", "--confirm")])
def test_run_explain_puts_the_causes_in_its_outputs(project, suite, bot, flags):
    flags = ("--offline", "--explain", "--json", "out.json", *flags)
    assert project.anek("run", "--agent", bot(picky).chat, *flags).code == 1
    assert titles(json.loads((project.root / "out.json").read_bytes())) == [PW]


def test_run_explain_sends_nothing_more_when_all_passes(project, suite, bot):
    agent = bot(lambda _: "ok")
    assert project.anek("run", "--agent", agent.chat, "--offline", "--explain").code == 0
    assert len(agent.heard) == 2


def test_run_explain_counts_its_model_calls_and_keeps_a_fresh_lock(project, failed_run, model):
    failed_run(english_only, flags=("--explain", "--fresh"))
    calls = sum(spend["calls"] for spend in project.results["spend"])
    assert calls == len(model.calls) + len(model.checks) == 3
    assert "contraseña" in (project.root / "anek.lock").read_text("utf-8")


def test_python_can_ask_for_the_causes(suite):
    results = anek.run(agent=picky, offline=True, explain=True, save=False)
    assert [group.title for group in results.explanation.groups] == [PW]


def test_merged_shards_keep_their_causes(project, suite, bot):
    agent = bot(picky)
    for shard in ("1/2", "2/2"):
        project.anek("run", "--agent", agent.chat, "--offline", "--explain", "--shard", shard)
    assert project.anek("report", "anek-results").code == 1
    assert project.run_folder.name.startswith("merged")
    assert titles(project.results) == [PW]
