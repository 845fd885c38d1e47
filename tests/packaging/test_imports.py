"""What the package needs of other packages and of Python, read from its source."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[2]
OWN = {"anek", *(file.stem for file in (ROOT / "testbed").glob("*.py"))}
POSIX_ONLY = {"fcntl", "grp", "pty", "pwd", "readline", "resource", "termios", "tty"}
# Only pytest loads the plugin, and only xdist calls its hook for xdist.
HOSTS = {"pytest", "xdist"}
ONLY_WITH_EXTRA = {"content.py": "language", "mcp_tools.py": "mcp", "claude_wire.py": "vertex"}


def imports():
    for file in [*(ROOT / "anek").rglob("*.py"), *(ROOT / "testbed").glob("*.py")]:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((file, alias.name.partition(".")[0]) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield file, node.module.partition(".")[0]


def names(requirements):
    return {re.match(r"[\w.-]+", text)[0].lower().replace("_", "-") for text in requirements}


def test_every_import_is_a_declared_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    providers, undeclared = packages_distributions(), set()
    for file, module in imports():
        hosts = HOSTS if "pytest_plugin" in file.parts else ()
        if module not in {*OWN, *sys.stdlib_module_names, *hosts}:
            name = (
                "logs"
                if file.is_relative_to(ROOT / "anek/logs")
                else ONLY_WITH_EXTRA.get(file.name)
            )
            extra = project["optional-dependencies"].get(name, [])
            if not names(providers[module]) & names(project["dependencies"] + extra):
                undeclared.add((file.name, module))
    assert undeclared == set()


def test_no_import_is_posix_only():
    assert [(file.name, module) for file, module in imports() if module in POSIX_ONLY] == []


def test_no_regex_repeats_a_group_possessively():
    """Python before 3.11.5, as in Debian 12, matches those wrongly. (?>(?:...)*) is safe."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")
    files = (ROOT / "anek").rglob("*.py")
    assert [file.name for file in files if possessive.search(file.read_text("utf-8"))] == []
