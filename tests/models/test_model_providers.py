import json
import ssl
import subprocess
import sys

import pytest
import trustme

from anek.errors import Refused
from anek.llm import readiness
from tests.support.asking import Asker
from tests.support.model_server import CLAUDE_KEY

PASS = {"passed": True}
KEYS = {
    name: f"key-of-{name.lower()}"
    for name in ("ANTHROPIC", "OPENAI", "AZURE_OPENAI", "GEMINI", "GROQ")
}


@pytest.fixture
def every_key(monkeypatch):
    for name, key in KEYS.items():
        monkeypatch.setenv(f"{name}_API_KEY", key)


def configure(project, **providers):
    project.write("anek.config.yaml", json.dumps({"providers": providers}))


def keys_sent(server):
    return [name for name, key in KEYS.items() if key in str(server.requests[0].headers)]


def test_claude_is_the_default_through_the_real_sdk(provider, monkeypatch):
    server = provider(PASS)
    server.use_as_claude(monkeypatch)
    assert Asker("voice").once() is Asker("judge").once() is True
    assert [call.model for call in server.calls] == ["claude-haiku-5-5", "claude-sonnet-5-6"]
    assert server.requests[0].headers["Authorization"] == f"Bearer {CLAUDE_KEY}"
    assert "Anthropic/Python" in server.requests[0].headers["User-Agent"]
    assert server.calls[0].schema["required"] == ["passed"]


def test_the_configs_key_beats_the_environment(provider, monkeypatch, project):
    server = provider(PASS)
    server.use_as_claude(monkeypatch)
    project.write("anek.config.yaml", "anthropic_api_key: from-the-config")
    assert Asker().once() is True
    assert server.requests[0].headers["Authorization"] == "Bearer from-the-config"


@pytest.mark.parametrize(
    ("name", "key", "header", "path", "token_field"),
    [
        ("anthropic", "ANTHROPIC", "Authorization", "/v1/messages", "max_tokens"),
        ("openai", "OPENAI", "Authorization", "/v1/chat/completions", "max_completion_tokens"),
        (
            "azure",
            "AZURE_OPENAI",
            "api-key",
            "/openai/v1/chat/completions",
            "max_completion_tokens",
        ),
        ("google", "GEMINI", "Authorization", "/v1/chat/completions", "max_tokens"),
        ("groq", "GROQ", "Authorization", "/v1/chat/completions", "max_completion_tokens"),
    ],
)
def test_each_provider_gets_its_own_key_and_no_other(
    provider, project, every_key, name, key, header, path, token_field
):
    server = provider(PASS)
    configure(project, **{name: {"base_url": server.url}})
    assert Asker(model=f"{name.title()}/org/model:1").once() is True
    call = server.calls[0]
    assert (call.request.path, call.model, call.body[token_field]) == (path, "org/model:1", 100)
    assert keys_sent(server) == [key]
    assert KEYS[key] in call.request.headers[header]


@pytest.mark.parametrize("spec", ["m@{url}", "ollama/m", "own/m", "gateway/m"])
def test_other_servers_get_no_providers_key(provider, project, monkeypatch, every_key, spec):
    server = provider(PASS)
    monkeypatch.setenv("OLLAMA_HOST", server.url.removeprefix("http://"))
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", f"X-Gateway: {KEYS['ANTHROPIC']}")
    own = {"base_url": server.url}
    configure(project, own=own, gateway=own | {"api": "anthropic"})
    assert Asker(model=spec.format(url=server.url)).once() is True
    assert keys_sent(server) == []


@pytest.mark.parametrize("tail", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_a_url_may_be_a_host_a_base_or_the_full_path(provider, monkeypatch, tail):
    server = provider(PASS)
    monkeypatch.setenv("ANEK_MODEL_API_KEY", "its-own-key")
    asker = Asker(model=f"org/m@{server.url}{tail}?api_key=in-the-query")
    assert asker.once() is True
    assert server.requests[0].path == "/v1/chat/completions?api_key=in-the-query"
    assert server.requests[0].headers["Authorization"] == "Bearer its-own-key"
    assert "in-the-query" not in asker.model.name


def test_one_key_is_not_sent_to_two_urls(provider, monkeypatch):
    first, second = provider(PASS), provider(PASS)
    monkeypatch.setenv("ANEK_MODEL_API_KEY", "its-own-key")
    asker = Asker(judge_model=first.spec, voice_model=second.spec)
    asker.models.model("voice")
    assert "ANEK_MODEL_API_KEY is set" in str(asker.once())
    assert not first.requests


def test_options_and_headers_reach_the_server_and_the_name(provider, project, monkeypatch):
    server = provider(PASS)
    server.use_as_claude(monkeypatch)
    project.write(
        "anek.config.yaml",
        """\
        providers:
          anthropic:
            headers: {X-Team: qa}
            options: {effort: high, max_tokens: 77}
            models:
              claude-haiku-5-5:
                options: {effort: low, thinking: {type: disabled}}
        """,
    )
    asker = Asker("voice")
    assert asker.once() is True
    body = server.calls[0].body
    assert (body["output_config"]["effort"], body["max_tokens"]) == ("low", 77)
    assert body["thinking"] == {"type": "disabled"}
    assert server.requests[0].headers["X-Team"] == "qa"
    assert 'effort="low"' in asker.model.name


def test_bedrock_signs_its_requests(provider, project, monkeypatch):
    server = provider(PASS)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, str(project.write("empty", "")))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "AKIAMADEUP")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up-secret")
    configure(project, bedrock={"base_url": server.url})
    assert "providers.bedrock.region" in str(Asker(model="bedrock/m").once())

    configure(project, bedrock={"base_url": server.url, "region": "eu-west-1"})
    asker = Asker(model="bedrock/eu.anthropic.claude-haiku-5-5")
    assert asker.once() is True
    assert server.requests[0].path == "/model/eu.anthropic.claude-haiku-5-5/invoke"
    signature = server.requests[0].headers["Authorization"]
    assert signature.startswith("AWS4-HMAC-SHA256 Credential=AKIAMADEUP/")
    assert "/eu-west-1/bedrock/" in signature
    assert asker.spent[0].cost_usd > 0


