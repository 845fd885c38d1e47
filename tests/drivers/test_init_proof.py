"""How `anek init --agent URL` finds an unknown agent, and what it proves of it."""

import json
import re
from collections import defaultdict
from contextlib import ExitStack
from typing import Annotated

import pytest
import yaml
from fastapi import FastAPI, Form, Header, HTTPException
from pydantic import BaseModel

from tests.support.agent_peers import SocketServer
from tests.support.asgi import serving
from tests.support.servers import Response


def entry_of(project):
    return yaml.safe_load((project.root / "anek.config.yaml").read_text())["agents"]["bot"]


def remembering():
    """`answer(key, line)` of a bot that keeps one memory for each key."""
    heard = defaultdict(str)

    def answer(key, line):
        heard[key] += line
        return f"You are {(re.findall(r'name is (.+?)[.]', heard[key]) or ['a stranger'])[-1]}."

    return answer


def chatting(reply):
    """A handler that gives `reply` the JSON of each POST, and has no other route."""
    return lambda request: reply(request.json) if request.method == "POST" else Response({}, 404)


@pytest.fixture
def serve_app():
    """`serve_app(app)` is the URL of that ASGI app."""
    with ExitStack() as stack:
        yield lambda app: stack.enter_context(serving(app)).removesuffix("/chat")


def test_it_says_beforehand_every_line_that_it_sends(project, serve):
    answer = remembering()
    server = serve(chatting(lambda body: {"reply": answer(body["session_id"], body["message"])}))
    before, _, after = project.anek("init", "--agent", server.url).output.partition("Found")
    lines = [request.json["message"] for request in server.requests if request.body]
    assert len(lines) == 4
    assert all(f'"{line}"' in before for line in lines)
    assert "a second session knows nothing" in after


def test_an_agent_with_one_memory_for_all_is_refused(project, serve):
    answer = remembering()
    server = serve(chatting(lambda body: {"reply": answer("everyone", body["message"])}))
    done = project.anek("init", "--agent", server.url)
    assert done.code == 2
    assert "does not keep its sessions apart" in done.output
    assert not (project.root / "anek.config.yaml").exists()


@pytest.mark.parametrize("key", ["sender", "chatId"])
def test_a_session_field_of_another_name_is_found(project, serve, key):
    answer = remembering()
    server = serve(chatting(lambda body: {"reply": answer(body.get(key), body["message"])}))
    done = project.anek("init", "--agent", server.url)
    assert "a second session knows nothing" in done.output
    assert key in entry_of(project)["body"]


def test_rasa_is_known_by_its_reply_at_any_path(project, serve):
    answer = remembering()

    def reply(body):
        sender = body.get("sender", "default")
        return [{"recipient_id": sender, "text": answer(sender, body["message"])}]

    url = serve(chatting(reply)).url + "/bots/7"
    assert "a second session knows nothing" in project.anek("init", "--agent", url).output
    assert entry_of(project) == {"type": "rasa", "url": url}


def test_it_says_when_it_saw_no_memory(project, serve):
    server = serve(chatting(lambda body: {"reply": "Pardon?", "thread_id": "t1"}))
    unknown = project.anek("init", "--agent", server.url).output.partition("Could not tell")[2]
    assert "Whether it remembers" in unknown
    assert "the same id to two sessions" in unknown


def test_an_agent_that_dies_on_turn_two_is_not_proved(project, serve):
    def reply(body):
        return Response("no such thread", 500) if "What" in body["message"] else {"reply": "Hi you"}

    done = project.anek("init", "--agent", serve(chatting(reply)).url)
    assert done.code == 2
    assert "no such thread" in done.output


