"""`anek explain`, against live loopback agents."""

import random

import pytest

from tests.explain.conftest import FORGOT, english_only, explained
from tests.support.model_server import failure
from tests.support.servers import Response
from tests.support.voices import meaning_verdicts, pairs_of


def test_it_names_the_one_phrase_and_groups_equal_causes(project, failed_run):
    agent = failed_run(english_only, flags=("--repeat", 2))
    before = len(agent.heard)
    explanation = explained(project)
    assert [(c["title"], c["count"]) for c in explanation["causes"]] == [
        ('"my password" -> "mi contraseña"', 2)
    ]
    finding = explanation["findings"][0]
    assert finding["failing_lines"] == ["I forgot mi contraseña"]
    assert finding["same_meaning"] is True
    assert sum(f["agent_calls"] for f in explanation["findings"]) == len(agent.heard) - before
    assert (
        '"my password" -> "mi contraseña"' in project.anek("explain", finding["trial"][:6]).output
    )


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
        (1, "", "Hola,"),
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
    assert explained(project)["findings"][0]["failing_lines"][1] == "status of {{ticket}} por favor"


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


def test_the_judge_checks_the_shrunk_line_and_a_no_falls_back_to_the_whole_wording(
    project, failed_run, model
):
    failed_run(english_only)
    model.check = lambda call: meaning_verdicts(call, lambda _, new: "" if "Hola" in new else "odd")
    [finding] = explained(project, "--pin", "pins.feature")["findings"]
    checked = [pair for call in model.checks for pair in pairs_of(call)]
    assert ("I forgot my password", "I forgot mi contraseña") in checked
    assert finding["failing_lines"] == finding["worded_lines"]
    assert (finding["changes"][0]["kind"], finding["same_meaning"]) == ("wording", True)
    assert finding["worded_lines"][0] in (project.root / "pins.feature").read_text("utf-8")


def test_a_line_that_the_judge_could_not_check_is_not_shown(project, failed_run, model):
    failed_run(english_only)
    model.check = lambda _: failure(401, "invalid key")
    [finding] = explained(project)["findings"]
    assert finding["failing_lines"] == finding["worded_lines"]
    assert "did not answer" in finding["meaning_reason"]


def test_a_secret_in_a_line_is_sent_again_and_is_no_cause(project, failed_run):
    key = "k3y-9f8e7d6c5b4a3210"
    flags = ("--header", f"X-Api-Key: {key}")
    agent = failed_run(
        lambda message: "ok" if key in message and "Hola" not in message else "no",
        f'When I say "My key is {key}"',
        FORGOT[1],
        flags=flags,
    )
    finished = project.anek("explain", *flags)
    assert 'the opening "Hola,"' in finished.output
    assert all(key in message for message in agent.heard)
    assert key not in finished.output + project.everything_saved()


def test_it_says_first_how_many_conversations_may_be_sent(project, failed_run):
    agent = failed_run(english_only, FORGOT[0], *FORGOT, flags=("--repeat", 2))
    before = len(agent.heard)
    output = project.anek("explain", "--budget", 21).output
    assert output.startswith("Trying 2 failures again, in at most 20 conversations")
    assert len(agent.heard) - before <= 40


@pytest.mark.parametrize("name", ["Example", "Renamed"])
def test_a_once_tag_that_was_added_after_the_run_holds(project, failed_run, name):
    agent = failed_run(english_only)
    before = len(agent.heard)
    project.scenario(*FORGOT, tags="@once @personas:neutral_baseline,maria_garcia")
    file = project.root / "features/test.feature"
    file.write_text(file.read_text().replace("Example", name))
    output = project.anek("explain").output
    assert ("nothing is sent" in output, "@once" in output) == (True, True)
    assert len(agent.heard) == before


def test_follow_up_tries_are_not_explained_as_failures_of_their_own(project, failed_run):
    failed_run(english_only, flags=("--confirm",))
    assert sum(trial["status"] == "failed" for trial in project.results["trials"]) > 1
    assert len(explained(project)["findings"]) == 1


def test_a_changed_meaning_is_laid_on_the_voice_and_not_pinned(project, failed_run, model):
    failed_run(english_only)
    model.check = lambda call: meaning_verdicts(call, lambda *_: "asks for more")
    output = project.anek("explain", "--pin", "pins.feature").output
    assert "the voice is at fault" in output
    assert not (project.root / "pins.feature").exists()


@pytest.mark.parametrize("bad", ["no", Response({}, 500)], ids=["a check", "a crash"])
def test_pins_fail_until_the_agent_is_mended_and_are_added_once(project, failed_run, bot, bad):
    agent = failed_run(lambda message: bad if "contraseña" in message else "ok")
    assert "Added 1 " in project.anek("explain", "--pin", "pins.feature").output
    assert "Added 0 " in project.anek("explain", "--pin", "pins.feature").output
    assert project.anek("run", "pins.feature", "--agent", agent.chat).code == 1
    assert agent.heard[-1] == "I forgot mi contraseña"
    assert project.anek("run", "pins.feature", "--agent", bot(lambda _: "ok").chat).code == 0


def test_pin_never_writes_into_a_feature_of_ones_own(project, failed_run):
    failed_run(english_only)
    finished = project.anek("explain", "--pin", "features/test.feature")
    assert (finished.code, "a feature of your own" in finished.output) == (2, True)
