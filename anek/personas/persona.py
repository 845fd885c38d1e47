"""What a persona's YAML file holds."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PrivateAttr, field_validator, model_validator

from anek.config.settings import Share
from anek.errors import Problem
from anek.inputs.validation import AnyCase, Input, TextList, fold_name
from anek.inputs.yaml_file import Document, KeyPath

Behaviour = Literal["impatient", "vague", "sceptical", "changes_their_mind"]
Proficiency = Literal["native", "fluent", "advanced", "intermediate", "basic"]

_PORTRAYED = {"description", "language", "language_background", "english_proficiency"}
_PORTRAYED |= {"traits", "sample_phrases"}
_AMERICAN = {"skeptical": "sceptical", "behavior": "behaviour"}


def _read_behaviours(value: Any) -> Any:
    typed = value.split(",") if isinstance(value, str) else value
    if not isinstance(typed, list):
        return value
    return [
        _AMERICAN.get(fold_name(item), fold_name(item)) if isinstance(item, str) else item
        for item in typed
    ]


class Padding(Input):
    """Words around the line."""

    before: TextList = Field([], description="Openings. One is picked for a line.")
    after: TextList = Field([], description="Closings. One is picked for a line.")
    rate: Share = Field(0.6, description="How often each end of a line is padded.")


class Rules(Input):
    """A voice that needs no model. It never touches ids, amounts, dates or names."""

    swaps: dict[str, TextList] = Field(
        {},
        description='Words or phrases, each with what is typed in its place. "" drops it. '
        "^ ties a phrase to the start of a clause, and $ to its end.",
    )
    keep: TextList = Field([], description="Phrases in which no word is swapped or dropped.")
    swap_rate: Share = Field(0.7, description="How often a swap is made where it could be.")
    abbreviations: dict[str, TextList] = Field(
        {}, description="Like swaps, but made every time, as in please: pls."
    )
    drop: TextList = Field([], description="Words and phrases that are always left out.")
    fillers: TextList = Field([], description="Sounds such as um. Some lines get one.")
    casing: Annotated[Literal["as_written", "lower", "upper"], AnyCase] = Field(
        "as_written", description="The letter case of ordinary words."
    )
    punctuation: Annotated[Literal["as_written", "sparse", "none"], AnyCase] = Field(
        "as_written",
        description="sparse drops commas, apostrophes and the last full stop. none drops every "
        "comma and stop that the meaning can spare.",
    )
    padding: Padding = Field(default_factory=Padding, description="Openings and closings.")
    typos: Share = Field(0, description="How often an ordinary word is mistyped.")
    vocabulary: TextList = Field(
        [], description="Words of your field to treat as ordinary, so that they can be mistyped."
    )

    @field_validator("swaps", "abbreviations", mode="before")
    @classmethod
    def _need_both_sides(cls, table: Any) -> Any:
        for plain, typed in table.items() if isinstance(table, dict) else ():
            if not re.search(r"\w", plain):
                raise ValueError(f'can only replace words, and "{plain}" is none')
            if typed in (None, [], [None]):
                raise ValueError(f'gives nothing for "{plain}": write "" to drop the word')
        return table

    @model_validator(mode="after")
    def _change_something(self) -> "Rules":
        padded = self.padding.rate and (self.padding.before or self.padding.after)
        swapped = self.abbreviations or self.drop or self.fillers or (self.swap_rate and self.swaps)
        restyled = {self.casing, self.punctuation} != {"as_written"}
        if not (padded or swapped or restyled or self.typos):
            raise ValueError("would change no line: add swaps, casing, padding or typos")
        return self


class Persona(Input):
    """One kind of user."""

    name: str = Field(description="What tags and --personas call it, such as maria_garcia.")
    description: str = Field(description="Who this is, and how they write.")
    language: str | None = Field(
        None, description="The language that they type in, such as Japanese."
    )
    language_background: str | None = Field(None, description="The languages that they speak.")
    english_proficiency: Annotated[Proficiency | None, AnyCase] = Field(
        None, description="How well they write English."
    )
    traits: TextList = Field([], description="Habits of their writing, one to an item.")
    sample_phrases: TextList = Field([], description="Messages that they might type.")
    behaviour: Annotated[list[Behaviour], BeforeValidator(_read_behaviours)] = Field(
        [], description="How they act when they pursue a goal. Scripted lines ignore it."
    )
    in_all_personas: bool = Field(True, description="Whether @all_personas includes them.")
    pool: dict[str, Annotated[TextList, Field(min_length=1)]] = Field(
        {}, description="Real messages by topic, which word opening lines. `anek draft` writes it."
    )
    trust_labels: bool = Field(
        False, description="The pool's topics are right, so lines are matched without a model."
    )
    rules: Rules | None = Field(None, description="Their voice under --offline.")

    _document: Document | None = PrivateAttr(None)

    @model_validator(mode="before")
    @classmethod
    def _accept_american_spelling(cls, data: Any) -> Any:
        if not isinstance(data, dict) or "behaviour" in map(fold_name, data):
            return data
        return {_AMERICAN.get(fold_name(key), key): value for key, value in data.items()}

    @field_validator("name")
    @classmethod
    def _fit_a_tag(cls, name: str) -> str:
        name = "_".join(name.lower().split())
        if not re.fullmatch(r"\w[\w.-]{0,79}", name):
            raise ValueError("takes up to 80 letters, digits, dots, dashes and underscores")
        return name

    @field_validator("description")
    @classmethod
    def _say_something(cls, description: str) -> str:
        if not description.strip():
            raise ValueError("should say who this is and how they write")
        return description.strip()

    @property
    def path(self) -> str | None:
        return self._document.path if self._document else None

    @property
    def portrait(self) -> dict[str, Any]:
        """All that a model is told of how this persona writes. anek.lock keeps its digest."""
        fields = self.model_dump(include=_PORTRAYED)
        return {name: value for name, value in fields.items() if value}

    def problem(self, at: KeyPath, message: str, hint: str | None = None) -> Problem:
        """A problem placed in this persona's file."""
        if self._document:
            return self._document.problem(at, message, hint)
        return Problem(message, hint)
