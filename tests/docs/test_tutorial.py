"""Follows docs/tutorial.md as a reader does: its own files and commands, in a real shell."""

import os
import re
import shlex
import subprocess
import sys
import time
import tomllib
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx

from tests.docs.test_docs import FENCED, NAMED, ROOT
from tests.support.servers import hold_port

PAGE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")


def test_it_installs_an_extra_that_exists():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    named = set(re.findall(r"(?:\{ANEK\}|anek)\[(\w+)\]", PAGE))
    assert named and named <= extras["optional-dependencies"].keys()


def test_it_leads_to_a_gate_that_passes_and_then_catches_a_regression(project):
    with hold_port() as held:
        port = held.getsockname()[1]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shell = {"cwd": project.root, "env": os.environ | {"ANEK": str(ROOT), "PATH": path}}
    output, codes = "", []
    with ExitStack() as server:
        for _, language, text in FENCED.findall(PAGE.replace("8000", str(port))):
            if named := NAMED.match(text):
                server.close()  # The script that follows starts its own.
                project.write(named[1], text.encode())
            elif language == "console":
                assert all(line in output for line in text.splitlines()), output
            elif text.startswith("uvicorn"):
                serve(text, port, shell, server)
            elif "pip install" not in text:
                output = ""
                for command in re.findall(r"^for .*?^done$|^[^\n]+", text, re.M | re.S):
                    done = subprocess.run(
                        command, shell=True, capture_output=True, text=True, **shell
                    )
                    output += done.stdout + done.stderr
                    assert done.returncode == int(command.endswith("# exits 1")), output
                    codes += [done.returncode] if command.startswith("sh ci.sh") else []
    assert codes == [0, 1]
    assert "Worse overall" in output
    assert "<failure" in (project.root / "junit.xml").read_text(encoding="utf-8")


def serve(command, port, shell, stack):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = stack.enter_context(subprocess.Popen(shlex.split(command), **quiet, **shell))
    stack.callback(process.terminate)
    while process.poll() is None:
        with suppress(httpx.ConnectError):
            return httpx.get(f"http://127.0.0.1:{port}", timeout=None, trust_env=False)
        time.sleep(0.1)
    raise AssertionError(f"{command} did not start")
