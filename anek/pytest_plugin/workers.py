"""Under pytest-xdist, one worker gets every trial, and the others share the Python tests.

Trials wait on the network, so more processes would not make them faster. In one process they keep
one limit on concurrency, one budget and one set of gates.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote, unquote

import pytest

GATES_ID = "anek::gates"
_OURS = re.compile(rf"{GATES_ID}|[^:]*\.feature(\.txt)?::", re.IGNORECASE)
_ALIAS = re.compile("anek::(.*)@anek")


def is_ours(nodeid: str) -> bool:
    return bool(_OURS.match(nodeid))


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
            def add_node_collection(self, node: Any, ids: Sequence[str], *groups: Any) -> None:
                """From xdist 3.9, each test's xdist_group comes too. A trial keeps to anek's."""
                aliases = [_alias(id) if is_ours(id) else id for id in ids]
                kept = [
                    [None if is_ours(id) else name for id, name in zip(ids, names, strict=True)]
                    for names in groups
                    if names
                ]
                super().add_node_collection(node, aliases, *kept)

            def remove_node(self, node: Any) -> str | None:
                """Gives the test at which the worker crashed, if it did."""
                crashed: str | None = super().remove_node(node)
                aliased = _ALIAS.fullmatch(crashed or "")
                return unquote(aliased[1]) if aliased else crashed

        return TrialsTogether(config, log)


def _alias(nodeid: str) -> str:
    """An id whose file, scope and group are all "anek". Only xdist's scheduler sees it."""
    return f"anek::{quote(nodeid)}@anek"
