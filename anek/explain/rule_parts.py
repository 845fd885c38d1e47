"""Parts a rule voice's wording into the edits that the voice made."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from itertools import combinations

from anek.explain.difference import LinePart, PartedLine
from anek.voice.rule_edits import RuleEdit
from anek.voice.rule_voice import RuleVoice
from anek.voice.tokens import folded, tokenise

_LONGEST_LINE_TO_SEARCH = 400
_STYLES = ("casing", "punctuation")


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
    """For a wording that no repetition gives, as in a hunt: the words first, and then the style."""
    if len(plain) > _LONGEST_LINE_TO_SEARCH:
        return []
    possible, wanted = voice.edits(plain), _bare_words(worded)
    styles = [edit for edit in possible if edit.kind in _STYLES]
    left = [e for e in possible if e not in styles and {*_bare_words(e.typed)} <= {*wanted}]
    matcher = SequenceMatcher(b=wanted, autojunk=False)

    def distance(edits: Sequence[RuleEdit]) -> int:
        matcher.set_seq1(words := _bare_words(voice.apply(plain, edits)))
        shared = sum(block.size for block in matcher.get_matching_blocks())
        return len(words) + len(wanted) - 2 * shared

    made: list[RuleEdit] = []
    while left:
        best = min(left, key=lambda edit: distance([*made, edit]))
        if distance([*made, best]) >= distance(made):
            break
        made.append(best)
        left.remove(best)
    styled = ([*made, *some] for n in range(len(styles) + 1) for some in combinations(styles, n))
    return next((edits for edits in styled if voice.apply(plain, edits) == worded), [])


def _bare_words(text: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s,.!?]", folded(text).replace("'", ""))


def _part(edits: Sequence[RuleEdit], plain: str, worded: str) -> LinePart:
    edit = edits[0]
    if not edit.typed:
        return LinePart("omission", ", ".join(_replaced(each, plain) for each in edits))
    if edit.kind in _STYLES:
        return LinePart(edit.kind)
    as_typed = re.search(rf"(?<!\w){re.escape(edit.typed)}(?!\w)", worded, re.IGNORECASE)
    return LinePart(edit.kind, _replaced(edit, plain), as_typed[0] if as_typed else edit.typed)


def _replaced(edit: RuleEdit, plain: str) -> str:
    tokens = tokenise(plain)[edit.places.start : edit.places.stop]
    return plain[tokens[0].start : tokens[-1].end] if tokens else ""
