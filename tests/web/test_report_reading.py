"""Replies, scripts, search, focus and phones: reading the report as a person does."""

import pytest
from playwright.sync_api import expect

from anek.records import (
    CardPart,
    ChoicePart,
    ErrorPart,
    HandoffPart,
    LinkPart,
    Message,
    Reply,
    TextPart,
    ThoughtPart,
    ToolCall,
    UnreadPart,
)
from tests.support.runs import make_run
from tests.web.pages import MARIA, maria_fails_on_passwords, section

# How far from the left each of those words is drawn.
PLACES = """(node, words) => words.map((word) => {
  const texts = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  while (texts.nextNode() && !texts.currentNode.data.includes(word));
  const [range, at] = [new Range(), texts.currentNode.data.indexOf(word)];
  range.setStart(texts.currentNode, at);
  range.setEnd(texts.currentNode, at + word.length);
  return range.getBoundingClientRect().left;
})"""


@pytest.fixture
def run():
    return make_run(outcome=maria_fails_on_passwords)


def first_turn(run):
    return run.transcripts[MARIA].turns[0]


def first_reply(page):
    return page.get_by_role("article", name="maria_garcia").locator(".message.agent").first


def test_each_part_of_a_reply_is_shown_as_what_it_is(page, show, run):
    turn = first_turn(run)
    turn.session_id, turn.http_status = "chat-77", 502
    before = [ThoughtPart(text="Upsell"), TextPart(text="One moment"), ToolCall(name="lookup")]
    after = [
        CardPart(text="Pro plan"),
        ChoicePart(text="Not now"),
        LinkPart(url="https://example.com/a.pdf", text="Invoice"),
        HandoffPart(),
        UnreadPart(data={"odd": 1}, where="custom"),
        ErrorPart(text="upstream timeout"),
    ]
    turn.messages = [Message(parts=before), Message(parts=after)]
    show(run, at=f"trials/{MARIA}")
    reply = first_reply(page)
    expect(reply.locator(".bubble")).to_have_text(
        ["One moment", "Pro planNot nowInvoice (example.com)"]
    )
    expect(reply.locator(".folding")).to_contain_text(
        ["Thought", "Tool lookup", "Not read · custom"]
    )
    expect(reply.get_by_text("Upsell")).to_be_hidden()
    for text in ("Handed off to a person", "sent an errorupstream timeout", "HTTP 502"):
        expect(reply).to_contain_text(text)
    expect(section(page, "Time and cost")).to_contain_text("Sessionchat-77")


def test_markdown_is_drawn_safely_with_its_source_a_click_away(page, show, run):
    source = (
        "# Plan\n**Status:** *ok*, my_long_name, 2 * 3 * 4\n\n3. `a`\n   - b\n4. c\n\n"
        "| x | y |\n|---|---|\n| 1 | 2 |\n\n[good](https://example.com/a_(b)) "
        "[bad](javascript:f()) ![pic](http://127.0.0.1:9/p.png) <b>raw</b>\n```\n**code**\n```"
    )
    first_turn(run).messages = Reply(source).messages
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    show(run, at=f"trials/{MARIA}")
    reply = first_reply(page)
    drawn = {
        "strong": "Status:",
        "em": "ok",
        "ol[start='3'] ul": "b",
        "td + td": "2",
        "pre": "**code**",
    }
    for selector, text in drawn.items():
        expect(reply.locator(selector)).to_have_text(text)
    expect(reply).to_contain_text("my_long_name, 2 * 3 * 4")
    expect(reply).to_contain_text("<b>raw</b>")
    links = reply.locator("a").evaluate_all("(links) => links.map((link) => link.href)")
    assert links == ["https://example.com/a_(b)", "http://127.0.0.1:9/p.png"]
    assert not [url for url in fetched if url.startswith("http")]
    reply.get_by_role("button", name="Show source").click()
    assert reply.locator(".said").text_content() == source
    expect(reply.get_by_role("button", name="Show formatted")).to_be_focused()


@pytest.mark.parametrize(
    "text", ["**a " * 9000, "> " * 9000 + "a", "- " * 9000, "[" * 30_000 + "*a*"], ids=range(4)
)
def test_a_flood_of_marks_is_still_shown(page, show, run, text):
    first_turn(run).messages = Reply(text).messages
    show(run, at=f"trials/{MARIA}")
    first_reply(page).get_by_role("button", name="more characters").click()
    expect(first_reply(page).locator(".said")).to_contain_text(text[1000:1020])


