"""Finds, in a pool of real messages, those that ask what a scenario's opening line asks."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from anek.logs.embeddings import Embedder
from anek.logs.intents import intents_of_lines
from anek.logs.likeness import Likeness
from anek.logs.privacy.identifiers import find_identifiers
from anek.logs.survey import UNLABELLED, usual_intents
from anek.records import Scenario
from anek.voice.facts import fact_fault
from anek.voice.meaning import MeaningCheck, Rewording

_NEAREST = 50
_LEAST_LIKENESS = 0.25
_CHECKED_AT_ONCE = 8


class Candidate(NamedTuple):
    wording: str
    topic: str
    place: int
    """In the pool, which repeats a message as often as users sent it."""


class PoolMatcher:
    def __init__(
        self,
        pool: Mapping[str, Sequence[str]],
        scenarios: Mapping[str, Sequence[Scenario]],
        embedder: Embedder,
        *,
        trust_labels: bool,
    ) -> None:
        """`scenarios` holds those that open with each line."""
        self._pool = [(text, topic) for topic, texts in pool.items() for text in texts]
        texts, topics = zip(*self._pool, strict=True)
        labels = usual_intents(texts, [None if each == UNLABELLED else each for each in topics])
        likeness = Likeness(embedder, list(labels), list(scenarios))
        places = defaultdict(list)
        for place, (text, topic) in enumerate(self._pool):
            places[topic if trust_labels else text].append(place)
        self._near: dict[str, list[int]] = {}
        if trust_labels:
            about = intents_of_lines(likeness, list(labels.values()), scenarios)
            self._near = {line: places[intent] for line, intent in about.items()}
            return
        for line, row in zip(likeness.lines, likeness.from_lines(), strict=True):
            nearest = [at for at in row.argsort()[::-1][:_NEAREST] if row[at] >= _LEAST_LIKENESS]
            self._near[line] = [place for at in nearest for place in places[likeness.messages[at]]]

    def candidates(self, line: str) -> list[Candidate]:
        """Those with the line's facts, in the order in which they were found."""
        found = (
            Candidate(_with_details_of(line, self._pool[place][0]), self._pool[place][1], place)
            for place in self._near.get(line, ())
        )
        return [each for each in found if not fact_fault(line, each.wording)]


async def confirm_by_model(
    check: MeaningCheck, candidates: Mapping[str, Sequence[Candidate]], wanted: int
) -> dict[str, list[Candidate]]:
    """Checks a random draw for each line, and the nearest only where that draw has no match.

    The nearest messages are the easy ones, so taking them first would flatter the agent.
    """
    confirmed: dict[str, list[Candidate]] = {line: [] for line in candidates}
    untried = {
        line: list(dict.fromkeys(c.wording for c in own)) for line, own in candidates.items()
    }
    for is_last_round in (False, False, True):
        pairs = []
        for line, wordings in untried.items():
            if len(confirmed[line]) < (1 if is_last_round else wanted):
                count = min(len(wordings), max(_CHECKED_AT_ONCE, 2 * wanted))
                drawn = wordings[:count] if is_last_round else Random(line).sample(wordings, count)
                untried[line] = [wording for wording in wordings if wording not in drawn]
                pairs += [Rewording(line, wording) for wording in drawn]
        for pair, difference in zip(pairs, await check.differences(pairs), strict=True):
            if not difference:
                confirmed[pair.line] += [
                    c for c in candidates[pair.line] if c.wording == pair.wording
                ]
    return confirmed


def deal(confirmed: Mapping[str, Sequence[Candidate]], count: int) -> dict[str, list[Candidate]]:
    """`count` for each line that has any. No message is used again while another is unused."""
    uses: Counter[int] = Counter()
    dealt: dict[str, list[Candidate]] = defaultdict(list)
    for repetition in range(count):
        for line, candidates in sorted(confirmed.items()):
            if candidates:
                shuffled = Random(f"{repetition} {line}").sample(candidates, len(candidates))
                chosen = min(shuffled, key=lambda each: (each in dealt[line], uses[each.place]))
                uses[chosen.place] += 1
                dealt[line].append(chosen)
    return dealt


def _with_details_of(line: str, message: str) -> str:
    """The message's id or email is made up already, so the line's own can take its place."""
    for kind in ("email", "id"):
        own, made_up = (
            {text[each.start : each.end] for each in find_identifiers(text) if each.kind == kind}
            for text in (line, message)
        )
        if len(own) == len(made_up) == 1:
            message = message.replace(made_up.pop(), own.pop())
    return message
