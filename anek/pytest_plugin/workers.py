"""Under pytest-xdist, one worker gets every trial, and the others share the Python tests.

Trials wait on the network, so more processes would not make them faster. In one process they keep
one limit on concurrency, one budget and one set of gates.
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytest

GATES_ID = "anek::gates"
_OURS = re.compile(rf"{GATES_ID}|[^:]*\.feature(\.txt)?::", re.IGNORECASE)


def claim_run(config: pytest.Config) -> bool:
    """False if another worker began the run, and then crashed and handed its tests on."""
    if claim := getattr(config, "workerinput", {}).get("anek_claim"):
        try:
            Path(claim).mkdir(parents=True)
        except FileExistsError:
            return False
    return True


class Controller:
    """The hooks of the process that hands out the tests."""

    def __init__(self, config: pytest.Config, notes: list[str]) -> None:
        if config.getoption("dist") == "each":
            raise pytest.UsageError("anek: --dist each would run every trial on every worker.")
        self._notes = notes
        self._folder = TemporaryDirectory(prefix="anek-")
        config.add_cleanup(self._folder.cleanup)

    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["anek_claim"] = str(Path(self._folder.name, "claimed"))

    def pytest_testnodedown(self, node: Any) -> None:
        said = getattr(node, "workeroutput", {}).get("anek_notes", [])
        self._notes += [note for note in said if note not in self._notes]

    @pytest.hookimpl(tryfirst=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> Any:
        from xdist import scheduler  # type: ignore[import-untyped]

        usual: Any = {
            "loadscope": scheduler.LoadScopeScheduling,
            "loadfile": scheduler.LoadFileScheduling,
        }.get(config.getoption("dist"), scheduler.LoadGroupScheduling)

        class TrialsTogether(usual):  # type: ignore[misc]
            def _split_scope(self, nodeid: str) -> Any:
                return GATES_ID if _OURS.match(nodeid) else super()._split_scope(nodeid)

        return TrialsTogether(config, log)
