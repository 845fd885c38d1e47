"""Turns a feature file into the scenarios written in it, with what each inherits."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from gherkin.errors import CompositeParserException, ParserException
from gherkin.parser import Parser

from anek.features.keywords import keywords_of
from anek.features.proofreading import proofread
from anek.features.source import Source
from anek.steps.matching import Matcher
from anek.steps.registry import Table

_MOST_ATTEMPTS = 10
_MISPLACED = {
    "feature": "A file holds one feature. Move this one to a file of its own.",
    "background": "There is one background, above the first scenario, and it takes no tags.",
    "examples": "Examples go under the steps of a scenario outline.",
    "table": "A step takes one table, right under it.",
    "other": "Steps go above the examples, and each takes one doc string.",
}

# A node of the parser's tree.
Node = dict[str, Any]


class Tag(NamedTuple):
    name: str
    line: int


@dataclass(frozen=True, eq=False)
class WrittenStep:
    keyword: str
    text: str
    line: int
    doc_string: str | None
    table: Table | None
    is_under_then: bool = False


@dataclass(frozen=True)
class Examples:
    line: int
    lines: range
    tags: list[Tag]
    rows: dict[int, list[str]]
    """By line, the header first."""


@dataclass(frozen=True)
class WrittenScenario:
    feature: str
    name: str
    identity: tuple[str, str, int]
    """Its rule, its name, and how many above it share both."""
    line: int
    lines: range
    shared_lines: list[range]
    """The titles and backgrounds of its feature and rule."""
    is_outline: bool
    inherited_tags: list[Tag]
    tags: list[Tag]
    background: list[WrittenStep]
    steps: list[WrittenStep]
    examples: list[Examples]


def read_scenarios(source: Source, matcher: Matcher) -> list[WrittenScenario]:
    """Mistakes go to `source`, and what could still be read comes back."""
    feature = _parse(source, proofread(source, matcher))
    scenarios = (
        list(_Walk(source, feature).under(feature, len(source.lines) + 1)) if feature else []
    )
    if not scenarios and not source.problems:
        hint = 'Add "Scenario: ..." with its steps, or remove the file.'
        source.report(_line(feature) if feature else 1, "the file holds no scenario", hint)
    return scenarios


def _parse(source: Source, text: str) -> Node | None:
    lines = text.split("\n")
    for _ in range(_MOST_ATTEMPTS):
        try:
            document: Any = Parser().parse("\n".join(lines))
        except CompositeParserException as failure:
            for error in failure.errors:
                # After a stray tag the parser refuses every line up to the next scenario.
                if _take_out_stray_tag(source, lines, error):
                    break
                _take_out(source, lines, error.location["line"])
        else:
            feature: Node | None = document.get("feature")
            return feature
    return None


def _take_out_stray_tag(source: Source, lines: list[str], error: ParserException) -> bool:
    before = range(min(error.location["line"], len(lines)) - 1, 0, -1)
    above = next((number for number in before if lines[number - 1].strip()), None)
    if not above or not lines[above - 1].startswith("@"):
        return False
    hint = "Put it right above a feature, rule, scenario or examples."
    source.report(above, "this tag would apply to nothing", hint)
    lines[above - 1] = ""
    return True


def _take_out(source: Source, lines: list[str], number: int) -> None:
    """Reports a line that is out of place, and blanks it for the next attempt."""
    number = min(number, len(lines))
    text = lines[number - 1]
    role = "table" if text.startswith("|") else "other"
    language = next((line[12:] for line in lines if line.startswith("# language: ")), "en")
    if opening := keywords_of(language).opening(text):
        role = opening.role
    source.drop(number, "this line is out of place", _MISPLACED.get(role, _MISPLACED["other"]))
    lines[number - 1] = ""


class _Walk:
    def __init__(self, source: Source, feature: Node) -> None:
        self.source = source
        self.feature = feature
        self.keywords = keywords_of(feature["language"])
        self.seen: Counter[tuple[str, str]] = Counter()

    def under(
        self,
        parent: Node,
        end: int,
        tags: list[Tag] | None = None,
        background: list[WrittenStep] | None = None,
        shared: list[range] | None = None,
    ) -> Iterator[WrittenScenario]:
        children = [next(iter(child.items())) for child in parent["children"]]
        tags = (tags or []) + _tags(parent)
        background = list(background or [])
        if children and children[0][0] == "background":
            background += _steps(children.pop(0)[1])
        starts = [*(_first_line(node) for _, node in children), end]
        first = 1 if parent is self.feature else _first_line(parent)
        shared = [*(shared or []), range(first, starts[0])]
        if not children and parent is not self.feature:
            self.source.report(_line(parent), "this rule holds no scenario")
        for (kind, node), start, stop in zip(children, starts, starts[1:], strict=False):
            if kind == "rule":
                yield from self.under(node, stop, tags, background, shared)
                continue
            key = ("" if parent is self.feature else parent["name"], node["name"])
            opening = self.keywords.opening(f"{node['keyword']}:")
            yield WrittenScenario(
                feature=self.feature["name"],
                name=node["name"],
                identity=(*key, self.seen[key]),
                line=_line(node),
                lines=range(start, stop),
                shared_lines=shared,
                is_outline=opening is not None and opening.role == "scenarioOutline",
                inherited_tags=tags,
                tags=_tags(node),
                background=background,
                steps=_steps(node),
                examples=_examples(node, stop),
            )
            self.seen[key] += 1


def _line(node: Node) -> int:
    return int(node["location"]["line"])


def _first_line(node: Node) -> int:
    return _line(node["tags"][0] if node["tags"] else node)


def _tags(node: Node) -> list[Tag]:
    return [Tag(tag["name"], _line(tag)) for tag in node["tags"]]


def _cells(row: Node) -> list[str]:
    return [cell["value"] for cell in row["cells"]]


def _steps(node: Node) -> list[WrittenStep]:
    kinds: list[str] = []
    for step in node["steps"]:
        is_and = kinds and step["keywordType"] == "Conjunction"
        kinds.append(kinds[-1] if is_and else step["keywordType"])
    return [
        WrittenStep(
            keyword=step["keyword"].strip(),
            text=step["text"],
            line=_line(step),
            doc_string=step["docString"]["content"] if "docString" in step else None,
            table=list(map(_cells, step["dataTable"]["rows"])) if "dataTable" in step else None,
            is_under_then=kind == "Outcome",
        )
        for step, kind in zip(node["steps"], kinds, strict=True)
    ]


def _examples(scenario: Node, end: int) -> list[Examples]:
    starts = [*map(_first_line, scenario["examples"]), end]
    return [
        Examples(
            line=_line(node),
            lines=range(start, stop),
            tags=_tags(node),
            rows={
                _line(row): _cells(row)
                for row in (node.get("tableHeader"), *node["tableBody"])
                if row
            },
        )
        for node, start, stop in zip(scenario["examples"], starts, starts[1:], strict=False)
    ]
