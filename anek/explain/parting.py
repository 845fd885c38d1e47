"""Chooses how each line of a failed trial is cut into parts."""

from collections.abc import Collection

from anek.explain.alignment import part_by_alignment
from anek.explain.case import NEXT_MESSAGE, FailedCase, TypedLine
from anek.explain.difference import Difference, LinePart, PartedLine
from anek.explain.rule_parts import part_by_rules
from anek.voice.rule_voice import RuleVoice


def difference_of(case: FailedCase, rules: RuleVoice | None, *, checked: bool) -> Difference:
    """`checked`: a model will say whether a shrunk line still means the same."""

    def parted(line: TypedLine) -> PartedLine:
        plain, worded = line.plain, line.worded
        if line.in_two_messages:
            return _in_two_messages(plain, worded)
        # A real customer's message is about the same topic, and was never made from this line.
        if line.voice == "real" or plain == worded:
            return PartedLine.whole(plain, worded)
        by_rules, edits = None, rules.edits(plain) if rules else ()
        if rules and line.voice == "rules":
            by_rules = part_by_rules(rules, plain, worded, case.trial.repetition)
        return by_rules or part_by_alignment(plain, worded, checked=checked, rule_edits=edits)

    return Difference([parted(line) for line in case.lines])


def _in_two_messages(plain: str, worded: str) -> PartedLine:
    """The split is the cause only if the same words pass as one message."""
    joined = worded.replace(NEXT_MESSAGE, "\n", 1)

    def compose(numbers: Collection[int]) -> str:
        return joined if 0 in numbers else worded

    parts = [LinePart("wording", plain, joined), LinePart("split")]
    return PartedLine(plain, worded, parts, compose)
