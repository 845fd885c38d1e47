import pytest

from anek.personal_data import find_personal_data


@pytest.mark.parametrize(
    ("kind", "sentence", "value"),
    [
        ("email", "Write to {}.", "ana.o'neil@mail.example.co.uk"),
        ("email", "<{}>", "josé+shop@example.com"),
        ("card", "It is {}, thanks", "4111 1111 1111 1111"),
        ("card", "{} 12/29", "5555-5555-5555-4444"),
        ("card", "カード{}です", "378282246310005"),
        ("iban", "Pay to {} today", "DE89 3704 0044 0532 0130 00"),
        ("ssn", "SSN {}", "078-05-1120"),
        ("phone", "I am on {}.", "+44 (0)20 7946 0958"),
        ("phone", "Try {}", "(415) 555-0132"),
        ("phone", "Try {}", "415.555.0132"),
        ("phone", "Try {}", "020 7946 0958"),
        ("phone", "Essayez le {}", "06 39 98 12 34"),
        ("phone", "call me on {} pls", "98765 43210"),
        ("phone", "My phone number is {}", "4155550132"),
    ],
)
def test_a_value_is_found_whole(kind, sentence, value):
    [found] = find_personal_data(sentence.format(value))
    assert (found.kind, found.text) == (kind, value)


@pytest.mark.parametrize(
    "text",
    [
        "Order 4155550132 ships on 2027-01-04 for $1,299,000.50.",
        "Your order number is 123-456-7890, and the Amazon one is 112-4455667-1234567.",
        "Tracking 4111 1111 1111 1112, made at 1798984800007.",
        "We will call you on 2027-01-04, or on 04.01.2027 10:30.",
        "Install react@18.2.0 and use logo@2x.png from 192.168.100.200.",
        "Your card ending in 4242, **** **** **** 4242.",
    ],
)
def test_business_data_is_left_alone(text):
    assert find_personal_data(text) == []
