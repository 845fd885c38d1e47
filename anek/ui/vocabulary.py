"""The steps and personas that a project knows, as data that can leave the checker's process."""

import re
from collections.abc import Iterator

from pydantic import BaseModel, Field, computed_field

from anek.steps.parameters import KINDS
from anek.steps.pattern import Node, Parameter
from anek.steps.registry import Definition, Phase, Registry

QUOTED_TEXT = r'"(?:[^"\\\n]|\\.)*"'
_DOC_STRING_TEXT = re.compile(r'(?<=""")\n.*\n(?=\s*""")', re.DOTALL)


class KnownStep(BaseModel):
    topic: str
    phase: Phase
    summary: str
    examples: list[str] = Field(description="Each without its keyword.")
    wordings: list[str] = Field(description="Its patterns.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def blanks(self) -> list[str]:
        """The examples with their texts left to fill in."""
        return list(map(blanked, self.examples))


class KnownSteps(BaseModel):
    steps: list[KnownStep]
    personas: list[str]


def blanked(example: str) -> str:
    line, _, under = example.partition("\n")
    rows = _DOC_STRING_TEXT.sub("\n\n", under).split("\n") if under else []
    return "\n".join([re.sub(QUOTED_TEXT, '""', line), *(f"  {row.strip()}" for row in rows)])


def vocabulary_of(registry: Registry, personas: list[str]) -> KnownSteps:
    steps = [
        KnownStep(
            topic=each.topic,
            phase=each.phase,
            summary=re.sub(r"`([^`]+)`", r"“\1”", each.summary),
            examples=list(each.examples or _made_up_examples(each)),
            wordings=list(each.wordings),
        )
        for each in registry
    ]
    return KnownSteps(steps=steps, personas=personas)


def _made_up_examples(definition: Definition) -> Iterator[str]:
    return (" ".join(_first_wording(pattern)) for pattern in definition.patterns)


def _first_wording(node: Node) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, Parameter):
        yield KINDS[node.kind].sample.replace("N", "1")
    else:
        for child in node.sequences[0]:
            yield from _first_wording(child)
