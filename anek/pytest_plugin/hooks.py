"""What the plugin does once it has been asked for."""

from collections.abc import Generator
from pathlib import Path

import pytest

from anek.features.selection import DEFAULT_FOLDER
from anek.pytest_plugin.flags import as_safe_text, read_flags, refusing
from anek.pytest_plugin.nodes import SUITE, FeatureFile, GatesTest, TrialTest
from anek.pytest_plugin.suite import Suite
from anek.pytest_plugin.workers import Controller, is_ours


class Hooks:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._settings, self._outputs, self._run_id = read_flags(config)
        self._notes: list[str] = []
        self._has_paths = config.args_source == pytest.Config.ArgsSource.ARGS
        self._features = config.invocation_params.dir / DEFAULT_FOLDER
        self._results = self._settings.results_dir.resolve()
        config.addinivalue_line("markers", "anek: a trial of a feature file")
        if not self._has_paths:
            self._look_in_features()
        is_worker = hasattr(config, "workerinput")
        if config.getoption("dist", "no") != "no" and not is_worker:
            config.pluginmanager.register(Controller(config, self._notes), "anek-controller")

    def _look_in_features(self) -> None:
        """`testpaths` rarely lists it, and a session that left it out would be green unchecked."""
        if not self._features.is_dir():
            raise pytest.UsageError(
                f"anek: there is no {DEFAULT_FOLDER}/ here. Give pytest the feature files' folder."
            )
        searched = (self._config.invocation_params.dir / path for path in self._config.args)
        if not any(map(self._features.is_relative_to, searched)):
            self._config.args.append(DEFAULT_FOLDER)

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> FeatureFile | None:
        name = file_path.name.lower()
        if not name.endswith((".feature", ".feature.txt")) or name.startswith((".", "~$")):
            return None
        if not parent.session.isinitpath(file_path):
            is_a_demo = file_path.resolve().is_relative_to(self._results / "demo")
            if is_a_demo or not (self._has_paths or file_path.is_relative_to(self._features)):
                return None
        return FeatureFile.from_parent(parent, path=file_path)

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        # No sooner, so that a session of Python tests alone needs no agent.
        if isinstance(collector, FeatureFile) and SUITE not in self._config.stash:
            with refusing(self._settings.secrets):
                self._config.stash[SUITE] = Suite(self._settings, self._outputs, self._run_id)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None]:
        """Outermost, so that it sees what -k, -m and --last-failed have left."""
        yield
        if not (suite := self._config.stash.get(SUITE, None)):
            return
        tests = [item for item in items if isinstance(item, TrialTest)]
        if suite.has_refused_a_file and not self._config.getoption("continue_on_collection_errors"):
            # xdist goes on after a collection error, but wrong input must send nothing.
            items[:] = [item for item in items if not isinstance(item, TrialTest)]
            return
        trials = [test.trial for test in tests if not _is_marked_to_skip(test)]
        if trials and not self._config.getoption("collectonly"):
            with refusing(self._settings.secrets):
                suite.select(trials)
            if suite.has_gates:
                items.append(GatesTest.of(session))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Places a skip in the feature file, and not in this plugin."""
        report = yield
        if isinstance(item, TrialTest) and isinstance(report.longrepr, tuple):
            report.longrepr = (str(item.path), item.line, report.longrepr[2])
        return report

    def pytest_sessionfinish(self) -> None:
        suite = self._config.stash.get(SUITE, None)
        if suite and suite.results:
            self._notes += [as_safe_text(note, self._settings.secrets) for note in suite.notes]
        if (to_controller := getattr(self._config, "workeroutput", None)) is not None:
            to_controller["anek_notes"] = self._notes

    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_terminal_summary")
    def pytest_drop_empty_phases(
        self, terminalreporter: pytest.TerminalReporter
    ) -> Generator[None]:
        """For each failure, pytest looks through every passed set-up and teardown for its output.

        With thousands of trials that takes a third of the session, and only --durations needs
        those that printed nothing.
        """
        phases = terminalreporter.stats.get("", [])
        if self._config.getoption("durations") is None:
            phases[:] = [own for own in phases if own.sections or not is_ours(own.nodeid)]
        yield

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._notes:
            terminalreporter.section("anek")
            for note in self._notes:
                terminalreporter.write_line(note)


def _is_marked_to_skip(test: pytest.Item) -> bool:
    """A conftest may add these marks, and a trial that nobody reports must not run."""
    conditions = [condition for mark in test.iter_markers("skipif") for condition in mark.args]
    is_met = any(condition and not isinstance(condition, str) for condition in conditions)
    return is_met or test.get_closest_marker("skip") is not None
