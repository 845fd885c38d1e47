"""A feature file as the page lists and draws it. No step is bound, so no user code runs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from gherkin import Parser
from gherkin.dialect import DIALECTS
from gherkin.errors import ParserError
from pydantic import BaseModel, Field

from anek.features.keywords import TITLES, likeliest_language
from anek.features.proofreading import proofread
from anek.features.source import Source
from anek.secrets import Secrets
from anek.steps.matching import Matcher
from anek.steps.registry import Registry, built_in_steps
from anek.ui.drafts import is_draft

FENCES = ('"""', "```")
_STEP_ROLES = ("given", "when", "then", "and", "but")


class Heading(BaseModel):
    line: int
    name: str


class Outline(BaseModel):
    path: str
    name: str | None = Field(None, description="Null when the file is not valid Gherkin.")
    scenarios: list[Heading] = []
    draft: bool = Field(False, description="It is tagged as a draft, and awaits a review.")
    origin: str = Field("", description="What a draft was made from.")


class FeatureText(Outline):
    text: str
    version: str = Field(description="To send back with a change.")
    keywords: list[str] = Field(description="Gherkin's, in the file's language.")


def outline_of(path: str, text: str) -> Outline:
    outline = Outline(path=path, draft=is_draft(text))
    if outline.draft and text.startswith("#"):
        outline.origin = text.partition("\n")[0].lstrip("# ")
    source = Source(Path(path), text, Secrets())
    with suppress(ParserError):
        feature: Any = Parser().parse(proofread(source, _matcher())).get("feature")
        if feature and not source.problems:
            outline.name, outline.scenarios = feature["name"], list(_scenarios(feature))
    return outline


def language_of(text: str) -> str:
    """Also of a text that is half typed, and so cannot be parsed."""
    named = re.search(r"^\s*#\s*language\s*:\s*([\w-]+)", text[:2000], re.MULTILINE)
    if named and named[1] in DIALECTS:
        return named[1]
    return likeliest_language(text.split("\n", 200)) or "en"


def keywords_in(text: str) -> list[str]:
    dialect: Any = DIALECTS[language_of(text)]
    titles = [f"{word}:" for role in TITLES for word in dialect[role]]
    return titles + [word for role in _STEP_ROLES for word in dialect[role]]


@cache
def _matcher() -> Matcher:
    return Matcher(Registry(built_in_steps()))


def _scenarios(parent: dict[str, Any]) -> Iterator[Heading]:
    for child in parent["children"]:
        if scenario := child.get("scenario"):
            yield Heading(line=scenario["location"]["line"], name=scenario["name"])
        elif rule := child.get("rule"):
            yield from _scenarios(rule)