def test_arabic_keeps_its_order_outside_the_bubble_and_its_marks_are_not_escapes(page, show, run):
    turn = first_turn(run)
    turn.intent, turn.sent = "نسيت كلمة ABC!", "نسيت الباسورد ABC!"
    turn.messages = Reply("عذرا \u2066XYZ\u2069 الآن").messages
    step = run.gradings[MARIA].steps[1]
    step.text = 'the response should contain "رابط PDF!"'
    show(run)
    card = page.locator(".cause", has_text="رابط")
    user = card.locator(".example-line", has_text="الباسورد")
    for node, words in (
        (user, ["!", "ABC", "الباسورد", "نسيت"]),
        (card.locator("h3"), ["contain", "!", "PDF", "رابط"]),
    ):
        expect(node).to_be_visible()
        places = node.evaluate(PLACES, words)
        assert places == sorted(places)
    expect(card).to_contain_text("XYZ")
    expect(card).not_to_contain_text("u206")


def test_a_japanese_rewording_is_marked_by_its_words(page, show, run):
    turn = first_turn(run)
    turn.intent, turn.sent = "私のパスワードを忘れました", "私の暗号を忘れました"
    show(run, at=f"trials/{MARIA}")
    exchange = page.locator(".exchange").first
    expect(exchange.locator("del")).to_have_text(["パスワード"])
    expect(exchange.locator("ins")).to_have_text(["暗号"])


def test_all_that_the_page_shows_is_found(page, show):
    run = make_run(2, ["maria_garcia"], rows=12, outcome=lambda *_: "passed")
    call = ToolCall(name="pay", arguments={"to": {"iban": "FR76"}}, error="bank is closed")
    parts = [call, TextPart(text="**Status:** approved"), ChoicePart(text="Not now")]
    first_turn(run).messages = [Message(parts=parts)]
    run.scenarios["s00001"].line = 41
    show(run, at="trials")
    found = {
        "fr76": 1,
        "bank closed": 1,
        "Common questions [row 1]": 1,
        "password_reset.feature:41": 1,
        "password_reset.feature:4": 1,
        '"closed is bank"': 0,
        "“status: approved”": 1,
        '"five minutes" takes': 14,
        '"not now"': 1,
    }
    for query, count in found.items():
        page.get_by_label("Search").fill(query)
        expect(page.locator(".count")).to_have_text(f"{count} of 14 trials")


def test_focus_stays_after_alongside(page, show):
    show(at=f"trials/{MARIA}")
    page.get_by_label("Alongside").select_option("s00000-gen_z_user-bot-1")
    expect(page.get_by_role("article", name="gen_z_user")).to_be_visible()
    expect(page.get_by_label("Alongside")).to_be_focused()


def test_show_more_keeps_the_focus_and_back_keeps_the_place(page, show):
    show(scenarios=40)
    section(page, "Scenarios").get_by_role("button", name="Show 25 more").click()
    rows = page.locator(".heatmap tbody tr")
    expect(rows.nth(15)).to_be_focused()
    cell = rows.nth(35).get_by_role("link").first
    cell.focus()
    top = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    expect(page.locator(".chat").first).to_be_visible()
    page.evaluate("history.back()")
    expect(cell).to_be_focused()
    expect(cell).to_be_in_viewport()
    assert page.evaluate("scrollY") == top > 0


def test_on_a_phone_nothing_is_cut_and_each_cell_names_its_persona(page, show, run):
    is_whole = """(all) => all.every((one) =>
      one.scrollWidth <= one.clientWidth && one.scrollHeight <= one.clientHeight + 1)"""
    run.header.plan.personas["maria_garcia"] *= 4
    run.scenarios["s00000"].name += " of a customer" * 12
    page.set_viewport_size({"width": 360, "height": 700})
    show(run)
    lines = page.locator(".cause .example-line > :last-child")
    expect(lines).to_have_count(10)
    assert lines.evaluate_all(is_whole)
    cell = page.locator(".heatmap tbody td").nth(1)
    assert cell.evaluate("(td) => getComputedStyle(td, '::before').content") in (
        '"maria_garcia"',
        "attr(data-label)",  # Firefox does not resolve it here.
    )
    assert page.locator(".scroller:has(.heatmap)").evaluate_all(is_whole)
    cell.get_by_role("link").click()
    expect(page.locator(".chat-head p")).to_have_count(2)
    assert page.locator(".chat-head p").evaluate_all(is_whole)
