"""A feature file, a trial and the gates, as pytest sees them."""

import re
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import pytest

from anek.analysis.results import Results
from anek.analysis.trials import grouped, incomplete
from anek.errors import Refused
from anek.pytest_plugin.flags import as_safe_text
from anek.pytest_plugin.suite import Suite
from anek.pytest_plugin.workers import GATES_ID, claim_run
from anek.records import DRAFT_TAG, Scenario, Trial, TrialResult
from anek.report.rerun import rerun_command
from anek.report.story import allowance, as_text, reason, tell
from anek.report.text import one_line

SUITE = pytest.StashKey[Suite]()
_MOST_CHARACTERS = 2000
# As markers, these would change what runs or what counts as a pass, which a tag never does.
_ACTIVE_MARKERS = {
    *("skip", "skipif", "xfail", "parametrize", "usefixtures", "filterwarnings"),
    *("xdist_group", "timeout", "flaky", "repeat", "order", "asyncio", "anyio"),
}


class FeatureFile(pytest.Module):
    """A module, so that autouse fixtures of every scope have a place to live."""

    def __init__(self, **more: Any) -> None:
        super().__init__(**more)
        self.obj = ModuleType(self.path.stem)  # Or pytest would import the file.

    def collect(self) -> Iterator[pytest.Collector]:
        suite = self.config.stash[SUITE]
        try:
            trials = suite.trials_in(self.path)
        except Refused as refusal:
            raise self.CollectError(as_safe_text(refusal, suite.settings.secrets)) from None
        names: set[str] = set()
        for line, own in grouped(trials, lambda pair: pair[0].line).items():
            name = _as_name(suite, own[0][0].name)
            # The rows of an outline may each have a name, which is then no name for them all.
            if not name or any(scenario.name != own[0][0].name for scenario, _ in own):
                name = f"line {line}"
            if name in names:
                name += f" (line {line})"
            names.add(name)
            yield ScenarioTests.from_parent(self, name=name, trials=own)


class ScenarioTests(pytest.Collector):
    """A scenario, or an outline with all of its rows."""

    def __init__(self, *, trials: list[tuple[Scenario, Trial]], **more: Any) -> None:
        super().__init__(**more)
        self._trials = trials

    def collect(self) -> Iterator[pytest.Item]:
        for scenario, trial in self._trials:
            name = _trial_name(self.config.stash[SUITE], scenario, trial)
            yield TrialTest.from_parent(self, name=name, scenario=scenario, trial=trial)


class TrialTest(pytest.Function):
    """A function, so that an autouse fixture can start the agent."""

    def __init__(self, *, scenario: Scenario, trial: Trial, **more: Any) -> None:
        super().__init__(callobj=lambda: self._give_verdict(), **more)
        self.trial = trial
        self.line = scenario.row_line or scenario.line
        self._title = _as_name(self.config.stash[SUITE], scenario.name)
        self.extra_keyword_matches |= {trial.id, self._title}
        for name in dict.fromkeys(["anek", *map(_marker_name, scenario.tags)]):
            if name and name not in _ACTIVE_MARKERS:
                _register_marker(self.config, name)
                self.add_marker(name)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, f"{self._title} ({self.name})"

    def setup(self) -> None:
        """What could not be measured fails here, which pytest calls an error."""
        super().setup()
        suite = self.config.stash[SUITE]
        if suite.is_unmatched(self.trial):
            pytest.skip("no real message matches")
        if not suite.has_begun:
            _run(self, suite)
        self.user_properties.append(("anek_trial", self.trial.id))
        if suite.has_passed(self.trial):
            return
        results, trial = self._outcome()
        if DRAFT_TAG in trial.tags:
            pytest.xfail("A draft decides nothing.")
        forgiven = trial.id in suite.allowed_failures
        if trial.status == "error" or (forgiven and incomplete(trial)):
            _fail(self, f"could not be measured: {_story(results, trial)}")

    def _give_verdict(self) -> None:
        suite = self.config.stash[SUITE]
        if suite.has_passed(self.trial):
            return
        results, trial = self._outcome()
        why = as_safe_text(one_line(reason(trial)), suite.settings.secrets)
        if trial.status == "skipped":
            pytest.skip(why)
        if trial.id in suite.allowed_failures:
            pytest.xfail(f"{allowance(results, trial.id)} {why}")
        # Under --runxfail, xfail returns.
        _fail(self, _story(results, trial))

    def teardown(self) -> None:
        suite = self.config.stash[SUITE]
        if trouble := suite.trouble:
            suite.trouble = None
            _fail(self, trouble)

    def _outcome(self) -> tuple[Results, TrialResult]:
        suite = self.config.stash[SUITE]
        if not suite.results or not (trial := suite.result(self.trial)):
            _fail(self, suite.breakdown or "this trial was not among those selected to run")
        return suite.results, trial


