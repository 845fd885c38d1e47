"""The decorator that defines a step, and the steps that one run knows."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from anek.errors import Problem, Problems
from anek.inputs.python_file import load_module
from anek.inputs.text import shown
from anek.judge.catalogue import Catalogue, build_catalogue, load_catalogue
from anek.records import Script
from anek.steps.context import Context, JudgedCheck
from anek.steps.pattern import Alternatives, Parameter, parse_pattern, walk

if TYPE_CHECKING:
    from anek.config.settings import Settings
    from anek.drivers.protocol import Ability

Table = list[list[str]]
Phase = Literal["given", "when", "then"]
Validator = Callable[[dict[str, Any]], None]
Preparer = Callable[[dict[str, Any], Path], None]
Arranger = Callable[[Script, dict[str, Any]], None]
F = TypeVar("F", bound=Callable[..., Any])

# Module to heading, in the order that `anek steps` lists them.
# Among the values of a check with `never`, which is then made on each reply so far.
EVERY_TURN = "every_turn"
_BUILT_IN = {
    "setup": "Set-up",
    "talking": "Talking",
    "acting": "Talking",
    "text": "Text",
    "length": "Text",
    "content": "Text",
    "replies": "Buttons, links, hand-offs and errors",
    "links": "Buttons, links, hand-offs and errors",
    "data": "Data",
    "json_shape": "Data",
    "tools": "Tools",
    "tool_results": "Tools",
    "backend": "The backend",
    "timing": "Time",
    "judged": "Judged",
    "plain": "Judged",
    "scored": "Judged",
}
_MARK = "__anek_steps__"


@dataclass(frozen=True, eq=False)
class Definition:
    name: str
    wordings: tuple[str, ...]
    phase: Phase
    function: Callable[..., Any]
    examples: tuple[str, ...]
    judged: bool
    timing: bool
    negative: bool
    needs: tuple["Ability", ...]
    prepare: Preparer | None
    arrange: Arranger | None
    validate: Validator | None
    read_table: Callable[[Table], Any]
    topic: str = "Custom"
    custom: bool = False

    @cached_property
    def patterns(self) -> tuple[Alternatives, ...]:
        return tuple(map(parse_pattern, self.wordings))

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    @cached_property
    def regex_arguments(self) -> set[str]:
        nodes = (node for pattern in self.patterns for node in walk(pattern))
        parameters = (node for node in nodes if isinstance(node, Parameter))
        return {each.name for each in parameters if each.kind.endswith("regex")}

    @property
    def summary(self) -> str:
        return " ".join((inspect.getdoc(self.function) or "").partition("\n\n")[0].split())

    def abilities(self, args: dict[str, Any]) -> tuple["Ability", ...]:
        """What the agent's driver must be able to do. A check on the backend asks nothing of it."""
        if self.on_backend(args):
            return ()
        return ("whole_reply",) if self.judged else self.needs

    def is_negative(self, args: dict[str, Any]) -> bool:
        """A literal check that something is absent: always, or by a word such as `not`."""
        if self.custom or self.judged:
            return self.negative
        return self.negative or len(args.keys() & {"negation", "absent", "none"}) == 1

    def reads_one_reply(self, args: dict[str, Any]) -> bool:
        """A built-in, literal check that leaves it to its caller to look at earlier replies."""
        has_a_scope = {"tools", "handoff", "raw"}.intersection(self.needs) or self.on_backend(args)
        return self.phase == "then" and not (self.custom or self.judged or has_a_scope)

    def on_backend(self, args: dict[str, Any]) -> bool:
        return not self.custom and "backend" in args

    def takes(self, name: str) -> bool:
        return name in self.signature.parameters


def step(
    pattern: str | Sequence[str],
    *,
    phase: Phase = "then",
    examples: Sequence[str] = (),
    judged: bool = False,
    timing: bool = False,
    negative: bool = False,
    needs: "Ability | Sequence[Ability] | None" = None,
    prepare: Preparer | None = None,
    arrange: Arranger | None = None,
    validate: Validator | None = None,
    read_table: Callable[[Table], Any] = list,
) -> Callable[[F], F]:
    """Defines a step by one pattern, or by several that mean the same.

    A Then gets a Context and the pattern's values. It fails by returning False or a failed
    Outcome, or by an assert. A Given or When gets the Script, and adds to it. `read_table`,
    `prepare` (which may change the values), `arrange` (in which a Then notes on the Script what
    it expects) and `validate` run while features load, and refuse the step by raising ValueError.
    """
    if callable(pattern):
        raise TypeError('@anek.step needs a pattern, as in @anek.step("the reply should be kind")')

    def mark(function: F) -> F:
        definition = Definition(
            name=function.__name__,
            wordings=_as_tuple(pattern),
            phase=phase,
            function=function,
            examples=_as_tuple(examples),
            judged=judged,
            timing=timing,
            negative=negative,
            needs=(needs,) if isinstance(needs, str) else tuple(needs or ()),
            prepare=prepare,
            arrange=arrange,
            validate=validate,
            read_table=read_table,
        )
        vars(function).setdefault(_MARK, []).append(definition)
        return function

    return mark


