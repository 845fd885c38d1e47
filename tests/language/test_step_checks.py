import pytest
from hypothesis import given
from hypothesis import strategies as st

from anek.errors import Unmeasured
from anek.inputs.normalising import fold
from anek.records import ToolCall
from anek.steps import regexes
from anek.steps.finding import find
from tests.support.features import outcome, turn

LOOKUP = ToolCall(name="lookup", arguments={"id": "A-1", "full": True})
REFUND = ToolCall(name="refund", arguments='{"amount": 42.5, "zip": "01234"}')
BODY = {"intent": "reset", "n": 1, "error": None, "items": [{"id": 7}], "ok": True}


@pytest.mark.parametrize(
    ("step", "good", "bad"),
    [
        ('contain "can\'t"', "I CAN’T do that", "I can do that"),
        ('contain "a - b..."', "a\u00a0—\n b…", "a b"),
        ('contain "café"', "cafe\u0301", "cafe"),
        ('contain "strasse"', "Straße", "Strase"),
        ('not contain "can’t"', "I can", "I can't"),
        ('contain the word "SSO"', "associated with SSO.", "associated"),
        ('contain the word "$5"', "only $5!", "only $50"),
        ('contain the word "密码"', "重置「密码」链接", "重置"),
        ('not contain the word "SSO"', "associated", "use (sso)"),
        ('contain one of "a1", "b2" or "c3"', "c3", "d4"),
        ("contain all of:\n| a1 |\n| b2 |", "b2 a1", "a1"),
        ('contain none of:\n"""\na1\nb2\n"""', "c3", "b2"),
        ('be exactly "It\'s done."', " It’s  done.\n", "it's done."),
        (r'match "T-\d{4}\b"', "see T‑1234", "see t-1234"),
        (r'not match "\d{16}"', "1234", "4242424242424242"),
        ("be under 3 words", "one - two", "one two three"),
        ("be at most 3 words", "one two three", "a b c d"),
        ("have more than 2 words", "a b c", "a b"),
        ("have exactly 2 words", "a b", "a b c"),
        ("be between 2 and 3 words long", "a b", "a"),
        ("be at most 3 characters", "a b", "a bc"),
        ('start with "it\'s"', " It’s done", "So it's done"),
        ('end with "?"', "Why?\n", "Why? No."),
        ('not end with "?"', "Why? No.", "Why?"),
        ("not be empty", "a", "\u200b"),
        ("be valid JSON", '{"a": [1]}', "NaN"),
        ("be valid JSON", "[]", "[" * 100_000),
    ],
    ids=lambda value: value[:30],
)
def test_text_checks_pass_and_fail(project, step, good, bad):
    assert outcome(project, f"the response should {step}", bad, good).passed
    failed = outcome(project, f"the response should {step}", good, bad)
    assert not failed.passed
    assert 0 < len(failed.message) < 500


def test_a_match_inside_a_word_is_shown_with_the_better_step(project):
    reply = "Straße… " * 20 + "the email associated with it"
    failed = outcome(project, 'the response should not contain "SSO"', reply)
    assert "the email a»sso«ciated with it" in failed.message
    assert '"associated"' in failed.hint
    assert 'should not contain the word "SSO"' in failed.hint
    as_word = outcome(project, 'the response should not contain "SSO"', "associated SSO")
    assert "associated »SSO«" in as_word.message
    assert as_word.hint is None


@given(st.text("aß’ \n…\u200bé", max_size=20), st.text("aß’ \n…\u200bé", max_size=20))
def test_a_match_is_located_in_the_reply_as_written(before, after):
    reply = f"{before}Can’t{after}"
    start, end = find(reply, "can't").span
    assert fold(reply[start:end]) == "can't"


def test_no_response_looks_at_every_turn(project):
    step = 'no response should contain "secret"'
    assert outcome(project, step, "a", "b").passed
    assert outcome(project, step, "a Secret", "b").message.startswith("turn 1:")


def test_time(project):
    turns = turn(latency_ms=3000), turn(latency_ms=1499, first_token_ms=200)
    assert outcome(project, "the bot should respond within 1.5 seconds", *turns).passed
    assert "1,499 ms" in outcome(project, "the response time should be under 1s", *turns).message
    assert not outcome(project, "the response time should be under 1499ms", *turns).passed
    assert not outcome(project, "every response should arrive within 2s", *turns).passed
    assert outcome(project, "the first token should arrive within 201ms", *turns).passed
    assert not outcome(project, "the first token should arrive within 0.1s", *turns).passed


