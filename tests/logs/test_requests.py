import pytest

from anek.logs.reading import LoggedChat, LoggedTurn
from anek.logs.requests import asks_something, requests_in

FOUND = "The Rex hotel has a room."
OPEN = "It is booked. Anything else?"


def requests_after(reply, text):
    first = LoggedTurn("log", 1, "Find me a hotel", replies=[reply])
    return requests_in(LoggedChat([first, LoggedTurn("log", 2, text, after=reply)], 1, {}))


@pytest.mark.parametrize(
    "text",
    ["Yes please!", "A-1093", "My email is a@example.com", "👍", "はい", "No, that's all I need."],
)
def test_these_ask_nothing(text):
    assert not asks_something(text)


@pytest.mark.parametrize(
    "text",
    [
        "refund",
        "my order",
        "order A-1093?",
        "返金してください",
        "Have a back problem",
        "Thanks, cancel it",
    ],
)
def test_these_ask_something(text):
    assert asks_something(text)


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (OPEN, "Yes, I want to cancel my flight"),
        (OPEN, "thanks. my card is not working"),
        (OPEN, "my app crashes when I open it"),
        ("It costs $9. Was this helpful?", "refund"),
        ("Which day?", "I want to talk to a human"),
        ("Shall I book?", "Yes. Also, how do I get an invoice?"),
    ],
)
def test_a_new_matter_in_mid_chat_is_a_request(reply, text):
    assert [each.text for each in requests_after(reply, text)[1:]] == [text]


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (FOUND, "What is their address?"),
        (FOUND, "How far is the hotel?"),
        (FOUND, "Are there others?"),
        ("Which day", "I want to arrive on the 12th"),
        ("Could you provide your id so I can help further?", "I don't have one with me"),
    ],
)
def test_what_needs_the_chat_before_it_is_a_follow_up(reply, text):
    [request] = requests_after(reply, text)
    assert [each.text for each in request.follow_ups] == [text]


@pytest.mark.parametrize(
    "text", ["Thank you for your help. That's all for now.", "Sounds good to me"]
)
def test_a_closing_is_neither(text):
    [request] = requests_after(OPEN, text)
    assert request.follow_ups == []


def test_a_chats_intent_goes_to_its_first_request_and_not_to_a_greeting():
    turns = [LoggedTurn("log", 1, text) for text in ("hi", "I need a refund")]
    [request] = requests_in(LoggedChat(turns, 1, {}, "refund"))
    assert request.turn.intent == "refund"
