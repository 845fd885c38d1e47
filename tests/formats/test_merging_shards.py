import json
import shutil
from pathlib import Path

import pytest

from anek.store import list_runs

FEATURE = """\
    Feature: Questions
      @personas:neutral_baseline,gen_z_user
      Scenario Outline: Ask
        When the user says "Question <n> about Billing"
        Then the response should contain "<n> about"

        Examples:
          | n |
          | 1 |
          | 2 |
          | 3 |
          | 4 |
    """


@pytest.fixture
def shard(project, bot):
    """`shard(index, *flags)` runs one of three shards, as a CI job would, into its own folder."""
    project.write("features/ask.feature", FEATURE)
    agent = bot(lambda message: "no" if "3" in message else "1 about 2 about 4 about")

    def run(index, *flags):
        place = ["--shard", f"{index}/3", "--results-dir", f"jobs/{index}"] if index else []
        return project.anek("run", "--agent", agent.chat, "--offline", *place, *flags)

    return run


def verdicts(results):
    trials = [(t["id"], t["status"], t["turns"][0]["sent"]) for t in results["trials"]]
    return trials, results["summary"], results["gates"], results["persona_rows"]


@pytest.mark.parametrize(("gate", "code"), [([], 1), (["--min-pass-rate", 75], 0)])
def test_three_merged_shards_equal_one_plain_run(project, shard, gate, code):
    assert shard(None, *gate).code == code
    plain = project.results
    for index in (3, 1, 2):
        shard(index, *gate)
    assert project.anek("report", "jobs").code == code
    assert project.results["id"].startswith("merged-")
    assert verdicts(project.results) == verdicts(plain)
    assert project.anek("compare", plain["id"], project.results["id"]).code == 0


def test_a_run_wide_gate_that_each_shard_defers_fails_the_merge(project, shard):
    assert [shard(index, "--min-pass-rate", 80).code for index in (1, 2, 3)] == [0, 0, 0]
    assert project.anek("report", "jobs").code == 1
    assert project.anek("report", "jobs", "--min-pass-rate", 70).code == 0
    assert project.results["passed"] is True


def test_a_merged_run_can_be_judged_again(project, shard):
    for index in (1, 2, 3):
        shard(index)
    project.anek("report", "jobs")
    merged = project.results
    assert project.anek("judge", merged["id"]).code == 1
    assert project.results["derived_from"] == [merged["id"]]
    assert verdicts(project.results) == verdicts(merged)


def test_merging_twice_saves_one_run(project, shard):
    for index in (1, 2, 3):
        shard(index, "--results-dir", "anek-results")
    assert [project.anek("report", "anek-results").code for _ in range(2)] == [1, 1]
    assert len(list_runs(Path("anek-results"))) == 4


def kill_the_third(project, shard):
    shard(3)
    [records] = Path("jobs/3").glob("*/records.jsonl")
    lines = records.read_bytes().splitlines(keepends=True)
    records.write_bytes(b"".join(x for x in lines if json.loads(x)["record"] == "transcript"))


def edit_the_feature(project, shard):
    project.write("features/ask.feature", FEATURE.replace('<n> about"', 'about"'))
    shard(3)


@pytest.mark.parametrize(
    ("third", "cause"),
    [
        (lambda *_: None, "shard 3/3 is missing"),
        (lambda *_: shutil.rmtree("jobs/2"), "shards 2/3, 3/3 are missing"),
        (lambda _, shard: (shard(3), shard(3)), "shard 3/3 is there twice"),
        (lambda _, shard: shard(3, "--shard", "3/4"), "different numbers of shards"),
        (lambda _, shard: shard(3, "--min-pass-rate", 10), "different gates"),
        (lambda _, shard: (shard(3), shard(None, "--results-dir", "jobs/x")), "is a whole run"),
        (edit_the_feature, "different plans"),
        (kill_the_third, "shard 3/3 has 2 unfinished trials"),
    ],
)
def test_anything_but_one_whole_run_is_refused(project, shard, third, cause):
    shard(1)
    shard(2)
    third(project, shard)
    done = project.anek("report", "jobs", "--junit", "junit.xml")
    assert done.code == 2 and cause in done.output
    assert not Path("junit.xml").exists() and not list_runs(Path("anek-results"))