def test_vertex_trades_a_service_account_for_a_token_once(provider, serve, project, monkeypatch):
    server = provider(PASS)
    tokens = serve(lambda _: {"access_token": "made-up-token", "expires_in": 3600})
    account = {
        "type": "service_account",
        "project_id": "acme",
        "client_email": "qa@acme.invalid",
        "token_uri": tokens.url,
        "private_key": trustme.CA(key_type=trustme.KeyType.RSA).private_key_pem.bytes().decode(),
    }
    file = project.write("account.json", json.dumps(account))
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(file))
    configure(project, vertex={"base_url": f"{server.url}/v1", "region": "us-east5"})
    assert Asker(model="vertex/claude-haiku-5-5").many(3) == [True] * 3
    place = "/v1/projects/acme/locations/us-east5/publishers/anthropic/models"
    assert server.requests[0].path == f"{place}/claude-haiku-5-5:rawPredict"
    assert server.requests[0].headers["Authorization"] == "Bearer made-up-token"
    assert len(tokens.requests) == 1


@pytest.mark.parametrize("cloud", ["bedrock", "vertex"])
def test_a_cloud_takes_a_ready_token(provider, project, cloud):
    server = provider(PASS)
    place = {"base_url": server.url, "region": "somewhere", "project": "acme"}
    configure(project, **{cloud: place | {"api_key": "made-up-token"}})
    assert Asker(model=f"{cloud}/claude-haiku-5-5").once() is True
    assert server.requests[0].headers["Authorization"] == "Bearer made-up-token"


def test_a_server_is_reached_over_tls_only_if_its_ca_is_trusted(
    provider, serve, project, monkeypatch
):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    server = serve(provider(PASS).handler, ssl_context=tls)
    assert "certificate" in str(Asker(model=f"m@{server.url}").once())
    monkeypatch.setenv("SSL_CERT_FILE", str(project.write("ca.pem", authority.cert_pem.bytes())))
    assert Asker(model=f"m@{server.url}").once() is True


@pytest.mark.parametrize(
    ("spec", "says"),
    [
        ("gpt-4o", "provider/model"),
        ("openai/", "provider/model"),
        ("http://localhost:8000/v1", "model@URL"),
        ("antropic/claude", 'Did you mean "anthropic"?'),
        ("m@ftp://user:hunter22@host", "not an http or https URL"),
        ("m@http://host:port", "not an http or https URL"),
    ],
)
def test_a_bad_spec_is_refused_on_its_line(project, spec, says):
    project.write("anek.config.yaml", f"repeat: 1\njudge_model: {spec}")
    with pytest.raises(Refused) as refusal:
        Asker()
    assert says in str(refusal.value)
    assert str(refusal.value).startswith("anek.config.yaml:2: judge_model")
    assert "hunter22" not in str(refusal.value)


@pytest.mark.parametrize(
    ("config", "spec", "says"),
    [
        ("", None, "ANTHROPIC_API_KEY"),
        ("", "groq/m", "GROQ_API_KEY"),
        ("", "azure/m", "AZURE_OPENAI_ENDPOINT"),
        ("", "bedrock/m", 'pip install "anthropic[bedrock]"'),
        ("anthropic_api_key: ${ANEK_TEST_UNSET}", None, "ANEK_TEST_UNSET is not set"),
        ("anthropic_api_key: ${ANEK_TEST_UNSET:-}", None, "has no key"),
        ("anthropic_api_key: sk…123", None, "HTTP cannot carry"),
        ("providers: {own: {base_url: '${ANEK_TEST_UNSET}'}}", "own/m", "ANEK_TEST_UNSET"),
        ("providers: {own: {base_url: 'localhost:1'}}", "own/m", "providers.own.base_url"),
        ("providers: {anthropic: {api_key: k, options: {top_p: 1}}}", None, '"top_p"'),
    ],
)
def test_what_a_model_lacks_is_known_up_front(project, monkeypatch, config, spec, says):
    monkeypatch.setattr(readiness, "find_spec", lambda _: None)
    project.write("anek.config.yaml", config)
    asker = Asker(model=spec)
    assert says in str(asker.models.unavailable(asker.model))


PROBE = """
import asyncio, sys
from tests.support.asking import Asker
asker = Asker(model=sys.argv[1])
assert asker.models.unavailable(asker.model) is None
assert not {"anthropic", "httpx", "genai_prices"} & sys.modules.keys()
asyncio.run(asker.models.prepare(asker.model))
assert ("anthropic" in sys.modules) == sys.argv[1].startswith("anthropic")
loaded = set(sys.modules)
assert asker.once() is True
assert sys.modules.keys() == loaded, sys.modules.keys() - loaded
"""


def test_slow_imports_happen_in_prepare_and_nowhere_else(on_either_api, monkeypatch, pytestconfig):
    server = on_either_api(PASS)
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    done = subprocess.run([sys.executable, "-c", PROBE, server.chosen], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_a_proxy_setting_that_cannot_be_used_is_named(project, monkeypatch, api):
    monkeypatch.setenv("HTTPS_PROXY", "gopher://127.0.0.1:9")
    configure(project, own={"base_url": "https://models.test", "api": api})
    error = Asker(model="own/m").once()
    assert (error.stops_run, "proxy" in str(error)) == (True, True)
