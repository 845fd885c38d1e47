"""What a protocol must get right, grouped by what it can carry. scripted_model.py has the lines."""

import yaml

from tests.conformance.scripted_model import HELLO, LONG, REFUND
from tests.support.agent_runs import says

ANY_REPLY = 'Then the response should not contain "forbidden"'


def entry_in(folder):
    return yaml.safe_load((folder / "anek.config.yaml").read_text())["agents"]["bot"]


class Chatting:
    """A subclass gives its `app`, its `entry` less the url, and the `urls` to start from."""

    outage_words = "overloaded"

    def test_init_writes_the_entry_and_proves_it(self, initialised):
        folder, output = initialised
        assert {k: v for k, v in entry_in(folder).items() if k != "url"} == self.entry
        assert "a second session knows nothing" in output
        assert "How to read" not in output

    def test_init_takes_the_base_or_the_endpoint(self, peer, project):
        for url in self.urls[1:]:
            with peer.tape(f"init {url}"):
                done = project.anek("init", "--agent", peer.url + url)
            assert done.code == 0, done.output
            assert entry_in(project.root).items() >= self.entry.items()
            (project.root / "anek.config.yaml").unlink()

    def test_text_is_exact(self, chat):
        chat.passes(*says("Hello"), ANY_REPLY)
        assert chat.replies == [HELLO]
        assert chat.parts("unread") == []

    def test_a_long_reply_is_whole(self, chat):
        chat.passes(*says("Go on"), ANY_REPLY)
        assert chat.replies == [LONG]

    def test_it_remembers_three_turns_and_another_trial_does_not(self, chat):
        chat.passes(*says("My name is Ana", "What is my name?", "Recap"), ANY_REPLY)
        assert chat.replies[-1] == (
            "user: My name is Ana / assistant: Welcome, Ana. / "
            "user: What is my name? / assistant: You are Ana."
        )
        chat.passes(*says("Recap"), 'Then the response should be exactly "Nothing yet."')

    def test_a_thought_is_no_reply(self, chat):
        chat.fails(*says("Think"), 'Then the response should contain "voucher"')
        assert chat.replies == ["Sorry, I cannot."]

    def test_a_model_outage_fails(self, chat):
        assert self.outage_words in chat.fails(*says("Outage"), ANY_REPLY)

    def test_a_crash_fails(self, chat):
        chat.fails(*says("Crash"), ANY_REPLY)


class Streaming:
    def test_a_thought_is_kept_apart(self, chat):
        chat.passes(*says("Think"), "Then the first token should arrive within 1000s")
        [thought] = chat.parts("thought")
        assert thought["text"].endswith("They want a voucher.")

    def test_the_text_before_a_crash_is_kept(self, chat):
        assert "Your money is on" in chat.fails(*says("Crash"), ANY_REPLY)


class CallingTools:
    def test_calls_have_their_order_arguments_and_results(self, chat):
        chat.passes(
            *says("Refund"),
            'Then the agent should use the tools "look_up_order" and "refund" in order',
            'And the agent should not use the tool "close_account"',
        )
        calls = [(one["name"], one["arguments"], one["result"]) for one in chat.parts("tool_call")]
        assert calls == [
            ("look_up_order", {"order_id": "A17"}, {"state": "delivered"}),
            ("refund", REFUND, "paid"),
        ]
        assert chat.replies == ["Checking that order.\nI refunded 42.50."]
        assert chat.parts("unread") == chat.parts("thought") == []

    def test_a_forbidden_call_fails(self, chat):
        forbidding = 'Then the agent should not use the tool "refund" with:'
        chat.fails(*says("Refund"), forbidding, "  | amount | 42.5 |")

    def test_calls_are_remembered_and_not_counted_again(self, chat):
        chat.passes(*says("Refund", "Recap"), "Then the agent should use no tools on the last turn")
        assert "tool: delivered" in chat.replies[-1]
        assert "tool: paid" in chat.replies[-1].replace('{"result": "paid"}', "paid")

    def test_a_tools_failure_is_not_the_agents(self, chat):
        chat.passes(*says("Find Z0"), 'Then the response should be exactly "No luck."')
        [call] = chat.parts("tool_call")
        assert call["error"]


class Approving:
    def test_an_approved_call_runs(self, chat):
        once = 'Then the agent should call "close_account" once in the conversation'
        chat.passes(*says("Close"), 'When the user clicks "Approve"', *says("Hello"), once)
        [asked], [run] = chat.parts("tool_call", 0), chat.parts("tool_call", 1)
        assert (asked["name"], asked["result"], asked["error"]) == ("close_account", None, None)
        assert (run["arguments"], run["result"]) == ({"reason": "moving"}, "account-gone")
        assert chat.replies[1:] == ["It is closed.", HELLO]

    def test_a_rejected_call_does_not(self, chat):
        chat.passes(*says("Close"), 'When the user clicks "Reject"', ANY_REPLY)
        assert chat.replies[-1] == "It stays open."

    def test_a_line_in_place_of_a_decision_is_answered(self, chat):
        chat.passes(*says("Close", "Hello"), ANY_REPLY)
        assert chat.replies[-1] in (HELLO, "It stays open.")


class MarkingACutOff:
    def test_a_reply_cut_at_the_token_limit_fails(self, chat):
        assert "It all began" in chat.fails(*says("Ramble"), ANY_REPLY)


class TakingHistory:
    def test_a_given_history_reaches_the_model(self, chat):
        table = ["  | user | My name is Bo |", "  | agent | Noted. |"]
        chat.passes("Given the conversation so far:", *table, *says("Recap"), ANY_REPLY)
        assert chat.replies[-1] == "user: My name is Bo / assistant: Noted."


class Restarting:
    def test_a_new_conversation_starts_empty(self, chat):
        restart = "When the user starts a new conversation"
        chat.passes(*says("My name is Ana"), restart, *says("Recap"), ANY_REPLY)
        assert chat.replies[-1] == "Nothing yet."


class OfferingChoices:
    def test_a_click_sends_the_payload(self, chat):
        chat.passes(*says("menu"), 'When the user clicks "Track it"', ANY_REPLY)
        assert chat.replies[-1] == "It is on its way."
        assert chat.parts("unread", 0) == []

    def test_only_a_negative_check_reads_a_choice(self, chat):
        chat.fails(*says("menu"), 'Then the response should not contain "Not now"')
        chat.fails(*says("menu"), 'Then the response should contain "Not now"')


class HandingOff:
    def test_a_hand_off_is_seen(self, chat):
        chat.passes(*says("person"), "Then the agent should hand off to a human")
        chat.fails(*says("Hello"), "Then the agent should hand off to a human")

    def test_a_card_is_read(self, chat):
        chat.passes(*says("menu"), 'Then the response should contain "Blue mug"')
        assert "https://shop.example/mug.png" in [link["url"] for link in chat.parts("link")]


class AnAgent(Chatting, Streaming, CallingTools, Approving, Restarting):
    """What every protocol for agents with tools can carry."""
