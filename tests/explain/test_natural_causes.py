import pytest

from anek.explain.edits import Difference


@pytest.mark.parametrize(
    ("plain", "worded", "pair"),
    [
        ("I want a refund", "I want a reembolso. Muy amable.", ("refund", "reembolso")),
        ("Refund my order", "Buenas tardes. Reembolsar my order", ("Refund", "Reembolsar")),
    ],
)
def test_a_word_is_not_paired_with_the_padding_around_its_line(plain, worded, pair):
    difference = Difference([plain], [worded])
    edits = [edit for phrase in difference.phrases for edit in difference.words(phrase)]
    assert [sides for sides in map(difference.sides, edits) if sides[0]] == [pair]
    assert difference.apply(edits) == [worded]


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
