"""What a hunt finds can be explained and pinned."""

from tests.explain.conftest import FORGOT, explained
from tests.support.model_server import ModelServer
from tests.support.voices import meaning_verdicts


def test_a_hunts_finding_is_cut_to_one_edit_and_pinned(project, bot):
    agent = bot(lambda message: "no" if "pw" in message else "ok")
    project.scenario('When I say "Hello, I forgot my password, can you help me?"', FORGOT[1])
    assert project.anek("hunt", "--agent", agent.chat, "--offline").code == 1
    [finding] = explained(project, "--pin", "pins.feature")["findings"]
    assert finding["failing_lines"] == ["Hello, I forgot my pw, can you help me?"]
    assert project.results["explanation"]["left_out"] == 0
    assert project.anek("run", "pins.feature", "--agent", agent.chat).code == 1


def test_a_split_message_is_its_own_cause_and_is_pinned_as_two_steps(project, bot, closing):
    whole = dict.fromkeys(("reword", "aside", "correction"), "Forgot my password")
    split = {"split_first": "I forgot something", "split_second": "my password"}
    model = closing(ModelServer(lambda _: whole | split))
    model.check = lambda call: meaning_verdicts(call, lambda _, new: "" if "pass" in new else "cut")
    agent = bot(lambda message: "no" if message == "my password" else "ok")
    project.scenario(*FORGOT, tags="@persona:indian_english")
    assert project.anek("hunt", "--agent", agent.chat, *model.flags).code == 1
    [cause] = explained(project, "--pin", "pins.feature")["causes"]
    assert cause["title"] == "sent as two messages"
    assert project.anek("run", "pins.feature", "--agent", agent.chat).code == 1
    assert agent.heard[-2:] == list(split.values())
