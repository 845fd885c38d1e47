"""Whole runs, from the command line to the model's wire."""

import pytest

from tests.support.judges import is_judge_call, judge_answer
from tests.support.local_model import local_model
from tests.support.model_server import CLAUDE_KEY, failure
from tests.support.voices import reword


def voice_and_judge(call):
    return judge_answer(call) if is_judge_call(call) else reword(call)


@pytest.fixture
def run(project, bot):
    project.scenario(
        'When the user says "I forgot my password"',
        'Then the goal should be achieved with "the user is told how to reset the password"',
        tags="@personas:neutral_baseline,gen_z_user",
    )
    agent = bot(lambda line: f"To reset your password, open Settings. You said: {line}")
    return lambda *flags: project.anek("run", "--agent", agent.chat, *flags)


def test_a_run_goes_through_the_real_sdk_and_closes_with_its_cost(
    run, provider, project, monkeypatch
):
    server = provider(voice_and_judge)
    server.use_as_claude(monkeypatch)
    done = run()
    assert (done.code, server.rejected) == (0, []), done.output
    spend = {entry["role"]: entry for entry in project.results["spend"]}
    assert (spend["voice"]["calls"], spend["judge"]["calls"]) == (
        1,
        2 + 1,
    )  # One checks the meaning.
    assert spend["judge"]["cost_usd"] == pytest.approx(3 * (100 * 2 + 20 * 10) / 1e6)
    assert "$" in done.output
    assert CLAUDE_KEY not in project.everything_saved()


def test_a_bad_key_stops_the_run_and_is_named(run, provider, monkeypatch):
    server = provider(failure(401, f"invalid key {CLAUDE_KEY}"))
    server.use_as_claude(monkeypatch)
    done = run("--repeat", "500")
    assert (done.code, "Check ANTHROPIC_API_KEY" in done.output) == (3, True)
    assert CLAUDE_KEY not in done.output
    assert len(server.calls) < 130


def test_max_cost_needs_a_price_and_then_stops_the_run(run, provider, project):
    server = provider(voice_and_judge)
    done = run(*server.flags, "--max-cost", "1")
    assert (done.code, "price" in done.output, server.calls) == (2, True, [])

    own = f"{{base_url: '{server.url}', price: {{input: 2000, output: 5000}}}}"
    project.write("anek.config.yaml", f"providers: {{own: {own}}}")
    done = run("--model", "own/m", "--max-cost", "1", "--repeat", "20")
    assert (done.code, "--max-cost" in done.output, len(server.calls)) == (3, True, 4)


def test_a_password_in_the_models_url_is_in_no_output(run, provider, project):
    server = provider(
        lambda call: judge_answer(call, False) if is_judge_call(call) else reword(call)
    )
    done = run("--model", server.spec.replace("://", "://me:hunter22@"))
    assert done.code == 1
    assert server.requests[0].headers["Authorization"].startswith("Basic ")
    assert "hunter22" not in done.output + project.everything_saved()


def test_a_real_local_model_words_and_judges_a_run(run, project):
    """A tiny model may word or judge badly. What is checked is that it was heard."""
    done = run("--model", local_model().spec)
    results = project.results
    spend = {entry["role"]: entry for entry in results["spend"]}
    assert spend["voice"]["output_tokens"] > 0 and spend["judge"]["output_tokens"] > 0, done.output
    verdicts = [step for trial in results["trials"] for step in trial["steps"] if step["judged"]]
    assert any(verdict["status"] in ("passed", "failed") for verdict in verdicts), done.output


def test_a_real_local_model_is_hosted_as_an_agent(project):
    agent = f"{{type: model, model: '{local_model().spec}', options: {{temperature: 0}}}}"
    project.write("anek.config.yaml", f"timeout: 600\nagents: {{bot: {agent}}}")
    project.scenario(
        'When the user says "What is the capital of France? Answer in one word."',
        'Then the response should contain "Paris"',
    )
    done = project.anek("run")
    assert done.code == 0, done.output
