import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from anek.voice.facts import exact_facts, fact_fault, invented_facts
from anek.voice.guards import wording_fault
from anek.voice.roles import role_fault, unwrapped
from tests.support.customer_lines import FACTS, lines_with_facts


@pytest.mark.parametrize(
    ("line", "facts"),
    [
        ("refund $42.50 on order A-1093.", ["A-1093"]),
        ("Mail Ana.Diaz+x@example.co.uk, or @ana_d", ["Ana.Diaz+x@example.co.uk", "@ana_d"]),
        ("see (https://example.com/a?b=1), or a.org", ["https://example.com/a?b=1", "a.org"]),
        ("my code is {{code}}!", ["{{code}}"]),
        ("send two hundred euros, Rs500, 15000 rupees or 15%", []),
        ("on Tuesday, May 6th, 2025, 10am-2pm or 9:30 a.m.", []),
        ("booking QXZPLT, seat 12A, and it is URGENT", ["12A", "QXZPLT"]),
        ("订单A-1093请退款", ["A-1093"]),
        ("order 1093.Can you check 58213 and #77123?", ["1093", "58213", "77123"]),
        ("My PIN, first of all, b4 the ATM", []),
        ("MY BLENDER IS BROKEN", []),
    ],
)
def test_what_must_stay_exact(line, facts):
    assert exact_facts(line) == facts


@pytest.mark.parametrize(
    ("line", "wording", "fault"),
    [
        ("refund $42.50 on order A-1093", "refund my $42.50", 'keep "A-1093"'),
        ("order A-1093", "order a-1093", 'keep "A-1093"'),
        ("order A-1093", "order A-10930", 'keep "A-1093"'),
        ("refund $42.50", "refund $42", 'keep "$42.50"'),
        ("refund $42", "refund $42.50", 'keep "$42"'),
        ("send $1,550", "send $1,505", 'keep "$1,550"'),
        ("send 50,000 won", "6만원 보내줘", 'keep "50,000"'),
        ("send $1,500,000", "send $1.6m", 'keep "$1,500,000"'),
        ("born 03/04/1990", "dob 3/4/91", 'keep "1990"'),
        ("send $1,550", "1,650ドル送って", 'keep "$1,550"'),
        ("send $200", "send three hundred dollars", 'keep "$200"'),
        ("refund $42.50", "refund it", 'keep "$42.50"'),
        ("2 adults and 2 children", "2 adults 3 kids", 'add "3"'),
        ("3 people on April 6", "4 people on April 6", 'keep "3"'),
        ("at 6:30 pm", "at 6:45 pm", 'keep "6:30 pm"'),
        ("at 14:00", "at 14:10", 'keep "14:00"'),
        ("on the 1st at 14:00", "on the 2nd at 14:00", 'keep "1"'),
        ("at quarter to 4", "at quarter to 5", 'keep "4"'),
        ("order 1093", "order one oh nine three", 'keep "1093" exactly'),
        ("send 50 euros", "send 50 dollars", 'keep "50 euros"'),
        ("come at 5 pm", "come at 5 am", 'keep "5 pm"'),
        ("it is {{code}}", "it is {{ code }}", 'keep "{{code}}"'),
        ("see https://example.com/A", "see https://example.com/a", "keep"),
        ("where is my order", "where is order 58213", 'add "58213"'),
        ("I was charged", "I was charged fifty bucks", 'add "fifty bucks"'),
        ("mail me", "mail me at me@example.com", 'add "me@example.com"'),
        ("hello", "hello {{name}}", 'add "{{name}}"'),
    ],
)
def test_a_lost_or_invented_fact_is_caught(line, wording, fault):
    assert fault in fact_fault(line, wording)


@pytest.mark.parametrize(
    ("line", "wording"),
    [
        ("$1,550 at 9 pm tomorrow", "$1550 9pm tmrw"),
        ("$1,550 tomorrow at 9 pm", "明日の21時に1,550ドル"),
        ("$1,550.00", "1.550,00 $"),
        ("send 15,000 won", "1만5천원 보내줘"),
        ("send $1,500,000", "send $1.5m"),
        ("it costs $0.99", "its 99 cents"),
        ("born 03/04/1990", "dob 3/4/90"),
        ("$1,550", "千五百五十ドル"),
        ("$1,550", "one thousand five hundred and fifty dollars"),
        ("$40 next Friday", "cuarenta dólares el próximo viernes"),
        ("$22.50", "22 dollars and 50 cents"),
        ("Rs 150000", "1.5 lakh rupees"),
        ("a table for two at 6:30 pm", "una mesa para dos a las 18:30"),
        ("at 6:30 pm", "at half past six in the evening"),
        ("at half past 2, or quarter to 4", "14:30 or 3:45"),
        ("forty bucks", "FORTY BUCKS"),
        ("on 2025-03-04", "on March 4th, 2025"),
        ("see https://example.com/a", "https://example.com/aを見て"),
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


@pytest.mark.parametrize(
    ("message", "invented"),
    [
        ("I lost it yesterday, on Tuesday", ["yesterday", "Tuesday"]),
        ("it was three days ago, in seat B4", ["B4", "three"]),
        ("I want 2 tickets", ["2"]),
        ("need 2 get one ticket b4 9pm on friday", []),
    ],
)
def test_a_message_with_no_line_to_compare_may_state_nothing_new(message, invented):
    assert invented_facts(["I want to get a ticket for Friday at 21:00"], message) == invented


@given(st.text() | st.text("0123456789.,:h $k万五-"))
def test_any_line_may_stand_for_itself(line):
    assert fact_fault(line, line) is None


@given(lines_with_facts(), st.sampled_from(["hola, {} gracias", "({})", "{} 😭", "“{}”"]))
def test_facts_survive_in_other_surroundings(case, frame):
    line, _ = case
    assert fact_fault(line, frame.format(line)) is None


@given(lines_with_facts(), st.data())
def test_changing_any_digit_is_caught(case, data):
    line, facts = case
    fact = data.draw(st.sampled_from(facts))
    digits = [at for at, letter in enumerate(fact) if letter.isdigit()]
    assume(line.count(fact) == 1 and len(digits) > 0)
    at = data.draw(st.sampled_from(digits))
    changed = fact[:at] + ("7" if fact[at] != "7" else "3") + fact[at + 1 :]
    assert "must keep" in fact_fault(line, line.replace(fact, changed))


def test_a_time_that_no_clock_shows_is_a_changed_time():
    assert "must keep" in fact_fault("Book it for 1:00", "Book it for 1:70")


@given(FACTS)
def test_a_fact_that_no_source_gives_is_invented(extra):
    assert invented_facts(["I need my account"], f"I need {extra}")
    assert not invented_facts([f"It is {extra}."], f"I need {extra}")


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
        "{}",
        "...",
        "{persona}",
        "{{persona}} cant log in",
        "<message>",
        "null",
        '{"text": "I can\'t log into my account", "keep": []}',
        "line_1: cant log in",
    ],
)
def test_the_assistant_and_its_notes_are_stopped(wording):
    assert wording_fault("I can't log into my account", wording)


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
    assert wording_fault(line, "ur bot just says how can i help you") is None


def test_quotation_marks_are_taken_off_only_if_the_line_had_none():
    assert unwrapped(' "hi there" ', "hello") == "hi there"
    assert unwrapped('"hi"', '"hello"') == '"hi"'
    assert unwrapped('"a" or "b"', "x") == '"a" or "b"'
