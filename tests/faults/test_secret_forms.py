"""A secret is hidden whole, in each form that it is echoed in, and business data is left alone."""

import html
import itertools
import json
import re
import string
from base64 import b64encode, urlsafe_b64encode
from dataclasses import dataclass
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from anek.records import ChoicePart, Message, Reply, TextPart, ThoughtPart
from anek.secrets import REDACTED, Secrets, names_a_secret
from tests.support.agent_peers import SSE, SocketServer, sse
from tests.support.agent_runs import configure
from tests.support.judges import judge_answer
from tests.support.model_server import ModelServer
from tests.support.servers import Response
from tests.support.voices import user_move

ASK = 'When the user says exactly "hi"'
FAILS = 'Then the response should contain "never"'
JUDGED = "Then the sentiment should be positive"
KEY = 'QUIET/7a+&<"e>_HUSH\\9z=='
ECHOES = {
    "as it is": str,
    "JSON": json.dumps,
    "JSON in JSON": lambda text: json.dumps(json.dumps(text)),
    "PHP's JSON": lambda text: json.dumps(text).replace("/", "\\/"),
    "every character escaped": lambda text: "".join(f"\\u{ord(c):04X}" for c in text),
    "repr": lambda text: repr(text.encode()),
    "HTML": html.escape,
    "HTML twice": lambda text: html.escape(html.escape(text)),
    "numbered entities": lambda text: "".join(f"&#x{ord(c):x};" for c in text),
    "Markdown": lambda text: re.sub(r"([_*+<>\\])", r"\\\1", text),
    "URL": quote,
    "URL twice": lambda text: quote(quote(text, safe="")),
    "form": quote_plus,
    "lower case": str.lower,
    "spaced out": " ".join,
    "wrapped": lambda text: f"{text[:9]}\n{text[9:]}",
    "hex": lambda text: text.encode().hex(),
    "base64": lambda text: b64encode(text.encode()).decode(),
    "base64 of a login": lambda text: b64encode(f"ana:{text}".encode()).decode(),
    "base64 for URLs": lambda text: urlsafe_b64encode(f"x:{text}:y".encode()).decode(),
}


def knowing(*values):
    secrets = Secrets()
    for value in values:
        secrets.add(value)
    return secrets


@pytest.fixture
def shown(project, serve, closing):
    """All that a run prints, saves and sends to its judge, when the agent answers so."""

    def run(answer, *flags, given=()):
        judge = closing(ModelServer(judge_answer))
        project.scenario(*given, ASK, JUDGED, FAILS)
        done = project.anek("run", "--agent", serve(answer).url, *judge.flags, *flags)
        assert done.code == 1, done.output
        return done.output + project.everything_saved() + judge.calls[0].prompt

    return run


@pytest.mark.parametrize(
    ("header", "echo", "hidden"),
    [
        ("X-Password: correct horse battery staple", "", "horse|battery|staple"),
        ("Authorization: Token token=tok_1234, user=ana", "You hold tok_1234", "tok_1234"),
        ('Authorization: Digest username="ana", response="6629fae49393a053"', "", "6629fae"),
        ("Authorization: Basic YW5hOm9wZW4gc2VzYW1l", "Wrong: open sesame", "sesame|YW5hOm9w"),
        ("Cookie: lang=en-US; sid=s%3Aquiet.hush", "Session s:quiet.hush", "quiet.hush"),
        ("X-Api-Key: sk-live-4f9a8b7c6d5e4f3a2b1c", "Bad key sk-live-4f9a8b7c6d...", "4f9a8b7c"),
    ],
)
def test_a_header_is_hidden_whole_and_where_a_part_is_echoed(shown, header, echo, hidden):
    name = header.partition(":")[0]
    everything = shown(lambda r: {"reply": f"{r.headers[name]} / {echo}"}, "--header", header)
    assert REDACTED in everything
    assert not re.search(hidden, everything)


