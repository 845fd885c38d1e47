"""Words a line with no model, from the rules that a persona declares."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random
from typing import NamedTuple, TypeVar

from anek.errors import Problem, Refused
from anek.inputs.yaml_file import KeyPath
from anek.personas import Persona, Rules
from anek.voice.english import is_all_unknown, is_english
from anek.voice.facts import invented_facts, listed
from anek.voice.ordinary import Piece, split_ordinary
from anek.voice.padding import courtesies, ends_to_pad, is_said
from anek.voice.phrases import PhraseBook, read_phrase
from anek.voice.rule_edits import EditKind, RuleEdit, compatible, edited
from anek.voice.tokens import folded
from anek.voice.typos import typos_of

_TRIES_FOR_A_NEW_WORDING = 20
_FILLER_RATE = 0.6
_AFTER_A_FILLER = {"my", "the", "a", "an", "and", "but", "because"}

T = TypeVar("T")


class _Chance(NamedTuple):
    """Edits of which the persona makes one, or none."""

    rate: float
    edits: Sequence[RuleEdit]


@dataclass
class _Line:
    pieces: Sequence[Piece]
    inside: Sequence[_Chance]
    padding: Sequence[_Chance]
    takes: list[tuple[str, list[RuleEdit]]] = field(default_factory=list)
    """The wording of each repetition so far, with its edits."""


class _Dice(Random):
    def pick(self, options: Sequence[T]) -> T:
        # Python promises the same sequence in every version for random() alone, not choice().
        return options[int(self.random() * len(options))]

    def roll(self, chances: Iterable[_Chance]) -> list[RuleEdit]:
        return [self.pick(chance.edits) for chance in chances if self.random() < chance.rate]


class RuleVoice:
    """The same persona, line and repetition give the same words, in any process."""

    def __init__(self, persona: Persona, rules: Rules) -> None:
        check_rules(persona)
        self._name = persona.name
        self._rules = rules
        self._vocabulary = frozenset(folded(" ".join(rules.vocabulary)).split())
        swaps = [read_phrase(phrase, [""]) for phrase in rules.drop]
        swaps += [read_phrase(*entry, rules.swap_rate) for entry in rules.swaps.items()]
        swaps += [read_phrase(*entry) for entry in rules.abbreviations.items()]
        self._swaps = PhraseBook(swaps)
        self._kept = PhraseBook(map(read_phrase, rules.keep))
        self._openings = [RuleEdit("opening", text) for text in rules.padding.before]
        self._closings = [RuleEdit("closing", text) for text in rules.padding.after]
        # Rules that replace Spanish words are for Spanish lines, even with no `language`.
        replaced = " ".join([*rules.swaps, *rules.abbreviations, *rules.drop])
        self._own_words = self._vocabulary | {word for swap in swaps for word in swap.words}
        language = folded(persona.language or "")
        self._for_english = "english" in language if language else is_english(replaced)
        self._line = lru_cache(maxsize=32)(self._study)

    def speaks(self, line: str) -> bool:
        """Rules for English leave a line in another language alone."""
        if not self._for_english:
            return True
        return is_english(line) and not is_all_unknown(line, self._own_words)

    def word(self, line: str, repetition: int) -> str:
        """Differs from the line and from earlier repetitions, as far as the rules allow."""
        return self._take(line, repetition)[0]

    def edits_made(self, line: str, repetition: int) -> list[RuleEdit]:
        """Applied to the line, these give that repetition's wording."""
        return list(self._take(line, repetition)[1])

    def edits(self, line: str) -> list[RuleEdit]:
        """Every edit that this persona might make, and that alone would change the line."""
        studied = self._line(line)
        every = (edit for chance in (*studied.inside, *studied.padding) for edit in chance.edits)
        said = courtesies(line)
        return [
            edit
            for edit in dict.fromkeys(every)
            if not (edit.new_courtesies & said or folded(edit.typed) == edit.plain)
            and (edit.kind not in ("casing", "punctuation") or self.apply(line, [edit]) != line)
        ]

    def apply(self, line: str, edits: Iterable[RuleEdit]) -> str:
        """Takes any persona's edits of this line. Of two that clash, the first is made."""
        made = compatible(line, edits)
        wording = edited(self._line(line).pieces, made) if made else line
        return line if wording == line.strip() else wording

    def _take(self, line: str, repetition: int) -> tuple[str, list[RuleEdit]]:
        studied = self._line(line)
        used = {line, *(wording for wording, _ in studied.takes)}
        while len(studied.takes) < repetition:
            dice = _Dice(f"{self._name}\n{len(studied.takes)}\n{line}".encode(errors="replace"))
            for tried in _tries(studied, dice, must_differ=bool(studied.takes)):
                if (wording := self.apply(line, tried)) not in used:
                    break
            studied.takes.append((wording, compatible(line, tried)))
            used.add(wording)
        return studied.takes[repetition - 1]

    def _study(self, line: str) -> _Line:
        pieces = split_ordinary(line, self._vocabulary)
        if not pieces or not self.speaks(line):
            return _Line(pieces, (), ())
        paddings = [
            _Chance(self._rules.padding.rate, [e for e in edits if not is_said(e.typed, line)])
            for wanted, edits in zip(
                ends_to_pad(line), (self._openings, self._closings), strict=True
            )
            if wanted
        ]
        return _Line(pieces, _possible(self._chances(pieces)), _possible(paddings))

    def _chances(self, pieces: Sequence[Piece]) -> Iterator[_Chance]:
        rules = self._rules
        kept = {at for places, _ in self._kept.find(pieces) for at in places}
        for places, swap in self._swaps.find(pieces):
            # A small word before a fact or name gives its role, as in "for Ana".
            leads_in = swap.options == [""] and any(
                p.fixed for p in pieces[places.stop : places.stop + 1]
            )
            if kept.isdisjoint(places) and not leads_in:
                plain = " ".join(swap.words)
                yield _Chance(swap.rate, [RuleEdit("swap", t, plain, places) for t in swap.options])
        for at, piece in enumerate(pieces if rules.typos else ()):
            if piece.ordinary and (typos := typos_of(piece.text)):
                plain, places = folded(piece.text), range(at, at + 1)
                yield _Chance(rules.typos, [RuleEdit("typo", t, plain, places) for t in typos])
        if fillers := rules.fillers:
            pauses = [range(at, at) for at, p in enumerate(pieces) if _may_follow_a_filler(p, at)]
            yield _Chance(
                _FILLER_RATE, [RuleEdit("filler", f, "", at) for at in pauses for f in fillers]
            )
        styles: dict[EditKind, str] = {"casing": rules.casing, "punctuation": rules.punctuation}
        for kind, style in styles.items():
            yield _Chance(1, [RuleEdit(kind, style)] if style != "as_written" else [])


