"""Secrets in every form that people type them."""

import pytest
from click.testing import CliRunner

import anek
from anek.cli.main import CRASHED, main
from tests.support.agent_peers import SSE, sse
from tests.support.servers import Response

STEPS = ('When the user says exactly "hi"', 'Then the response should contain "never"')


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("http://HOST/chat?token=ab/c+QUIET==", 1),
        ("http://HOST/chat?token=ab%2bQUIET%3d", 1),
        ("http://HOST/chat?a=1;token=QUIET123", 1),
        ("http://HOST/chat#access_token=QUIET123", 1),
        ("http://me:p%40ss!QUIET@HOST/chat", 1),
        ("http://QUIET123:x-oauth-basic@HOST/chat", 1),
        ("http://QUIET:x7q@HOST/chat", 1),
        ("http://me:pa/QUIET@HOST/chat", 2),
        ("http://me:pa#QUIET@HOST/chat", 2),
        ("http://me:pa?QUIET@HOST/chat", 2),
    ],
)
def test_a_secret_in_a_url_is_hidden_however_it_is_spelled(project, serve, url, code):
    agent = serve(lambda request: {"reply": f"You asked for {request.path}"})
    project.scenario(*STEPS)
    done = project.anek("run", "--agent", url.replace("HOST", agent.url.removeprefix("http://")))
    assert done.code == code
    assert "QUIET" not in done.output + project.everything_saved()


def test_a_secret_beside_a_placeholder_or_with_a_brace_is_hidden(project, serve):
    agent = serve(lambda request: {"reply": f"{request.path} {request.json}"})
    project.scenario(*STEPS)
    project.write(
        "anek.config.yaml",
        f"""
        agents:
          bot:
            type: http
            url: "{agent.url}/?key=QUIET123&id={{{{session_id}}}}"
            body: {{text: "{{{{message}}}}", password: "a{{QUIET456"}}
        """,
    )
    done = project.anek("run")
    assert done.code == 1
    assert "QUIET123" in agent.requests[0].path
    assert "QUIET" not in done.output + project.everything_saved()


@pytest.mark.parametrize("word", ["support", "neutral_baseline", "finished", "failed"])
def test_a_secret_that_is_one_of_our_own_words_breaks_nothing(project, bot, word):
    url = bot(lambda line: "ok").chat
    project.scenario(*STEPS)
    agent = f"{{type: http, url: '{url}', headers: {{X-Api-Key: {word}}}}}"
    project.write("anek.config.yaml", f"agents: {{support: {agent}}}")
    for command in (["run"], ["report"], ["run", "--resume"], ["judge"], ["run", "--failed"]):
        assert project.anek(*command).code == 1


@pytest.mark.parametrize("word", ["support", "gen_z_user"])
def test_a_secret_that_is_also_a_name_breaks_no_follow_up(project, bot, word):
    url = bot(lambda line: "ok" if line == "I forgot my password" else "what?").chat
    steps = 'When the user says "I forgot my password"', 'Then the response should contain "ok"'
    project.scenario(*steps, tags="@all_personas")
    agent = f"{{type: http, url: '{url}', headers: {{X-Api-Key: {word}}}}}"
    project.write("anek.config.yaml", f"offline: true\nagents: {{support: {agent}}}")
    for command in (["run", "--confirm"], ["report"], ["hunt"]):
        done = project.anek(*command)
        assert done.code == 1, done.output


def test_a_refusal_in_python_holds_no_secret(project):
    project.scenario('When the user sais "my key is QUIET123456"', STEPS[1])
    with pytest.raises(anek.Refused, match="my key is") as refusal:
        anek.run(agent=str.upper, headers={"X-Api-Key": "QUIET123456"})
    assert "QUIET" not in str(refusal.value)


def test_a_crash_of_anek_shows_no_secret_and_does_not_blame_the_agent(project, monkeypatch):
    def crash(loaded):
        raise ValueError(loaded.settings.headers)

    monkeypatch.setattr("anek.commands.prepare.prepare", crash)
    done = CliRunner().invoke(main, ["run", "--header", "X-Api-Key: QUIET123456"])
    assert (done.exit_code, CRASHED in done.output) == (3, True)
    assert "X-Api-Key" in done.output and "QUIET" not in done.output


def test_a_secret_that_is_streamed_in_pieces_is_hidden(project, serve):
    events = [sse({"reply": piece}) for piece in ("It is ", "QUIET", "HUSH", "1234", ".")]
    agent = serve(lambda request: Response(iter(events), headers=SSE))
    project.scenario(STEPS[0], 'Then the field "reply" should be "no"')
    done = project.anek("run", "--agent", agent.url, "--header", "X-Api-Key: QUIETHUSH1234")
    assert (done.code, "It is [redacted]." in done.output) == (1, True)
    assert "HUSH" not in done.output + project.everything_saved()


def test_a_secret_of_a_feature_is_hidden_in_the_agents_url(project, serve, monkeypatch):
    monkeypatch.setenv("BOT_TOKEN", "QUIET123456")
    agent = serve(lambda request: {"reply": "ok"})
    project.scenario('Given the header "Authorization" is "Bearer ${BOT_TOKEN}"', *STEPS)
    done = project.anek("run", "--agent", f"{agent.url}/QUIET123456/chat")
    assert done.code == 1
    assert "QUIET" not in done.output + project.everything_saved()
