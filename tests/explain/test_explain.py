"""`anek explain`, against live loopback agents."""

import json
import random

import pytest

from tests.support.judges import is_judge_call, judge_answer
from tests.support.model_server import ModelServer
from tests.support.servers import Response
from tests.support.voices import reword

SPANGLISH = {
    "I forgot my password": "Hola, I forgot mi contraseña, ayuda por favor",
    "It is order A-1093": "Es la order A-1093, gracias",
}
FORGOT = ('When I say "I forgot my password"', 'Then the response should contain "ok"')


@pytest.fixture
def model(closing):
    def answer(call):
        if is_judge_call(call):
            return judge_answer(call, passed=server.agrees)
        return reword(call, lambda line: SPANGLISH.get(line, f"Hola, {line} por favor"))

    server = closing(ModelServer(answer))
    server.agrees = True
    return server


@pytest.fixture
def failed_run(project, bot, model):
    def run(reply, *steps, flags=()):
        agent = bot(reply)
        project.scenario(*(steps or FORGOT), tags="@personas:neutral_baseline,maria_garcia")
        assert project.anek("run", "--agent", agent.chat, *model.flags, *flags).code == 1
        return agent

    return run


def english_only(message):
    return "no" if "contraseña" in message else "ok"


def explained(project, *words):
    return json.loads(project.anek("explain", "--json", *words).stdout)


def test_it_names_the_one_word_and_groups_equal_causes(project, failed_run):
    agent = failed_run(english_only, flags=("--repeat", 2))
    before = len(agent.heard)
    explanation = explained(project)
    assert [(c["title"], c["count"]) for c in explanation["causes"]] == [
        ('"password" -> "contraseña"', 2)
    ]
    finding = explanation["findings"][0]
    assert finding["failing_lines"] == ["I forgot my contraseña"]
    assert finding["same_meaning"] is True
    assert sum(f["agent_calls"] for f in explanation["findings"]) == len(agent.heard) - before
    assert '"password" -> "contraseña"' in project.anek("explain", finding["trial"][:6]).output


def test_it_finds_a_cause_that_spans_two_turns(project, serve, model):
    sessions = {}

    def handler(request):
        sessions.setdefault(request.json["session_id"], []).append(request.json["message"])
        said = " ".join(sessions[request.json["session_id"]])
        return {"reply": "no" if "Hola" in said and "gracias" in said else "ok"}

    project.scenario(
        FORGOT[0], 'And I say "It is order A-1093"', FORGOT[1], tags="@persona:maria_garcia"
    )
    project.anek("run", "--agent", serve(handler).url, *model.flags)
    changes = explained(project)["findings"][0]["changes"]
    assert [(c["turn"], c["plain"], c["worded"]) for c in changes] == [
        (1, "", "Hola"),
        (2, "", "gracias"),
    ]


def test_a_remembered_value_is_fetched_anew_for_each_try(project, serve, model):
    def handler(request):
        ticket, message = f"T-{abs(hash(request.json['session_id']))}", request.json["message"]
        if "status" not in message:
            return {"reply": f"ticket {ticket}"}
        return {"reply": "ok" if ticket in message and "favor" not in message else "no"}

    project.scenario(
        'When I say exactly "open one"',
        r'And I remember "T-\d+" from the response as "ticket"',
        'And I say "status of {{ticket}}"',
        FORGOT[1],
        tags="@persona:maria_garcia",
    )
    project.anek("run", "--agent", serve(handler).url, *model.flags)
    assert explained(project)["findings"][0]["failing_lines"][1] == "status of {{ticket}} favor"


@pytest.mark.parametrize(("later", "conclusion"), [("ok", "not_reproduced"), ("no", "plain_fails")])
def test_it_says_when_the_words_are_not_the_cause(project, failed_run, later, conclusion):
    replies = [english_only]
    failed_run(lambda message: replies[-1](message))
    replies.append(lambda _: later)
    explanation = explained(project)
    assert (explanation["findings"][0]["conclusion"], explanation["causes"]) == (conclusion, [])


def test_random_failures_are_seldom_given_a_cause(project, bot, model):
    chance = random.Random(7)
    agent = bot(lambda _: "no" if chance.random() < 0.1 else "ok")
    project.scenario(*FORGOT, tags="@persona:maria_garcia")
    project.anek("run", "--agent", agent.chat, "--offline", "--repeat", 400, "--concurrency", 1)
    findings = explained(project)["findings"]
    assert len(findings) >= 20
    assert sum(finding["conclusion"] == "cause" for finding in findings) <= len(findings) / 20


def test_the_budget_bounds_the_calls(project, failed_run):
    agent = failed_run(english_only)
    before = len(agent.heard)
    finding = explained(project, "--budget", 10)["findings"][0]
    assert len(agent.heard) - before <= 10
    assert finding["smallest"] is False


def test_an_agent_that_is_gone_gets_no_cause(project, failed_run, take_down):
    take_down(failed_run(english_only))
    assert explained(project)["causes"] == []


def test_a_changed_meaning_is_laid_on_the_voice_and_not_pinned(project, failed_run, model):
    failed_run(english_only)
    model.agrees = False
    output = project.anek("explain", "--pin", "pins.feature").output
    assert "the voice's fault" in output
    assert not (project.root / "pins.feature").exists()


@pytest.mark.parametrize("bad", ["no", Response({}, 500)], ids=["a check", "a crash"])
def test_pins_fail_until_the_agent_is_mended_and_are_added_once(project, failed_run, bot, bad):
    agent = failed_run(lambda message: bad if "contraseña" in message else "ok")
    assert "Added 1 " in project.anek("explain", "--pin", "pins.feature").output
    assert "Added 0 " in project.anek("explain", "--pin", "pins.feature").output
    assert project.anek("run", "pins.feature", "--agent", agent.chat).code == 1
    assert agent.heard[-1] == "I forgot my contraseña"
    assert project.anek("run", "pins.feature", "--agent", bot(lambda _: "ok").chat).code == 0


def test_pin_never_writes_into_a_feature_of_ones_own(project, failed_run):
    failed_run(english_only)
    finished = project.anek("explain", "--pin", "features/test.feature")
    assert (finished.code, "a feature of your own" in finished.output) == (2, True)
