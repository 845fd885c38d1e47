"""The word-level difference between the plain lines and a persona's, in parts that apply alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

# A word keeps its inner punctuation, so that an email address or an amount is one token.
_TOKEN = re.compile(r'(\s*)([^\s,.!?;:"()]+(?:[,.!?;:]+[^\s,.!?;:"()]+)*|[,.!?;:"()]+)')
_LARGEST_ALIGNMENT = 10_000


@dataclass(frozen=True)
class Token:
    space: str
    text: str


@dataclass(frozen=True, order=True)
class Edit:
    """In one line, the plain tokens `start:end` give way to the persona's `new_start:new_end`."""

    line: int
    start: int
    end: int
    new_start: int
    new_end: int


class Difference:
    def __init__(self, plain: Sequence[str], worded: Sequence[str]) -> None:
        self.plain, self.worded = list(plain), list(worded)
        self._old = [_tokens(line) for line in plain]
        self._new = [_tokens(line) for line in worded]
        self.phrases = [edit for line in range(len(plain)) for edit in self._phrases(line)]
        """Each stretch of changed words. All of them together give the persona's lines."""

    def words(self, phrase: Edit) -> list[Edit]:
        """A phrase as edits of one word each, with like words paired up."""
        old = self._old[phrase.line][phrase.start : phrase.end]
        new = self._new[phrase.line][phrase.new_start : phrase.new_end]
        if not old or not new:
            steps = [(1, 0)] * len(old) + [(0, 1)] * len(new)
        elif len(old) * len(new) > _LARGEST_ALIGNMENT:
            steps = [(int(i < len(old)), int(i < len(new))) for i in range(max(len(old), len(new)))]
        else:
            before, after = self._padding(phrase, old, new)
            inner = new[before : len(new) - after]
            steps = _align([token.text for token in old], [token.text for token in inner])
            steps = [(0, 1)] * before + steps + [(0, 1)] * after
        edits, start, new_start = [], phrase.start, phrase.new_start
        for removed, added in steps:
            edits.append(Edit(phrase.line, start, start + removed, new_start, new_start + added))
            start, new_start = start + removed, new_start + added
        return edits or [phrase]

    def apply(self, edits: Sequence[Edit]) -> list[str]:
        """The plain lines with only those edits made."""
        lines = list(self.plain)
        joined = join(edits)
        for line in {edit.line for edit in joined}:
            own = [edit for edit in joined if edit.line == line]
            if own == [edit for edit in self.phrases if edit.line == line]:
                lines[line] = self.worded[line]
                continue
            tokens, kept_from = [], 0
            for edit in own:
                tokens += self._old[line][kept_from : edit.start]
                tokens += self._new[line][edit.new_start : edit.new_end]
                kept_from = edit.end
            lines[line] = _render(tokens + self._old[line][kept_from:])
        return lines

    def sides(self, edit: Edit) -> tuple[str, str]:
        """What the edit takes out, and what it puts in."""
        return (
            _render(self._old[edit.line][edit.start : edit.end]),
            _render(self._new[edit.line][edit.new_start : edit.new_end]),
        )

    def splits_a_term(self, edits: Sequence[Edit], phrases: Sequence[Edit]) -> bool:
        """A change has lost a word that came in beside it, as "word" has from "code word"."""
        added = [
            word
            for phrase in phrases
            for word in self.words(phrase)
            if word.start == word.end and self.sides(word)[1][:1].isalnum()
        ]
        return any(len(join([edit, word])) == 1 for edit in edits for word in added)

    def _padding(self, phrase: Edit, old: Sequence[Token], new: Sequence[Token]) -> tuple[int, int]:
        """How many new tokens make a sentence of their own, before or after the line. However
        alike, no word of a greeting or a thank-you stands for one of the line's."""
        stops = [at for at, token in enumerate(new[1:-1], 1) if _ends_a_sentence(token)]
        opens, closes = phrase.start == 0, phrase.end == len(self._old[phrase.line])
        if not stops or opens == closes or any(map(_ends_a_sentence, old[:-1])):
            return 0, 0
        return (stops[-1] + 1, 0) if opens else (0, len(new) - stops[0] - 1)

    def _phrases(self, line: int) -> Iterator[Edit]:
        old, new = ([token.text for token in side[line]] for side in (self._old, self._new))
        if old == new and self.plain[line] != self.worded[line]:  # Only the spacing differs.
            yield Edit(line, 0, len(old), 0, len(new))
        for change, *bounds in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if change != "equal":
                yield Edit(line, *bounds)


def join(edits: Sequence[Edit]) -> list[Edit]:
    """Neighbouring edits as one."""
    joined: list[Edit] = []
    for edit in sorted(edits):
        last = joined[-1] if joined else None
        if last and (last.line, last.end, last.new_end) == (edit.line, edit.start, edit.new_start):
            joined[-1] = Edit(edit.line, last.start, edit.end, last.new_start, edit.new_end)
        else:
            joined.append(edit)
    return joined


def _ends_a_sentence(token: Token) -> bool:
    return token.text[0] in ".!?"


def _tokens(line: str) -> list[Token]:
    # A line's first word needs a space of its own once something is put ahead of it.
    return [Token(*match.groups()) for match in _TOKEN.finditer(f" {line.strip()}")]


def _render(tokens: Sequence[Token]) -> str:
    text = ""
    for token in tokens:
        would_fuse = text[-1:].isalnum() and token.text[0].isalnum()
        text += (token.space or (" " if would_fuse else "")) + token.text
    return text.lstrip()


def _align(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Steps of (words removed, words added) that pair as many alike words as can be, in order."""
    best = {(i, j): (0.0, (0, 0)) for i in range(len(old) + 1) for j in range(len(new) + 1)}
    for i, j in list(best)[1:]:
        ways = [(best[i - 1, j][0], (1, 0))] if i else []
        ways += [(best[i, j - 1][0], (0, 1))] if j else []
        if i and j:
            ways.append((best[i - 1, j - 1][0] + _likeness(old[i - 1], new[j - 1]), (1, 1)))
        best[i, j] = max(ways)
    steps, i, j = [], len(old), len(new)
    while i or j:
        steps.append(step := best[i, j][1])
        i, j = i - step[0], j - step[1]
    return steps[::-1]


def _likeness(old: str, new: str) -> float:
    if old[0].isalnum() != new[0].isalnum():
        return -1
    # A translation shares few letters with its word, but is often about as long.
    matcher = SequenceMatcher(None, old.casefold(), new.casefold())
    return matcher.quick_ratio() + matcher.real_quick_ratio()
