"""The error rate of the test that tells a finding from noise."""

from random import Random

import pytest

from anek.analysis.hunting.suspects import Suspect, SuspectLine


def decide(dice, rates):
    """`rates` has, for each suspect, how often its wording fails and how often its plain line."""
    line = SuspectLine(Suspect(str(place)) for place in range(len(rates)))
    while wanting := list(line.wanting_tries()):
        for suspect, _ in wanting:
            suspect.note(dice.random() >= rates[int(suspect.trial)][suspect.plain_is_next])
    line.rule()
    assert not line.waiting
    return line


def test_a_steady_agent_needs_six_tries_for_each_of_any_number_of_findings():
    line = decide(Random(0), [(1, 0)] * 200)
    assert [suspect.sent for suspect in line.found] == [6] * 200


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.7])
def test_noise_seldom_makes_a_finding_even_among_true_ones(rate):
    dice, rates = Random(0), [(1, 0)] * 2 + [(rate, rate)] * 20
    assert sum(len(decide(dice, rates).found) > 2 for _ in range(200)) <= 10


def test_a_weak_spot_stands_out_after_much_noise():
    dice, rates = Random(0), [(0.1, 0.1)] * 20 + [(1, 0.1)]
    assert sum(bool(decide(dice, rates).found) for _ in range(100)) >= 80


def test_tries_that_could_not_be_measured_prove_nothing():
    line = SuspectLine([suspect := Suspect("a")])
    while list(line.wanting_tries()):
        suspect.note(None if suspect.plain_is_next else False)
    line.rule()
    assert (line.found, line.dropped, suspect.cleared) == ([], [suspect], False)
