"""anek.config.yaml, and the YAML reading that every kind of file shares."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anek.errors import Refused
from anek.inputs.validation import as_json
from anek.inputs.yaml_file import parse_yaml
from anek.secrets import Secrets
from tests.support.judges import judge_answer
from tests.support.model_server import ModelServer

CLEAN = "default_agent_endpoint: URL\nresponse_path: data.text\nheaders:\n  X-Team: no\n"


@pytest.fixture
def agent(project, serve):
    project.scenario('When I say "hi"', 'Then the response should contain "ok"')
    return serve(lambda _: {"data": {"text": "ok"}, "other": "bad"})


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("  X", "\tX"),
        lambda text: text.replace("response_path: data.text", "Response Path: “data.text”"),
        lambda text: f"---\n# mine\n\n{text}timeout:\n",
    ],
)
def test_a_config_as_people_save_it_is_read_the_same(project, agent, retype):
    project.write("anek.config.yml", retype(CLEAN).replace("URL", agent.url).encode())
    assert project.anek("run").code == 0
    assert agent.requests[0].headers["X-Team"] == "no"


def test_flags_beat_the_file(project, agent):
    project.write("anek.config.yaml", CLEAN.replace("URL", agent.url))
    assert project.anek("run", "--response-path", "other", "--header", "x-team: b").code == 1
    assert agent.requests[0].headers.get_all("X-Team") == ["b"]


def test_a_variable_is_refused_only_when_it_is_needed(project, agent, monkeypatch):
    project.write(
        "anek.config.yaml", "anthropic_api_key: ${NO_KEY}\n" + CLEAN.replace("URL", "${BOT}")
    )
    assert (
        "anek.config.yaml:2: the environment variable BOT is not set" in project.anek("run").output
    )
    monkeypatch.setenv("BOT", agent.url)
    assert project.anek("run").code == 0


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            b"timeout: 5\nresponse_pth: a\n",
            ':2: unknown key "response_pth"\n    Did you mean "response_path"?',
        ),
        (b"timeout: 5\ntimeout: 6\n", ':2: "timeout" is set twice'),
        (b"timeout: soon\n", ":1: timeout should be a number"),
        (b"a: [1\nb: 2\n", ":2: is not valid YAML"),
        (b"- a\n", 'the file should be "key: value" lines'),
        (b"timeout: 5\n---\ntimeout: 6\n", "holds a second document"),
        ("# a\n# café\n".encode("cp1252"), ":2: is not UTF-8 text"),
        ("timeout: 5\n".encode("utf-16"), "is not UTF-8 text"),
        (b"a: " + b"[" * 60 + b"]" * 60, "nested past the limit of 50"),
        (BOMB.encode(), "aliases expand past the limit"),
        (b"#" * (10 * 1024 * 1024 + 1), "over the limit of 10 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_config_gets_its_place_and_cause(project, agent, content, message):
    project.write("anek.config.yaml", content)
    finished = project.anek("run", "--agent", agent.url)
    assert (finished.code, agent.requests) == (2, [])
    assert message in finished.output


def test_a_mistake_beside_a_key_does_not_show_the_key(project, agent):
    project.write("anek.config.yaml", "anthropic_key: sk-ant-0123456789\n")
    output = project.anek("run").output
    assert 'unknown key "anthropic_key"' in output and "0123456789" not in output


words = st.text(st.characters(codec="utf-8", max_codepoint=0xFFFF), max_size=8)
data = st.recursive(
    words | st.booleans() | st.integers(-(10**9), 10**9) | st.none(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(words.filter(lambda key: key != "<<"), inner, max_size=3)
    ),
    max_leaves=10,
)


@given(data)
def test_json_is_read_back_whole(value):
    assert as_json(parse_yaml(json.dumps(value), "x.yaml").data) == value


@given(st.text(alphabet="ab:-[]{},&*<#'\"|>? \n\t!%", max_size=30))
def test_any_text_is_read_or_refused_with_a_line(text):
    with suppress(Refused):
        assert parse_yaml(text, "x.yaml").path == "x.yaml"
        return
    with pytest.raises(Refused) as refusal:
        parse_yaml(text, "x.yaml")
    assert refusal.value.problems[0].line >= 1


def test_check_refuses_a_wrong_agent_but_only_notes_an_unset_variable(project, agent):
    project.write("anek.config.yaml", "agents:\n  bot: {type: http, url: 'ftp://bot'}\n")
    assert project.anek("check").code == 2
    project.write("anek.config.yaml", "agents:\n  bot: {type: http, url: '${BOT_URL}'}\n")
    finished = project.anek("check")
    assert (finished.code, "BOT_URL is not set" in finished.output) == (0, True)


def test_thousands_of_tokens_are_all_hidden():
    secrets, tokens = Secrets(), [f"eyJ{n:x}.{n * 7919:08x}" for n in range(3000)]
    for token in tokens:
        secrets.add(token)
        assert (
            secrets.scrub(f'{{"t":"{token}x{tokens[0]}"}} ok') == '{"t":"[redacted]x[redacted]"} ok'
        )


def test_naming_a_model_beats_offline_in_the_file(project, bot, closing):
    project.write("anek.config.yaml", "offline: true\n")
    project.scenario('When I say "hi"', 'Then the response should satisfy "is kind"')
    flags = ("--agent", bot(lambda _: "ok").chat, *closing(ModelServer(judge_answer)).flags)
    assert project.anek("run", *flags, "--offline").code == 2
    assert project.anek("run", *flags).code == 0
