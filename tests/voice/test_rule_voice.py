import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anek.inputs.bundled import bundled
from anek.personas import Persona, read_personas
from anek.voice.facts import fact_fault
from anek.voice.guards import wording_fault
from anek.voice.rule_voice import RuleVoice
from anek.voice.typos import slips, typos_of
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
        (
            {"abbreviations": {"^can you": "pray"}},
            "Can you? What can you do",
            "Pray? What can you do",
        ),
        ({"abbreviations": {"thanks$": "ta"}}, "thanks to you, thanks", "thanks to you, ta"),
        ({"abbreviations": {"pin": "code"}, "keep": "pin it"}, "pin it, my pin", "pin it, my code"),
        ({"abbreviations": {"can you": "kindly"}}, "can you kindly go", "can you kindly go"),
        ({"drop": ["please", "for", "a"]}, "Please, a gift for Ana, please.", "gift for Ana."),
        (
            {"punctuation": "none"},
            "Is it lost? No, it's here. You agree?",
            "Is it lost No, it's here You agree?",
        ),
        ({"punctuation": "sparse"}, "we're sure I'll go", "we're sure I'll go"),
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


def test_a_filler_never_lands_inside_a_swapped_phrase():
    speaker = voice(abbreviations={"where is my": "where's my"}, fillers=["um"])
    wordings = {speaker.word("where is my refund", number) for number in range(1, 30)}
    assert wordings == {"where's my refund", "um where's my refund"}


def test_an_article_that_a_swap_typed_fits_the_next_swap():
    speaker = voice(abbreviations={"I have a": "I am having a", "problem": "issue"})
    assert speaker.word("I have a problem", 1) == "I am having an issue"


def test_typos_spare_words_that_could_be_names_unless_the_persona_lists_them():
    line = "send escrow to fresno"
    sent, *rest = voice(typos="100%").word(line, 1).split()
    assert (sent != "send", rest) == (True, ["escrow", "to", "fresno"])
    assert "escrow" not in voice(typos="100%", vocabulary=["escrow"]).word(line, 1).split()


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
    assert len({LINE, *wordings}) == (2 if persona.name == "keyword_typer" else 21)
    assert [backwards.word(LINE, number) for number in range(20, 0, -1)] == wordings[::-1]
    assert not any(wording_fault(LINE, wording) for wording in wordings)


@pytest.mark.parametrize("persona", BUNDLED, ids=lambda persona: persona.name)
def test_a_wording_is_its_edits_and_each_edit_can_be_made_alone(persona):
    speaker = RuleVoice(persona, persona.rules)
    edits = speaker.edits(LINE)
    assert LINE not in {speaker.apply(LINE, [edit]) for edit in edits}
    assert not wording_fault(LINE, speaker.apply(LINE, edits))
    for repetition in (1, 2, 3):
        made = speaker.edits_made(LINE, repetition)
        assert speaker.apply(LINE, made) == speaker.word(LINE, repetition)


def test_an_edit_has_the_same_name_in_every_line():
    speaker = voice(swaps={"my card": "mi tarjeta"}, padding={"after": "Gracias."})
    for line in ("My card is lost", "Where is my card?"):
        names = [edit.name for edit in speaker.edits(line)]
        assert names == ['"my card" -> "mi tarjeta"', 'the closing "Gracias."']


@pytest.mark.parametrize("persona", BUNDLED, ids=lambda persona: persona.name)
def test_a_line_in_another_language_is_left_alone(persona):
    speaker = RuleVoice(persona, persona.rules)
    for line in (
        "我想取消我的卡",
        "No me funciona la tarjeta",
        "Wo ist meine Bestellung?",
        "Passwort vergessen",
    ):
        assert (speaker.speaks(line), speaker.word(line, 2)) == (False, line)
    assert all(map(speaker.speaks, ("escrow balance", "Send it to 王伟", "A-1093")))


def test_rules_that_are_written_in_another_language_apply_to_it():
    assert voice(abbreviations={"por favor": "porfa"}).word("Ayuda por favor", 1) == "Ayuda porfa"


@pytest.mark.parametrize(
    ("word", "others"),
    [("form", {"from"}), ("later", {"latter"}), ("charge", {"chare"})],
)
def test_a_typo_never_makes_another_word(word, others):
    assert others <= set(slips(word))
    assert typos_of(word) and not others & set(typos_of(word))


def test_the_dice_are_the_same_in_every_python():
    speaker = voice(
        typos="30%", swaps={"password": ["pw", "pass"]}, padding={"after": ["lol", "pls", "ty"]}
    )
    assert [speaker.word("I forgot my account password", number) for number in (1, 2, 3)] == [
        "I forrgot my account pass",
        "I fogrot my account pass",
        "I forgot my avcount pass lol",
    ]


def test_another_process_says_the_same(project):
    arguments = ("personas", "preview", LINE, "--offline", "--repeat", 2, "--json")
    other = project.spawn(*arguments, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert json.loads(other.communicate()[0]) == json.loads(project.anek(*arguments).stdout)
