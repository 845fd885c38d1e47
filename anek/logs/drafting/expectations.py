"""Finds in a log what a topic's Then steps could be: its tools, its usual reply or its intent."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from anek.errors import counted
from anek.features.writing import step_lines
from anek.logs.drafting.notes import NO_CHECK_KNOWN, STAND_IN_CHECK
from anek.logs.embeddings import Matrix
from anek.logs.survey import LogSurvey, RequestGroup
from anek.logs.topics import EMPTY_WORDS

_USUAL = 0.5
_LONGEST_PHRASE = 10
_CLAUSE = re.compile(r"""(?:[^\s"“”„<>{}*`|\\.,;:!?。！？]|[.,:](?=\d)| (?! ))+""")


class Expectation(NamedTuple):
    origin: str
    """Where it came from, for the person who reviews it."""
    lines: list[str]


NOTHING_KNOWN = Expectation(NO_CHECK_KNOWN, [f"    {STAND_IN_CHECK}"])


class LoggedExpectations:
    def __init__(self, survey: LogSurvey, intent_field: str | None) -> None:
        self._survey, self._intent_field = survey, intent_field
        self._is_made_up = survey.traffic.is_made_up
        requests = survey.traffic.requests
        self._replies = Counter(filter(None, ("\n".join(r.turn.replies) for r in requests)))
        self._catch_alls = self._find_catch_alls()

    def of(self, group: RequestGroup) -> list[Expectation]:
        found = [*self._tools(group), *self._usual_reply(group)]
        # Few agents show their intent, so it is the last resort unless the user says where it is.
        if group.intent and (self._intent_field or not found):
            field = (self._intent_field or "intent").replace('"', "'")
            words = f'the response field "{field}" should be'
            origin = "From the log's intent. --intent-field says where the agent's reply has it."
            found.append(Expectation(origin, step_lines("Then", words, group.intent)))
        return found or self._no_catch_all(group)

    def _tools(self, group: RequestGroup) -> Iterable[Expectation]:
        turns = [request.turn for request in group.requests]
        called = Counter(
            name for turn in turns for name in dict.fromkeys(c.name for c in turn.calls)
        )
        for name, count in called.most_common(3):
            if count > _USUAL * len(turns):
                origin = f"From the log: called for {count} of {counted(len(turns), 'request')}."
                yield Expectation(origin, step_lines("Then", "the agent should use the tool", name))

    def _usual_reply(self, group: RequestGroup) -> Iterable[Expectation]:
        given = ["\n".join(request.turn.replies) for request in group.requests]
        replies = Counter(reply for reply in given if reply and reply not in self._catch_alls)
        # A few answers among many refusals are more likely slips than the right reply.
        if replies.total() >= len(given) / 5 and (phrase := self._usual_phrase(replies)):
            count = sum(phrase in reply for reply in given)
            origin = f"From the log: in {count} of {len(given)} replies, which may be wrong."
            yield Expectation(origin, step_lines("Then", "the response should contain", phrase))

    def _usual_phrase(self, replies: Counter[str]) -> str | None:
        """The phrase that most of the replies share, unless every other reply has it too."""
        support: Counter[str] = Counter()
        for reply, count in replies.most_common(100):
            support.update(dict.fromkeys(_phrases(reply[:600], self._is_made_up), count))
        total = sum(count for _, count in replies.most_common(100))
        others = self._replies - replies
        # One that starts a sentence reads best.
        best = sorted(support, key=lambda each: (-support[each], each[0].islower(), -len(each)))
        for phrase in best[:50]:
            elsewhere = sum(count for reply, count in others.items() if phrase in reply)
            if support[phrase] > _USUAL * total and elsewhere <= 0.3 * others.total():
                return phrase
        return None

    def _no_catch_all(self, group: RequestGroup) -> list[Expectation]:
        given = Counter("\n".join(request.turn.replies) for request in group.requests)
        for reply, count in given.most_common():
            phrases = _phrases(reply, self._is_made_up) if reply in self._catch_alls else []
            opening = [each for each in phrases if each.startswith(phrases[0])]
            if phrase := max(opening, key=len, default=None):
                origin = (
                    f"From the log: {count} of {given.total()} got this catch-all reply. "
                    'If it is right here, delete "not".'
                )
                step = step_lines("Then", "the response should not contain", phrase)
                return [Expectation(origin, step)]
        return []

    def _find_catch_alls(self) -> set[str]:
        """Replies such as "Sorry, I don't understand": their requests have nothing in common."""
        likeness = self._survey.likeness
        place = {text: at for at, text in enumerate(likeness.messages)}
        asked = defaultdict(set)
        for request in self._survey.traffic.requests:
            if reply := "\n".join(request.turn.replies):
                asked[reply].add(place[request.text])
        chance = min(_mean_likeness(likeness.vectors), 0.3)
        return {
            reply
            for reply, places in asked.items()
            if len(places) >= 5 and _mean_likeness(likeness.vectors[list(places)]) < chance + 0.08
        }


def _mean_likeness(vectors: Matrix) -> float:
    count, total = len(vectors), vectors.sum(axis=0)
    return (float(total @ total) - count) / max(count * (count - 1), 1)


def _phrases(reply: str, is_made_up: Callable[[str], bool]) -> Sequence[str]:
    """Runs of words within one clause that are long enough to mean something."""
    found = []
    for clause in _CLAUSE.findall(reply):
        words = clause.split()
        telling = [word.lower() not in EMPTY_WORDS for word in words]
        for start in range(len(words)):
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
                if is_made_up(words[end - 1]):
                    break
                phrase = " ".join(words[start:end])
                alone = len(words) == 1 and len(phrase) >= (12 if phrase.isascii() else 6)
                # Not "the reason for" or "you with booking a".
                is_trimmed = (not start or telling[start]) and (
                    end == len(words) or telling[end - 1]
                )
                is_full = end - start >= 3 and (
                    sum(telling[start:end]) > 1 or phrase == clause.strip()
                )
                if (is_trimmed and is_full) or alone or phrase == reply.rstrip(".!?"):
                    found.append(phrase)
    return found
