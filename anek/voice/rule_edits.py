"""One thing that a rule voice does to a line, and how a set of them becomes a wording."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from anek.voice.ordinary import Piece
from anek.voice.padding import courtesies, padded
from anek.voice.tokens import folded

EditKind = Literal["swap", "typo", "filler", "opening", "closing", "casing", "punctuation"]

_VOWEL_SOUND = re.compile(r"(?i)(?!uni|us[eu]|eu|one)[aeiou]|hour")
_ARTICLE = re.compile(r"(?i)(?<!\S)(a)n?$")
# Without its apostrophe, each of these is another word.
_NEEDS_APOSTROPHE = re.compile(r"(?i)(?:i|we|s?he)['’](?:ll|d|re)")
_DENIES = re.compile(r"\b(?:no|not|never|cannot|dont|cant|wont|didnt|doesnt|isnt)\b|n't")
_ASKS = re.compile(
    r"wh\w+|how|is|are|am|was|were|do|does|did|can|could|will|would|should|may|has|have"
)


@dataclass(frozen=True)
class RuleEdit:
    """It keeps the line's meaning, alone or with any others."""

    kind: EditKind
    typed: str
    """What it puts in. For casing and punctuation, the name of the style."""
    plain: str = ""
    """The words that it replaces, in lower case."""
    places: range = range(0)
    """Where those stand among the line's pieces. A filler goes before the start."""

    @property
    def name(self) -> str:
        """The same in every line that the edit fits."""
        if self.kind == "swap":
            return f'"{self.plain}" -> "{self.typed}"' if self.typed else f'no "{self.plain}"'
        if self.kind == "typo":
            return f'a typo in "{self.plain}"'
        if self.kind in ("casing", "punctuation"):
            return f"{self.kind}: {self.typed}"
        return f'the {self.kind} "{self.typed}"'

    @property
    def claims(self) -> frozenset[str]:
        """Two edits that share one of these cannot both be made."""
        gaps = [self.places.start] if self.kind == "filler" else self.places[1:]
        words = [f"word {at}" for at in self.places] or [self.kind]
        return frozenset([*words, *(f"gap {at}" for at in gaps)])

    @property
    def new_courtesies(self) -> frozenset[int]:
        return courtesies(self.typed) - courtesies(self.plain)


def compatible(line: str, edits: Iterable[RuleEdit]) -> list[RuleEdit]:
    """Less each edit that overlaps an earlier one, or says "please" or "thanks" a second time."""
    kept, said = [], courtesies(line)
    taken: set[str] = set()
    for edit in edits:
        claims, added = edit.claims, edit.new_courtesies
        if not (claims & taken or added & said):
            kept.append(edit)
            taken |= claims
            said |= added
    return kept


def edited(pieces: Sequence[Piece], edits: Sequence[RuleEdit]) -> str:
    """The edits must be compatible."""
    style = {edit.kind: edit.typed for edit in edits}
    result = _articles_mended(_replaced(pieces, edits))
    if "punctuation" in style:
        result = _unpunctuated(result, sparse=style["punctuation"] == "sparse")
    if not any(piece.fixed or piece.text[:1].isalnum() for piece in result):
        result = list(pieces)
    cased = {"lower": str.lower, "upper": str.upper}.get(style.get("casing", ""), str)
    result = [p._replace(text=cased(p.text)) if p.ordinary or p.swapped else p for p in result]
    return padded(result, cased(style.get("opening", "")), cased(style.get("closing", "")))


def _replaced(pieces: Sequence[Piece], edits: Sequence[RuleEdit]) -> list[Piece]:
    result = list(pieces)
    for edit in (edit for edit in edits if edit.places):
        first, typed = pieces[edit.places.start], edit.typed
        if first.opens and first.text[0].isupper():
            typed = typed[:1].upper() + typed[1:]
        for at in edit.places:
            result[at] = pieces[at]._replace(text="", gap="")
        is_typo = edit.kind == "typo"
        result[edit.places.start] = first._replace(
            text=typed, ordinary=is_typo, swapped=not is_typo
        )
    for edit in (edit for edit in edits if edit.kind == "filler"):
        after = result[edit.places.start]
        filler = after._replace(text=edit.typed, fixed=False, ordinary=False, swapped=True)
        result[edit.places.start : edit.places.start + 1] = [filler, after._replace(gap=" ")]
    return _closed_up(result)


def _closed_up(pieces: Sequence[Piece]) -> list[Piece]:
    """Takes out the dropped words, and the commas and stops that they leave stranded."""
    kept: list[Piece] = []
    gap = None
    for piece in pieces:
        if not piece.text:
            gap = piece.gap if gap is None else gap
            continue
        if gap is not None and piece.text in ",.?!":
            if kept and kept[-1].text == ",":
                kept.pop()
            elif not kept or kept[-1].text in ".?!":
                continue
        kept.append(piece if gap is None or not piece.gap else piece._replace(gap=gap or " "))
        gap = None
    return kept


def _articles_mended(pieces: list[Piece]) -> list[Piece]:
    """A swap may turn "a problem" into "a issue"."""
    for at, (article, noun) in enumerate(pairwise(pieces)):
        if noun.swapped and (article.ordinary or article.swapped):
            mended = _ARTICLE.sub(r"\1n" if _VOWEL_SOUND.match(noun.text) else r"\1", article.text)
            pieces[at] = article._replace(text=mended)
    return pieces


def _unpunctuated(pieces: Sequence[Piece], *, sparse: bool) -> list[Piece]:
    kept, asks, denies = [], False, False
    for at, piece in enumerate(pieces):
        before, after = pieces[at - 1], pieces[at + 1] if at + 1 < len(pieces) else None
        if piece.opens:
            asks = bool(_ASKS.fullmatch(re.split("[ ']", folded(piece.text))[0]))
        denies = (denies and before.text not in ",.!?") or bool(_DENIES.search(folded(piece.text)))
        # A mark shows where a fact or a name ends, and how far a "not" reaches.
        is_free = (before.ordinary or before.swapped) and not denies
        is_idle = (is_free and after.gap and not after.fixed) if after else before.text != "."
        if sparse:
            spared = piece.text == ("," if after else ".")
        else:
            spared = piece.text in ",.!" or (piece.text == "?" and asks)
        if sparse and piece.ordinary and not _NEEDS_APOSTROPHE.fullmatch(piece.text):
            kept.append(piece._replace(text=re.sub("['’]", "", piece.text)))
        elif piece.fixed or not (at and spared and is_idle):
            kept.append(piece)
    return kept