def test_an_echo_in_any_form_is_hidden(shown, project):
    reply = " and ".join(echo(KEY) for echo in ECHOES.values())
    everything = shown(lambda _: {"reply": reply}, "--header", f"X-Api-Key: {KEY}")
    assert not re.search("quiet|hush", everything, re.IGNORECASE)
    saved = project.results["trials"][0]["turns"][0]["reply"].split(" and ")
    assert [len(echo.replace(REDACTED, "")) < 12 for echo in saved] == [True] * len(ECHOES)


@pytest.mark.parametrize("between", [[], [{"buttons": [{"title": "Go on"}]}]])
def test_pieces_in_separate_messages_are_hidden(shown, between):
    body = {"reply": [{"text": "It starts quiet"}, *between, {"text": "hush and ends so."}]}
    everything = shown(lambda _: body, "--header", "X-Api-Key: quiethush")
    assert not re.search("starts quiet|hush", everything)
    assert "and ends so" in everything


def test_pieces_in_events_that_are_not_the_reply_are_hidden(shown):
    pieces = ("QU", "IET", "HU", "SH")
    events = [sse({"reply": "ok", "debug": piece, "n": "1"}) for piece in pieces]
    given = ('Given the header "X-Api-Key" is "QUIETHUSH"',)
    everything = shown(lambda _: Response(iter(events), headers=SSE), given=given)
    assert "IET" not in everything


def test_a_number_in_a_secret_field_is_hidden(shown):
    given = ['Given the field "card_pin" is 739154']
    assert "739154" not in shown(lambda r: {"reply": "ok", "got": r.json}, given=given)


def test_secrets_of_any_type_in_the_config_are_hidden(project, serve):
    body = {"message": "{{message}}", "password": "a://quiet", "pin": 739154, "token_ttl": 86400}
    url = serve(lambda request: {"reply": json.dumps(request.json)}).url
    configure(project, {"type": "http", "url": url, "body": body})
    project.scenario(ASK, FAILS)
    output = project.anek("run").output
    assert "86400" in output
    assert not re.search("quiet|739154", output + project.everything_saved())


OPAQUE = "Zx81kQ93mTq7Lw"


@pytest.mark.parametrize(
    "step",
    [
        f'header "X-Gateway" is "{OPAQUE}"',
        f'header "X-Context" is "user=ana; token={OPAQUE}"',
        f"""header "X-Context" is '{{"token": "{OPAQUE}"}}'""",
        f'field "upstream" is "sk-proj-{OPAQUE}abcdefgh"',
        f'field "user" is "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhbmEifQ.{OPAQUE}"',
        f'field "db" is "postgres://ana:{OPAQUE}@db.example/shop"',
        f'field "notify" is "https://chat.example/hooks/{OPAQUE}"',
        f'field "authorization" is "Bearer {OPAQUE}"',
        f'field "x" is "${{NO_SUCH_KEY:-{OPAQUE}}}"',
        'field "x" is "${GATEWAY}"',
    ],
)
def test_a_secret_is_known_by_its_look_or_inside_another_value(shown, monkeypatch, step):
    monkeypatch.setenv("GATEWAY", OPAQUE)
    assert OPAQUE not in shown(lambda _: {"reply": f"Got {OPAQUE}"}, given=[f"Given the {step}"])


def test_ids_and_prose_are_not_taken_for_secrets(shown):
    given = [f'Given the header "X-Customer-Id" is "{OPAQUE}"']
    given += [
        'And the field "note" is "The key: patience"',
        'And the field "auth_level" is "admin"',
    ]
    reply = f"{OPAQUE} has patience, and is an admin"
    assert shown(lambda _: {"reply": reply}, given=given).count(reply) > 2


@pytest.mark.parametrize(
    ("secret", "echo"),
    [("correct horse battery staple", "correct horse battery st"), ("секретное", "СЕКРЕТНОЕ")],
)
def test_a_password_of_words_is_hidden_cut_short_or_in_capitals(shown, secret, echo):
    given = [f'Given the field "password" is "{secret}"']
    assert echo not in shown(lambda _: {"reply": f"Got {echo}..."}, given=given)


