"""Lays a suite over a log's requests: which are covered, and what the others are about."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from anek.errors import Problem, Refused
from anek.logs.covering import DOUBT, cover
from anek.logs.embeddings import Embedder
from anek.logs.intents import intents_of_lines
from anek.logs.likeness import Likeness, gist
from anek.logs.requests import LoggedRequest, asks_something
from anek.logs.topics import group_messages, most_typical, name_groups
from anek.logs.traffic import Traffic
from anek.records import Scenario

UNLABELLED = "other"
_SPOKEN = ("say", "say_exactly", "pursue")
_CERTAIN = 5 * DOUBT


@dataclass
class RequestGroup:
    name: str
    requests: list[LoggedRequest]
    examples: list[str]
    """Its distinct messages, the most typical first."""
    intent: str | None = None


def lines_of(scenarios: Sequence[Scenario]) -> dict[str, list[Scenario]]:
    """Each request that the suite makes, with the scenarios that make it."""
    lines = defaultdict(list)
    for scenario in scenarios:
        for action in scenario.script.actions:
            if action.kind in _SPOKEN and asks_something(action.text):
                lines[action.text].append(scenario)
    return dict(lines)


def usual_intents(texts: Sequence[str], intents: Sequence[str | None]) -> dict[str, str | None]:
    """The commonest intent of each distinct text."""
    usual: dict[str, str | None] = {}
    for (text, intent), _ in Counter(zip(texts, intents, strict=True)).most_common():
        usual.setdefault(text, intent)
    return usual


class LogSurvey:
    def __init__(
        self,
        traffic: Traffic,
        scenarios: Sequence[Scenario],
        embedder: Embedder,
        *,
        trust_intents: bool = False,
    ) -> None:
        self.traffic, self.scenarios = traffic, scenarios
        self._embedder, self._trusts_intents = embedder, trust_intents
        self._texts = list(dict.fromkeys(request.text for request in traffic.requests))
        self._place = {text: at for at, text in enumerate(self._texts)}
        lines = lines_of(scenarios)
        self.likeness = Likeness(embedder, self._texts, list(lines))
        covering = cover(self.likeness)
        self.log_odds = dict(zip(self._texts, covering.log_odds.tolist(), strict=True))
        self.asked_lines = {self.likeness.lines[at] for at in covering.asked}
        likest = [self.likeness.lines[at] if lines else "" for at in covering.line]
        self._line_of = dict(zip(self._texts, likest, strict=True))
        self._lines = lines
        if trust_intents:
            self._follow_intents()

    def against(self, scenarios: Sequence[Scenario]) -> "LogSurvey":
        return LogSurvey(
            self.traffic, scenarios, self._embedder, trust_intents=self._trusts_intents
        )

    def scenario_for(self, text: str) -> Scenario | None:
        """The scenario that covers a request, if one does."""
        return self._lines[self._line_of[text]][0] if self.log_odds[text] > 0 else None

    def share_above(self, log_odds: float) -> float:
        requests = self.traffic.requests
        return sum(self.log_odds[each.text] > log_odds for each in requests) / len(requests)

    def effective_size(self) -> float:
        """Kish's. A message that is sent a thousand times is judged once, and may be misjudged."""
        counts = Counter(gist(request.text).casefold() for request in self.traffic.requests)
        repeats = sum(count**2 for count in counts.values()) / counts.total()
        return counts.total() / (1 if self._trusts_intents else repeats)

    def covered(self) -> list[RequestGroup]:
        """By scenario, the largest first."""
        groups = defaultdict(list)
        for request in self.traffic.requests:
            if scenario := self.scenario_for(request.text):
                groups[scenario.path, scenario.name].append(request)
        return _by_size([self._group(name, own) for (_, name), own in groups.items()])

    def uncovered(self) -> list[RequestGroup]:
        return self._topics([r for r in self.traffic.requests if self.log_odds[r.text] <= 0])

    def all_topics(self) -> dict[str, list[str]]:
        """Every request's text. Where intents are trusted, no topic that anek found joins them."""
        topics: dict[str, list[str]] = defaultdict(list)
        for group in self._topics(self.traffic.requests):
            name = UNLABELLED if self._trusts_intents and not group.intent else group.name
            topics[name] += [request.text for request in group.requests]
        return topics

    def _topics(self, requests: Sequence[LoggedRequest]) -> list[RequestGroup]:
        """By the log's intent where it has one, else by likeness. The largest first."""
        by_intent: dict[str | None, list[LoggedRequest]] = defaultdict(list)
        for request in requests:
            by_intent[request.turn.intent].append(request)
        without = defaultdict(list)
        for request in by_intent.pop(None, []):
            without[self._place[request.text]].append(request)
        found = [
            self._group("", [request for at in group for request in without[at]])
            for group in group_messages(self.likeness, list(without))
        ]
        names = name_groups([group.examples for group in found], self.traffic.is_made_up)
        groups = [self._group(str(intent), own, intent) for intent, own in by_intent.items()]
        taken = Counter(group.name for group in groups)
        for group, name in zip(found, names, strict=True):
            taken[name] += 1
            group.name = name if taken[name] == 1 else f"{name} ({taken[name]})"
        return _by_size(groups + found)

    def _group(
        self, name: str, requests: list[LoggedRequest], intent: str | None = None
    ) -> RequestGroup:
        places = list(dict.fromkeys(self._place[request.text] for request in requests))
        examples = [self._texts[at] for at in most_typical(self.likeness, places)]
        distinct = {text.casefold(): text for text in reversed(examples)}
        return RequestGroup(
            name, requests, [t for t in examples if distinct[t.casefold()] == t], intent
        )

    def _follow_intents(self) -> None:
        """A request is then covered exactly when a line is about its intent."""
        requests = self.traffic.requests
        usual = usual_intents([r.text for r in requests], [r.turn.intent for r in requests])
        intents = [usual[text] for text in self._texts]
        if not any(intents):
            hint = "Name their column with --intent-column."
            raise Refused(Problem("has no intents for --trust-labels", hint, self.traffic.source))
        about = intents_of_lines(self.likeness, intents, self._lines) if self._lines else {}
        line_for: dict[str | None, str] = {intent: line for line, intent in about.items()}
        self.asked_lines = set(about)
        for text, intent in usual.items():
            self.log_odds[text] = _CERTAIN if intent in line_for else -_CERTAIN
            if intent in line_for and about.get(self._line_of[text]) != intent:
                self._line_of[text] = line_for[intent]


def _by_size(groups: list[RequestGroup]) -> list[RequestGroup]:
    return sorted(groups, key=lambda group: (-len(group.requests), group.name))
