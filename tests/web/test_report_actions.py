"""A live run with every kind of action and part, as each report tells it."""

import csv
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

AGENT = """
import anek
from anek.records import CardPart, ChoicePart, HandoffPart, Message, Reply, TextPart, ThoughtPart

class Bank:
    def greet(self):
        return "Welcome back"

    def reply(self, line, history):
        if "person" in line:
            return Reply(messages=[Message(parts=[HandoffPart()])])
        if line == "/freeze":
            return anek.Reply("It is frozen.", tool_calls=[anek.ToolCall(name="look_up")])
        parts = [ThoughtPart(text="Ask first"), TextPart(text="Which card?")]
        parts += [CardPart(text="Visa 4242"), ChoicePart(text="Freeze it", payload="/freeze")]
        return Reply(messages=[Message(parts=parts)])
"""
FEATURE = """
Feature: Cards
  Scenario: Freezing
    Given the conversation so far:
      | user  | My wallet is gone |
      | agent | How can I help?   |
    When I say "I lost my card"
    And I click "Freeze it"
    And I ask the backend for "/cards/7"
    Then the backend field "frozen" should be true

  Scenario: Coming back
    When I open the chat
    And I say "Hello"
    And I start a new conversation
    And I say "I want a person"
    Then the response should contain "refund"
"""
TOLD = [
    *("user My wallet is gone", "agent How can I help?", "thought Ask first", "card Visa 4242"),
    *("choice Freeze it", "tool look_up()", "GET /cards/7 answered 200", '"holder" "Ana"'),
    *("agent Welcome back", "a new conversation", "handoff to a person"),
]


@pytest.fixture
def done(project, serve, spawning):
    backend = serve(lambda _: {"frozen": False, "holder": "Ana"})
    project.write("bank.py", AGENT)
    project.write("features/cards.feature", FEATURE)
    agents = "agents: {bank: {type: python, target: 'bank.py:Bank'}}"
    project.write("anek.config.yaml", f"{agents}\nbackends: {{cards: {{url: '{backend.url}'}}}}")
    return project.anek("run", *(f"--{n}={n}" for n in ("junit", "markdown", "csv", "sqlite")))


def test_the_terminal_and_the_files_tell_all_that_happened(project, done):
    rows = csv.DictReader((project.root / "csv").read_text("utf-8-sig").splitlines(True))
    conversations = "\n".join(row["conversation"] for row in rows)
    assert "click: Freeze it" in conversations
    files = [(project.root / name).read_text("utf-8") for name in ("junit", "markdown")]
    for text in (done.stdout, *files, conversations.replace(" (given)", "")):
        assert [said for said in TOLD if said not in " ".join(text.replace(":", "").split())] == []
    freezing = project.results["trials"][0]
    assert freezing["history"][0] == ["user", "My wallet is gone"]
    assert freezing["backend"]["3"]["body"]["holder"] == "Ana"
    with closing(sqlite3.connect(project.root / "sqlite")) as database:
        calls = database.execute("SELECT step, request, status FROM backend_calls").fetchall()
        ways = database.execute("SELECT how, sum(restarted) FROM turns GROUP BY how").fetchall()
    assert calls == [(4, "GET /cards/7", 200)]
    assert ways == [("clicked", 0), ("opened", 0), ("typed", 1)]


def test_the_page_shows_and_finds_all_that_happened(project, done, page):
    page.goto((project.run_folder / "report.html").as_uri())
    card = page.locator(".cause", has_text="frozen")
    expect(card).to_contain_text("ClickedFreeze it")
    expect(page.locator(".cause", has_text="refund")).to_contain_text("Handed off to a person")
    card.get_by_role("link", name="Open this conversation").click()
    expect(page.locator(".message.given .said")).to_have_text(
        ["My wallet is gone", "How can I help?"]
    )
    expect(page.locator(".message.user").last).to_have_text("Freeze itUser · clicked")
    page.get_by_text("Its answer").click()
    expect(page.get_by_text('"holder": "Ana"')).to_be_visible()
    address = page.url.partition("#")[0]
    page.goto(f"{address}#/trials/{project.results['trials'][1]['id']}")
    expect(page.locator(".aside")).to_contain_text(["opened the chat", "Handed off"])
    expect(page.get_by_text("a new conversation")).to_have_count(1)
    for query in ("wallet", "holder ana"):
        page.goto(f"{address}#/trials?q={query}")
        expect(page.locator(".count")).to_have_text("1 of 2 trials")