def test_business_data_is_left_alone(shown):
    given = ['Given the field "promo_code" is "SAVE20"', 'And the header "X-Plan" is "Basic plan"']
    reply = "SAVE20 applied to your Basic plan, in dark mode"
    everything = shown(lambda _: {"reply": reply}, "--header", "Cookie: theme=dark", given=given)
    assert everything.count(reply) > 2
    assert f"{REDACTED} applied" not in everything


@pytest.mark.parametrize(
    "name",
    [
        "promo_code",
        "zipCode",
        "country-code",
        "keyword",
        "boarding_pass",
        "author",
        "Idempotency-Key",
        "issue_key",
        "max_tokens",
        "token_type",
        "auth_method",
        "secretary",
        "X-Auth-User",
        "cookie_consent",
        "api_key_path",
    ],
)
def test_a_name_that_only_looks_secret(name):
    assert not names_a_secret(name)


@pytest.mark.parametrize(
    "name",
    [
        "apiKey",
        "APIKEY",
        "X-Functions-Key",
        "accessToken",
        "client_secret",
        "user.password",
        "DB_PASS",
        "GITHUB_PAT",
        "sig",
        "Proxy-Authorization",
        "oauth",
        "Set-Cookie",
        "auth_code",
        "access_code",
        "card_pin",
        "TOKEN_USER",
    ],
)
def test_a_name_that_holds_a_secret(name):
    assert names_a_secret(name)


def test_a_bare_code_is_a_secret_only_when_long():
    secrets = Secrets()
    secrets.add_url("https://shop.test/?code=SAVE20")
    secrets.add_url("https://shop.test/?code=Zm9vYmFyQUIET7aHUSH==")
    assert secrets.scrub("SAVE20 Zm9vYmFyQUIET7aHUSH==") == f"SAVE20 {REDACTED}"


def test_the_public_stretches_of_a_url_or_a_login_stay():
    secrets = knowing("http://127.0.0.1:8080/oauth/token", "qa1@shop2.example.com:hunter22")
    said = "Mail qa1@shop2.example.com, or see http://127.0.0.1:8080/chat"
    assert secrets.scrub(said) == said


def test_a_short_secret_is_hidden_only_as_a_word_and_also_as_a_number():
    secrets = knowing("4821", "p&ss")
    assert secrets.scrub("A-148219, p&amp;ss, pin 4821.") == "A-148219, [redacted], pin [redacted]."
    assert secrets.scrub({"pin": 4821, "total": 148219}) == {"pin": REDACTED, "total": 148219}


def test_a_slotted_dataclass_is_scrubbed_and_a_clean_one_is_not_copied():
    @dataclass(frozen=True, slots=True)
    class Note:
        lines: tuple

    secrets, clean = knowing(KEY), Note(("hello",))
    assert secrets.scrub(Note((f"key {KEY}",))) == Note((f"key {REDACTED}",))
    assert secrets.scrub(clean) is clean


TOKENS = st.text(string.ascii_letters + string.digits + string.punctuation, max_size=30).map(
    lambda middle: f"QZ7J{middle}XV9K"
)


@example("QZ7J\\<XV9K", "HTML")
@given(TOKENS, st.sampled_from(sorted(ECHOES)))
def test_any_token_is_hidden_in_any_form_and_its_neighbours_stay(token, form):
    echo = ECHOES[form](token)
    clean = knowing(token).scrub(f"Before: {echo} (after)")
    assert re.fullmatch(r"Before: .{0,7}\[redacted\].{0,7} \(after\)", clean, re.S)


@given(TOKENS, st.data())
def test_any_token_is_hidden_however_it_is_split_among_parts(token, data):
    cuts = [0, *sorted(data.draw(st.sets(st.integers(1, len(token) - 1), max_size=5))), len(token)]
    messages = []
    for start, end in itertools.pairwise(cuts):
        between = data.draw(st.sampled_from([[], [ThoughtPart(text="hm")], [ChoicePart(text="A")]]))
        messages.append(Message(parts=[TextPart(text=token[start:end]), *between]))
    clean = knowing(token).scrub(Reply(messages=messages))
    assert set(clean.text.split("\n")) == {REDACTED}


