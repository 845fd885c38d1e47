import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from anek.voice.facts import fact_fault, facts_in, invented_facts
from anek.voice.roles import rewording_fault, role_fault, unwrapped
from tests.support.customer_lines import FACTS, lines_with_facts


@pytest.mark.parametrize(
    ("line", "facts"),
    [
        ("refund $42.50 on order A-1093.", ["$42.50", "A-1093"]),
        ("Mail Ana.Diaz+x@example.co.uk, or @ana_d", ["Ana.Diaz+x@example.co.uk", "@ana_d"]),
        (
            "see (https://example.com/a?b=1), or example.org",
            ["https://example.com/a?b=1", "example.org"],
        ),
        ("my code is {{code}}!", ["{{code}}"]),
        ("send two hundred and five euros, or 15%", ["two hundred and five euros", "15%"]),
        ("on Tuesday, May 6th, 2025 at 9:30 a.m.", ["Tuesday, May 6th, 2025", "9:30 a.m."]),
        (
            "half past 2 in the afternoon, next Friday",
            ["half past 2 in the afternoon", "next Friday"],
        ),
        ("it left three days ago, on 03/04/2025", ["three days ago", "03/04/2025"]),
        ("booking QXZPLT, and it is URGENT", ["QXZPLT"]),
        ("订单A-1093请退款", ["A-1093"]),
        ("order 1093.Can you check?", ["1093"]),
        ("May I ask which one I am on? My PIN, first of all, b4 the ATM", []),
        ("MY BLENDER IS BROKEN", []),
    ],
)
def test_what_counts_as_a_fact(line, facts):
    assert facts_in(line) == facts


@pytest.mark.parametrize(
    ("line", "wording", "fault"),
    [
        ("refund $42.50 on order A-1093", "refund my $42.50", 'keep "A-1093"'),
        ("order A-1093", "order a-1093", 'keep "A-1093"'),
        ("order A-1093", "order A-10930", 'keep "A-1093"'),
        ("refund $42.50", "refund $42.5", 'keep "$42.50"'),
        ("refund $42", "refund $42.50", 'keep "$42"'),
        ("a balance of -$20", "a balance of $20", 'keep "-$20"'),
        ("send 50 euros", "send 50 dollars", 'keep "50 euros"'),
        ("come at 5 pm", "come at 5 am", 'keep "5 pm"'),
        ("on March 3 and April 4", "on March 4 and April 3", 'keep "March 3", "April 4"'),
        ("it is {{code}}", "it is {{ code }}", 'keep "{{code}}"'),
        ("see https://example.com/A", "see https://example.com/a", "keep"),
        ("send 50", "send 50 dollars", 'add "50 dollars"'),
        ("on the 14th", "on the 14th of March", 'add "the 14th of March"'),
        ("where is my order", "where is order 58213", 'add "58213"'),
        ("I was charged", "I was charged fifty bucks", 'add "fifty bucks"'),
        ("I lost my card", "I lost my card yesterday", 'add "yesterday"'),
        ("I lost my card", "I lost my card two weeks ago", 'add "two weeks ago"'),
        ("it is late", "it has been late for three days", 'add "three days"'),
        ("mail me", "mail me at me@example.com", 'add "me@example.com"'),
        ("I want to order tickets", "want 2 tickets", 'add "2"'),
        ("I need a ticket for the show", "need 1 ticket, seat B4", 'add "B4"'),
        ("hello", "hello {{name}}", 'add "{{name}}"'),
    ],
)
def test_a_lost_or_invented_fact_is_caught(line, wording, fault):
    assert fault in fact_fault(line, wording)


@pytest.mark.parametrize(
    ("line", "wording"),
    [
        ("That was great, like before", "gr8, like b4 l8r"),
        ("I need to reset it, thanks for helping", "need 2 reset it thx 4 helping"),
        ("I was charged twice", "got charged 2x"),
        ("I was charged twice", "they charged me 2 times"),
        ("two-factor codes fail", "2fa is broken"),
        ("Tomorrow is fine, or March 3rd", "ok tomorrow or march 3rd"),
        ("order 1093", "¿y mi pedido #1093?"),
        ("refund $42.50 on A-1093.", "A-1093's refund ($42.50) pls😭"),
        ("help me", "Good morning. One moment, may I ask for help today? Have a good day."),
        ("help me", "I am sure of it, and will wait a minute. PLEASE HELP <3"),
        ("help me", "Greetings of the day. This is the first time, and the last."),
    ],
)
def test_a_faithful_wording_is_not_stopped(line, wording):
    assert fact_fault(line, wording) is None


@given(st.text())
def test_any_line_may_stand_for_itself(line):
    assert fact_fault(line, line) is None


@given(lines_with_facts(), st.sampled_from(["hola, {} gracias", "({})", "{} 😭", "“{}”"]))
def test_facts_survive_in_other_surroundings(case, frame):
    line, _ = case
    assert fact_fault(line, frame.format(line)) is None


@given(lines_with_facts(), st.data())
def test_dropping_or_changing_any_fact_is_caught(case, data):
    line, facts = case
    fact = data.draw(st.sampled_from(facts))
    assert "must keep" in fact_fault(line, line.replace(fact, "that"))
    at = data.draw(st.sampled_from([i for i, letter in enumerate(fact) if letter.isalnum()]))
    changed = fact[:at] + ("7" if fact[at] != "7" else "3") + fact[at + 1 :]
    assert "must keep" in fact_fault(line, line.replace(fact, changed))


@given(lines_with_facts(), FACTS)
def test_adding_any_fact_is_caught(case, extra):
    line, _ = case
    assume(not any(part.lower() in line.lower() for part in extra.lstrip("#").split()))
    assert invented_facts([line], f"{line} Also {extra}")


@pytest.mark.parametrize(
    "wording",
    [
        "",
        "Sure, how can I help you today?",
        "I’d be happy to help with that!",
        "Could you please provide your email address?",
        "Thank you for contacting support.",
        "Hola, ¿en qué puedo ayudarle?",
        "Here is the reworded line: cant log in",
        "cant log in (Note: I used lower case)",
        "Customer: cant log in",
        "As an AI, I have no account.",
        "I can't rewrite that.",
        "<think>be terse</think> cant log in",
        "cant log in. Regards, [Your Name]",
        "cant log in " * 100,
    ],
)
def test_the_assistant_and_its_notes_are_stopped(wording):
    assert rewording_fault("I can't log into my account", wording)


@pytest.mark.parametrize(
    "message",
    [
        "Can you help me? How can I get help with my card?",
        "I am sorry for any inconvenience. Thank you for your help.",
        "Thank you for calling me back about your app.",
        "Please note that your website is down. Is there anything else I can do?",
        "Here is my order: the blue one.",
        "Could you confirm your refund policy?",
        "Do you need anything else from me?",
        "Do you want me to cancel it myself?",
        "I'm happy to wait. What can I do for now?",
    ],
)
def test_real_customers_are_not(message):
    assert role_fault(message) is None


def test_a_line_may_say_such_things_itself():
    line = "Your bot only says: how can I help you?"
    assert rewording_fault(line, "ur bot just says how can i help you") is None


def test_quotation_marks_are_taken_off_only_if_the_line_had_none():
    assert unwrapped(' "hi there" ', "hello") == "hi there"
    assert unwrapped('"hi"', '"hello"') == '"hi"'
    assert unwrapped('"a" or "b"', "x") == '"a" or "b"'