class GatesTest(pytest.Item):
    """Passes when the run reached every gate."""

    @classmethod
    def of(cls, session: pytest.Session) -> "GatesTest":
        return cls.from_parent(session, name="gates", nodeid=GATES_ID)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.config.rootpath / "anek", None, "the gates of anek's run"

    def setup(self) -> None:
        if not self._unmet("failed") and (open_gates := self._unmet("error")):
            _fail(self, f"could not be measured: {open_gates}")

    def runtest(self) -> None:
        if self._unmet("failed"):
            _fail(self, self._unmet("failed", "error"))

    def _unmet(self, *statuses: str) -> str:
        suite = self.config.stash[SUITE]
        if not suite.results:
            _fail(self, suite.breakdown or "no trial ran, so no gate was measured")
        return "\n".join(
            f"{gate.name} ({gate.agent}): {gate.message}"
            for gate in suite.results.gates
            if gate.status in statuses
        )


def _run(test: pytest.Item, suite: Suite) -> None:
    if not claim_run(test.config):
        suite.breakdown = "the worker that ran the trials is gone, and no trial is sent twice"
        return
    capture = test.config.pluginmanager.getplugin("capturemanager")
    if capture and not hasattr(test.config, "workerinput"):
        # A long run shows its progress.
        with capture.global_and_fixture_disabled():
            suite.run()
    else:
        suite.run()
    if suite.results and suite.results.status == "interrupted":
        raise KeyboardInterrupt


def _fail(test: pytest.Item, text: str) -> NoReturn:
    pytest.fail(as_safe_text(text, test.config.stash[SUITE].settings.secrets), pytrace=False)


def _story(results: Results, trial: TrialResult) -> str:
    steps = as_text(tell(trial, most_characters=_MOST_CHARACTERS))
    return f"{one_line(reason(trial), 400)}\n\n{steps}\n\nRerun: {rerun_command(results, trial)}"


def _trial_name(suite: Suite, scenario: Scenario, trial: Trial) -> str:
    parts = [] if scenario.row is None else [f"row{scenario.row}"]
    parts.append(trial.persona)
    if len(suite.agents) > 1:
        parts.append(trial.agent)
    if suite.settings.repeat > 1:
        parts.append(f"repeat{trial.repetition}")
    return _as_name(suite, "-".join(parts))


def _as_name(suite: Suite, text: str) -> str:
    """Brackets and double colons have a meaning in a test's id."""
    shown = one_line(suite.settings.secrets.scrub(text))
    return re.sub("::+", ":", shown).translate(str.maketrans("[]", "()"))


def _marker_name(tag: str) -> str:
    return re.sub(r"\W+", "_", tag.lower()).strip("_")


def _register_marker(config: pytest.Config, name: str) -> None:
    about = "a trial of a feature file" if name == "anek" else "a tag in a feature file"
    if (line := f"{name}: {about}") not in config.getini("markers"):
        config.addinivalue_line("markers", line)
