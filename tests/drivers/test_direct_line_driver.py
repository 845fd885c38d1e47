"""A Direct Line bot that answers after it has accepted the line."""

from anek.drivers.protocols import direct_line
from tests.support.agent_runs import converse, fault_of, replies_of, says

TYPING = {"type": "typing"}


def message(text, **more):
    return {"type": "message", "text": text, **more}


def channel(serve, *polls, **keys):
    """Each poll gets the next list of activities, and then none."""
    waiting, lines = list(polls), []

    def handle(request):
        if request.method == "GET":
            return {"activities": waiting.pop(0) if waiting else []}
        if request.path.endswith("/conversations"):
            return {"conversationId": "c"}
        lines.append(request.json)
        return {"id": f"line-{len(lines)}"}

    return {"type": "direct_line", "url": serve(handle).url, **keys}


def test_it_waits_while_the_bot_is_typing(project, serve):
    polls = [], [message("One moment."), TYPING], [], [message("Done.")]
    assert converse(project, channel(serve, *polls, quiet=0.01)).code == 0
    assert replies_of(project) == ["One moment.\nDone."]


def test_silence_proves_nothing_of_a_bot_that_answers_later(project, serve):
    assert converse(project, channel(serve, [], [message("One moment.")])).code == 3
    assert "Set quiet" in fault_of(project)


def test_nor_does_silence_after_the_bot_began_to_type(project, serve, monkeypatch):
    monkeypatch.setattr(direct_line, "_TYPING_SECONDS", 0)
    assert converse(project, channel(serve, [message("One moment."), TYPING])).code == 3
    assert "Set quiet" in fault_of(project)


def test_a_late_answer_is_not_taken_for_the_next_one(project, serve):
    polls = [message("One moment.")], [], [message("Done.", replyToId="line-1")]
    assert converse(project, channel(serve, *polls, quiet=0.01), *says("hi", "and?")).code == 3
    assert "came after the last reply seemed over" in fault_of(project)
