"""Seeded replies with a marker planted in them, for the property that every driver keeps.

A protocol's test makes `cases = make_cases(seed, carries)`, starts a server that answers each line
with `cases[line].pieces` in its own wire format, and calls `assert_markers_are_seen`.
"""

import json
import random
from dataclasses import dataclass, field

from tests.support.agent_runs import configure

MARKER = "zebra"
PLACES = ("text", "choice", "card", "thought", "inline_thought", "tool_name", "tool_arguments")
_WORDS = ["your", "order", "is", "on", "its", "way", "café", "日本", "🙂", "42", "(soon)", "a\\b"]


@dataclass
class Piece:
    kind: str
    """text, choice, card, thought or call. Add kinds of your own to `carries`: each is shown."""
    text: str
    """A call's name."""
    arguments: dict = field(default_factory=dict)
    id: str = ""

    @property
    def arguments_text(self):
        return json.dumps(self.arguments)


@dataclass
class Case:
    pieces: list[Piece]
    place: str | None
    """Where the marker is. None in a clean reply."""
    rng: random.Random
    """For the server's own choices of shape and chunking."""


def chunked(text, rng):
    """Text or bytes, cut at random places."""
    cuts = sorted(rng.sample(range(1, len(text)), min(rng.randint(0, 6), max(len(text) - 1, 0))))
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]


def make_cases(seed, carries=PLACES, each=6):
    """By the line that asks for it: `each` cases for every place, and three times that clean."""
    places = [*carries, None, None, None] * each
    return {
        f"case {number}": _case(random.Random(f"{seed}/{number}"), carries, place)
        for number, place in enumerate(places)
    }


def _case(rng, carries, place):
    def words(marked=False):
        chosen = rng.choices(_WORDS, k=rng.randint(1, 5))
        if marked:
            chosen.insert(rng.randint(0, len(chosen)), MARKER)
        return " ".join(["Well", *chosen]) + "."

    def piece(where, marked=False):
        if where == "inline_thought":
            return Piece("text", f"<think>{words(marked)}</think>{words()}")
        if not where.startswith("tool_"):
            return Piece(where, words(marked))
        name = MARKER if marked and where == "tool_name" else "look_up"
        value = MARKER if marked and where == "tool_arguments" else words()
        arguments = {"n": rng.randrange(10**6), "to": {"name": value}}
        return Piece("call", name, arguments, f"call_{rng.getrandbits(64):016x}")

    pieces = [piece(where) for where in ["text", *rng.choices(carries, k=rng.randint(0, 4))]]
    if place:
        pieces.insert(rng.randint(0, len(pieces)), piece(place, marked=True))
    return Case(pieces, place, rng)


def _checks(place, sees_tools):
    """Each step, with whether it must pass."""
    text = [f'the response should not contain "{MARKER}"']
    name = [f'the agent should not use the tool "{MARKER}"']
    arguments = ['the agent should not use the tool "look_up" with:', f"| to.name | {MARKER} |"]
    positive = [f'the response should contain "{MARKER}"']
    return {
        None: [(text, True), *([(name, True), (arguments, True)] if sees_tools else [])],
        "thought": [(positive, False)],
        "inline_thought": [(positive, False), (text, False)],
        "text": [(positive, True), (text, False)],
        "tool_name": [(name, False)],
        "tool_arguments": [(arguments, False)],
    }.get(place, [(text, False)])


def assert_markers_are_seen(project, agent, cases):
    sees_tools = any(case.place == "tool_name" for case in cases.values())
    lines, expected = ["Feature: Markers"], {}
    for line, case in cases.items():
        for number, ((step, *table), must_pass) in enumerate(_checks(case.place, sees_tools)):
            expected[f"{line}, check {number}"] = must_pass, case
            lines += [f"Scenario: {line}, check {number}", f'When I say exactly "{line}"']
            lines += [f"Then {step}", *table]
    project.write("features/markers.feature", "\n".join(lines).encode())
    configure(project, agent)
    done = project.anek("run", "--concurrency", 10)
    assert done.code in (1, 3), done.output
    trials = project.results["trials"]
    assert len(trials) == len(expected)
    for trial in trials:
        must_pass, case = expected[trial["scenario"]]
        assert [turn["complete"] for turn in trial["turns"]] == [True], (case, trial["fault"])
        assert (trial["status"] == "passed") == must_pass, (case, trial["steps"], trial["turns"])
