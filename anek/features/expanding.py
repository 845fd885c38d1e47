"""Makes the scenarios of one feature file: one for each plain scenario, and one for each row."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from hashlib import sha256
from typing import NamedTuple

from anek.datasets import Row, column_key
from anek.errors import Problem, counted
from anek.features.binding import Binder, Bound, Mistake
from anek.features.parsing import WrittenScenario, read_scenarios
from anek.features.placeholders import Template, fill
from anek.features.rows import RowSet, is_outline, row_sets
from anek.features.source import Source
from anek.features.tags import Tagged, TagReader
from anek.records import Scenario
from anek.steps.matching import Matcher

_MOST_ROWS_NAMED = 10


class Located(NamedTuple):
    scenario: Scenario
    written: WrittenScenario
    row_set: RowSet | None
    unset: list[Problem]
    """Environment variables that it lacks, which matter only if it is selected."""


class Expander:
    def __init__(
        self,
        source: Source,
        matcher: Matcher,
        persona_names: Mapping[str, bool] | None,
        backends: Sequence[str],
        most_dataset_rows: int | None = None,
    ) -> None:
        self.most_dataset_rows = most_dataset_rows
        self.source = source
        self.matcher = matcher
        self.binder = Binder(matcher, source.secrets, source.folder, backends)
        self.tags = TagReader(source, persona_names)
        self.template = cache(Template)

    def scenarios(self) -> Iterator[Located]:
        """Mistakes go to the source."""
        for written in read_scenarios(self.source, self.matcher):
            background = list(map(self.template, written.background))
            steps = list(map(Template, written.steps))
            tagged = self.tags.read(written.inherited_tags + written.tags)
            if is_outline(written, steps):
                yield from self._outline(written, background, steps)
                continue
            variants = self.binder.variants(background, steps, None)
            self._require_a_check(written, variants[0])
            for number, bound in enumerate(variants, 1):
                for mistake in bound.mistakes:
                    self._report(written, mistake)
                scenario = self._scenario(
                    written, tagged, bound, None, number if variants[1:] else None
                )
                yield Located(scenario, written, None, self._unset(bound))

    def _outline(
        self, written: WrittenScenario, background: list[Template], steps: list[Template]
    ) -> Iterator[Located]:
        number = 0
        for row_set in row_sets(self.source, written, steps):
            if row_set.dataset and self.most_dataset_rows:
                del row_set.rows[self.most_dataset_rows :]
            own = row_set.examples.tags if row_set.examples else []
            tagged = self.tags.read(written.inherited_tags + written.tags + own)
            self._refuse_placeholders_in(background, row_set.rows[0])
            failed: dict[tuple[int, str], list[tuple[Row, Mistake]]] = defaultdict(list)
            variants = partial(self.binder.variants, background, steps)
            for row, bound in ((r, each) for r in row_set.rows for each in variants(r.values)):
                number += 1
                for mistake in bound.mistakes:
                    failed[mistake.line, mistake.message].append((row, mistake))
                if number == 1:
                    self._require_a_check(written, bound)
                row_line = None if row_set.dataset else row.line
                scenario = self._scenario(written, tagged, bound, row, number, row_line)
                yield Located(scenario, written, row_set, self._unset(bound))
            self._report_rows(written, row_set, list(failed.values()))
        if not number:
            self._report_without_rows(written, background, steps)

    def _scenario(
        self,
        written: WrittenScenario,
        tagged: Tagged,
        bound: Bound,
        row: Row | None = None,
        number: int | None = None,
        row_line: int | None = None,
    ) -> Scenario:
        identity = json.dumps([self.source.path, *written.identity, number])
        name = fill(written.name, row.values) if row else written.name
        return Scenario(
            id=sha256(identity.encode()).hexdigest()[:16],
            path=self.source.path,
            line=written.line,
            feature=written.feature or self.source.path,
            name=" ".join(name.split()) or f"Scenario on line {written.line}",
            row=number,
            row_line=row_line,
            tags=tagged.names,
            personas=tagged.personas,
            pass_rate=tagged.pass_rate,
            traffic=tagged.traffic,
            topic=_topic(written, tagged),
            script=bound.script,
            steps=bound.steps,
        )

    def _unset(self, bound: Bound) -> list[Problem]:
        return [self.source.problem(*mistake) for mistake in bound.unset]

    def _has_flaw(self, written: WrittenScenario) -> bool:
        return self.source.lost_any_of(written.lines, *written.shared_lines)

    def _report(self, written: WrittenScenario, mistake: Mistake) -> None:
        # A line that could not be read has been reported, and is what left these steps short.
        follows = mistake.message.startswith(("there is no response", "the step is not finished"))
        if not (follows and self._has_flaw(written)):
            self.source.report(*mistake)

    def _require_a_check(self, written: WrittenScenario, bound: Bound) -> None:
        if bound.mistakes or self._has_flaw(written):
            return
        if any(step.phase == "then" for step in bound.steps):
            if not any(action.turns for action in bound.script.actions):
                hint = 'Add a step such as: When the user says "..."'
                self.source.report(written.line, "the scenario never talks to the agent", hint)
        else:
            lacks = "Then step, so it checks nothing" if written.steps else "steps"
            hint = 'Add a check, such as: Then the response should contain "..."'
            self.source.report(written.line, f"the scenario has no {lacks}", hint)

    def _refuse_placeholders_in(self, background: list[Template], row: Row) -> None:
        for template in background:
            for name in template.names:
                if column_key(name) in row.values:
                    message = f"<{name}> is not filled in inside a background"
                    self.source.report(template.step.line, message, "Move it into the outline.")

    def _report_rows(
        self, written: WrittenScenario, row_set: RowSet, groups: list[list[tuple[Row, Mistake]]]
    ) -> None:
        """A mistake that every row shares is the step's. Any other is the row's."""
        of_rows = []
        for group in groups:
            if len(group) >= len(row_set.rows):
                self._report(written, group[0][1])
            else:
                of_rows += group
        scrub = self.source.secrets.scrub
        texts = {step.line: step.text for step in written.steps}
        for row, (line, message, hint) in of_rows[:_MOST_ROWS_NAMED]:
            if message.startswith("no step matches") and line in texts:
                message, hint = "a value does not fit", f"It reads: {fill(texts[line], row.values)}"
            message = f"with this row, in the step at {self.source.path}:{line}, {message}"
            if row_set.dataset:
                problem = Problem(scrub(message), scrub(hint), row_set.dataset, row.line)
                self.source.problems.append(problem)
            else:
                self.source.report(row.line, message, hint)
        if more := len(of_rows[_MOST_ROWS_NAMED:]):
            self.source.report(written.line, f"its rows hold {counted(more, 'more mistake')}")

    def _report_without_rows(
        self, written: WrittenScenario, background: list[Template], steps: list[Template]
    ) -> None:
        """No row could be read, but a step's wording can still be checked."""
        for template in background + steps:
            if "<" not in template.phrase.words and not self.matcher.knows(template.phrase):
                for mistake in self.binder.bind([], [template], None).mistakes:
                    self._report(written, mistake)


def _topic(written: WrittenScenario, tagged: Tagged) -> str | None:
    """A share of the traffic is for all that its tag stands above."""
    if tagged.traffic_line is None:
        return None
    inherited = tagged.traffic_line in (tag.line for tag in written.inherited_tags)
    return written.feature if inherited else written.name