def _possible(chances: Iterable[_Chance]) -> list[_Chance]:
    return [chance for chance in chances if chance.rate and chance.edits]


def _may_follow_a_filler(piece: Piece, at: int) -> bool:
    return not at or (piece.ordinary and bool(piece.gap) and folded(piece.text) in _AFTER_A_FILLER)


def _tries(line: _Line, dice: _Dice, *, must_differ: bool) -> Iterator[list[RuleEdit]]:
    """Padding is rolled once, so only a repetition with nothing else to change gets more."""
    padding = dice.roll(line.padding)
    for _ in range(_TRIES_FOR_A_NEW_WORDING):
        yield dice.roll(line.inside) + padding
    for _ in range(_TRIES_FOR_A_NEW_WORDING if must_differ and line.padding else 0):
        yield [*dice.roll(line.inside), dice.pick(dice.pick(line.padding).edits), *padding]


def check_rules(persona: Persona) -> None:
    if persona.rules and (problems := list(_inventions(persona, persona.rules))):
        raise Refused(*problems)


def _inventions(persona: Persona, rules: Rules) -> Iterator[Problem]:
    """Rules that would put a fact into a line."""
    tables = {"swaps": rules.swaps, "abbreviations": rules.abbreviations}
    lists = {
        ("padding", "before"): rules.padding.before,
        ("padding", "after"): rules.padding.after,
        ("fillers",): rules.fillers,
    }
    added: list[tuple[KeyPath, str, str]] = [
        (("rules", name, plain), plain, typed)
        for name, table in tables.items()
        for plain, options in table.items()
        for typed in options
    ]
    added += [(("rules", *key, at), "", t) for key in lists for at, t in enumerate(lists[key])]
    for at, plain, typed in added:
        if invented := invented_facts([plain], typed):
            message = f"this rule would add {listed(invented)} to a line"
            yield persona.problem(at, message, "A voice may not invent a number, date or address.")