def test_a_login_cookie_that_the_server_sets_is_hidden_and_other_cookies_are_not(shown):
    def answer(cookie):
        body = {"reply": f"You have {cookie}", "debug": {"cookie": cookie}}
        return lambda _: Response(body, headers={"Set-Cookie": f"{cookie}; Path=/; HttpOnly"})

    for cookie in ("cart_id=ORD-2027-000193", "session_state=collecting_address"):
        assert REDACTED not in shown(answer(cookie))
    for cookie in ("connect.sid=s%3Aq7hush2Lx.9fKe", "sessionid=k2hush9x0c4mz81b"):
        assert "hush" not in shown(answer(cookie))


def test_fields_that_only_sound_like_credentials_are_left_alone(shown):
    fields = {
        "tracking_code": "9400111899223197428490",
        "auth_provider": "google",
        "token_name": "Ethereum",
        "key_points": "delivery times",
    }
    given = [f'Given the field "{name}" is "{value}"' for name, value in fields.items()]
    assert REDACTED not in shown(lambda _: {"reply": " ".join(fields.values())}, given=given)


def test_the_end_of_a_cookie_is_hidden_however_many_came_before():
    secrets, cookie = Secrets(), "Zq81" * 1000
    for _ in range(2000):
        secrets.add_cookies([f"session={cookie}"])
    late = f"{'e7' * 500}.9fKe2hush41LxQ"
    secrets.add_cookies([f"session={late}; Path=/"])
    assert "hush" not in secrets.scrub(f"Cookie: {late}")


def test_a_key_that_names_a_thing_is_left_alone(shown):
    def echoed(**fields):
        given = [f'Given the field "{name}" is "{value}"' for name, value in fields.items()]
        return shown(lambda _: {"reply": " ".join(fields.values())}, given=given)

    assert REDACTED not in echoed(project_key="SHOP", tenant_key="acme-eu", signature_dish="Paella")
    assert "hush" not in echoed(api_key="hush-now", tenant_key="Zx81hushQ93", pay_key="sk_hush")


def test_a_cookie_from_a_sockets_handshake_is_hidden(project, closing):
    def handshake(connection, request, response):
        response.headers["Set-Cookie"] = "sid=k2hush9x0c4mz81b; HttpOnly"

    def echo(connection):
        for _ in connection:
            connection.send('{"reply": "You are k2hush9x0c4mz81b"}')

    server = closing(SocketServer(echo, process_response=handshake))
    configure(project, {"type": "websocket", "url": server.url, "quiet": "10ms"})
    project.scenario(ASK, FAILS)
    everything = project.anek("run").output + project.everything_saved()
    assert f"You are {REDACTED}" in everything
    assert "hush" not in everything


@pytest.mark.parametrize(
    "knows",
    [
        ["Given the user knows:", "| order | A-1093 |", "| password | quiet hush 7 |"],
        ["Given the user knows \"the order is A-1093, and my password is 'quiet hush 7'\""],
    ],
)
def test_a_password_that_the_user_knows_reaches_only_the_agent(project, bot, closing, knows):
    model = closing(ModelServer(lambda _: user_move("A-1093, and it is {{secret_1}}", "done")))
    agent = bot(lambda line: f"What else? I heard {line}")
    project.scenario(*knows, 'When the user tries to "log in" within 1 turn', FAILS)
    done = project.anek("run", "--agent", agent.chat, *model.flags)
    assert agent.heard == ["A-1093, and it is quiet hush 7"]
    everything = done.output + project.everything_saved() + "".join(c.prompt for c in model.calls)
    assert "hush" not in everything
    assert "A-1093" in everything


@pytest.mark.parametrize(
    "fact",
    [
        *("my password is expired", "password: forgotten", "PIN: not set"),
        *("my password was stolen.", "my token is valid", "PIN: can't remember"),
    ],
)
def test_what_is_said_about_a_password_is_left_alone(shown, fact):
    given = [f'Given the user knows "{fact}"']
    assert REDACTED not in shown(lambda _: {"reply": fact}, given=given)