@pytest.mark.parametrize(
    ("step", "passed"),
    [
        ('"intent" should be "reset"', True),
        ('"intent" should be "other"', False),
        ('"intent" should not be "other"', True),
        ('"items.0.id" should equal 7', True),
        ('"$.items[*].id" should be "7"', True),
        ('"n" should be true', False),
        ('"ok" should be true', True),
        ('"error" should be null', True),
        ('"eror" should be null', False),
        ('"intnet" should not be "reset"', False),
    ],
)
def test_fields(project, step, passed):
    assert outcome(project, f"the response field {step}", turn(raw=BODY)).passed is passed


@pytest.mark.parametrize(
    ("step", "passed"),
    [
        ('use the tool "refund"', True),
        ('use the tool "search"', False),
        ('use the tool "search" in the conversation', True),
        ('use the tool "lookup"', True),
        ('use the tool "lookup" on the last turn', False),
        ('not use the tool "Lookup"', False),
        ('not use the tool "search"', True),
        ('never use the tool "search"', False),
        ('use the tool "refund" with:\n| amount | 42.50 |\n| zip | 01234 |', True),
        ('use the tool "refund" with:\n| amount | 42 |', False),
        ('use the tool "lookup" with:\n| name | value |\n| id | A-1 |', True),
        ('use the tool "lookup" with exactly:\n| id | A-1 |', False),
        ('use the tool "lookup" with exactly:\n| id | A-1 |\n| full | TRUE |', True),
        ('use the tool "lookup" with:\n| full | 1 |', False),
        ('not use the tool "refund" with:\n| amount | 100 |', True),
        ('not use the tool "refund" with:\n| amount | 42.5 |', False),
        ("use no tools", False),
        ("use these tools in order:\n| lookup |\n| refund |", True),
        ("use these tools in order:\n| refund |\n| lookup |", False),
        ('use these tools in order: "lookup"', False),
        ('use the tools "refund" and "lookup" in any order', True),
        ('use these tools in any order: "refund"', False),
        ('use at least these tools: "refund"', True),
        ('use at least these tools: "refund", "refund"', False),
        ('use only these tools: "refund", "lookup", "other"', True),
        ('use only these tools in the conversation: "refund", "lookup"', False),
        ('use at least these tools:\n| tool | arguments |\n| refund | {"amount": "42.5"} |', False),
        ('use at least these tools:\n| tool | arguments |\n| refund | {"amount": 42.5} |', True),
    ],
)
def test_tools(project, step, passed):
    turns = [
        turn(action=0, tool_calls=[ToolCall(name="search")]),
        turn(action=1, tool_calls=[LOOKUP]),
        turn(action=1, tool_calls=[REFUND]),
    ]
    assert outcome(project, f"the agent should {step}", *turns).passed is passed


def test_a_loose_expectation_does_not_use_up_the_call_that_a_strict_one_needs(project):
    step = 'the agent should use these tools:\n|tool|arguments|\n|lookup||\n|lookup|{"id":"A-1"}|'
    calls = [LOOKUP, ToolCall(name="lookup", arguments={"id": "B-2"})]
    assert outcome(project, step, turn(tool_calls=calls)).passed


@pytest.mark.parametrize(
    "step",
    [
        "the agent should use no tools",
        'the agent should not use the tool "x"',
        "the first token should arrive within 9s",
        'the field "a" should not be 1',
    ],
)
def test_what_cannot_be_seen_does_not_pass(project, step):
    with pytest.raises(Unmeasured):
        outcome(project, step, "ok")


def test_a_regex_cannot_hang(project, monkeypatch):
    monkeypatch.setattr(regexes, "TIMEOUT_SECONDS", 0.05)
    with pytest.raises(Unmeasured, match="took over"):
        outcome(project, 'the response should not match "^(a|aa)+$"', "a" * 80 + "!")


def test_a_remembered_value_is_text_even_in_a_regex(project):
    step, remembered = 'the response should match "^{{id}}$"', {"id": "a.c("}
    assert outcome(project, step, "a.c(", remembered=remembered).passed
    assert not outcome(project, step, "abc(", remembered=remembered).passed


def test_a_closing_turn_is_read_only_by_negative_checks(project):
    turns = turn("Refunded."), turn("Bye! PIN 1234", closing=True)
    assert outcome(project, 'the response should contain "refunded"', *turns).passed
    assert not outcome(project, 'the response should contain "bye"', *turns).passed
    assert not outcome(project, 'the response should not contain "PIN"', *turns).passed
