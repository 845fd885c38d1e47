import asyncio
from threading import Event

import pytest

from anek.llm.protocol import ModelMessage, Request
from tests.support.asking import SCHEMA, Asker
from tests.support.judges import judge_answer
from tests.support.model_server import CLAUDE_KEY, Says, failure
from tests.support.servers import HangUp, Response

PASS = {"passed": True}
NOW = {"Retry-After": 0}


def hang_up(_):
    raise HangUp


PASSING = [
    failure(500),
    failure(503),
    failure(408),
    hang_up,
    Response("<html>Sign in</html>", headers={"Content-Type": "text/html"}),
    Response({"error": {"message": "upstream broke", "code": 502}}),
    Response({"choices": [], "content": None}),
]


@pytest.mark.parametrize("fault", [*PASSING, failure(429, headers=NOW), failure(529, headers=NOW)])
def test_a_passing_fault_is_retried(on_either_api, fault):
    server = on_either_api(fault, fault, PASS)
    assert Asker(model=server.chosen).once() is True
    assert len(server.calls) == 3


@pytest.mark.parametrize("fault", PASSING)
def test_retries_are_bounded_and_the_error_is_laid_on_the_role(on_either_api, fault):
    server = on_either_api(fault)
    error = Asker("voice", model=server.chosen).once()
    assert (error.source, error.stops_run, len(server.calls)) == ("voice", False, 4)
    assert "4 attempts" in str(error)


def test_endless_429s_end_in_an_error(provider):
    server = provider(failure(429, "slow down", NOW))
    error = Asker(model=server.spec).once()
    assert (error.source, error.stops_run, len(server.calls)) == ("judge", True, 7)
    assert "429: slow down" in str(error)


@pytest.mark.parametrize(
    ("fault", "names"),
    [
        (failure(401, "bad key"), "API_KEY"),
        (failure(403), "API_KEY"),
        (Response([{"error": {"code": 400, "message": "API key not valid."}}], 400), "API_KEY"),
        (failure(404, "model: claude-nope"), "--model"),
        (failure(400, "It has been decommissioned", code="model_decommissioned"), "--model"),
        (failure(429, "You exceeded your quota", code="insufficient_quota"), "credit"),
        (failure(429, details={"error_code": "enforced_spend_limit_reached"}), "credit"),
        (failure(429, headers={"Retry-After": 86400}), "86,400 s"),
    ],
)
def test_what_no_retry_can_mend_stops_the_run_and_names_the_setting(on_either_api, fault, names):
    server = on_either_api(fault)
    errors = Asker(model=server.chosen).many(200)
    assert all(error.stops_run and names in str(error) for error in errors)
    assert len(server.calls) <= 100


def test_one_bad_request_is_not_retried_and_stops_nothing(on_either_api):
    server = on_either_api(failure(400, "prompt is too long"))
    error = Asker(model=server.chosen).once()
    assert (error.stops_run, len(server.calls)) == (False, 1)
    assert "prompt is too long" in str(error)


def test_a_provider_that_stays_down_stops_the_run(provider):
    errors = Asker(model=provider(failure(500)).spec).many(25)
    assert sum(error.stops_run for error in errors) == 6


def test_a_server_that_is_not_running_stops_the_run(on_either_api, take_down):
    server = on_either_api(PASS)
    take_down(server)
    error = Asker(model=server.chosen).once()
    assert error.stops_run
    assert f"cannot be reached at {server.url}" in str(error)


def test_a_redirect_is_not_followed_with_the_key(on_either_api, provider):
    elsewhere = provider(PASS)
    server = on_either_api(Response("", 307, {"Location": f"{elsewhere.url}/v1/messages"}))
    assert Asker(model=server.chosen).once().stops_run
    assert not elsewhere.requests


def test_a_key_is_in_no_prompt_and_no_error_even_where_that_is_shortened(provider, monkeypatch):
    server = provider(failure(401, f"{'x' * 370} {CLAUDE_KEY}"))
    server.use_as_claude(monkeypatch)
    error = Asker().once(text=f"the agent said {CLAUDE_KEY} \ud83d")
    assert server.calls[0].prompt == "the agent said [redacted] \ufffd"
    assert "sk-ant" not in str(error)


