"""The shape of a rubric file."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from anek.inputs.validation import AnyCase, Input, fold_name
from anek.records import Severity

MAX_CRITERIA = 100
MAX_CHOICES = 101
_RANGE = re.compile(r"\s*(-?\d+)\s*(?:[-–—]|\.\.+|to)\s*(-?\d+)\s*", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d*[.,]?\d+")


def check_name(name: str) -> str:
    """Names go in --metrics lists and in `rubric.criterion`, so they hold no comma or dot."""
    if not name or re.search(r"[,.\"]", name):
        raise ValueError("should be a name with no comma, dot or quote, such as clear_steps")
    if name in ("all", "fail_on"):
        raise ValueError(f'cannot be "{name}", which has a meaning of its own')
    return name


def _check_filled(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    return text.strip()


def _read_number(value: Any) -> Any:
    """Takes a decimal comma, but not 1,000, which could be a thousand."""
    typed = isinstance(value, str) and re.fullmatch(r"-?\d+,\d{1,2}", value)
    return value.replace(",", ".") if typed else value


def _read_weight(value: Any) -> Any:
    # Weights are relative, so 40% beside 60% is 40 beside 60.
    return _read_number(value.removesuffix("%").strip() if isinstance(value, str) else value)


def _read_scale(value: Any) -> Any:
    if isinstance(value, str) and (ends := _RANGE.fullmatch(value)):
        return {"min": ends[1], "max": ends[2]}
    if isinstance(value, list) and len(value) == 2:
        return {"min": value[0], "max": value[1]}
    if not isinstance(value, dict):
        raise ValueError("should give both ends in whole numbers, such as 1-5")
    if value and all(re.fullmatch(r"-?\d{1,9}", str(key)) for key in value):
        return {"min": min(map(int, value)), "max": max(map(int, value)), "meanings": value}
    return value


def _read_label(value: Any) -> Any:
    if isinstance(value, str | int | float):
        return {"value" if _NUMBER.fullmatch(str(value)) else "description": value}
    return {} if value is None else value


def _read_labels(value: Any) -> Any:
    if isinstance(value, str):
        value = value.split(",")
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        pairs = [(item, None) for item in value]
    elif isinstance(value, list) and all(isinstance(item, dict) for item in value):
        pairs = [pair for item in value for pair in item.items()]
    elif isinstance(value, dict):
        pairs = list(value.items())
    else:
        raise ValueError('should be a list of labels, or "label: value" lines')
    labels = {fold_name(name): _read_label(label) for name, label in pairs}
    if len(labels) < len(pairs) or "" in labels:
        raise ValueError("should name each label once")
    return labels


def _read_criteria(value: Any) -> Any:
    """Criteria may also be keyed by name, or be the bare names of metrics that exist."""
    if isinstance(value, dict):
        return [
            {"name": name, **(body if isinstance(body, dict) else {"description": body})}
            for name, body in value.items()
        ]
    if isinstance(value, list):
        return [{"name": item} if isinstance(item, str) else item for item in value if item]
    return value


Name = Annotated[str, AnyCase, AfterValidator(check_name)]
Text = Annotated[str, AfterValidator(_check_filled)]
Number = Annotated[float, BeforeValidator(_read_number)]


class Scale(Input):
    """Whole numbers from min to max. Higher is better."""

    min: int = Field(1, description="The worst score.")
    max: int = Field(5, description="The best score.")
    meanings: dict[int, Text] = Field({}, description="What some of the scores stand for.")

    @model_validator(mode="after")
    def _check_ends(self) -> Self:
        if self.min >= self.max:
            raise ValueError("should run from a lower number to a higher one, such as 1-5")
        if self.max - self.min >= MAX_CHOICES:
            raise ValueError(f"is over the limit of {MAX_CHOICES} steps, as in 0-100")
        if outside := [score for score in self.meanings if not self.min <= score <= self.max]:
            raise ValueError(f"explains {outside[0]}, which is not from {self.min} to {self.max}")
        return self


class RubricLabel(Input):
    description: Text | None = Field(None, description="When the judge should choose it.")
    value: Number | None = Field(None, description="What it counts as. Higher is better.")
    severity: Annotated[Severity, AnyCase] | None = Field(
        None, description="Makes it a failure label, which reports group and fail_on can name."
    )


class Criterion(Input):
    """One thing to score. With only a name, it stands for a built-in or Python metric."""

    name: Name = Field(description="What steps, --metrics and thresholds call it.")
    description: Text | None = Field(None, description="What the judge should look for.")
    scale: (
        Annotated[
            Scale,
            BeforeValidator(
                _read_scale, json_schema_input_type=str | tuple[int, int] | dict[int, str] | Scale
            ),
        ]
        | None
    ) = Field(None, description='"1-5" (the default), or each score with its meaning.')
    labels: (
        Annotated[
            dict[str, RubricLabel],
            BeforeValidator(
                _read_labels,
                json_schema_input_type=list[str] | dict[str, float | str | RubricLabel | None],
            ),
        ]
        | None
    ) = Field(None, description="In place of a scale: labels, each with a value if it is to count.")
    scope: Annotated[Literal["turn", "conversation"], AnyCase] = Field(
        "conversation", description="Score each reply, or the conversation once."
    )
    needs: Annotated[Literal["knowledge", "golden_answer"], AnyCase] | None = Field(
        None, description="What it is checked against. Without that, it is not scored."
    )
    lists_claims: bool = Field(False, description="Also list the claims that cannot be verified.")
    weight: Annotated[float, Field(ge=0), BeforeValidator(_read_weight)] = Field(
        1, description="Its share of the rubric's total, relative to the other weights."
    )
    minimum: Number | None = Field(
        None, description="Any score below this fails a step on the rubric, whatever the total."
    )

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if self.description is None and self.model_fields_set - {"name", "weight", "minimum"}:
            raise ValueError(f'"{self.name}" needs a description, which the judge goes by')
        if self.scale and self.labels is not None:
            raise ValueError(f'"{self.name}" takes a scale or labels, not both')
        if self.labels is not None:
            self._check_labels(list(self.labels.values()))
        if self.needs == "golden_answer" and self.scope != "turn":
            raise ValueError(f'"{self.name}" needs "scope: turn": a golden answer is for one reply')
        return self

    def _check_labels(self, labels: list[RubricLabel]) -> None:
        values = {label.value for label in labels}
        if not 2 <= len(labels) <= MAX_CHOICES:
            raise ValueError(f'"{self.name}" should have from 2 to {MAX_CHOICES} labels')
        if values != {None} and (None in values or len(values) == 1):
            raise ValueError(f'"{self.name}" needs a value for every label, and not all the same')
        if self.scope != "turn" and any(label.severity for label in labels):
            raise ValueError(f'"{self.name}" needs "scope: turn": a failure label is for one reply')


class Rubric(Input):
    """Criteria, and how they add up to a total from 0 to 1."""

    name: Name | None = Field(None, description="What steps call it. The file's name by default.")
    description: str = Field("", description="What it is for. The judge does not see this.")
    criteria: Annotated[
        list[Criterion],
        BeforeValidator(_read_criteria, json_schema_input_type=list[Criterion | str]),
    ] = Field(description="What is scored.")

    @model_validator(mode="after")
    def _check_criteria(self) -> Self:
        names = [criterion.name for criterion in self.criteria]
        if not 1 <= len(names) <= MAX_CRITERIA:
            raise ValueError(f"should have from 1 to {MAX_CRITERIA} criteria")
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f'has two criteria named "{twice[0]}"')
        return self
