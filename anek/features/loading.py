"""From paths to the scenarios that will run, or to every mistake in them."""

from collections.abc import Iterator, Mapping
from itertools import islice

from anek.config.settings import Settings
from anek.errors import Problem, Problems, Refused
from anek.features.expanding import Expander, Located
from anek.features.selection import Filter, find_files, is_on_line
from anek.features.source import Source
from anek.inputs.text import read_text
from anek.records import Scenario
from anek.steps.matching import Matcher
from anek.steps.registry import Registry

MAX_SCENARIOS = 200_000


def load_scenarios(
    settings: Settings, registry: Registry, persona_names: Mapping[str, bool] | None
) -> list[Scenario]:
    """`persona_names` says of each if @all_personas has it. With None, their tags go unchecked."""
    problems = Problems()
    with problems.gather():
        chosen = Filter(settings.tags, settings.name)
    matcher = Matcher(registry)
    located: list[Located] = []
    for path, lines in find_files(settings.paths, problems).items():
        with problems.gather():
            source = Source(path, read_text(path), settings.secrets)
            expander = Expander(source, matcher, persona_names, list(settings.backends))
            found = list(islice(expander.scenarios(), MAX_SCENARIOS + 1 - len(located)))
            if source.problems:
                raise Refused(*sorted(source.problems, key=lambda each: _order(each, source)))
            if len(found) + len(located) > MAX_SCENARIOS:
                message = f"brings the run past the limit of {MAX_SCENARIOS:,} scenarios and rows"
                raise Refused(Problem(message, "Run fewer files at once.", source.path))
            located += _on_lines(found, lines, source)
    problems.refuse_if_any()
    scenarios = chosen.apply([each.scenario for each in located])
    unset = {each.scenario.id: each.unset for each in located if each.unset}
    Problems(problem for each in scenarios for problem in unset.get(each.id, ())).refuse_if_any()
    return scenarios


def _order(problem: Problem, source: Source) -> tuple[bool, str, int]:
    return problem.path != source.path, problem.path or "", problem.line or 0


def _on_lines(found: list[Located], lines: set[int] | None, source: Source) -> Iterator[Located]:
    for line in sorted(lines or ()):
        if not any(is_on_line(each, line) for each in found):
            starts = list(dict.fromkeys(str(each.written.line) for each in found))
            hint = f"Scenarios start on line {', '.join(starts[:30])}."
            raise Refused(Problem("no scenario is on this line", hint, source.path, line))
    for each in found:
        if lines is None or any(is_on_line(each, line) for line in lines):
            yield each
