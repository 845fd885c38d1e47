"""Each protocol against its real server, after `anek init --agent URL` and with no edit.

Without scripts/conformance, the servers' parts are played from recordings/.
"""

import json
import re

import pytest

from tests.conformance import traffic
from tests.conformance.behaviours import (
    ANY_REPLY,
    AnAgent,
    Chatting,
    HandingOff,
    MarkingACutOff,
    OfferingChoices,
    Restarting,
    Streaming,
    TakingHistory,
)
from tests.support.agent_runs import says


class TestAgUi(AnAgent, TakingHistory):
    app, urls, entry = "pydantic-ai", ["/agent"], {"type": "ag_ui"}


class TestVercelInPydanticAi(AnAgent, TakingHistory, MarkingACutOff):
    app, urls, entry = "pydantic-ai", ["/api/chat", ""], {"type": "vercel"}


class TestVercel(AnAgent, TakingHistory, MarkingACutOff):
    app, urls, entry = "ai-sdk", ["/api/chat", ""], {"type": "vercel"}


class TestAdk(AnAgent, TakingHistory, MarkingACutOff):
    app, urls, entry = "adk", ["", "/run_sse"], {"type": "adk", "app": "support"}


class TestLangGraph(AnAgent, TakingHistory, MarkingACutOff):
    app, urls = "langgraph", ["", "/runs/stream"]
    entry = {"type": "langgraph", "assistant": "support"}
    outage_words = "error"

    def test_the_next_line_answers_an_interrupt(self, chat):
        chat.configure(stream=False)
        once = 'Then the agent should call "book_pickup" once in the conversation'
        chat.passes(*says("Book", "Friday"), once)
        assert chat.replies == ["Which day?", "Booked for Friday."]


class TestResponses(AnAgent, TakingHistory, MarkingACutOff):
    app, urls = "llama-stack", ["/v1", "", "/v1/responses"]
    entry = {"type": "responses", "model": "local/scripted"}

    def test_a_rejected_call_does_not(self, chat):
        """Llama Stack then ends the turn with no word."""
        assert "no message" in chat.fails(
            *says("Close"), 'When the user clicks "Reject"', ANY_REPLY
        )
        assert not any(call["result"] for call in chat.parts("tool_call"))

    def test_a_server_that_stores_nothing_gets_every_item(self, chat):
        chat.configure(options={"store": False})
        chat.passes(*says("Refund", "Recap"), ANY_REPLY)
        assert re.search("user: Refund .*tool: paid / assistant: I refunded", chat.replies[-1])

    def test_an_answer_that_is_no_stream_is_read(self, chat):
        chat.configure(options={"stream": False})
        chat.passes(*says("Refund"), 'Then the agent should use the tool "refund"')
        assert chat.replies == ["I refunded 42.50."]


class TestAgno(AnAgent):
    app, urls = "agno", ["", "/agents/support/runs"]
    entry = {"type": "agno", "agent": "support"}

    def test_init_names_the_team_too(self, initialised):
        assert "desk" in initialised[1].partition("Could not tell")[2]


class TestAgnoTeam(AnAgent):
    app, urls, entry = "agno", ["/teams/desk/runs"], {"type": "agno", "team": "desk"}

    def test_a_members_calls_count_and_its_text_is_no_reply(self, chat):
        chat.passes(*says("Delegate"), 'Then the agent should use the tool "refund"')
        assert chat.replies == ["My colleague did it."]


class TestRasa(Chatting, OfferingChoices, HandingOff, Restarting):
    app, urls, entry = "rasa", ["", "/webhooks/rest/webhook"], {"type": "rasa"}
    outage_words = "custom action fails"

    def test_the_greeting_is_what_the_chat_window_asks_for(self, chat):
        chat.configure(greeting_line="/menu")
        chat.passes("When the user opens the chat", 'Then the response should contain "What next?"')


class TestGradio(Chatting, Streaming, OfferingChoices, Restarting):
    app, urls, entry = "gradio", ["", "/gradio_api/call/respond"], {"type": "gradio"}
    outage_words = "raised an error"

    def test_the_greeting_is_on_the_page(self, chat):
        chat.passes("When the user opens the chat", 'When the user clicks "Think"', ANY_REPLY)
        assert chat.replies == ["Welcome to the shop.", "Sorry, I cannot."]


class TestDirectLine(Chatting, OfferingChoices, HandingOff, Restarting):
    app, urls, entry = "direct-line", ["/directline", ""], {"type": "direct_line"}
    outage_words = "error or bug"

    def test_the_greeting_is_heard(self, chat):
        chat.passes("When the user opens the chat", *says("My name is Ana"), ANY_REPLY)
        assert chat.replies == ["Welcome to the shop.", "Welcome, Ana."]

    def test_an_adaptive_card_is_read_and_submitted(self, chat):
        chat.passes(*says("menu"), 'When the user clicks "Rate us"', ANY_REPLY)
        assert chat.replies == [
            "Blue mug\nOrder A17\nTotal: 42.50\nWhat next?",
            "Thanks for 5 stars.",
        ]


class TestTwilio(Chatting):
    app, urls, entry = "twilio", ["/sms", ""], {"type": "twilio"}
    outage_words = "500"

    def test_messages_media_and_redirects_are_read(self, chat):
        chat.passes(*says("menu", "Pass me on"), ANY_REPLY)
        assert chat.replies == ["What next?\nBlue mug", "One moment.\nBilling here."]
        assert [link["url"] for link in chat.parts("link", 0)] == ["https://shop.example/mug.png"]

    def test_requests_are_signed(self, chat, peer):
        chat.configure(url=f"{peer.url}/signed?from=anek", auth_token="twilio-test-token")
        chat.passes(*says("Hello & café"), ANY_REPLY)
        assert "X-Twilio-Signature" in peer.requests[-1].headers
        chat.configure(auth_token="another-token")
        assert "403" in chat.fails(*says("Hello"), ANY_REPLY)


@pytest.mark.parametrize("path", sorted(traffic.RECORDINGS.iterdir()), ids=lambda path: path.name)
def test_a_recording_is_small_and_names_no_machine(path):
    text = json.dumps(traffic.load(path.name.partition(".")[0]))
    assert not re.findall(r"/(?:tmp|root|home|Users|work)/\S{0,40}|site-packages|:\d{5}/", text)
    assert path.stat().st_size < 20_000
