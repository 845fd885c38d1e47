import json

import pytest
import yaml

from tests.support.agent_peers import SSE, SocketServer, sse
from tests.support.model_server import ModelServer
from tests.support.servers import Response


def files_in(project):
    return {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}


def written_agent(project):
    return yaml.safe_load((project.root / "anek.config.yaml").read_text())["agents"]["bot"]


def init_and_run(project, url, *flags):
    """The replies of a bare run that follows."""
    done = project.anek("init", "--agent", url, *flags)
    assert done.code == 0, done.output
    run = project.anek("run")
    assert run.code == 0, done.output + run.output
    return {trial["turns"][0]["reply"] for trial in project.results["trials"]}


def missing(*paths):
    return Response(
        {"detail": [{"type": "missing", "loc": ["body", *p.split(".")]} for p in paths]}, 422
    )


def test_init_then_run_works_with_no_key_and_no_server(project):
    done = project.anek("init")
    assert "anek-results/ to .gitignore" in done.output
    run = project.anek("run")
    assert run.code == 0, run.output
    assert project.results["summary"]["passed"] == 5


def test_with_a_key_it_is_not_offline(project, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-0123456789")
    project.anek("init")
    text = (project.root / "anek.config.yaml").read_text()
    assert "offline" not in yaml.safe_load(text)
    assert "sk-ant" not in text


def test_it_never_overwrites(project, bot):
    project.anek("init")
    for path in files_in(project):
        path.write_bytes(path.read_bytes() + b"# mine\n")
    before = files_in(project)
    url = bot(lambda message: "Hi there").chat
    assert project.anek("init").code == 0
    assert f"url: {url}" in project.anek("init", "--agent", url).output
    assert files_in(project) == before


def test_an_address_with_no_scheme_gets_one_offered(project):
    done = project.anek("init", "--agent", "localhost:8000")
    assert (done.code, files_in(project)) == (2, {})
    assert 'Did you mean "http://localhost:8000"?' in done.output


def test_a_file_in_the_way_is_named(project):
    project.write("features", "not a folder")
    done = project.anek("init")
    assert done.code == 2
    assert "features/first.feature: cannot be written" in done.output


def test_plain_json_with_an_issued_session_tools_and_sources(project, serve):
    answer = {"status": "ok", "message": "Hello", "conversation_id": "c7", "tool_calls": []}
    server = serve(lambda request: answer | {"data": {"answer": "Hi there", "sources": []}})
    assert init_and_run(project, server.url) == {"Hi there"}
    assert written_agent(project) == {
        "type": "http",
        "url": server.url,
        "body": {"message": "{{message}}", "conversation_id": "{{session_id}}"},
        "response_path": "data.answer",
        "session_path": "conversation_id",
        "tool_calls_path": "tool_calls",
        "context_path": "data.sources",
    }


@pytest.mark.parametrize(
    ("refusal", "key"),
    [
        (missing("input.question", "thread_id"), "input"),
        (Response({"error": "query is required"}, 400), "query"),
        (Response({"error": "Missing 'prompt'"}, 200), "prompt"),
        (Response("Bad Request", 400), "messages"),
    ],
)
def test_a_refusal_tells_it_the_request(project, serve, refusal, key):
    server = serve(lambda r: {"text": "Hi there"} if f'"{key}"'.encode() in r.body else refusal)
    assert init_and_run(project, server.url) == {"Hi there"}


@pytest.mark.parametrize(
    ("content_type", "events"),
    [
        (
            SSE,
            [
                sse({"text": "Hi"}, "token"),
                sse({"text": " there"}, "token"),
                sse({"text": "Hi there"}, "done"),
            ],
        ),
        (SSE, [sse("Hi"), sse(" there"), sse("[DONE]")]),
        (SSE, [sse({"choices": [{"delta": {"content": "Hi there"}}]}), sse("[DONE]")]),
        ({"Content-Type": "application/x-ndjson"}, [b'{"response": "Hi there"}\n{"done": true}\n']),
    ],
)
def test_streams(project, serve, content_type, events):
    server = serve(lambda request: Response(iter(events), headers=content_type))
    assert init_and_run(project, server.url) == {"Hi there"}


@pytest.mark.parametrize("suffix", ["", "/v1", "/v1/chat/completions"])
def test_chat_completions(project, closing, serve, suffix):
    model = closing(ModelServer(lambda call: "Hi there"))
    server = serve(
        lambda r: {"data": [{"id": "m"}]} if r.path == "/v1/models" else model.handler(r)
    )
    assert init_and_run(project, server.url + suffix) == {"Hi there"}
    assert written_agent(project) == {"type": "openai", "url": server.url + suffix, "model": "m"}


def test_a_bot_that_just_says_hello_back(project, bot):
    assert init_and_run(project, bot(lambda message: "Hello").chat) == {"Hello"}


def test_a_socket(project, closing):
    def handle(connection):
        for _ in connection:
            connection.send(json.dumps({"type": "chunk", "content": "Hi there"}))
            connection.send(json.dumps({"type": "end"}))

    assert init_and_run(project, closing(SocketServer(handle)).url) == {"Hi there"}


def test_no_secret_is_written_or_shown(project, serve, monkeypatch):
    server = serve(lambda request: {"reply": f"You sent {request.headers} to {request.path}"})
    monkeypatch.setenv("MY_TOKEN", "tok-from-env")
    secrets = {"AGENT_API_KEY": "k-9876", "AGENT_ACME_SECRET": "9f3c9f3c9f3c9f3c9f3c"}
    headers = [
        "Authorization: Bearer tok-from-env",
        "X-Acme: 9f3c9f3c9f3c9f3c9f3c",
        "X-Tenant: acme",
    ]
    done = project.anek(
        "init",
        "--agent",
        f"{server.url}/tok-from-env/chat?api_key=k-9876",
        *(f"--header={h}" for h in headers),
    )
    seen = done.output + "".join(text.decode() for text in files_in(project).values())
    assert [secret for secret in (*secrets.values(), "tok-from-env") if secret in seen] == []
    assert project.anek("run").code == 2
    for name, value in secrets.items():
        assert f"export {name}=" in done.output
        monkeypatch.setenv(name, value)
    assert project.anek("run").code == 0
    probed, *_, last = server.requests
    assert last.path == probed.path
    assert all(header in str(last.headers) for header in headers)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ({"ok": True}, "set response_path"),
        (missing("query", "tenant"), "tenant: FILL_IN"),
        (Response("Give me a haiku", 422), "Give me a haiku"),
        (Response({"error": "The model is down"}, 503), "The model is down"),
        (Response("<html>Welcome</html>"), "a web page"),
        (Response({}, 401), "--header"),
        (Response({}, 404), "Check the path"),
    ],
)
def test_with_no_chat_it_writes_nothing_and_shows_why(project, serve, answer, words):
    done = project.anek("init", "--agent", serve(lambda request: answer).url)
    assert done.code == 2
    assert words in done.output
    assert "anek run" not in done.output
    assert files_in(project) == {}
