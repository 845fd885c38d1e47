"""Parts a wording whose edits nobody recorded, such as a model's, by aligning it with its line.

Only what stands alone is a part of its own: an opening, a closing, a filler, the letter case, and
a short phrase in the place of another. Whatever rebuilds the sentence stays in one piece.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from anek.explain.difference import LinePart, PartedLine
from anek.explain.line_words import LineWords
from anek.voice.english import is_english, is_everyday
from anek.voice.rule_edits import RuleEdit

_LONGEST_LINE = 2000
_LONGEST_SWAP = 3
_LEAST_SHARED = 0.4
# These carry the build of a sentence, so a phrase that holds one may depend on another change.
_DENIAL = re.compile(r"no|not|never|without|cannot|unable|(?:ca|do|wo|\w+[sd]|have|are|were)nt")
_GRAMMAR = re.compile(
    r"wh(?:o|at|en|ere|y|ich)(?:s|ever)?|how|while|since|once|provided|theres|thats|youre|theyre"
    r"|am|is|are|was|were|be|been|being|do|does|did|have|has|had|can|could"
    r"|will|would|shall|should|may|might|must|i|im|ive|id|ill|me|we|us|you|he|she|it|its|they"
    r"|there|that|if|unless|and|or|but|because|than|to|from|for|by|with|of|before|after|until"
)
_FILLER = re.compile(r"please|pls|plz|kindly|um+|uh+|just|really|actually|literally|basically")


@dataclass
class _Block:
    """Words that differ, between words that are the same."""

    old: range
    new: range


def part_by_alignment(
    plain: str, worded: str, *, checked: bool, rule_edits: Sequence[RuleEdit] = ()
) -> PartedLine:
    """`checked`: a model will check the meaning of the result, so only its grammar must be sure.

    `rule_edits` are those that the persona's rules allow in the line. Each keeps the meaning.
    """
    if plain != worded and max(len(plain), len(worded)) <= _LONGEST_LINE:
        old, new = LineWords.of(plain).less_courtesies(), LineWords.of(worded).less_courtesies()
        lean = new.less_clauses_not_in(old)
        new = lean if checked or lean.keys == old.keys else new
        if old.less_please().keys[:1] == new.less_please().keys[:1]:
            old, new = old.less_please(), new.less_please()
        if old.less_thanks().keys[-1:] == new.less_thanks().keys[-1:]:
            old, new = old.less_thanks(), new.less_thanks()
        if old.keys and new.keys:
            aligned = _Alignment(old, new, checked, rule_edits)
            parts = aligned.parts
            if len(parts) > 1 or (parts and aligned.rebuilt is None):
                return PartedLine(plain, worded, parts, aligned.compose)
    return PartedLine.whole(plain, worded)


class _Alignment:
    def __init__(
        self, old: LineWords, new: LineWords, checked: bool, rule_edits: Sequence[RuleEdit]
    ) -> None:
        self._old, self._new = old, new
        self._harmless = [
            (LineWords.of(e.plain).keys, LineWords.of(e.typed).keys) for e in rule_edits
        ]
        self.parts: list[LinePart] = []
        self.rebuilt: int | None = None
        """The number of the part that rebuilds the sentence."""
        self._stretches: list[tuple[str, str, int | None]] = []
        """Both sides of the line between its ends, each with the part that picks the persona's."""
        self._opening = self._end(LinePart("opening", old.opening, new.opening))
        self._closing = self._end(LinePart("closing", old.closing, new.closing))
        matcher = SequenceMatcher(None, old.keys, new.keys, autojunk=False)
        changes = [each for change, *each in matcher.get_opcodes() if change != "equal"]
        blocks = [_Block(range(a, b), range(c, d)) for a, b, c, d in changes]
        if knot := self._knot(blocks, checked, is_alike=matcher.ratio() >= _LEAST_SHARED):
            first, last = blocks[knot.start], blocks[knot[-1]]
            blocks[knot.start : knot.stop] = [
                _Block(range(first.old.start, last.old.stop), range(first.new.start, last.new.stop))
            ]
        numbers = [self._add(self._part(block)) for block in blocks]
        self.rebuilt = numbers[knot.start] if knot else None
        self._lay_out(blocks, numbers)
        is_restyled = old.before != new.before and self._opening is None
        if is_restyled or (old.after != new.after and self._closing is None):
            self._punctuation()

    def compose(self, chosen: Collection[int]) -> str:
        old, new = self._old, self._new
        middle = "".join(ours if n in chosen else plain for plain, ours, n in self._stretches)
        restyled = self.rebuilt in chosen or self._number(LinePart("punctuation")) in chosen
        opens = self._opening in chosen or (restyled and self._opening is None)
        before = new.before if opens else old.before
        if not before and new.opening and old.line[0].isupper():
            middle = middle[0].upper() + middle[1:]
        elif opens and _runs_on(new.opening, middle):
            middle = middle[0].lower() + middle[1:]
        return before + middle + self._after(closes=self._closing in chosen, restyled=restyled)

    def _after(self, *, closes: bool, restyled: bool) -> str:
        """The last mark belongs to the sentence: a question keeps its own, whatever follows."""
        old, new = self._old.after, self._new.after
        old_mark, new_mark = (end[: len(end) - len(end.lstrip(".?!"))] for end in (old, new))
        if closes and not restyled and old_mark and new_mark:
            return old_mark + new.removeprefix(new_mark)
        if closes or (restyled and self._closing is None):
            return new
        return new_mark if restyled and new_mark and not self._old.closing else old

    def _knot(self, blocks: Sequence[_Block], checked: bool, *, is_alike: bool) -> range:
        """The blocks that depend on each other, with those between and beside them."""
        tied = [at for at, block in enumerate(blocks) if not self._stands_alone(block, blocks)]
        sides = [self._keys(blocks[at]) for at in tied]
        # In "leave it open" and "don't have it closed", neither change can be made alone.
        turns_the_sense = any(_denies(old) != _denies(new) for old, new in sides)
        # So too in "turn off paper bills" and "turn on online bills", which only a model can tell.
        unsure = [
            b for b in blocks if not self._is_filler(b) and self._keys(b) not in self._harmless
        ]
        may_move_the_sense = max(len(tied), len(unsure)) > 1 or not all(
            old and new for old, new in sides
        )
        is_readable = is_alike and is_english(self._old.line)
        if not is_readable or turns_the_sense or (may_move_the_sense and not checked):
            return range(len(blocks))
        if not tied:
            return range(0)
        first, last = tied[0], tied[-1]
        while first and blocks[first].old.start - blocks[first - 1].old.stop <= 1:
            first -= 1
        while last + 1 < len(blocks) and blocks[last + 1].old.start - blocks[last].old.stop <= 1:
            last += 1
        return range(first, last + 1)

    def _stands_alone(self, block: _Block, blocks: Sequence[_Block]) -> bool:
        old, new = self._keys(block)
        if self._is_filler(block):
            return True
        others = [self._keys(other) for other in blocks if other is not block]
        has_moved = any({*old} & {*added} or {*new} & {*removed} for removed, added in others)
        return (
            all(0 < len(side) <= _LONGEST_SWAP for side in (old, new))
            and not has_moved
            and not any(map(_GRAMMAR.fullmatch, [*old, *new]))
            and not _denies([*old, *new])
        )

    def _is_filler(self, block: _Block) -> bool:
        old, new = self._keys(block)
        return not old and all(map(_FILLER.fullmatch, new))

    def _keys(self, block: _Block) -> tuple[list[str], list[str]]:
        return [self._old.keys[at] for at in block.old], [self._new.keys[at] for at in block.new]

    def _part(self, block: _Block) -> LinePart:
        old, new = self._old.text(block.old), self._new.text(block.new)
        return LinePart("filler" if self._is_filler(block) else "swap", old, new)

    def _lay_out(self, blocks: Sequence[_Block], numbers: Sequence[int]) -> None:
        old, new = self._old, self._new
        old_at = new_at = 0
        end = _Block(range(len(old.keys), 0), range(len(new.keys), 0))
        for block, number in zip([*blocks, end], [*numbers, None], strict=True):
            for step in range(block.old.start - old_at):
                self._same_word(old_at + step, new_at + step, has_gap=step > 0)
            if number is not None:
                self._stretches.append((old.around(block.old), new.around(block.new), number))
            old_at, new_at = block.old.stop, block.new.stop

    def _same_word(self, old_at: int, new_at: int, *, has_gap: bool) -> None:
        if has_gap:
            old = self._old.around(range(old_at, old_at))
            new = self._new.around(range(new_at, new_at))
            self._stretches.append((old, new, None if old == new else self._punctuation()))
        old, new = self._old.words[old_at].text, self._new.words[new_at].text
        # A capital comes and goes with whatever is put in front of the word.
        ahead = self._opening if old_at == new_at else self.rebuilt
        if old == new:
            number = None
        elif old.casefold() != new.casefold():
            number = self._add(LinePart("typo", old, new))
        elif ahead is not None and not (old_at and new_at):
            number = ahead
        else:
            number = self._shared(LinePart("casing"))
        self._stretches.append((old, new, number))

    def _punctuation(self) -> int:
        """The marks of a rebuilt sentence do not fit the plain one."""
        return self._shared(LinePart("punctuation")) if self.rebuilt is None else self.rebuilt

    def _end(self, part: LinePart) -> int | None:
        return None if part.plain == part.worded else self._add(part)

    def _shared(self, part: LinePart) -> int:
        return self.parts.index(part) if part in self.parts else self._add(part)

    def _number(self, part: LinePart) -> int | None:
        return self.parts.index(part) if part in self.parts else None

    def _add(self, part: LinePart) -> int:
        self.parts.append(part)
        return len(self.parts) - 1


def _denies(keys: Sequence[str]) -> bool:
    return any(map(_DENIAL.fullmatch, keys))


def _runs_on(opening: str, rest: str) -> bool:
    """Whether the opening takes the capital of the first word, as "Dear team," does."""
    word = re.match(r"[A-Z][a-z]+", rest)
    return bool(opening and opening[-1] not in ".?!" and word and is_everyday(word[0]))
