import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anek.inputs.bundled import bundled
from anek.personas import Persona, read_personas
from anek.voice.facts import fact_fault
from anek.voice.roles import rewording_fault
from anek.voice.rule_voice import RuleVoice
from tests.support.customer_lines import lines_with_facts

BUNDLED = [persona for persona in read_personas([bundled("personas")]) if persona.rules]
LINE = "I can't log into my account, and I need to reset my password. Can you help, please?"


def voice(**rules):
    persona = Persona(name="test", description="x", rules=rules)
    return RuleVoice(persona, persona.rules)


HARSHEST = voice(
    casing="upper",
    punctuation="sparse",
    typos="100%",
    abbreviations={"the": "", "in": "@", "account": "acct", "please": "pls", "evening": "eve"},
)
VOICES = st.sampled_from([HARSHEST, *(RuleVoice(each, each.rules) for each in BUNDLED)])


@pytest.mark.parametrize(
    ("rules", "line", "wording"),
    [
        ({"swaps": {"card": "tarjeta"}, "swap_rate": 100}, "Card, cards", "Tarjeta, cards"),
        ({"abbreviations": {"log": "x", "log in": "enter"}}, "I log in", "I enter"),
        ({"abbreviations": {"can't": "cannot"}}, "I can’t", "I cannot"),
        ({"abbreviations": {"a": "b", "b": "c"}}, "a or b", "b or c"),
        ({"abbreviations": {"the": ""}}, "the card is at the bank", "card is at bank"),
        ({"abbreviations": {"the": ""}}, "the", "the"),
        ({"abbreviations": {"problem": "issue"}}, "a problem", "an issue"),
        ({"abbreviations": {"I need": "need"}}, "Do I need it? I need it", "Do I need it? Need it"),
        ({"casing": "lower"}, "Send it to Ana in the US", "send it to Ana in the US"),
        ({"casing": "lower"}, "Long Beach is far. Is Visa OK?", "Long Beach is far. is Visa ok?"),
        ({"casing": "upper"}, 'type "yes" for Ana', 'TYPE "yes" FOR Ana'),
        ({"punctuation": "sparse"}, "Well, it's in Salem, OR.", "Well its in Salem, OR"),
        ({"padding": {"before": "Hi,", "after": "Ta.", "rate": 100}}, "Pay $5", "Hi, pay $5. Ta."),
        (
            {"padding": {"before": "Hi,", "after": "Ta.", "rate": 100}},
            "Hello you",
            "Hello you. Ta.",
        ),
        ({"padding": {"before": "Hi,", "after": "Ta.", "rate": 100}}, "Yes please", "Yes please"),
        ({"padding": {"after": "Ta.", "rate": 100}}, "see www.a.io/b", "see www.a.io/b\nTa."),
        ({"casing": "lower"}, "My list:\n  - This\n  That", "my list:\n  - This\n  that"),
    ],
)
def test_each_rule(rules, line, wording):
    assert voice(**rules).word(line, 1) == wording


def test_typos_spare_words_that_could_be_names_unless_the_persona_lists_them():
    line = "send escrow to fresno"
    sent, *rest = voice(typos="100%").word(line, 1).split()
    assert (sent != "send", rest) == (True, ["escrow", "to", "fresno"])
    assert "escrow" not in voice(typos="100%", vocabulary=["escrow"]).word(line, 1)


@given(VOICES, lines_with_facts(), st.integers(1, 4))
def test_facts_are_untouched_and_none_is_added(speaker, case, repetition):
    line, facts = case
    wording = speaker.word(line, repetition)
    assert [fact for fact in facts if fact not in wording] == []
    assert fact_fault(line, wording) is None


@given(VOICES, st.text().filter(str.strip))
def test_any_text_can_be_worded(speaker, line):
    wording = speaker.word(line, 1)
    assert wording.strip()
    assert fact_fault(line, wording) is None


@pytest.mark.parametrize("persona", BUNDLED, ids=lambda persona: persona.name)
def test_each_repetition_has_its_own_wording_in_whatever_order_they_are_asked(persona):
    forwards, backwards = RuleVoice(persona, persona.rules), RuleVoice(persona, persona.rules)
    wordings = [forwards.word(LINE, number) for number in range(1, 21)]
    assert len({LINE, *wordings}) == 21
    assert [backwards.word(LINE, number) for number in range(20, 0, -1)] == wordings[::-1]
    assert not any(rewording_fault(LINE, wording) for wording in wordings)


def test_the_dice_are_the_same_in_every_python():
    speaker = voice(
        typos="30%", swaps={"password": ["pw", "pass"]}, padding={"after": ["lol", "pls", "ty"]}
    )
    assert [speaker.word("I forgot my account password", number) for number in (1, 2, 3)] == [
        "I forgot my account passworrd",
        "I forgot my account passwword ty",
        "I forgot my account pw lol",
    ]


def test_another_process_says_the_same(project):
    arguments = ("personas", "preview", LINE, "--offline", "--repeat", 2, "--json")
    other = project.spawn(*arguments, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert json.loads(other.communicate()[0]) == json.loads(project.anek(*arguments).stdout)
