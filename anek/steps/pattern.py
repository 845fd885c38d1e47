"""The pattern syntax of steps: words, (this|that), [optional], {name:kind} and $shared wordings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from anek.errors import did_you_mean
from anek.steps.parameters import KINDS, Words
from anek.steps.phrase import split_words

SHARED_WORDINGS = {
    "user": "(the user|[the] (user|customer|caller|client)|a (user|customer)|I|they)",
    "agent": "(the agent|[the] (agent|bot|chatbot|assistant))",
    "response": (
        "(the response|[the] [agent's|bot's|chatbot's|assistant's|agent|bot] [last]"
        " ((response|reply|answer) [text]|message|output|greeting)|it)"
    ),
    "conversation": "(the conversation|[the|this] [whole|entire] (conversation|chat|dialogue))",
    "should": "(should|must)",
    "should_not": "(should|must) (not|never)",
    "maybe_not": "[{negation:not|never}]",
}
_SHARED = re.compile(rf"\$({'|'.join(SHARED_WORDINGS)})\b")
_OPTIONAL_ENDING = re.compile(r"([^\W\d]+)\[([^\W\d]+)\]")
_PIECE = re.compile(r"""["']?\{[^{}]*\}["']?|[()\[\]|{}]|(?:(?!["']\{)[^()\[\]|{}])+""")
_CLOSERS = {"(": ")", "[": "]"}


@dataclass(frozen=True, eq=False)
class Alternatives:
    """Any one of these sequences. With a name, the words that were chosen are an argument."""

    sequences: tuple[tuple["Node", ...], ...]
    name: str | None = None

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(node for node in walk(self) if isinstance(node, str))


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str


Node = str | Alternatives | Parameter


class Capture(NamedTuple):
    name: str
    kind: str | None
    """None for a choice among fixed words."""
    start: int
    end: int


Captures = tuple[Capture, ...]


@cache
def parse_pattern(pattern: str) -> Alternatives:
    """Raises ValueError."""
    spelled = _OPTIONAL_ENDING.sub(r"(\1|\1\2)", pattern)
    spelled = _SHARED.sub(lambda name: SHARED_WORDINGS[name[1]], spelled)
    return _options(iter(_PIECE.findall(spelled)), closer=None)


def _options(pieces: Iterator[str], closer: str | None) -> Alternatives:
    sequences: list[list[Node]] = [[]]
    for piece in pieces:
        if piece == closer:
            break
        if piece == "|":
            sequences.append([])
        elif piece in _CLOSERS:
            sequences[-1].append(_options(pieces, _CLOSERS[piece]))
        elif piece in (")", "]", "{", "}"):
            raise ValueError(f'has an unmatched "{piece}"')
        elif "{" in piece:
            sequences[-1].append(_parameter(piece.strip("\"'")[1:-1]))
        elif '"' in piece:
            raise ValueError("has fixed text in quotes: write {name} where quoted text goes")
        else:
            sequences[-1] += split_words(piece)
    else:
        if closer:
            raise ValueError(f'lacks a closing "{closer}"')
    return Alternatives(tuple(map(tuple, [*sequences, []] if closer == "]" else sequences)))


def _parameter(written: str) -> Node:
    """{name:kind}, {name:one|other}, or {name=words}, whose value says that they were typed."""
    sign = ":" if ":" in written else "="
    name, _, kind = (part.strip() for part in written.partition(sign))
    if not name.isidentifier():
        raise ValueError(f"needs a name in {{{written}}}, as in {{order_id}} or {{count:int}}")
    if "|" in kind or (kind and sign == "="):
        return Alternatives(tuple(split_words(choice) for choice in kind.split("|")), name)
    if kind and kind not in KINDS:
        raise ValueError(f'has the unknown kind "{kind}". {did_you_mean(kind, KINDS)}')
    return Parameter(name, kind or "text")


def walk(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Alternatives):
        for sequence in node.sequences:
            for child in sequence:
                yield from walk(child)


def match_whole(pattern: Alternatives, words: Words) -> Captures | None:
    return _advance(pattern, words, {0: ()}).get(len(words))


def _advance(node: Node, words: Words, reached: dict[int, Captures]) -> dict[int, Captures]:
    """From the places reached before this node to those after it. The first way there wins."""
    after: dict[int, Captures] = {}
    for at, captures in reached.items():
        if isinstance(node, str):
            if at < len(words) and words[at] == node:
                after[at + 1] = captures
        elif isinstance(node, Parameter):
            for end in KINDS[node.kind].ends(words, at):
                after.setdefault(end, (*captures, Capture(node.name, node.kind, at, end)))
        else:
            for sequence in node.sequences:
                inner = {at: captures}
                for child in sequence:
                    if not (inner := _advance(child, words, inner)):
                        break
                for end, found in inner.items():
                    chosen = (Capture(node.name, None, at, end),) if node.name else ()
                    after.setdefault(end, found + chosen)
    return after
