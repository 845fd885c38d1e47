from pathlib import Path

import pytest

from anek.config.loading import load_settings
from anek.config.settings import Config
from tests.support.agent_runs import converse, trial_of

URL = "url: ${BOT_URL}"
EXAMPLE = Path(__file__).parents[2] / "anek.config.yaml.example"


@pytest.fixture(autouse=True)
def url(bot, monkeypatch):
    address = bot(lambda message: "ok").chat
    monkeypatch.setenv("BOT_URL", address)
    return address


def run_with(project, *lines, flags=()):
    """The agent's first line is line 3."""
    project.write(
        "anek.config.yaml", "agents:\n  bot:\n" + "".join(f"    {line}\n" for line in lines)
    )
    return converse(project, None, flags=flags)


@pytest.mark.parametrize(
    ("lines", "line", "words"),
    [
        ([URL], 2, '"type: http". Choose from: http, openai, a2a'),
        (["type: htpp", URL], 2, 'Did you mean "http"?'),
        (["type: http"], 2, '"url" is missing'),
        (["type: http", URL, "respons_path: a"], 5, 'Did you mean "response_path"?'),
        (["type: model", "model: ollama/x", "sytem: a"], 5, 'Did you mean "system"?'),
        (["type: http", "url: localhost:8080"], 4, "should start with http://"),
        (["type: http", "url: http://localhost:port"], 4, "port that cannot be read"),
        (["type: websocket", URL], 4, "should start with ws://"),
        (["type: http", URL, 'body: {q: "{{mesage}}"}'], 5, 'Did you mean "message"?'),
        (["type: ag_ui", URL + "/{{thread}}"], 4, "url cannot hold {{thread}}"),
        (["type: http", URL, "body: {q: hello}"], 5, "never holds the user's line"),
        (["type: http", URL, "body: '{\"q\": {{message}}}'"], 5, "Placeholders go in quotes"),
        (["type: http", URL, 'headers: {A: "{{token}}"}'], 5, "add a setup request"),
        (["type: http", URL, 'headers: {A: "a\\nb"}'], 5, "line break"),
        (["type: http", URL, "response_path: a[?"], 5, "neither a.b.c nor JSONPath"),
        (["type: http", URL, "method: GET"], 5, "no body"),
        (["type: http", URL, "timeout: soon"], 5, "should be a number"),
        (["type: http", URL, "timeout: ${NO_SUCH_TIME}"], 5, "NO_SUCH_TIME is not set"),
        (["type: http", URL, "setup:", "  url: ftp://x"], 5, "should start with http://"),
    ],
)
def test_a_mistake_gets_its_line_and_its_fix(project, lines, line, words):
    done = run_with(project, *lines)
    assert done.code == 2
    assert f"anek.config.yaml:{line}:" in done.output
    assert words in done.output


def test_case_and_units_are_forgiven(project):
    assert (
        run_with(
            project,
            "Type: HTTP",
            URL.replace("url", "URL"),
            "Timeout: 30s",
            flags=["--agent", "Bot"],
        ).code
        == 0
    )


def test_an_unset_variable_in_an_unused_agent_does_no_harm(project, url):
    lines = ["type: http", "url: ${NO_URL}", "timeout: ${NO_TIME}", "headers:", "  A: ${NO_TOKEN}"]
    assert run_with(project, *lines, flags=["--agent", url]).code == 0


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("bto", 'Did you mean "bot"?'),
        ("localhost:8080/chat", 'Did you mean "http://localhost:8080/chat"?'),
    ],
)
def test_an_unknown_agent(project, given, words):
    done = run_with(project, "type: http", URL, flags=["--agent", given])
    assert done.code == 2
    assert words in done.output


def test_with_no_agent_it_says_how_to_give_one(project):
    done = converse(project, None)
    assert done.code == 2
    assert "--agent URL" in done.output


def test_top_level_headers_stay_away_from_a_named_agent(project, bot):
    server = bot(lambda message: "ok")
    project.write(
        "anek.config.yaml",
        f"headers: {{X-Key: k-123456}}\nagents: {{bot: {{type: http, url: '{server.chat}'}}}}",
    )
    converse(project, None, flags=["--agent", "bot", "--agent", server.chat])
    assert sorted(str(request.headers["X-Key"]) for request in server.requests) == [
        "None",
        "k-123456",
    ]


def test_an_agent_given_twice_has_a_name_that_reruns(project, url):
    converse(project, None, flags=["--agent", url, "--agent", url])
    second = project.results["trials"][1]
    converse(project, None, flags=["--agent", second["agent"]])
    assert (second["agent"], second["id"]) == (f"{url}#2", trial_of(project)["id"])


def test_the_example_config_loads_with_nothing_set(project):
    project.write("anek.config.yaml", EXAMPLE.read_bytes())
    assert load_settings().default_agent_endpoint == "http://localhost:8080/chat"
    assert project.anek("init").code == 0
    assert project.anek("check", "--offline").code == 0


def test_every_agent_key_is_described_in_the_schema():
    parts = Config.model_json_schema()["$defs"]
    for name in (
        "HttpAgent",
        "WebSocketAgent",
        "OpenAIAgent",
        "A2AAgent",
        "PythonAgent",
        "SetupRequest",
        "Tls",
    ):
        keys = parts[name]["properties"]
        assert [key for key in keys if "description" not in keys[key]] in ([], ["type"])


@pytest.mark.parametrize("depth", [700, 3000])
def test_a_body_nested_past_all_use_is_refused(project, bot, depth):
    body = f'{{"message": "{{{{message}}}}", "deep": {"[" * depth}{"]" * depth}}}'
    done = converse(project, {"type": "http", "url": bot(str).chat, "body": body})
    assert done.code == 2
    assert "is not JSON" in done.output
