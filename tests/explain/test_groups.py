from hypothesis import given
from hypothesis import strategies as st

from anek.analysis.explanation import proven_causes
from anek.records import Change, Finding


def groups_of(*causes):
    """Each cause is (kind, plain words, the persona's words, the reply)."""
    place = {"scenario": "s", "path": "p", "line": 1, "persona": "ana", "agent": "a", "step": "c"}
    findings = [
        Finding(
            trial=str(number),
            conclusion="cause",
            changes=[Change(turn=1, kind=kind, plain=plain, worded=worded)],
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
    [group] = groups_of(("swap", "my card", "mi tarjeta", "a"), ("typo", "card", "crad", "b"))
    assert (group.title, len(group.causes)) == ('Another word or spelling for "card"', 2)


words = st.sampled_from(["", "card", "my card", "fee", "Fee"])


@given(st.lists(st.tuples(st.sampled_from(["swap", "typo", "closing"]), words, words, words)))
def test_each_failure_is_in_one_group_and_the_largest_comes_first(causes):
    groups = groups_of(*causes)
    assert sorted(int(trial) for group in groups for trial in group.trials) == [*range(len(causes))]
    assert (counts := [group.count for group in groups]) == sorted(counts, reverse=True)
