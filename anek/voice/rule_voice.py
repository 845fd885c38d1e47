"""Words a line with no model, from the rules that a persona declares."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from anek.errors import Problem, Refused
from anek.personas import Persona, Rules
from anek.voice.facts import invented_facts, listed
from anek.voice.ordinary import Piece, split_ordinary
from anek.voice.padding import ends_to_pad, padded
from anek.voice.tokens import folded, tokenise

_TRIES_FOR_A_NEW_WORDING = 30
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_NEIGHBOURS = {
    key: row[max(at - 1, 0) : at] + row[at + 1 : at + 2]
    for row in _KEYBOARD
    for at, key in enumerate(row)
}
# After one of these, "I need" is half of a question, and a swap for it would not fit.
_AUXILIARIES = {"do", "don't", "did", "have", "can", "could", "will", "would", "should", "may"}
_DENIAL = re.compile(
    r"\b(?:not|never|cannot|\w+n't"
    r"|(?:do|does|did|is|are|was|were|ai|ca|wo|has|have|had|could|would|should|must)nt"
    r"|no|non|none|nor|neither|nothing|nobody|nope|nah|without|zero|instead|stop\w*|fail\w*"
    r"|refus\w*|unable|impossible|dunno|trouble|struggl\w*|difficult\w*|problems?|issues?"
    r"|nunca|nada|jamais|nicht|kein\w*|niet|nahi|nahin|hindi)\b"
)
_VOWEL_SOUND = re.compile(r"(?i)(?!uni|us[eu]|eu|one)[aeiou]|hour")


@dataclass(frozen=True)
class _Swap:
    words: tuple[str, ...]
    options: Sequence[str]
    rate: float


class _Dice(Random):
    def pick(self, options: Sequence[str]) -> str:
        # Python promises the same sequence in every version for random() alone, not choice().
        return options[int(self.random() * len(options))]


class RuleVoice:
    """The same persona, line and repetition give the same words, in any process."""

    def __init__(self, persona: Persona, rules: Rules) -> None:
        check_rules(persona)
        self._name = persona.name
        self._rules = rules
        self._vocabulary = {folded(word) for entry in rules.vocabulary for word in entry.split()}
        swaps = [_swap(*entry, rules.swap_rate) for entry in rules.swaps.items()]
        swaps += [_swap(*entry, 1) for entry in rules.abbreviations.items()]
        self._swaps: dict[str, list[_Swap]] = {}
        for swap in sorted(swaps, key=lambda swap: -len(swap.words)):
            self._swaps.setdefault(swap.words[0], []).append(swap)
        self._repeated: dict[str, list[str]] = {}

    def word(self, line: str, repetition: int) -> str:
        """Differs from the line and from earlier repetitions, as far as the rules allow."""
        wordings = self._repeated.setdefault(line, []) if repetition > 1 else []
        pieces = split_ordinary(line, self._vocabulary)
        ends = ends_to_pad(line)
        used = {line, *wordings}
        while len(wordings) < repetition:
            dice = _Dice(f"{self._name}\n{len(wordings)}\n{line}".encode(errors="replace"))
            tries = (self._attempt(pieces, ends, dice) for _ in range(_TRIES_FOR_A_NEW_WORDING))
            new = next((wording for wording in tries if wording not in used), None)
            wordings.append(new or self._attempt(pieces, ends, dice))
            used.add(wordings[-1])
        return wordings[repetition - 1]

    def _attempt(self, plain: Sequence[Piece], ends: tuple[bool, bool], dice: _Dice) -> str:
        swapped = list(self._swapped(plain, dice))
        pieces = [self._restyle(piece, dice) for piece in _articles_mended(swapped)]
        if self._rules.punctuation == "sparse":
            pieces = _sparse(pieces)
        if not any(piece.fixed or piece.text[:1].isalnum() for piece in pieces):
            pieces = list(plain)
        padding = self._rules.padding
        before, after = (
            self._cased(dice.pick(options))
            if wanted and options and dice.random() < padding.rate
            else ""
            for wanted, options in zip(ends, (padding.before, padding.after), strict=True)
        )
        return padded(pieces, before, after)

    def _swapped(self, pieces: Sequence[Piece], dice: _Dice) -> Iterator[Piece]:
        words = ["" if piece.fixed else folded(piece.text) for piece in pieces]
        at, gap = 0, None
        while at < len(pieces):
            piece, length = pieces[at], 1
            asks = words[at] == "i" and at > 0 and words[at - 1] in _AUXILIARIES
            for swap in () if asks else self._swaps.get(words[at], ()):
                fits = tuple(words[at : at + len(swap.words)]) == swap.words
                if fits and dice.random() < swap.rate:
                    typed, length = dice.pick(swap.options), len(swap.words)
                    if piece.opens and piece.text[0].isupper():
                        typed = typed[:1].upper() + typed[1:]
                    piece = piece._replace(text=typed, ordinary=False, swapped=True)
                    break
            at += length
            if not piece.text:
                gap = piece.gap if gap is None else gap
                continue
            yield piece if gap is None or not piece.gap else piece._replace(gap=gap)
            gap = None

    def _restyle(self, piece: Piece, dice: _Dice) -> Piece:
        text = piece.text
        if piece.ordinary and len(text) > 3 and dice.random() < self._rules.typos:
            text = _mistyped(text, dice)
        if piece.ordinary or piece.swapped:
            text = self._cased(text)
        return piece if text == piece.text else piece._replace(text=text)

    def _cased(self, text: str) -> str:
        casing = self._rules.casing
        return text.lower() if casing == "lower" else text.upper() if casing == "upper" else text


def _swap(plain: str, options: Sequence[str], rate: float) -> _Swap:
    return _Swap(tuple(folded(token.text) for token in tokenise(plain)), options, rate)


def _articles_mended(pieces: list[Piece]) -> list[Piece]:
    """A swap may turn "a problem" into "a issue"."""
    for at, (article, noun) in enumerate(pairwise(pieces)):
        if noun.swapped and article.ordinary and article.text.lower() in ("a", "an"):
            mended = article.text[0] + ("n" if _VOWEL_SOUND.match(noun.text) else "")
            pieces[at] = article._replace(text=mended)
    return pieces


def _mistyped(word: str, dice: _Dice) -> str:
    """One slip, never on the first letter: dropped, doubled, transposed, or the key beside it."""
    at = 1 + int(dice.random() * (len(word) - 2))
    this, then = word[at], word[at + 1]
    beside = dice.pick(_NEIGHBOURS.get(this, this))
    typo = (
        word[:at] + dice.pick((then, this * 2 + then, then + this, beside + then)) + word[at + 2 :]
    )
    # A slip must not spell a fact, as "tent" could spell "ten", or lose a "not", as "wasnt"
    # would in "want".
    is_plain = [token.kind for token in tokenise(typo)] == ["x"]
    return typo if is_plain and not _DENIAL.search(folded(word)) else word


def _sparse(pieces: Sequence[Piece]) -> list[Piece]:
    kept = []
    for at, piece in enumerate(pieces):
        following = pieces[at + 1] if at + 1 < len(pieces) else None
        # A comma beside a fact or a name is what marks its end.
        after_a_plain_word = pieces[at - 1].ordinary or pieces[at - 1].swapped
        is_free = after_a_plain_word and following and following.gap and not following.fixed
        idle_comma = piece.text == "," and is_free
        idle_stop = piece.text == "." and not following and at and pieces[at - 1].text != "."
        if piece.ordinary:
            kept.append(piece._replace(text=re.sub("['’]", "", piece.text)))
        elif piece.fixed or not (idle_comma or idle_stop):
            kept.append(piece)
    return kept


def check_rules(persona: Persona) -> None:
    if persona.rules and (problems := list(_inventions(persona, persona.rules))):
        raise Refused(*problems)


def _inventions(persona: Persona, rules: Rules) -> Iterator[Problem]:
    """Rules that would put a fact into a line."""
    tables = {"swaps": rules.swaps, "abbreviations": rules.abbreviations}
    added = [
        (("rules", name, plain), plain, typed)
        for name, table in tables.items()
        for plain, options in table.items()
        for typed in options
    ] + [
        (("rules", "padding", end, at), "", typed)
        for end, options in (("before", rules.padding.before), ("after", rules.padding.after))
        for at, typed in enumerate(options)
    ]
    for at, plain, typed in added:
        # The word after it lets "2" be read as "to".
        if invented := invented_facts([plain], f"{typed} it"):
            message = f"this rule would add {listed(invented)} to a line"
            yield persona.problem(at, message, "A voice may not invent a number, date or address.")
