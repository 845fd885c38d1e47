import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.servers import Response


def feature(project, name, tags, *lines, check='contain "ok"'):
    steps = f'When I say "<line>"\nThen the response should {check}\nExamples:\n| line |\n'
    rows = "".join(f"| {line} |\n" for line in lines)
    text = f"Feature: F\n{tags}\nScenario Outline: {name}\n{steps}{rows}"
    project.write(f"features/{name}.feature", text)


@pytest.fixture
def agent(bot):
    return ["--agent", bot(lambda line: Response({}, 500) if line == "crash" else line).chat]


@pytest.mark.parametrize(
    "flags", [[], ["--fail-fast", "--concurrency", 1], ["--min-pass-rate", 90]]
)
def test_a_failing_draft_is_counted_apart_and_fails_nothing(project, agent, flags):
    feature(project, "a_draft", "@anek:draft", "bad", "crash", "ok")
    feature(project, "real", "", "ok", "ok too")
    finished = project.anek("run", *agent, *flags, "--junit", "junit.xml")
    results = project.results
    assert (finished.code, results["summary"]["total"], results["summary"]["passed"]) == (0, 2, 2)
    assert (results["drafts"]["passed"], results["drafts"]["failed"]) == (1, 2)
    assert "1 of 3 draft trials passed" in finished.output
    assert "<failure" not in Path("junit.xml").read_text()


def test_passing_drafts_neither_pass_a_run_nor_rescue_one(project, agent):
    feature(project, "draft", "@Anek:Draft", "ok")
    assert project.anek("run", *agent).code == 3
    feature(project, "real", "", "bad")
    assert project.anek("run", *agent, "--min-pass-rate", "40").code == 1


def test_a_draft_is_no_regression(project, agent, bot):
    feature(project, "draft", "@anek:draft", *(f"ok {letter}" for letter in "abcdefghijkl"))
    feature(project, "real", "", "fine", check='contain "fine"')
    project.anek("run", *agent, "--run-id", "old")
    project.anek("run", "--agent", bot(lambda line: "fine").chat, "--run-id", "new")
    assert project.anek("compare", "old", "new", "--fail-on-regression").code == 0


def test_under_pytest_a_draft_fails_nothing_and_drafts_alone_do_not_pass(project, agent):
    def code():
        command = ["pytest", "-q", "-p", "no:cacheprovider", f"--anek-args={' '.join(agent)}"]
        return subprocess.run(
            [sys.executable, "-m", *command, "features"], capture_output=True
        ).returncode

    feature(project, "draft", "@anek:draft", "ok", "bad")
    assert code() == 1
    feature(project, "real", "", "ok")
    assert code() == 0


@pytest.mark.parametrize("tag", ["@anek:drafts", "@anek:traffic:lots", "@anek:traffic"])
def test_a_mistyped_tag_is_refused(project, tag):
    feature(project, "a", tag, "ok")
    finished = project.anek("check")
    assert (finished.code, "a.feature:2" in finished.output) == (2, True)


def test_the_forecast_weighs_topics_by_traffic_and_ranks_their_failures(project, agent):
    feature(project, "large", "@anek:traffic:60%", "ok a", "ok b", "ok c", "bad")
    feature(project, "small", "@anek:traffic:10%", "bad a", "bad b")
    feature(project, "hollow", "@anek:traffic:20%", "bad", check="not be empty")
    feature(project, "imagined", "", "ok")
    output = project.anek("run", *agent).output
    [forecast] = project.results["forecast"]
    assert forecast["pass_rate"] == pytest.approx(0.45 / 0.7)
    assert forecast["untested_share"] == pytest.approx(0.3)
    assert forecast["interval"]["low"] < 0.35 < 0.85 < forecast["interval"]["high"]
    ranked = [(topic["name"], round(topic["users_hit"], 2)) for topic in forecast["topics"]]
    assert ranked == [("large", 0.15), ("small", 0.1)]
    assert "30% of requests are untested" in output
    project.anek("run", "--failed")
    assert project.results["forecast"] == []


def test_shards_forecast_only_once_merged(project, agent):
    feature(project, "topic", "@anek:traffic:60%", "ok a", "ok b", "ok c", "bad")
    for shard in (1, 2):
        project.anek("run", *agent, "--shard", f"{shard}/2", "--run-id", f"s{shard}")
        assert project.results["forecast"] == []
    project.anek("report", "s1", "s2", "--json", "all.json")
    assert json.loads(Path("all.json").read_text())["forecast"][0]["pass_rate"] == 0.75
