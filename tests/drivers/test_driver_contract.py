"""What goes wrong with agents in the field, held for every driver that it applies to."""

import time

import pytest

from tests.support.agent_peers import (
    A2A,
    CUT,
    ERROR,
    A2AStream,
    Hosted,
    Http,
    HttpNdjson,
    HttpSse,
    OpenAI,
    OpenAIStream,
    Python,
    WebSocket,
)
from tests.support.agent_runs import (
    configure,
    converse,
    fault_of,
    replies_of,
    says,
    trial_of,
    turns_of,
    untimed_ms,
)
from tests.support.servers import HangUp, Response

STREAMING = [HttpSse, HttpNdjson, OpenAIStream, A2AStream, WebSocket, Python]
REMOTE = [Http, OpenAI, A2A, WebSocket]
OWN_CODE = [*REMOTE, Python]
ALL = [Http, OpenAI, A2A, Hosted, *STREAMING]


def each(kinds):
    return pytest.mark.parametrize("kind", kinds, ids=lambda kind: kind.__name__)


@pytest.fixture
def start(project, closing, kind):
    project.write("agent.py", Python.SOURCE)
    return lambda behave: closing(kind(behave))


def refusing(start, kind, refusals, then):
    """A peer that gives these responses first. A socket can give them only to a handshake."""
    if kind is not WebSocket:
        return start(lambda lines: refusals.pop(0) if refusals else then(lines))
    peer = start(then)
    peer.refusals = refusals
    return peer


@each(ALL)
def test_each_trial_has_its_own_session_and_keeps_it(project, start):
    heard = []
    configure(project, start(lambda lines: heard.append(lines) or "ok").config)
    project.write(
        "features/two.feature",
        """
        Feature: Sessions
          @personas:neutral_baseline,gen_z_user
          Scenario Outline: Two turns
            When the user says exactly "<first>"
            And the user says exactly "and then"
            Then the response should contain "ok"
            Examples:
              | first |
              | a     |
              | b     |
        """,
    )
    assert project.anek("run", "--concurrency", 2).code == 0
    assert sorted(heard) == sorted([["a"], ["a", "and then"], ["b"], ["b", "and then"]] * 2)


@each([Http, HttpSse, A2A, A2AStream])
def test_an_issued_id_is_sent_back_in_its_own_scenario_only(project, start):
    peer = start(lambda lines: "ok")
    converse(project, peer.config, *says("one", "two"), flags=["--repeat", 2, "--concurrency", 1])
    posts = [request.body for request in peer.requests if request.method == "POST"]
    assert [b'"c7"' in body for body in posts] == [False, True, False, False]


@each(ALL)
def test_a_line_arrives_unchanged(project, start):
    lines = ['it\'s "A&B" C:\\tmp {{x}} {{session_id}} ${HOME}', "and 🙂"]
    heard = []
    peer = start(lambda said: heard.extend(said) or "ok")
    done = converse(project, peer.config, "When the user says exactly:", '"""', *lines, '"""')
    assert done.code == 0, done.output
    assert heard == ["\n".join(lines)]


@each([Http, OpenAI, A2A, Python])
def test_a_reply_that_cannot_be_encoded_is_still_saved(project, start, kind):
    text = "half \ud83d a pair"
    peer = start(lambda lines: Response({"text": text}) if kind is Python else text)
    assert converse(project, peer.config).code == 0
    assert replies_of(project) == ["half \ufffd a pair"]


@each(REMOTE)
def test_an_error_status_is_not_an_answer(project, start, kind):
    peer = refusing(start, kind, [Response({"reply": "oops"}, 500)], lambda lines: "ok")
    assert converse(project, peer.config).code == 1
    assert "500 Internal Server Error" in fault_of(project)


@each([Hosted])
def test_a_provider_outage_under_a_hosted_agent_does_not_pass(project, start):
    peer = start(lambda lines: Response({"reply": "oops"}, 500, {"Retry-After": 0}))
    assert converse(project, peer.config).code in (1, 3)
    assert "500" in fault_of(project)


@each([Python])
def test_a_crash_is_not_an_answer(project, start):
    assert converse(project, start(lambda lines: 1 / 0).config).code == 1
    assert "ZeroDivisionError" in fault_of(project)


@each(ALL)
@pytest.mark.parametrize("text", [None, " "])
def test_a_null_or_blank_reply_fails(project, start, text):
    assert converse(project, start(lambda lines: text).config).code == 1
    assert not turns_of(project)[0]["complete"]


@each(OWN_CODE)
def test_a_missing_reply_shows_the_keys_that_came(project, start):
    assert converse(project, start(lambda lines: Response({"odd_key": 1})).config).code == 1
    assert "no reply" in fault_of(project)
    assert "odd_key" in fault_of(project)


