"""A feature file as the page lists and draws it. No step is bound, so no user code runs."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from gherkin import Parser
from gherkin.errors import ParserError
from pydantic import BaseModel, Field

from anek.features.proofreading import proofread
from anek.features.source import Source
from anek.secrets import Secrets
from anek.steps.matching import Matcher
from anek.steps.registry import Registry, built_in_steps


class Heading(BaseModel):
    line: int
    name: str


class Outline(BaseModel):
    path: str
    name: str | None = Field(None, description="Null when the file is not valid Gherkin.")
    scenarios: list[Heading] = []


class FeatureText(Outline):
    text: str
    keywords: dict[int, str] = Field({}, description="The keyword that starts a line, by line.")


def read_feature(path: str, text: str) -> FeatureText:
    source = Source(Path(path), text, Secrets())
    try:
        feature: Any = Parser().parse(proofread(source, _matcher())).get("feature")
    except ParserError:
        feature = None
    if not feature or source.problems:
        return FeatureText(path=path, text=text)
    nodes = list(_nodes("feature", feature))
    return FeatureText(
        path=path,
        text=text,
        name=feature["name"],
        scenarios=[
            Heading(line=node["location"]["line"], name=node["name"])
            for kind, node in nodes
            if kind == "scenario"
        ],
        keywords={node["location"]["line"]: node["keyword"] for _, node in nodes},
    )


@cache
def _matcher() -> Matcher:
    return Matcher(Registry(built_in_steps()))


def _nodes(kind: str, node: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    yield kind, node
    for child in node.get("children", ()):
        for child_kind, inner in child.items():
            yield from _nodes(child_kind, inner)
    for part in ("steps", "examples"):
        yield from ((part, inner) for inner in node.get(part, ()))
