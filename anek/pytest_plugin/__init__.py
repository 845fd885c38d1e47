"""Collects feature files as pytest tests, when asked to.

Every pytest run on this machine imports this file, so it imports nothing else until then.
"""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("anek", "testing AI agents with anek")
    group.addoption("--anek", action="store_true", help="Run feature files, a test for each trial.")
    group.addoption(
        "--anek-agent",
        action="append",
        default=[],
        metavar="URL|NAME",
        help="The agent to test. Repeat it to compare agents. Implies --anek.",
    )
    group.addoption(
        "--anek-args",
        action="append",
        default=[],
        metavar="FLAGS",
        help='Flags of `anek run`, as in --anek-args="--repeat 3 --frozen". Implies --anek.',
    )
    parser.addini("anek", "Always run feature files, as --anek does.", type="bool", default=False)
    parser.addini("anek_args", "Flags of `anek run`, for when feature files run.", type="args")


def pytest_configure(config: pytest.Config) -> None:
    asked = any(map(config.getoption, ("anek", "anek_agent", "anek_args"))) or config.getini("anek")
    if asked and not config.getoption("help"):
        from anek.pytest_plugin.hooks import Hooks

        config.pluginmanager.register(Hooks(config), "anek-hooks")
