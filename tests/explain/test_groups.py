from hypothesis import given
from hypothesis import strategies as st

from anek.analysis.explanation import proven_causes
from anek.explain.difference import LinePart
from anek.records import Finding


def groups_of(*causes):
    """Each cause is (kind, plain words, the persona's words, the reply)."""
    place = {"scenario": "s", "path": "p", "line": 1, "persona": "ana", "agent": "a", "step": "c"}
    findings = [
        Finding(
            trial=str(number),
            conclusion="cause",
            changes=[LinePart(kind, plain, worded).change(1)],
            reply=reply,
            **place,
        )
        for number, (kind, plain, worded, reply) in enumerate(causes)
    ]
    return proven_causes(findings, 0).groups


def test_many_closings_with_one_wrong_reply_are_the_main_finding():
    closings = [("closing", "", f"Thanks {'so ' * n}much.", "thank_you") for n in range(7)]
    swaps = [("swap", "card", "tarjeta", reply) for reply in "abc"]
    first, second = groups_of(*swaps, *closings, ("closing", "", "Regards.", "bye"))
    assert (first.title, first.count) == ("A closing after the request", 8)
    assert first.detail == '7 of these got the reply "thank_you".'
    assert (second.title, second.count, second.detail) == ('"card" -> "tarjeta"', 3, "")


def test_different_words_are_grouped_by_their_wrong_reply_whatever_its_numbers():
    causes = [("closing", "", "Bye.", "Ticket 1"), ("closing", "", "Ta.", "Ticket 22")]
    [group] = groups_of(*causes, ("swap", "fee", "charge", "Ticket 3"))
    assert group.by == "reply"
    assert group.detail == "2 of these came from a closing after the request."


def test_different_phrases_are_grouped_by_the_word_that_they_lose():
    [group] = groups_of(("swap", "my card", "my plastic", "a"), ("typo", "card", "crad", "b"))
    assert (group.title, len(group.causes)) == ('Another word or spelling for "card"', 2)


def test_phrases_in_another_language_are_one_finding_and_slang_is_not_among_them():
    swaps = [("my card", "mi tarjeta"), ("a fee", "una comisión"), ("why", "y"), ("you", "ya")]
    first, *_ = groups_of(*(("swap", plain, worded, plain) for plain, worded in swaps))
    assert (first.title, first.trials) == ("A phrase in another language", ["0", "1"])


words = st.sampled_from(["", "card", "my card", "fee", "Fee"])


@given(st.lists(st.tuples(st.sampled_from(["swap", "typo", "closing"]), words, words, words)))
def test_each_failure_is_in_one_group_and_the_largest_comes_first(causes):
    groups = groups_of(*causes)
    assert sorted(int(trial) for group in groups for trial in group.trials) == [*range(len(causes))]
    assert (counts := [group.count for group in groups]) == sorted(counts, reverse=True)
