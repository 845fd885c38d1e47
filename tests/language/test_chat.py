"""`anek chat`, with its lines piped in."""

import subprocess

from tests.support.servers import Response

MENU = {
    "reply": "<think>A menu will do.</think>**Ticket T-17** is open. What next?",
    "buttons": [{"title": "Close | it", "payload": "/close"}, {"title": "Not now"}],
}


def chat(project, lines, *flags):
    process = project.spawn("chat", *flags, stdin=subprocess.PIPE)
    output, _ = process.communicate("\n".join(lines))
    assert "Traceback" not in output
    return process.returncode, output


def test_a_chat_shows_each_part_and_is_saved_as_a_scenario_that_passes(project, bot):
    agent = bot(lambda line: "Closed, t0p-s3cret-k3y\x1b[2J" if line == "/close" else MENU)
    flags = "--agent", agent.chat, "--header", "X-Api-Key: t0p-s3cret-k3y"
    lines = ['Open a "ticket" <now>', ":raw", ":click 9", ":click 1", ":new", "::odd", ":quit", "x"]
    code, output = chat(project, lines, *flags)
    heard = ['Open a "ticket" <now>', "/close", ":odd"]
    assert (code, agent.heard) == (0, heard)
    for shown in ("thought  A menu", "choice   2. Not now", '"payload"', "no button 9", "HTTP 200"):
        assert shown in output
    saved = (project.root / "features/chat.feature").read_text()
    assert "s3cret" not in output + saved
    assert "\x1b" not in output + saved
    assert "the user starts a new conversation" in saved
    assert project.anek("run", *flags).code == 0
    assert agent.heard == heard * 2
    assert project.anek("run", "--agent", bot(lambda _: "Sorry").chat).code == 1


def test_a_broken_connection_shows_what_the_server_said_and_saves_nothing(project, bot):
    agent = bot(lambda _: Response({"detail": "field `query` is required"}, 422))
    code, output = chat(project, ["hi", ":open", ":what"], "--agent", agent.chat)
    assert (code, "`query` is required" in output, agent.heard) == (1, True, ["hi"])
    assert not (project.root / "features").exists()


def test_no_file_is_written_over(project, bot):
    agent, own = bot(lambda _: "Hello there"), project.write("features/chat.feature", "mine")
    assert chat(project, ["hi"], "--agent", agent.chat, "--output", own)[0] == 2
    assert chat(project, ["hi"], "--agent", agent.chat)[0] == 0
    assert (own.read_text(), own.with_name("chat-2.feature").exists()) == ("mine", True)