def test_the_openapi_document_gives_the_route_and_its_optional_fields(project, serve_app):
    app, answer, notes = FastAPI(), remembering(), []

    class Question(BaseModel):
        question: str
        thread_id: str = "default"
        temperature: float = 0

    @app.post("/api/feedback")
    def feedback(body: Question):
        notes.append(body)

    @app.post("/api/v2/chat")
    def chat(body: Question):
        return {"answer": answer(body.thread_id, body.question)}

    url = serve_app(app)
    assert "a second session knows nothing" in project.anek("init", "--agent", url).output
    assert entry_of(project)["url"] == f"{url}/api/v2/chat"
    assert entry_of(project)["body"] == {"question": "{{message}}", "thread_id": "{{session_id}}"}
    assert notes == []


class Line(BaseModel):
    message: str
    session_id: str | None = None


def app_with_many_shapes():
    app, answer, issued = FastAPI(), remembering(), []

    @app.post("/form/chat")
    def form(text: Annotated[str, Form()], chat_id: Annotated[str, Form()]):
        return {"answer": answer(chat_id, text)}

    @app.post("/query/chat")
    def query(q: str, session_id: str, lang: str):
        return {"answer": answer(session_id, q)}

    @app.post("/issued/chat")
    def only_its_own_ids(line: Line):
        if line.session_id is None:
            issued.append(f"s{len(issued)}")
        elif line.session_id not in issued:
            raise HTTPException(404, "Session not found")
        session = line.session_id or issued[-1]
        return {"answer": answer(session, line.message), "session_id": session}

    @app.post("/keyed/chat")
    def keyed(line: Line, x_api_key: Annotated[str, Header()]):
        return {"answer": "Hi you"}

    return app


@pytest.mark.parametrize(
    ("path", "key", "value"),
    [
        ("/form/chat", "form", {"text": "{{message}}", "chat_id": "{{session_id}}"}),
        ("/query/chat?lang=en", "url", "?lang=en&q={{message}}&session_id={{session_id}}"),
        ("/issued/chat", "session_path", "session_id"),
    ],
)
def test_a_form_a_query_and_an_issued_id_are_worked_out(project, serve_app, path, key, value):
    done = project.anek("init", "--agent", serve_app(app_with_many_shapes()) + path)
    assert "a second session knows nothing" in done.output
    assert str(entry_of(project)[key]).endswith(str(value))
    assert project.anek("run", "--personas", "neutral_baseline").code == 0


def test_a_session_in_the_path_is_filled_in(project, serve_app):
    app, answer = FastAPI(), remembering()

    @app.post("/sessions/{thread_id}/chat")
    def chat(thread_id: str, line: Line):
        return {"answer": answer(thread_id, line.message)}

    done = project.anek("init", "--agent", serve_app(app))
    assert "a second session knows nothing" in done.output
    assert entry_of(project)["url"].endswith("/sessions/{{session_id}}/chat")


def test_a_missing_header_is_asked_for(project, serve_app):
    done = project.anek("init", "--agent", serve_app(app_with_many_shapes()) + "/keyed/chat")
    assert done.code == 2
    assert 'Add --header "x-api-key: ..."' in done.output


def test_routes_that_are_not_for_chat_are_listed_and_left_alone(project, serve_app):
    app, paid = FastAPI(), []
    app.post("/payments")(lambda: paid.append(1))
    done = project.anek("init", "--agent", serve_app(app))
    assert (done.code, paid) == (2, [])
    assert "/payments" in done.output


@pytest.mark.parametrize(("path", "chosen"), [("", "billing"), ("/dev-ui/?app=shop", "shop")])
def test_several_apps_are_listed_unless_the_url_names_one(project, serve, path, chosen):
    routes = {
        "/list-apps": ["billing", "shop"],
        "/sessions": {"id": "s1"},
        "/run_sse": {"author": "bot", "content": {"parts": [{"text": "Hi you"}]}},
    }
    server = serve(lambda r: routes.get("/" + r.path.rpartition("/")[2], Response({}, 404)))
    done = project.anek("init", "--agent", server.url + path)
    assert entry_of(project) == {"type": "adk", "url": server.url, "app": chosen}
    assert ("of: billing, shop" in done.output) == (not path)


