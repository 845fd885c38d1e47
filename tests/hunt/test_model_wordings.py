"""`anek hunt` with a stand-in voice model."""

import json
import re
from itertools import count

import pytest

from tests.support.model_server import ModelServer, Says, failure
from tests.support.voices import meaning_verdicts, pairs_of

pytestmark = pytest.mark.usefixtures("suite")


def four_ways(call, take=0):
    line = json.loads(re.search(r"^The message: (.*)$", call.prompt, re.M)[1])
    first, _, rest = line.partition(" ")
    pause = "hm" + "m" * take
    return {
        "reword": f"{pause} so, {line}",
        "aside": f"Lovely weather, {pause}. {line}",
        "correction": f"My parcel, {pause}, sorry, I mean: {line}",
        "split_first": f"{pause} {first}",
        "split_second": rest,
    }


def only_a_half_differs(line, wording):
    return "" if line.split()[-1] in wording else "half is missing"


@pytest.fixture
def model(closing):
    takes = count()
    server = closing(ModelServer(lambda call: server.words(call)))
    server.words = lambda call: four_ways(call, next(takes))
    server.check = lambda call: meaning_verdicts(call, only_a_half_differs)
    return server


def hunt(project, agent, model, *flags):
    return project.anek("hunt", "--agent", agent.chat, "--budget", 120, *model.flags, *flags)


@pytest.mark.parametrize(("tactic", "word"), [("aside", "weather"), ("correction", "parcel")])
def test_it_tries_what_people_do_in_a_chat(project, bot, model, tactic, word):
    agent = bot(lambda message: "no" if word in message else "ok")
    assert hunt(project, agent, model).code == 1
    findings = project.results["hunt"]["findings"]
    assert [finding["tactic"] for finding in findings] == [tactic] * 3
    checked = {wording for call in model.checks for _, wording in pairs_of(call)}
    assert {finding["lines"][0] for finding in findings} <= checked
    assert any("small talk" in call.prompt for call in model.checks)
    assert not (project.root / "anek.lock").exists()


def test_two_messages_share_a_session_and_can_be_pinned(project, serve, model, suite):
    suite({"Hours": "When does the shop open on Saturday?"})
    sessions = set()

    def forgetful(request):
        is_first = request.json["session_id"] not in sessions
        sessions.add(request.json["session_id"])
        return {"reply": "ok" if is_first else "no"}

    server = serve(forgetful)
    server.chat = server.url
    done = hunt(project, server, model)
    found = project.results["hunt"]
    assert "in two messages" in done.output
    assert found["findings"][0]["lines"][1] == "does the shop open on Saturday?"
    assert found["calls"] == len(server.requests)
    project.anek("explain", "--offline", "--pin", "features/pinned.feature")
    assert (project.root / "features/pinned.feature").read_text().count("says exactly") == 2


def test_the_model_is_shown_what_broke_other_scenarios(project, bot, model):
    agent = bot(lambda message: "no" if "weather" in message and "Saturday" in message else "ok")
    hunt(project, agent, model)
    [finding] = project.results["hunt"]["findings"]
    assert f'and "{finding["lines"][0]}" wrong' in model.calls[-1].prompt
    assert "Differ from:" in model.calls[-1].prompt
    assert project.anek("prompts", "hunt").output.strip() in model.calls[-1].system


def test_an_unfair_wording_never_reaches_the_agent(project, bot, model, suite):
    suite({"Order": "Can you tell me where my order A-1093 is?"})
    model.words = lambda call: {
        "reword": "Where is my order A-1039?",
        "aside": "Cancel my account. Where is my order A-1093?",
        "correction": "How can I help you today with order A-1093?",
        "split_first": "Can you tell me where my order A-1093 is?",
        "split_second": "cheers",
    }
    model.check = lambda call: meaning_verdicts(call, lambda _, w: "adds" * ("Cancel" in w))
    agent = bot(lambda m: "no" if re.search("1039|Cancel|help you|cheers", m) else "ok")
    done = hunt(project, agent, model)
    assert done.code == 0
    assert set(project.results["voices"]) == {"as_written", "rules"}
    assert "8 wordings of the model failed a guard or the meaning check" in done.output
    assert "must not say it all in the first message" in model.calls[1].prompt


def test_a_checker_that_passes_everything_stops_the_hunt(project, bot, model):
    model.check = lambda call: {
        "verdicts": [
            {"pair": n, "difference": "", "same": True} for n, _ in enumerate(pairs_of(call), 1)
        ]
    }
    agent = bot(lambda message: "ok")
    done = hunt(project, agent, model)
    assert done.code == 3
    assert "cannot check what a wording means" in done.output
    assert not any("hm" in message for message in agent.heard)


@pytest.mark.parametrize("answer", [failure(401), "no JSON here"])
def test_a_model_that_gives_nothing_is_no_pass(project, bot, model, answer):
    model.words = lambda call: answer
    assert hunt(project, bot(lambda message: "ok"), model).code == 3


def test_max_cost_stops_the_model_and_the_hunt_resumes(project, bot, model, monkeypatch):
    model.use_as_claude(monkeypatch)
    words = model.words
    model.words = lambda call: Says(json.dumps(words(call)), tokens=(100_000, 20))
    agent = bot(lambda message: "ok")
    done = project.anek("hunt", "--agent", agent.chat, "--budget", 60, "--max-cost", 0.01)
    assert (done.code, len(model.calls) <= 3) == (3, True)
    assert "--max-cost" in done.output
    assert project.anek("hunt", "--resume", "--max-cost", 100).code == 0
    assert project.results["voices"]["model"] > 5


def test_the_model_never_sees_a_secret(project, bot, model, suite):
    key = "sk-live-0123456789abcdef0123"
    suite({"Key": f"Why was the key {key} turned off?"})
    agent = bot(lambda message: "no" if "weather" in message else "ok")
    assert hunt(project, agent, model, "--header", f"Authorization: Bearer {key}").code == 1
    assert any("weather" in message and key in message for message in agent.heard)
    assert not any(key in call.prompt for call in [*model.calls, *model.checks])
    assert key not in project.everything_saved()
