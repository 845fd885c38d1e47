"""The text of a draft feature, from a topic of a log or from a page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

import regex

from anek.errors import counted
from anek.features.writing import step_lines, table_lines, title
from anek.logs.drafting.expectations import NOTHING_KNOWN, Expectation
from anek.logs.drafting.notes import HOW_TO_ACCEPT
from anek.logs.survey import RequestGroup
from anek.records import DRAFT_TAG, TRAFFIC_TAG


@dataclass(frozen=True)
class DraftGoal:
    goal: str
    knows: Sequence[str]
    turns: int
    line: int
    """Of the logged chat that it was written from."""


@dataclass
class TopicDraft:
    group: RequestGroup
    name: str
    expectations: list[Expectation]
    goals: list[DraftGoal] = field(default_factory=list)


@dataclass(frozen=True)
class GoldenQuestion:
    question: str
    answer: str
    passage: str
    line: int


def file_stem(name: str) -> str:
    return regex.sub(r"[^\p{L}\p{M}\d]+", "_", name.lower())[:40].strip("_") or "topic"


def topic_feature(draft: TopicDraft, source: str, total: int, rows: int, seed: int) -> str:
    requests = draft.group.requests
    drawn = Random(f"{seed} {draft.group.name}").sample(requests, min(rows, len(requests)))
    drawn = drawn if len({request.text for request in drawn}) > 1 else drawn[:1]
    share = f"{100 * len(requests) / total:.4f}".rstrip("0").rstrip(".")
    lines = [
        f"# Drafted from {title(source)}: {len(requests):,} of {counted(total, 'request')}.",
        HOW_TO_ACCEPT,
        DRAFT_TAG,
        f"Feature: {_plain_title(draft.name)}",
        "",
        f"  {TRAFFIC_TAG}:{share}%",
        f"  Scenario Outline: {_plain_title(draft.group.intent or draft.name)}",
        '    When the user says "<message>"',
        *_then_lines(draft.expectations or [NOTHING_KNOWN]),
        "",
        "    # A random sample of real messages. The personal data in them is made up.",
        "    Examples:",
        *table_lines([["message"], *([request.text] for request in drawn)]),
    ]
    for goal in draft.goals:
        tries = f"within {counted(goal.turns, 'turn')} the user tries to"
        lines += [
            "",
            f"  Scenario: {_plain_title(goal.goal)}",
            f"    # Written by a model, from the chat at line {goal.line}.",
            *(line for fact in goal.knows for line in step_lines("Given", "the user knows", fact)),
            *step_lines("When", tries, goal.goal),
            "    Then the goal should be achieved",
        ]
    return "\n".join(lines) + "\n"


def page_feature(name: str, source: str, questions: Sequence[GoldenQuestion]) -> str:
    lines = [f"# Drafted from {title(source)}.", HOW_TO_ACCEPT, DRAFT_TAG]
    lines.append(f"Feature: {_plain_title(name)}")
    for each in questions:
        lines += [
            "",
            f"  Scenario: {_plain_title(each.question)}",
            f"    # Written by a model, from this passage at {title(source)}:{each.line}.",
            *step_lines("Given", "the knowledge", each.passage),
            *step_lines("When", "the user says", each.question),
            *step_lines("Then", "the response should agree with", each.answer),
        ]
    return "\n".join(lines) + "\n"


def _then_lines(expectations: Sequence[Expectation]) -> Iterator[str]:
    for place, (origin, (step, *doc_string)) in enumerate(expectations):
        yield f"    # {title(origin)}"
        # In an outline, <text> would be taken for a column.
        for line in (step.replace("Then", "And", 1) if place else step, *doc_string):
            yield re.sub(r"<[^<>\n]{1,200}>", r"\\\g<0>", line)


def _plain_title(text: str) -> str:
    return title(re.sub("[<>]", " ", text)) or "Topic"