@each(REMOTE)
def test_html_in_place_of_json_is_shown(project, start):
    page = Response("<html>Sign in</html>", headers={"Content-Type": "text/html"})
    assert converse(project, start(lambda lines: page).config).code == 1
    assert "<html>Sign in" in fault_of(project)


@each(STREAMING)
def test_a_stream_cut_at_every_byte_gives_the_exact_text(project, start):
    pieces = ["Hi 🙂", " ", "a\u2028b\x85c", "\n", "ñ"]
    assert converse(project, start(lambda lines: iter(pieces)).config).code == 0
    [turn] = turns_of(project)
    assert turn["reply"] == "".join(pieces)
    assert 0 < turn["first_token_ms"] <= turn["latency_ms"] + 0.1


@each(STREAMING)
@pytest.mark.parametrize("ending", [ERROR, CUT], ids=["error", "cut"])
def test_a_broken_stream_fails_and_keeps_its_text(project, start, ending):
    assert converse(project, start(lambda lines: iter(["So far", ending])).config).code == 1
    assert replies_of(project) == ["So far"]


@each([OpenAIStream, A2AStream])
def test_a_stream_that_ends_before_its_protocol_does_fails(project, start):
    peer = start(lambda lines: "So far")
    peer.end = lambda session: {}
    assert converse(project, peer.config).code == 1
    assert replies_of(project) == ["So far"]


@each(ALL)
def test_one_deadline_stops_a_slow_drip(project, start):
    def drip(lines):
        for _ in range(200):
            yield "."
            time.sleep(0.05)

    assert (
        converse(project, start(drip).config, flags=["--timeout", 0.3, "--concurrency", 1]).code
        == 1
    )
    assert trial_of(project)["fault"]["timed_out"]


@each([*REMOTE, Hosted])
def test_a_429_is_retried_and_its_wait_is_not_latency(project, start, kind):
    peer = refusing(start, kind, [Response({}, 429, {"Retry-After": 1})], lambda lines: "ok")
    done = converse(project, peer.config, *says("hi", "and?"))
    assert done.code == 0, done.output
    assert turns_of(project)[0]["waited_ms"] >= 1000
    assert untimed_ms(project) >= 1000


@each(REMOTE)
@pytest.mark.parametrize(("wait", "left"), [(0, 4), (86400, 9)])
def test_retries_are_bounded(project, start, kind, wait, left):
    refusals = [Response({}, 429, {"Retry-After": wait})] * 10
    assert converse(project, refusing(start, kind, refusals, lambda lines: "ok").config).code == 1
    assert "429" in fault_of(project)
    assert len(refusals) == left


@each(REMOTE)
def test_a_dropped_line_fails_and_is_not_sent_again(project, start):
    heard = []

    def hang_up(lines):
        heard.append(lines)
        raise HangUp

    assert converse(project, start(hang_up).config).code == 1
    assert heard == [["hi"]]
    assert "not sent again" in fault_of(project)


@each(OWN_CODE)
def test_a_reply_past_the_size_limit_fails(project, start):
    assert converse(project, start(lambda lines: "x" * 11 * 2**20).config).code == 1
    assert "limit of 10 MB" in fault_of(project)


@each(REMOTE)
@pytest.mark.parametrize("depth", [150, 100_000])
def test_a_reply_past_the_nesting_limit_fails(project, start, depth):
    body = '{"reply": "ok", "deep": ' + "[" * depth + "]" * depth + "}"
    assert converse(project, start(lambda lines: Response(body)).config).code == 1
    assert "limit of 100 levels" in fault_of(project)


@each(REMOTE)
def test_a_header_arrives_and_its_echo_is_hidden(project, start):
    secret = "tok-" + "9f3c" * 20
    peer = start(lambda lines: Response({"echo": {"padding": "x" * 250, "said": secret}}))
    done = converse(
        project, peer.config, flags=["--header", f"Authorization: Bearer\u00a0{secret}"]
    )
    assert peer.headers_seen[-1]["Authorization"] == f"Bearer {secret}"
    assert "[redacted]" in fault_of(project)
    assert secret[:12] not in done.output + project.everything_saved()


@each(REMOTE)
def test_no_request_follows_a_redirect_to_another_origin(project, start, serve, kind):
    elsewhere = serve(lambda request: {"reply": "ok"})
    target = elsewhere.url.replace("http", "ws") if kind is WebSocket else elsewhere.url
    peer = refusing(start, kind, [Response({}, 307, {"Location": target})], lambda lines: "ok")
    assert converse(project, peer.config, flags=["--header", "X-Api-Key: k-123456"]).code == 1
    assert elsewhere.requests == []
    assert f"redirects to {target}" in fault_of(project)


@each(REMOTE)
def test_an_agent_that_is_down_is_named_with_the_fix(project, kind, take_down):
    peer = kind(lambda lines: "ok")
    take_down(peer)
    assert converse(project, peer.config).code == 1
    assert "connection refused. Start the agent" in fault_of(project)