def test_a_server_that_rejects_json_schema_still_works(provider):
    def answer(call):
        if call.schema:
            return failure(400, "This model does not support response format `json_schema`.")
        return PASS if '"required":["passed"]' in call.system else "no schema in the prompt"

    server = provider(answer)
    assert Asker(model=server.spec).many(200) == [True] * 200
    assert server.calls[-1].body["response_format"] == {"type": "json_object"}
    assert sum(bool(call.schema) for call in server.calls) <= 100


def test_a_server_with_no_json_mode_at_all_still_works(on_either_api):
    def answer(call):
        sent = call.body.keys() & {"response_format", "output_config"}
        return failure(400, f"{sent.pop()}: Extra inputs are not permitted") if sent else PASS

    server = on_either_api(answer)
    assert Asker(model=server.chosen).once() is True
    assert '"required":["passed"]' in server.calls[-1].system


def test_the_other_token_field_is_tried(provider):
    refusal = failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
    server = provider(lambda call: refusal if "max_tokens" in call.body else PASS)
    assert Asker(model=server.spec).once() is True
    assert server.calls[-1].body["max_completion_tokens"] == 100


NO_ROOM = [
    failure(400, "This model's maximum context length is 4096 tokens. However, you requested 4900"),
    failure(400, "'max_tokens' or 'max_completion_tokens' is too large: 4250."),
    failure(413, "Request too large for model `m` on tokens per minute (TPM): Limit 6000"),
    failure(429, "Request too large for m on tokens per min (TPM): Limit 3000"),
]


def judge_with(project, bot, server):
    project.scenario('When the user says "hi"', "Then the sentiment should be positive")
    return project.anek("run", "--agent", bot(lambda _: "Gladly!").chat, *server.flags)


@pytest.mark.parametrize("refusal", NO_ROOM)
def test_less_room_is_asked_of_a_server_that_sets_it_all_aside(project, bot, provider, refusal):
    server = provider(
        lambda call: refusal if call.body["max_tokens"] > 1500 else judge_answer(call)
    )
    assert judge_with(project, bot, server).code == 0


def test_a_prompt_that_fits_in_no_room_is_an_error(project, bot, provider):
    server = provider(NO_ROOM[0])
    assert (judge_with(project, bot, server).code, len(server.calls)) == (3, 3)


def test_one_schema_that_is_too_large_does_not_cost_later_calls_theirs(on_either_api):
    server = on_either_api(failure(400, "The compiled grammar is too large."), PASS)
    asker = Asker(model=server.chosen)

    async def twice():
        request = Request("Judge it.", [ModelMessage("user", "Did it pass?")], 100, SCHEMA)
        for _ in range(2):
            await asker.model.complete(request)
        await asker.models.aclose()

    asyncio.run(twice())
    assert [bool(call.schema) for call in server.calls] == [True, False, True]


def test_an_option_that_the_server_refuses_stops_the_run(provider, project):
    config = (
        f"providers: {{own: {{base_url: '{provider(PASS).url}', options: {{temperature: 9}}}}}}"
    )
    project.write("anek.config.yaml", config)
    error = Asker(model="own/m").once()
    assert error.stops_run
    assert 'Check the option "temperature"' in str(error)


def test_a_hung_server_times_out(provider, project):
    def hang(call):
        released.wait(30)
        return PASS

    released = Event()
    config = f"providers: {{own: {{base_url: '{provider(hang).url}', timeout: 0.05}}}}"
    project.write("anek.config.yaml", config)
    error = Asker(model="own/m").once()
    released.set()
    assert "did not answer in 0.05 s" in str(error)


@pytest.mark.parametrize("kept", [4096, 2050, 6000])
def test_a_verdict_on_a_prompt_that_ollama_cut_short_is_not_used(provider, monkeypatch, kept):
    def answer(call):
        return Says('{"passed": true}', tokens=(min(len(call.prompt.split()), kept), 9))

    monkeypatch.setenv("OLLAMA_HOST", provider(answer).url)
    assert Asker(model="ollama/m").once(text="a " * 2048) is True
    assert "OLLAMA_CONTEXT_LENGTH" in str(Asker(model="ollama/m").once(text="語 " * 6001))
