"""Random mixes of faults, held against the servers' own account.

For a longer hunt: ANEK_TEST_SEEDS=1000 pytest tests/faults/test_fault_injection.py
"""

import os
from collections import Counter
from itertools import product

import pytest
import yaml

from anek.llm import retries
from tests.support.bad_day import CRITERION, LAST_WORDS, BadDay

NEVER_WRONG = 'Then no response should contain "wrong"'
POLITE = f'Then the response should satisfy "{CRITERION}"'
SCENARIOS = {
    "case-plain": ['When the user says "Look at case-plain"', NEVER_WRONG],
    "case-long": [
        *('When the user says "Look at case-long"', NEVER_WRONG),
        *('When the user says "And tell me more"', NEVER_WRONG),
    ],
    "case-judged": ['When the user says "Look at case-judged"', NEVER_WRONG, POLITE],
    "case-goal": ['When the user tries to "get help with case-goal"', NEVER_WRONG, POLITE],
}


class Trip:
    """A random suite with random flags, and what may come of it on that day."""

    def __init__(self, project, day):
        self.project, self.day, dice = project, day, day.dice
        self.scenarios = dice.sample(list(SCENARIOS), dice.randint(1, 4))
        self.personas = dice.sample(["neutral_baseline", "ana", "bo"], dice.randint(1, 2))
        self.agents = ["first", "second"][: dice.randint(1, 2)]
        self.repeats = dice.randint(1, 2)
        self.scored, self.lenient = dice.random() < 0.3, dice.random() < 0.2
        self.flags = ["--personas", ",".join(self.personas), "--repeat", self.repeats]
        self.flags += [f"--agent={agent}" for agent in self.agents]
        self.flags += ["--metrics", "helpfulness"] * self.scored
        self.flags += ["--min-pass-rate", "50"] * self.lenient
        self.flags += ["--fail-fast"] * (dice.random() < 0.25)
        self.flags += ["--max-cost", dice.choice([0.2, 1, 3])] * (dice.random() < 0.2)
        self._write_files(concurrency=dice.choice([1, 3, 10]))

    def _write_files(self, concurrency):
        url, price = self.day.agent.url, {"input": 1000, "output": 1000}
        config = {
            "agents": {name: {"type": "http", "url": f"{url}/{name}"} for name in self.agents},
            "providers": {"own": {"base_url": self.day.model.url, "price": price}},
            "model": "own/m",
            "concurrency": concurrency,
        }
        self.project.write("anek.config.yaml", yaml.safe_dump(config))
        for name in ("ana", "bo"):
            self.project.write(f"personas/{name}.yaml", f"name: {name}\ndescription: {name} is shy")
        lines = [
            line for name in self.scenarios for line in (f"Scenario: {name}", *SCENARIOS[name])
        ]
        self.project.write("features/day.feature", "\n".join(["Feature: Day", *lines]))

    def check(self, done):
        results = self.project.results
        trials, statuses = results["trials"], Counter(t["status"] for t in results["trials"])
        planned = product(self.scenarios, self.personas, self.agents, range(1, self.repeats + 1))
        reported = [(t["scenario"], t["persona"], t["agent"], t["repetition"]) for t in trials]
        assert sorted(reported) == sorted(planned)
        assert (results["exit_code"], results["passed"]) == (done.code, done.code == 0)
        assert "anek broke" not in self.project.everything_saved()

        passes = [self._talk_behind(trial) for trial in trials if trial["status"] == "passed"]
        assert len(set(map(id, passes))) == len(passes), "two passes rest on one conversation"
        failed = Counter((t["agent"], t["scenario"]) for t in trials if t["status"] == "failed")
        wrong = Counter((t.agent, t.scenario) for t in self.day.talks.values() if _went_wrong(t))
        assert failed <= wrong, "the agent was blamed for what it did not do"
        assert failed == wrong or self.day.interrupted, "a failure of the agent was lost"

        if results["ending"] == "interrupted":
            assert done.code == 130
        elif self.lenient and failed:
            assert done.code in (1, 3) or statuses.keys() == {"passed", "failed"}
            assert done.code or statuses["passed"] >= statuses["failed"]
        else:
            assert done.code == (1 if failed else 0 if len(passes) == len(trials) else 3)
        assert self.project.anek("report").code == done.code
        return statuses

    def _talk_behind(self, trial):
        """The conversation that earned this pass."""
        talk = self.day.talk_of(trial["turns"][0]["reply"])
        steps = SCENARIOS[trial["scenario"]]
        assert (talk.agent, talk.scenario) == (trial["agent"], trial["scenario"])
        assert [turn["reply"] for turn in trial["turns"]] == talk.replies
        assert [turn["sent"] for turn in trial["turns"]] == talk.heard
        assert len(talk.replies) == (2 if talk.scenario in ("case-long", "case-goal") else 1)
        assert not _went_wrong(talk)
        assert talk.judged or POLITE not in steps
        assert talk.scored == bool(trial["scores"]) == self.scored
        assert [step["status"] for step in trial["steps"]] == ["passed"] * len(steps)
        return talk


def _went_wrong(talk):
    # A goal that the voice broke off never reaches its checks.
    checked = talk.scenario != "case-goal" or LAST_WORDS in talk.heard
    return talk.broke or talk.judged is False or (checked and "wrong" in " ".join(talk.replies))


@pytest.mark.parametrize("seed", range(int(os.environ.get("ANEK_TEST_SEEDS", "30"))))
def test_every_trial_has_one_result_and_green_means_checked(project, closing, monkeypatch, seed):
    monkeypatch.setattr(retries, "FIRST_BACKOFF_SECONDS", 0)
    day = closing(BadDay(seed))
    trip = Trip(project, day)
    first = trip.check(project.anek("run", *trip.flags))

    day.mend_the_model()
    resumed = trip.check(project.anek("run", "--resume", "--max-cost", 1000))
    assert resumed.keys() <= {"passed", "failed"}
    assert resumed["passed"] >= first["passed"] and resumed["failed"] >= first["failed"]
