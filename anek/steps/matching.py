"""Finds the one definition that a step's words match whole, and reads its arguments."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from anek.errors import shorten
from anek.steps.advice import advice_for
from anek.steps.claims import with_should
from anek.steps.parameters import KINDS, is_value
from anek.steps.pattern import Alternatives, Captures, match_whole
from anek.steps.phrase import DOC_STRING, QUOTED, TABLE, Phrase, Words
from anek.steps.registry import EVERY_TURN, Definition, Registry, Table
from anek.steps.suggesting import Suggestion, keeps_meaning, nearest

_ARGUMENT_NAMES = {DOC_STRING: "doc_string", TABLE: "table"}
_SHOWN_AS = {"i": "I", "json": "JSON"}
_LONGEST_CLAIM = 60
_LIST_THEM = "`anek steps` lists every step."
_OWN_WORDS = 'For a check in your own words: the response should satisfy "..."'


@dataclass(frozen=True)
class Match:
    definition: Definition
    args: dict[str, Any]


class Matcher:
    """Steps that differ only in their quoted text share one search."""

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self._wordings = [(pattern, each) for each in registry for pattern in each.patterns]
        self._patterns = [pattern for pattern, _ in self._wordings]
        self._holding: dict[str, set[Alternatives]] = defaultdict(set)
        for pattern in self._patterns:
            for word in pattern.vocabulary:
                self._holding[word].add(pattern)
        self._found: dict[Words, list[tuple[Definition, Captures]]] = {}
        self._nearest: dict[Words, Suggestion] = {}

    def knows(self, phrase: Phrase) -> bool:
        """The words are a step, given the doc string or table that it may need."""
        if not all(word in self._holding or is_value(word) for word in phrase.words):
            return False
        return any(self._find(phrase.words + more) for more in ((), (DOC_STRING,), (TABLE,)))

    def is_plain_claim(self, phrase: Phrase, *, judged_only: bool) -> bool:
        """A check that quotes nothing, so it could as well be a sentence of a description."""
        found = [each for each, _ in self._find(phrase.words) if each.judged or not judged_only]
        return not phrase.quotes and any(each.phase == "then" for each in found)

    def resembles(self, phrase: Phrase) -> bool:
        """The words are a step, or quote something and are one slip away from a step."""
        if self.knows(phrase):
            return True
        strange = sum(not (word in self._holding or is_value(word)) for word in phrase.words)
        return bool(phrase.quotes) and strange <= 2 and self._suggest(phrase).changes <= 1

    def as_check(self, phrase: Phrase) -> Phrase:
        """For a step under Then: in its form with "should", if only that is a check."""
        if self._phases(phrase.words) - {"given"} or len(phrase.words) > _LONGEST_CLAIM:
            return phrase
        forms = (form for form in with_should(phrase.words) if "then" in self._phases(form))
        return Phrase(next(forms, phrase.words), phrase.quotes)

    def _phases(self, words: Words) -> set[str]:
        found = (self._find(words + more) for more in ((), (DOC_STRING,), (TABLE,)))
        return {"own" if each.custom else each.phase for some in found for each, _ in some}

    def match(
        self, phrase: Phrase, doc_string: str | None = None, table: Table | None = None
    ) -> Match:
        """Raises ValueError("cause\\nhint")."""
        if doc_string is not None and table is not None:
            raise ValueError("the step has both a doc string and a table\nKeep one of the two.")
        marker = DOC_STRING if doc_string is not None else TABLE if table is not None else None
        found = self._find(phrase.words)
        if marker:
            name = _ARGUMENT_NAMES[marker]
            takers = [each for each in found if each[0].takes(name)]
            as_value = self._find((*phrase.words, marker))
            if takers and (_custom(takers) or not _custom(as_value)):
                match = _read(takers, phrase, [])
                match.args[name] = match.definition.read_table(table) if table else doc_string
                return match
            if as_value:
                texts = [cell for row in table for cell in row] if table else [doc_string or ""]
                return _read(as_value, Phrase((*phrase.words, marker), phrase.quotes), texts)
            if self.knows(phrase):
                raise ValueError(f"this step takes no {marker[1:-1]}\n{_LIST_THEM}")
        if not found:
            raise ValueError(self._explain(phrase))
        match = _read(found, phrase, [])
        for name in filter(match.definition.takes, _ARGUMENT_NAMES.values()):
            parameter = match.definition.signature.parameters[name]
            if parameter.default is parameter.empty:
                raise ValueError(f"this step needs a {name.replace('_', ' ')} under it")
        return match

    def _key(self, words: Words) -> Words:
        """Which number was typed changes no match, and a suite may hold thousands."""
        return tuple(
            "9" * len(word) if word.isdecimal() and word not in self._holding else word
            for word in words
        )

    def _find(self, words: Words) -> list[tuple[Definition, Captures]]:
        if words not in self._found:
            key = self._key(words)
            if key not in self._found:
                self._found[key] = self._search(words)
            self._found[words] = self._found[key]
        return self._found[words]

    def _search(self, words: Words) -> list[tuple[Definition, Captures]]:
        possible = set(self._patterns)
        for word in words:
            if not is_value(word) and not (possible := possible & self._holding.get(word, set())):
                return []
        found: dict[Definition, Captures] = {}
        for pattern, definition in self._wordings:
            if pattern in possible and (captures := match_whole(pattern, words)) is not None:
                found.setdefault(definition, captures)
        return list(found.items())

    def _suggest(self, phrase: Phrase) -> Suggestion:
        if (key := self._key(phrase.words)) not in self._nearest:
            self._nearest[key] = nearest(self._patterns, phrase.words)
        return self._nearest[key]

    def _explain(self, phrase: Phrase) -> str:
        if self.knows(phrase):
            return "the step is not finished\nAdd its text in quotes, or as a doc string under it."
        if any(word in '"“”„' for word in phrase.words):
            hint = 'Close the quote. Write \\" for a quote inside the text, or use a doc string.'
            return f"the step has an unmatched quote\n{hint}"
        suggestion = self._as_list(phrase) or self._suggest(phrase)
        is_slip = suggestion.changes < 1
        if not is_slip and (advice := advice_for(phrase.words)):
            return f"no step matches this\n{advice}"
        hints = []
        is_near = suggestion.changes <= max(1.5, len(phrase.words) * 0.4)
        if is_near and keeps_meaning(suggestion, phrase.words):
            hints.append(f"Did you mean: {_spell(suggestion, phrase)}")
        if "should" in phrase.words and not is_slip and not (hints and phrase.quotes):
            hints.append(_OWN_WORDS)
        return "\n".join(["no step matches this", *(hints or [_LIST_THEM])])

    def _as_list(self, phrase: Phrase) -> Suggestion | None:
        """Several texts where a step takes one: it may take "all of" or "any of" them."""
        if len(phrase.quotes) < 2:
            return None
        words, first = phrase.words, phrase.words.index(QUOTED)
        for word in ("all", "any"):
            if self._find((*words[:first], word, "of", *words[first:])):
                return Suggestion(1, (*range(first), word, "of", *range(first, len(words))))
        return None


def _custom(found: list[tuple[Definition, Captures]]) -> list[tuple[Definition, Captures]]:
    return [each for each in found if each[0].custom]


def _read(found: list[tuple[Definition, Captures]], phrase: Phrase, attached: list[str]) -> Match:
    # A user's own step wins, so that a new built-in one breaks no plugin.
    found = _custom(found) or found
    if len(found) > 1:
        names = " and ".join(definition.name for definition, _ in found)
        raise ValueError(f"the step matches both {names}\nReword the pattern of one of them.")
    definition, captures = found[0]
    args: dict[str, Any] = {}
    for name, kind, start, end in captures:
        if name in args:
            raise ValueError(f"the step gives its {name} twice")
        words = phrase.words[start:end]
        if kind is None:
            args[name] = " ".join(words)
            continue
        first = phrase.words[:start].count(QUOTED)
        quotes = list(phrase.quotes[first : first + words.count(QUOTED)])
        args[name] = KINDS[kind].read(words, attached if words[0] in _ARGUMENT_NAMES else quotes)
    if "never" in phrase.words and definition.reads_one_reply(args):
        args[EVERY_TURN] = True
    return Match(definition, args)


def _spell(suggestion: Suggestion, phrase: Phrase) -> str:
    quotes = iter(phrase.quotes)
    # A long text is left out whole: cut short, a secret in it could no longer be scrubbed.
    typed = [
        (f'"{text}"' if len(text := next(quotes)) <= 60 else '"..."') if word == QUOTED else word
        for word in phrase.words
    ]
    words = [
        typed[word]
        if isinstance(word, int)
        else '"..."'
        if isinstance(word, range)
        else _SHOWN_AS.get(word, word)
        for word in suggestion.words
    ]
    return shorten(" ".join(words), 400)
