"""The vocabulary as text and as Markdown, from the registry's own examples."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from textwrap import fill, indent

from anek.errors import Problem, Refused
from anek.steps.registry import Definition, Registry

_WIDTH = 96
_NOTE = (
    "Letter case, spacing, quote style and units are forgiven, but a step must match whole. For"
    " `the user` you may write `I` or `the customer`; for `the response`, `the reply` or"
    " `the answer`; for `the agent`, `the bot` or `the assistant`. A check may leave out `should`."
    " A doc string may stand for a"
    " step's last quoted text. Checks on text ignore letter case, typography and Markdown unless"
    " they say otherwise."
)


def as_text(registry: Registry, words: Iterable[str] = ()) -> str:
    """With `words`, only the steps that mention them all."""
    wanted = " ".join(words).casefold().split()
    chosen = [each for each in registry if all(word in _searched(each) for word in wanted)]
    if not chosen:
        raise Refused(Problem(f'no step mentions "{" ".join(wanted)}"', "`anek steps` lists all."))
    blocks = [] if wanted else [fill(_NOTE, _WIDTH)]
    for topic, definitions in groupby(chosen, key=lambda each: each.topic):
        blocks.append(f"{topic}\n{'-' * len(topic)}")
        for definition in definitions:
            summary = fill(definition.summary, _WIDTH, initial_indent="# ", subsequent_indent="# ")
            blocks.append(indent("\n".join([summary, *examples_of(definition)]).strip(), "  "))
    return "\n\n".join(blocks)


def as_markdown(registry: Registry) -> str:
    blocks = [
        "# Steps",
        "<!-- Written by `anek steps --markdown > docs/steps.md`. -->",
        fill(f"{_NOTE} [Writing features](features.md) has the rest.", _WIDTH),
    ]
    for topic, definitions in groupby(registry, key=lambda each: each.topic):
        blocks.append(f"## {topic}")
        for definition in definitions:
            blocks.append(fill(definition.summary, _WIDTH))
            blocks.append("\n".join(["```text", *examples_of(definition), "```"]))
    return "\n\n".join(filter(None, blocks))


def examples_of(definition: Definition) -> Iterator[str]:
    """Each as it stands in a feature. A custom step without examples shows its patterns."""
    for example in definition.examples or definition.wordings:
        yield f"{definition.phase.title()} {example}".replace("\n", "\n  ")


def _searched(definition: Definition) -> str:
    return " ".join([definition.topic, definition.summary, *examples_of(definition)]).casefold()
