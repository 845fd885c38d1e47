"""Every line that explain may show is one that the persona might type, and means the same."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anek.config.loading import load_settings
from anek.engine.project import Project
from anek.explain.alignment import part_by_alignment
from anek.explain.line_words import LineWords
from anek.explain.rule_parts import part_by_rules


def shrunk_lines(line):
    numbers = range(len(line.parts))
    return {line.with_parts(some) for size in numbers[1:] for some in combinations(numbers, size)}


@pytest.mark.parametrize("checked", [False, True])
@pytest.mark.parametrize(
    ("plain", "worded", "shrunk"),
    [
        ("I lost my card", "I have misplaced my card", set()),
        ("Where is my order", "how come my order isn't here", set()),
        ("Leave my account open", "Don't have my account closed", set()),
        ("Please don't close my account.", "アカウントは閉鎖しないでください。", set()),
        ("Tell me whenever a fee is charged", "Tell me any time there's a fee", set()),
        ("Cancel it if it is late", "Provided it is late, be so kind as to cancel it", set()),
        (
            "Cancel my order",
            "Cancel my purchase. With sincere thanks.",
            {"Cancel my purchase", "Cancel my order. With sincere thanks."},
        ),
        ("Can I get a refund?", "Kindly arrange a refund.", set()),
        (
            "I can't log in to my account",
            "sorry, can't get in to my account",
            {"sorry, I can't log in to my account", "Can't get in to my account"},
        ),
        (
            "I want a refund",
            "I want a reembolso. Thank you.",
            {"I want a reembolso", "I want a refund. Thank you."},
        ),
        (
            "Refund my order",
            "Dear team, refund my pedido",
            {"Dear team, refund my order", "Refund my pedido"},
        ),
    ],
)
def test_a_wording_is_cut_only_between_phrases_that_stand_alone(plain, worded, shrunk, checked):
    assert shrunk_lines(part_by_alignment(plain, worded, checked=checked)) == shrunk


def test_with_no_judge_a_request_that_moved_to_a_new_sentence_is_not_cut_off():
    plain, worded = "I need a refund now", "I need a hand now. Give me my money back."
    assert shrunk_lines(part_by_alignment(plain, worded, checked=False)) == set()


def test_with_no_judge_two_swaps_are_parted_only_if_the_personas_rules_vouch_for_one(project):
    plain, worded = "Turn off my paper bills", "Turn on my online bills"
    assert shrunk_lines(part_by_alignment(plain, worded, checked=False)) == set()
    assert "Turn on my paper bills" in shrunk_lines(part_by_alignment(plain, worded, checked=True))
    plain, worded = "Reset my password today", "Redo my pw today"
    edits = rule_voice("gen_z_user").edits(plain)
    parted = part_by_alignment(plain, worded, checked=False, rule_edits=edits)
    assert shrunk_lines(parted) == {"Redo my password today", "Reset my pw today"}


pieces = ["I", "my", "card", "Card", "can't", "cant", "hi", "please", "thanks", "{{id}}", "卡"]
lines = st.lists(st.tuples(st.sampled_from(pieces), st.sampled_from([" ", ", ", ". ", "\n", "!"])))
texts = lines.map(lambda parts: "".join(map("".join, parts[:8]))) | st.text(max_size=8)


def words_in(text):
    """A full stop with no space after it joins no two words into a new one."""
    return {*LineWords.of(text.replace(".", ". ")).keys}


@given(texts, texts, st.booleans())
def test_any_two_texts_are_parted_and_no_word_is_made_up(plain, worded, checked):
    line = part_by_alignment(plain, worded, checked=checked)
    assert (line.with_parts([]), line.with_parts(range(len(line.parts)))) == (plain, worded)
    for number in range(len(line.parts)):
        assert words_in(line.with_parts([number])) <= words_in(plain) | words_in(worded)


def rule_voice(name):
    loaded = Project(load_settings(offline=True))
    return loaded.voice.rule_voice(loaded.personas[name])


@pytest.mark.parametrize("name", ["gen_z_user", "maria_garcia", "elderly_user", "hasty_thumbs"])
def test_a_rule_wording_is_cut_into_the_voices_own_edits_whichever_repetition(project, name):
    voice, plain = rule_voice(name), "I forgot my password, and my card was declined."
    for repetition in range(1, 4):
        worded, made = voice.word(plain, repetition), voice.edits_made(plain, repetition)
        own = {voice.apply(plain, some) for n in range(9) for some in combinations(made, n)}
        for told in (repetition, 9):
            assert shrunk_lines(part_by_rules(voice, plain, worded, told)) <= own


def test_a_keyword_typers_dropped_words_go_together(project):
    voice, plain = rule_voice("keyword_typer"), "Where is the fee for my card"
    line = part_by_rules(voice, plain, voice.word(plain, 1), 1)
    assert {len(text.split()) for text in shrunk_lines(line)} == {7, len(line.worded.split())}


def test_a_pin_holds_the_whole_phrase_so_that_a_mended_agent_passes_it(project):
    rules = "rules:\n  abbreviations:\n    password: code word"
    project.write("personas/tom.yaml", f"name: tom\ndescription: Unsure of terms.\n{rules}")
    project.write("old.py", "def reply(line):\n    return str('password' in line)")
    project.write("new.py", "def reply(line):\n    return str('code word' in line)")
    steps = 'When I say "I forgot my password"', 'Then the response should contain "True"'
    project.scenario(*steps, tags="@persona:tom")
    assert project.anek("run", "--agent", "old.py:reply", "--offline").code == 1
    assert "Added 1" in project.anek("explain", "--pin", "pinned.feature").output
    assert project.anek("run", "pinned.feature", "--agent", "old.py:reply").code == 1
    assert project.anek("run", "pinned.feature", "--agent", "new.py:reply").code == 0
