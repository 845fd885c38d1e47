"""Tells which of a log's intents each line of a suite is about."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from anek.logs.embeddings import Matrix
from anek.logs.likeness import Likeness
from anek.logs.reading.speakers import field_key
from anek.records import Scenario

_EQUALITIES = ("field_equals", "is_exactly")
_MENTIONS = ("contains_text", "contains_word", "uses_tool")
_VOTERS = 5
_CLOSE = 0.5
_MAJORITY = 0.75


def intents_of_lines(
    likeness: Likeness, intents: Sequence[str | None], scenarios: Mapping[str, Sequence[Scenario]]
) -> dict[str, str]:
    """`intents` has one for each message, and `scenarios` those that say each line.

    A line's intent is the one that its scenarios name, in a check, a tag or their name. Failing
    that, it is the one on which the messages closest to the line agree. Otherwise it has none.
    """
    known = {field_key(intent): intent for intent in intents if intent}

    def among_known(words: Iterator[str]) -> set[str]:
        return {known[key] for key in map(field_key, words) if key in known}

    stated = {
        line: among_known(_checked(line, own, _EQUALITIES)) or among_known(_titles(line, own))
        for line, own in scenarios.items()
    }
    claimed = set().union(*stated.values())
    found = {}
    for line, row in zip(likeness.lines, likeness.from_lines(), strict=True):
        closest = row.argsort()[::-1][:20].tolist()
        mentioned = among_known(_checked(line, scenarios[line], _MENTIONS))
        named = stated[line] or mentioned.intersection(intents[at] for at in closest)
        voted = None if named else _vote(row, closest[:_VOTERS], intents)
        # A line that expects some other value is about an intent that this log lacks.
        if voted and not (voted in claimed and any(_checked(line, scenarios[line], _EQUALITIES))):
            named = {voted}
        if len(named) == 1:
            found[line] = named.pop()
    return found


def _vote(row: Matrix, voters: Sequence[int], intents: Sequence[str | None]) -> str | None:
    votes: dict[str | None, float] = defaultdict(float)
    for at in voters:
        votes[intents[at]] += float(row[at]) ** 4
    winner = max(votes, key=votes.__getitem__)
    agreed = votes[winner] >= _MAJORITY * sum(votes.values())
    return winner if agreed and row[voters[0]] >= _CLOSE else None


def _checked(line: str, scenarios: Sequence[Scenario], kinds: Sequence[str]) -> Iterator[str]:
    """The values that the reply to this line is expected to have."""
    for scenario in scenarios:
        for step in scenario.steps:
            is_of_line = step.action >= 0 and scenario.script.actions[step.action].text == line
            if is_of_line and step.kind in kinds and not step.args.get("negation"):
                yield from (str(value) for name, value in step.args.items() if name != "path")


def _titles(line: str, scenarios: Sequence[Scenario]) -> Iterator[str]:
    for scenario in scenarios:
        if scenario.script.actions[0].text == line:
            yield from (scenario.name, *(tag.rpartition(":")[2] for tag in scenario.tags))