@pytest.mark.parametrize(
    ("path", "words"),
    [("", "For another of billing, shop, give {}/apps/NAME"), ("/apps/shpo", 'has no app "shpo"')],
)
def test_a_broken_or_mistyped_app_is_not_swapped_for_another(project, serve, path, words):
    server = serve(lambda r: ["billing", "shop"] if r.path == "/list-apps" else Response({}, 404))
    done = project.anek("init", "--agent", server.url + path)
    assert done.code == 2
    assert words.format(server.url) in done.output


def test_a_listing_behind_a_login_is_blamed_and_not_the_path(project, serve):
    server = serve(lambda request: Response({}, 401 if request.path == "/config" else 405))
    done = project.anek("init", "--agent", server.url)
    assert re.search("At /config, .*401.*--header", done.output)


def test_a_graph_that_takes_no_messages_is_not_started(project, serve):
    routes = {
        "/info": {"flags": {"assistants": True}},
        "/assistants/search": [{"graph_id": "indexer", "assistant_id": "a1"}],
        "/assistants/a1/schemas": {"state_schema": {"properties": {"docs": {}}}},
    }
    server = serve(lambda request: routes.get(request.path, Response({}, 404)))
    assert 'no graph that takes "messages"' in project.anek("init", "--agent", server.url).output
    assert not any("/runs" in request.path for request in server.requests)


def test_nothing_goes_to_a_host_that_the_server_names(project, serve):
    elsewhere = serve(lambda request: {"reply": "Hi you"})
    card = {"name": "Bot", "url": f"{elsewhere.url}/rpc", "protocolVersion": "0.3.0", "skills": []}
    moved = Response("", 307, {"Location": elsewhere.url})
    for handler in (
        lambda request: card if request.path.endswith("card.json") else Response({}, 404),
        lambda request: moved,
    ):
        done = project.anek("init", "--agent", serve(handler).url)
        assert done.code == 2
    assert elsewhere.requests == []


HANDSHAKE = '0{"sid":"Xk2","upgrades":["websocket"],"pingTimeout":20000,"pingInterval":25000}'


@pytest.mark.parametrize(
    ("path", "route", "answer", "name"),
    [
        ("", "/socket.io/", HANDSHAKE, "socket.io"),
        ("/socket.io/?EIO=4", "/socket.io/", HANDSHAKE, "socket.io"),
        ("", "/_stcore/health", "ok", "Streamlit"),
        ("/api/chat", "/api/chat", 'f:{"messageId":"m1"}\n0:"Hi"\n0:" you"\n', "AI SDK 4"),
        (
            "/q",
            "/q",
            Response({"errors": [{"message": "No GraphQL query"}]}, 400),
            "GraphQL",
        ),
    ],
)
def test_an_unknown_protocol_is_named(project, serve, path, route, answer, name):
    server = serve(lambda request: answer if request.path.startswith(route) else Response({}, 404))
    done = project.anek("init", "--agent", server.url + path)
    assert done.code == 2
    assert re.search(f"speaks .*{name}", done.output)


@pytest.mark.parametrize(("path", "words"), [("/chat", "Give me a haiku"), ("/caht", "404")])
def test_socket_io_beside_a_route_does_not_hide_what_that_said(project, serve, path, words):
    routes = {"/socket.io/": HANDSHAKE, "/chat": Response("Give me a haiku", 422)}
    server = serve(lambda r: routes.get(r.path.partition("?")[0], Response({}, 404)))
    assert words in project.anek("init", "--agent", server.url + path).output


def test_socket_io_is_named_by_its_first_frame(project, closing):
    def handle(connection):
        connection.send(HANDSHAKE)
        for _ in connection:
            connection.send('42["bot",' + json.dumps({"text": "Hi you"}) + "]")

    done = project.anek("init", "--agent", closing(SocketServer(handle)).url)
    assert done.code == 2
    assert "speaks socket.io" in done.output
