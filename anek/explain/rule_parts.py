"""Parts a rule voice's wording into the edits that the voice made."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher

from anek.explain.difference import LinePart, PartedLine
from anek.voice.rule_edits import RuleEdit
from anek.voice.rule_voice import RuleVoice
from anek.voice.tokens import folded, tokenise

_LONGEST_LINE_TO_SEARCH = 400


def part_by_rules(voice: RuleVoice, plain: str, worded: str, repetition: int) -> PartedLine | None:
    """None if the persona's rules, as they are today, do not give that wording."""
    edits = voice.edits_made(plain, repetition)
    if voice.apply(plain, edits) != worded:
        edits = _find_edits(voice, plain, worded)
    if not edits:
        return None
    # Whoever types keywords drops every small word. With only some gone, the line is just broken.
    dropped = sorted((edit for edit in edits if not edit.typed), key=lambda e: e.places.start)
    bundles = [[edit] for edit in edits if edit.typed] + ([dropped] if dropped else [])

    def compose(numbers: Collection[int]) -> str:
        return voice.apply(plain, [edit for number in sorted(numbers) for edit in bundles[number]])

    return PartedLine(plain, worded, [_part(each, plain, worded) for each in bundles], compose)


def _find_edits(voice: RuleVoice, plain: str, worded: str) -> list[RuleEdit]:
    """For a wording that no repetition gives, as in a hunt: adds whichever edit comes closest."""
    if len(plain) > _LONGEST_LINE_TO_SEARCH:
        return []
    bare = _letters(worded)
    left = [
        edit
        for edit in voice.edits(plain)
        if edit.kind in ("casing", "punctuation") or _letters(edit.typed) in bare
    ]
    made: list[RuleEdit] = []
    matcher = SequenceMatcher(b=worded, autojunk=False)

    def likeness(edits: Sequence[RuleEdit]) -> float:
        matcher.set_seq1(voice.apply(plain, edits))
        return matcher.ratio()

    while left and voice.apply(plain, made) != worded:
        best = max(left, key=lambda edit: likeness([*made, edit]))
        if likeness([*made, best]) <= likeness(made):
            break
        made.append(best)
        left.remove(best)
    return made if voice.apply(plain, made) == worded else []


def _letters(text: str) -> str:
    return re.sub(r"\W", "", folded(text))


def _part(edits: Sequence[RuleEdit], plain: str, worded: str) -> LinePart:
    edit = edits[0]
    if not edit.typed:
        return LinePart("omission", ", ".join(_replaced(each, plain) for each in edits))
    if edit.kind in ("casing", "punctuation"):
        return LinePart(edit.kind)
    as_typed = re.search(rf"(?<!\w){re.escape(edit.typed)}(?!\w)", worded, re.IGNORECASE)
    return LinePart(edit.kind, _replaced(edit, plain), as_typed[0] if as_typed else edit.typed)


def _replaced(edit: RuleEdit, plain: str) -> str:
    tokens = tokenise(plain)[edit.places.start : edit.places.stop]
    return plain[tokens[0].start : tokens[-1].end] if tokens else ""