def _as_tuple(texts: str | Sequence[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


class Registry:
    """The steps of one run, and the metrics that they can name."""

    def __init__(
        self,
        definitions: Iterable[Definition],
        read_catalogue: Callable[[], Catalogue] = build_catalogue,
    ) -> None:
        self._read_catalogue = read_catalogue
        self._by_name: dict[str, Definition] = {}
        for definition in definitions:
            name, copy = definition.name, 1
            while name in self._by_name:
                copy += 1
                name = f"{definition.name}_{copy}"
            self._by_name[name] = replace(definition, name=name)

    @cached_property
    def catalogue(self) -> Catalogue:
        """Read on first use, so that a broken rubric does not hide the mistakes in features."""
        return self._read_catalogue()

    def ask(self, judged: Definition, context: Context, args: dict[str, Any]) -> JudgedCheck:
        """Raises Refused when the step names nothing, cannot fail, or lacks what it checks."""
        extras = {"catalogue": self.catalogue} if judged.takes("catalogue") else {}
        check: JudgedCheck = judged.function(context, **args, **extras)
        return check

    def __getitem__(self, kind: str) -> Definition:
        return self._by_name[kind]

    def __contains__(self, kind: object) -> bool:
        return kind in self._by_name

    def __iter__(self) -> Iterator[Definition]:
        return iter(self._by_name.values())


def built_in_steps() -> list[Definition]:
    return [
        replace(definition, topic=topic)
        for module, topic in _BUILT_IN.items()
        for definition in _defined_in(import_module(f"anek.steps.{module}"))
        if definition.function.__module__ == f"anek.steps.{module}"
    ]


def load_registry(settings: "Settings") -> Registry:
    definitions = built_in_steps()
    problems = Problems()
    seen = {definition.function for definition in definitions}
    modules = []
    for plugin in settings.plugins:
        with problems.gather():
            modules.append(load_module(settings.base / plugin))
            found = _defined_in(modules[-1])
            for definition in (each for each in found if each.function not in seen):
                problems += _problems(definition)
                name = f"{Path(plugin).stem}.{definition.name}"
                definitions.append(replace(definition, name=name, custom=True))
            seen |= {definition.function for definition in found}
    problems.refuse_if_any()
    return Registry(definitions, partial(load_catalogue, settings, modules))


def _defined_in(module: ModuleType) -> list[Definition]:
    functions = dict.fromkeys(filter(inspect.isfunction, vars(module).values()))
    return [definition for function in functions for definition in getattr(function, _MARK, ())]


def _problems(definition: Definition) -> Iterator[Problem]:
    """What is wrong with a user's definition, before any feature uses it."""
    code = inspect.unwrap(definition.function).__code__

    def problem(message: str, hint: str | None = None) -> Problem:
        return Problem(message, hint, shown(Path(code.co_filename)), code.co_firstlineno)

    if definition.phase not in ("given", "when", "then"):
        yield problem(f'phase "{definition.phase}" is unknown', 'Use "given", "when" or "then".')
    elif definition.phase != "then" and inspect.iscoroutinefunction(definition.function):
        yield problem("a Given or When runs while features load, so it cannot be async")
    if definition.judged:
        yield problem("a custom step cannot be judged", "Use `should satisfy`, or a rubric.")
    first = "context" if definition.phase == "then" else "script"
    extras = ("table", "doc_string", *(("secrets", "folder") if first == "script" else ()))
    for wording in definition.wordings:
        try:
            nodes = walk(parse_pattern(wording))
            names = [node.name for node in nodes if not isinstance(node, str) and node.name]
            definition.signature.bind(
                None, **dict.fromkeys([*names, *filter(definition.takes, extras)])
            )
        except ValueError as error:
            yield problem(f'the pattern "{wording}" {error}')
        except TypeError as error:
            wanted = f"{definition.name}({', '.join([first, *dict.fromkeys(names)])})"
            yield problem(f"the function does not fit its pattern: {error}", f"Write {wanted}.")
