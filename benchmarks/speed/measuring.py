"""What a whole process costs, and how the figures are printed."""

import compileall
import json
import os
import platform
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory

from tests.support.project import Project

ANEK = (sys.executable, "-m", "anek")
_STOPWATCH = (sys.executable, "-IS", str(Path(__file__).with_name("stopwatch.py")))
# No key, proxy or setting of the caller's reaches a tool, so that none can call a real provider.
_INHERITED = ("PATH", "HOME", "LANG", "TMPDIR", "PYTHONPATH")


@dataclass
class Cost:
    seconds: float
    cpu: float | None = None
    megabytes: float | None = None


def environment(**more):
    return {name: os.environ[name] for name in _INHERITED if name in os.environ} | more


def measure(command, folder, env=None, *, exit_codes=(0,)):
    with NamedTemporaryFile() as cost:
        done = subprocess.run(
            [*_STOPWATCH, cost.name, *map(str, command)],
            cwd=folder,
            env=environment(**env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        said = done.stdout.decode(errors="replace")
        if done.returncode not in exit_codes or "Traceback" in said:
            sys.exit(f"{said[-3000:]}\nThe benchmark is void: {command} gave {done.returncode}.")
        return Cost(**json.load(cost))


def peak_of(process):
    """The most megabytes that a running process has held, where Linux tells."""
    status = Path(f"/proc/{process.pid}/status")
    found = status.exists() and re.search(r"VmHWM:\s*(\d+)", status.read_text())
    return int(found[1]) / 1024 if found else None


def middle(results, key=lambda cost: cost.seconds):
    """The median, as one whole run."""
    ranked = sorted(results, key=key)
    return ranked[len(ranked) // 2]


def require(what, found, wanted):
    """A figure counts only if the work was really done."""
    if found != wanted:
        sys.exit(f"The benchmark is void: {what} was {found}, not {wanted}.")


@contextmanager
def empty_project():
    with TemporaryDirectory() as folder:
        yield Project(Path(folder))


def compile_bytecode():
    """As pip does at install, though uv and PYTHONDONTWRITEBYTECODE do not."""
    for folder in (_folder_of("anek"), _folder_of("anthropic").parent):
        compileall.compile_dir(folder, quiet=2, workers=0)


def _folder_of(package):
    return Path(find_spec(package).origin).parent


def describe_machine():
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    return (
        f"{os.cpu_count()} cores ({named[1] if named else platform.machine()}), "
        f"{platform.system()}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}"
    )


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_head(*titles):
    print()
    print_row(*titles)
    print("|---" * len(titles) + "|")
